"""Converts rows to the column types of the output table."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from serdes.convert.losses import Losses, Place, among
from serdes.formats.custom.record_serde import as_tree
from serdes.formats.trees import Trees
from serdes.model.cause import WHOLE_ROW, Cause
from serdes.model.types import (
    HiveType,
    Primitive,
    ScalarType,
    StructType,
    UnionType,
    children,
    is_wider_integer,
)
from serdes.pipeline.display import record_text
from serdes.pipeline.parser import Batch
from serdes.pipeline.scan import Scan
from serdes.values.arrays import mask, null_where, replaced
from serdes.values.json_text import PLAIN_JSON
from serdes.values.nested import as_struct
from serdes.values.output import exact_values, to_json
from serdes.values.printing import plain_texts
from serdes.values.rule import Cells
from serdes.values.scalars import exact_type

_ROWS_PER_BATCH = 10_000

Columns = tuple[list[pa.Array], Place]


class Coercer:
    """What Hive loses as it reads goes to `reading`, and what the new types lose to `typing`."""

    def __init__(
        self, names: list[str], types: list[HiveType], *, reading: Losses, typing: Losses
    ) -> None:
        self.names, self._types, self._reading, self._losses = names, types, reading, typing

    def from_batch(self, scan: Scan, batch: Batch) -> Columns:
        records, kept, place = batch.records, batch.returned(), batch.records.place
        for when, causes in (
            ("left out", batch.worst_causes() * ~kept),
            ("while reading", batch.rows.causes * kept),
        ):
            self._reading.note_causes(
                None, when, causes, lambda at: record_text(records, at), place
            )
        # One line can drop many objects, and each is a row.
        if more := batch.dropped_objects - int((batch.rows.causes == Cause.OBJECTS_DROPPED).sum()):
            self._reading.note(
                None, f"while reading, {Cause.OBJECTS_DROPPED.label}", [0] * more, place
            )
        columns, kept_place = [], among(np.flatnonzero(kept), place)
        for at, whole in enumerate(batch.rows.columns):
            cells = whole.filter(kept)
            causes = np.where(np.isin(cells.causes, WHOLE_ROW), 0, cells.causes)
            self._reading.note_causes(
                scan.parser.names[at], "while reading", causes, cells.text, kept_place
            )
            columns.append(self._converted(at, cells, kept_place))
        return columns, kept_place

    def from_mappings(self, rows: Iterator[Mapping[str, Any]]) -> Iterator[Columns]:
        for start in itertools.count(1, _ROWS_PER_BATCH):
            some = list(itertools.islice(rows, _ROWS_PER_BATCH))
            if not some:
                return

            def place(at: int, start: int = start) -> str:
                return f"row {start + at:,}"

            if not all(isinstance(row, Mapping) for row in some):
                raise TypeError("Each row to write must be a mapping from column name to value.")
            lowered = [{key.lower(): value for key, value in row.items()} for row in some]
            unread = [at for at, row in enumerate(lowered) if row.keys() - set(self.names)]
            self._losses.note(None, Cause.UNREAD_KEY.label, unread, place)
            merged = [at for at, row in enumerate(lowered) if len(row) < len(some[at])]
            self._losses.note(None, Cause.REPEATED_KEY.label, merged, place)
            columns = [
                self._typed(at, [row.get(name) for row in lowered], place)
                for at, name in enumerate(self.names)
            ]
            yield columns, place

    def _converted(self, column: int, cells: Cells, place: Place) -> pa.Array:
        type_ = self._types[column]
        if _holds(type_, cells.type):
            return cells.values.cast(exact_type(type_))
        if type_ is Primitive.STRING:
            if isinstance(cells.type, ScalarType):
                texts = plain_texts(cells.values, cells.type)
            else:
                texts = PLAIN_JSON.values(cells.values, cells.type)
                texts = null_where(texts, mask(cells.values.is_null()))
            left = mask(texts.is_null()) & mask(cells.values.is_valid())
            others = self._as_values(column, cells.filter(left), among(np.flatnonzero(left), place))
            return replaced(texts, left, others)
        return self._as_values(column, cells, place)

    def _as_values(self, column: int, cells: Cells, place: Place) -> pa.Array:
        plain = [to_json(value, cells.type) for value in exact_values(cells.values, cells.type)]
        return self._typed(column, plain, place)

    def _typed(self, column: int, plain: list[Any], place: Place) -> pa.Array:
        type_ = self._types[column]
        cells = Trees().read(type_, list(map(as_tree, plain)), "")
        self._losses.note_causes(
            self.names[column], f"while converting to {type_}", cells.causes, cells.text, place
        )
        return cells.values


def _holds(type_: HiveType, source: HiveType) -> bool:
    """The same type, but for wider integers, and a struct of a union's tag and options."""
    if is_wider_integer(type_, source):
        return True
    if isinstance(source, UnionType) and isinstance(type_, StructType):
        source = as_struct(source)
    names = [list(dict(each.fields)) for each in (type_, source) if isinstance(each, StructType)]
    inner, its = children(type_), children(source)
    is_alike = type(type_) is type(source) and len(inner) == len(its) > 0 and names[:1] == names[1:]
    return all(map(_holds, inner, its)) if is_alike else type_ == source
