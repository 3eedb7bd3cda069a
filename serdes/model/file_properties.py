"""The table properties that say how a text file is cut into records, under any SerDe."""

import json
import re

from serdes.model.property import Property

MAX_FOOTER = 100


def record_delimiter(value: str) -> bytes:
    """Hive escapes a table property as a Java literal on its way to the record reader."""
    escaped = json.dumps(value)[1:-1].replace("\\u007f", "\x7f")
    return re.sub(
        r"\\\\|\\u(....)", lambda m: f"\\u{m[1].upper()}" if m[1] else m[0], escaped
    ).encode()


HEADER = Property(
    key="skip.header.line.count",
    label="Header lines",
    help="Lines skipped at the start of each file.",
    control="count",
    default="0",
)
FOOTER = Property(
    key="skip.footer.line.count",
    label="Footer lines",
    help=f"Lines skipped at the end of each file, {MAX_FOOTER} at most. Blank lines count.",
    control="count",
    default="0",
)
RECORD_DELIMITER = Property(
    key="textinputformat.record.delimiter",
    label="Record delimiter",
    help="Text that ends a record in place of LF, CR and CRLF.",
    control="marker",
    describe=lambda value: f"Hive looks for the text {record_delimiter(value).decode()}",
    rare=True,
)
FILE_PROPERTIES = (HEADER, FOOTER, RECORD_DELIMITER)
