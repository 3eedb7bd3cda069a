"""The properties of the OpenX SerDe."""

from serdes.model.property import Property
from serdes.values import time_patterns

IGNORE_MALFORMED = Property(
    key="ignore.malformed.json",
    label="Ignore malformed JSON",
    help="A malformed line becomes a row of NULLs instead of failing the query.",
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
    help="When on, the column a_b reads the key a.b. The key must be in lower case.",
    control="flag",
    default="false",
)
MAPPING = Property(
    key="mapping.",
    label="Mappings",
    help=(
        "Lets a column or struct field read a key with a different name. Write one mapping per "
        "line: `name = key`."
    ),
    control="pairs",
)
EXPLICIT_NULL = Property(
    key="explicit.null",
    label="Write NULL as null",
    help="When off, a key whose value is NULL is not written.",
    control="flag",
    default="false",
    rare=True,
)
TIMESTAMP_FORMATS = Property(
    key=time_patterns.KEY,
    label="Timestamp formats",
    help=(
        "A comma-separated list of java.time patterns. Each must have a complete date and a "
        "time. When this is set, the query fails on text that matches none of them."
    ),
    control="text",
    rare=True,
)
