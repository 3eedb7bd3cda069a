"""The properties of the OpenX SerDe."""

from serdes.model.property import Property
from serdes.values import time_patterns

IGNORE_MALFORMED = Property(
    key="ignore.malformed.json",
    label="Ignore malformed JSON",
    help="A broken line becomes a row of NULLs, where otherwise it aborts the query.",
    control="flag",
    default="false",
)
CASE_INSENSITIVE = Property(
    key="case.insensitive",
    label="Ignore the letter case of keys",
    help="When off, a key must be in lower case, as column names are, or have a mapping.",
    control="flag",
    default="true",
)
DOTS_IN_KEYS = Property(
    key="dots.in.keys",
    label="Read dots in keys as _",
    help="The column a_b then reads the key a.b, if that is in lower case.",
    control="flag",
    default="false",
)
MAPPING = Property(
    key="mapping.",
    label="Mappings",
    help="Lets a column or struct field read a key of another name. One a line: `name = key`.",
    control="pairs",
)
EXPLICIT_NULL = Property(
    key="explicit.null",
    label="Write NULL as null",
    help="When off, writing leaves the key out.",
    control="flag",
    default="false",
    rare=True,
)
TIMESTAMP_FORMATS = Property(
    key=time_patterns.KEY,
    label="Timestamp formats",
    help="Comma-separated java.time patterns, each with a whole date and a time. Once set, text "
    "that fits none of them aborts the query.",
    control="text",
    rare=True,
)
