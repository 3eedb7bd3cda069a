"""LazySimpleSerDe, the SerDe behind ROW FORMAT DELIMITED."""

import itertools
import operator
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import pyarrow as pa

from serdes.formats.delimited.lazy_fields import LazyFields
from serdes.formats.delimited.lazy_writing import LazyWriting
from serdes.formats.delimited.splitting import Parts
from serdes.formats.serde import Layout, Rows, SerDe, Span, Unselected
from serdes.model.property import Property
from serdes.model.table import LAZY_SIMPLE, Table
from serdes.values import time_patterns
from serdes.values.arrays import Causes
from serdes.values.encoding import ENCODING
from serdes.values.numbers import java_integer
from serdes.values.time_formats import split_formats

# Below the third level: the control bytes that are not white space or ESC, then the high bytes.
_DEEPER_SEPARATORS = bytes([*range(4, 9), 11, *range(14, 27), *range(28, 32), *range(128, 256)])


def _as_number(value: str) -> int | None:
    number: int | None = java_integer(value.encode(errors="replace"), 8)[0]
    return number


def delimiter_byte(value: str) -> bytes:
    """A number from -128 to 127 is that byte. Other text gives its first character's low byte."""
    number = _as_number(value)
    if number is not None:
        return bytes([number % 256])
    return value.encode("utf-16-le", "surrogatepass")[:1]


def _describe_delimiter(value: str) -> str:
    if not value:
        return "The value is empty, so the default is used."
    byte = delimiter_byte(value)[0]
    names = {0x09: "tab", 0x20: "space"}
    control = f"Ctrl-{chr(byte + 64)}" if 1 <= byte <= 26 else ""
    name = names.get(byte) or (chr(byte) if 0x20 < byte < 0x7F else control)
    used = f"The SerDe uses byte 0x{byte:02X}" + (f" ({name})" if name else "")
    if _as_number(value) is not None:
        return f"{used}, because it reads a number as the value of a byte."
    if not value[0].isascii():
        return f"{used}, which in UTF-8 is only one part of {value[0]} or of other characters."
    return f"{used}, because it uses only the first character." if len(value) > 1 else used


FIELD_DELIM = Property(
    key="field.delim",
    label="Field delimiter",
    help="The byte that separates columns. It also splits a field inside quotes.",
    control="character",
    default="\x01",
    fallback="serialization.format",
    choices=(",", "\t", "|", ";", " ", "\x01"),
    describe=_describe_delimiter,
)
COLLECTION_DELIM = Property(
    key="collection.delim",
    label="Collection delimiter",
    help=(
        "The byte that separates the elements of an array, the entries of a map, or the fields "
        "of a struct."
    ),
    control="character",
    default="\x02",
    choices=(",", ";", "|", ":", "\x02"),
    describe=_describe_delimiter,
)
MAPKEY_DELIM = Property(
    key="mapkey.delim",
    label="Map key delimiter",
    help=(
        "The byte that separates a map key from its value. It also separates the parts of a "
        "nested element."
    ),
    control="character",
    default="\x03",
    choices=(":", "=", "\x03"),
    describe=_describe_delimiter,
)
NULL_FORMAT = Property(
    key="serialization.null.format",
    label="NULL format",
    help="A field with exactly this text is NULL. Leave it empty to make empty fields NULL.",
    control="marker",
    default="\\N",
)
ESCAPE = Property(
    key="escape.delim",
    label="Escape character",
    help=(
        "The byte after this character is read as data, even if it is a delimiter. In strings, "
        "\\n and \\r become line breaks."
    ),
    control="character",
    choices=("\\",),
    describe=_describe_delimiter,
    rare=True,
)
ESCAPE_CRLF = Property(
    key="serialization.escape.crlf",
    label="Escape line breaks when writing",
    help="If an escape character is set, a line break inside a string is written as \\n or \\r.",
    control="flag",
    default="false",
    rare=True,
)
TIMESTAMP_FORMATS = Property(
    key=time_patterns.KEY,
    label="Timestamp formats",
    help=(
        "A comma-separated list of java.time patterns, such as dd/MM/yyyy HH:mm, or the names "
        "millis, iso8601 and rfc1123. These formats keep at most milliseconds, and do not apply "
        "to DATE columns."
    ),
    control="text",
    rare=True,
)
TAKES_REST = Property(
    key="serialization.last.column.takes.rest",
    label="Last column takes the rest",
    help=(
        "Keeps extra fields in the last column instead of dropping them. The same applies to "
        "the last field of a struct."
    ),
    control="flag",
    default="false",
    rare=True,
)
NESTING_24 = Property(
    key="hive.serialization.extend.nesting.levels",
    label="24 levels of nesting",
    help="Allows 24 levels of delimiters instead of 8.",
    control="flag",
    default="false",
    rare=True,
)
NESTING_154 = Property(
    key="hive.serialization.extend.additional.nesting.levels",
    label="154 levels of nesting",
    help="Allows 154 levels of delimiters. From level 27, the delimiters are bytes above 0x7F.",
    control="flag",
    default="false",
    rare=True,
)


