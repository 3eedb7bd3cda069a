"""The text of each field, as a table's SerDe cuts it, whatever the columns' types."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from serdes.engines.engine import Engine
from serdes.formats.regex.serde import GroupCountError
from serdes.formats.serde import RecordError
from serdes.model.errors import InputError
from serdes.model.table import MAX_COLUMNS, Column, Table
from serdes.model.types import Primitive
from serdes.values.encoding import decode

Row = list[str]

_ROWS_FOR_WIDTH = 100


def as_strings(table: Table, width: int) -> Table:
    return replace(table, columns=tuple(Column(f"c{at}", Primitive.STRING) for at in range(width)))


def fields(
    engine: Engine, table: Table, records: pa.BinaryArray, width: int
) -> list[pa.BinaryArray]:
    try:
        rows = engine.open_serde(as_strings(table, width)).read(records, range(width))
    except RecordError as error:
        raise InputError(f"While looking at the fields, {error}") from None
    return [cells.values for cells in rows.columns]


def rows_of(engine: Engine, table: Table, records: pa.BinaryArray, width: int) -> list[Row]:
    """Trimmed, and without the fields that a line does not have."""
    rows = []
    for row in zip(
        *(column.to_pylist() for column in fields(engine, table, records, width)), strict=True
    ):
        present = max((at + 1 for at, text in enumerate(row) if text is not None), default=0)
        rows.append([decode(text or b"").strip() for text in row[:present]])
    return rows


def field_counts(engine: Engine, table: Table, records: pa.BinaryArray) -> list[int]:
    try:
        serde = engine.open_serde(as_strings(table, 1))
    except GroupCountError as error:
        return [error.groups]
    return [serde.count_fields(serde.utf8(record)) for record in records.to_pylist()]


def usual_width(engine: Engine, table: Table, records: pa.BinaryArray) -> int:
    """The most common number of fields, among lines from all over the sample."""
    filled = records.filter(pc.not_equal(records, b""))
    counts = Counter(field_counts(engine, table, filled[:: max(len(filled) // _ROWS_FOR_WIDTH, 1)]))
    # A few titles can outnumber the rows of a short file, but a title is one field.
    width = max(counts, key=lambda each: (counts[each] * (1 if each > 1 else 0.3), each), default=1)
    if width > MAX_COLUMNS:
        raise InputError(
            f"The lines have {width:,} fields, and the limit is {MAX_COLUMNS:,} columns. "
            "Check the delimiter."
        )
    return max(width, 1)