class LazySimpleSerDe(SerDe):
    class_name = LAZY_SIMPLE
    label = "LazySimpleSerDe"
    summary = "Delimited text with typed and nested columns. It does not support quoted fields."
    properties: ClassVar[tuple[Property, ...]] = (
        *(FIELD_DELIM, COLLECTION_DELIM, MAPKEY_DELIM, NULL_FORMAT, ESCAPE, ESCAPE_CRLF, ENCODING),
        *(TIMESTAMP_FORMATS, TAKES_REST, NESTING_24, NESTING_154),
    )
    keeps_bytes = True
    unselected: ClassVar[Unselected] = "not parsed"
    reads_in_threads = True
    # Whether each record's bytes start at offset 0 of Hive's buffer, which matters to a union.
    starts_buffer: ClassVar[bool] = True

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        settings = self.for_hive(table).properties
        self._fields = self._settings(settings)
        self._delimiter = self._fields.separator(0)
        # The columns of a wide table have few different types.
        reader = cache(self._fields.reader)
        self._writing = LazyWriting(self._fields, ESCAPE_CRLF.is_on(settings))
        writer = cache(self._writing.writer)
        self.readers = [
            reader(t, level=1, starts_record=at == 0 and self.starts_buffer)
            for at, t in enumerate(self.types)
        ]
        self._writers = [writer(type_, level=1) for type_ in self.types]

    def _settings(self, settings: Mapping[str, str]) -> LazyFields:
        chosen = b"".join(
            delimiter_byte(prop.value(settings) or prop.value({}))
            for prop in (FIELD_DELIM, COLLECTION_DELIM, MAPKEY_DELIM)
        )
        levels = 154 if NESTING_154.is_on(settings) else 24 if NESTING_24.is_on(settings) else 8
        escape = settings.get(ESCAPE.key)
        return LazyFields(
            separators=(chosen + _DEEPER_SEPARATORS)[:levels],
            escape=None if escape is None else delimiter_byte(escape or "\\"),
            null_marker=NULL_FORMAT.value(settings).encode(errors="replace"),
            last_takes_rest=TAKES_REST.is_on(settings),
            timestamp_formats=split_formats(TIMESTAMP_FORMATS.value(settings)),
            rule=self.values.delimited_field,
        )

    def _cut(self, records: pa.BinaryArray, count: int) -> tuple[Parts, Causes]:
        return self._fields.cut_fields(records, 0, count)

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        parts, causes = self._cut(records, len(self.types))
        return Rows([self.readers[column](parts.nth(column)) for column in wanted], causes)

    def count_fields(self, record: bytes) -> int:
        if self._fields.escape is None:
            return record.count(self._delimiter) + 1
        return int(self._cut(pa.array([record]), len(record) + 1)[0].counts[0])

    def locate(self, record: bytes) -> Layout:
        count, gap = len(self.types), len(self._delimiter)
        parts = self._cut(pa.array([record]), count)[0].flat().to_pylist()
        starts = itertools.accumulate((len(part) + gap for part in parts), initial=0)
        spans: list[Span | None] = [(a, b - gap) for a, b in itertools.pairwise(starts)]
        spans += [None] * (count + 1 - len(spans))
        return Layout(spans[:count], rest=spans[count])

    def serialize_batch(self, columns: Sequence[pa.Array]) -> pa.BinaryArray:
        return self._writing.joined_fields(columns, self.types, self._delimiter, level=1)

    def serialize_exact(self, row: Sequence[Any]) -> bytes:
        return self._delimiter.join(map(operator.call, self._writers, row))
