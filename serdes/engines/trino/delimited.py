"""Trino's reader for LazySimpleSerDe tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.engines.trino.escaped_items import EscapedItems
from serdes.engines.trino.maps import first_equal_key
from serdes.engines.trino.tables import TrinoSerDe, time_formats, unreadable
from serdes.formats.delimited.lazy_fields import LazyFields
from serdes.formats.delimited.lazy_simple import (
    COLLECTION_DELIM,
    ESCAPE,
    TAKES_REST,
    LazySimpleSerDe,
)
from serdes.formats.delimited.splitting import Parts
from serdes.formats.serde import Rows
from serdes.model.errors import PreviewError
from serdes.model.table import Table
from serdes.model.types import ArrayType, MapType, Primitive, ScalarType, walk
from serdes.values.arrays import Causes, Indices, mask, replaced
from serdes.values.rule import Cells, Rule

_MISSPELT_DELIM = "colelction.delim"
_SHORT_BOOLEANS = "extended_boolean_literal"
_LETTERS = {b"t": b"true", b"1": b"true", b"f": b"false", b"0": b"false"}


@dataclass(frozen=True)
class _Fields(LazyFields):
    def cut_fields(self, raw: pa.BinaryArray, level: int, count: int) -> tuple[Parts, Causes]:
        """Trino looks for the last field only after a separator, so an only field takes no rest."""
        fields = self if count > 1 else replace(self, last_takes_rest=False)
        return LazyFields.cut_fields(fields, raw, level, count)

    def first_equal(self, keys: Cells, owners: Indices) -> Indices:
        return first_equal_key(keys, owners)


class TrinoDelimited(TrinoSerDe, LazySimpleSerDe):
    def __init__(self, table: Table) -> None:
        time_formats(table)
        # Trino joins the columns' names with commas, and counts the parts that are not blank.
        joined = ",".join(column.name for column in table.columns)
        names = table.table_properties.get("columns", joined).split(",")
        self._surplus_names = sum(bool(name.strip()) for name in names) - len(table.columns)
        if self._surplus_names < 0 and "columns" in table.table_properties:
            raise unreadable("its property columns has too few names. Remove it.", "columns")
        if self._surplus_names < 0:
            raise unreadable("a column's name is blank. Rename it.", "columns")
        super().__init__(table)
        has_map = any(isinstance(each, MapType) for each in self.types)
        if has_map and self._fields.escape == self._fields.separator(2):
            raise PreviewError(
                "We cannot preview a map whose key delimiter is also the escape character, "
                "because Trino uses it for both in turn. Choose another escape character.",
                ESCAPE.key,
            )

    def _settings(self, settings: Mapping[str, str]) -> LazyFields:
        fields = super()._settings(
            {COLLECTION_DELIM.key: settings.get(_MISSPELT_DELIM, ""), **settings}
        )

        def rule(type_: ScalarType, escape: bytes | None, formats: list[str]) -> Rule:
            own = fields.rule(type_, escape, formats)
            if type_ is Primitive.BOOLEAN and settings.get(_SHORT_BOOLEANS, "").lower() == "true":
                return replace(own, parse=lambda text: own.parse(_LETTERS.get(text.lower(), text)))
            return own

        self._row_takes_rest = TAKES_REST.is_on(settings) and not self._surplus_names
        return _Fields(**vars(replace(fields, rule=rule)))

    def _cut(self, records: pa.BinaryArray, count: int) -> tuple[Parts, Causes]:
        fields = replace(self._fields, last_takes_rest=self._row_takes_rest)
        return fields.cut_fields(records, 0, count)

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        rows = super().deserialize_batch(records, wanted)
        if self._fields.escape is None:
            return rows
        pairs = zip(wanted, rows.columns, strict=True)
        return replace(rows, columns=[self._with_escapes(records, *pair) for pair in pairs])

    def _with_escapes(self, records: pa.BinaryArray, column: int, cells: Cells) -> Cells:
        """Reads again the cells in which an escape comes before a separator."""
        fields, types = self._fields, list(walk(cells.type))
        if not any(isinstance(each, ArrayType | MapType) for each in types):
            return cells
        separators = "".join(rf"\x{byte:02x}" for byte in fields.separators[1:])
        pattern = rf"\x{(fields.escape or b'').hex()}[{separators}]"
        doubtful = np.flatnonzero(mask(pc.match_substring_regex(cells.raw, pattern)))
        if not len(doubtful):
            return cells
        rules = {
            each: fields.rule(each, fields.escape, fields.timestamp_formats)
            for each in types
            if isinstance(each, ScalarType)
        }
        lines = records.take(doubtful)
        starts, ends, _ = self._cut(lines, len(self.types))[0].spans(column)
        changed, values, offset = np.zeros(len(records), np.bool_), [], 0
        for at, line, start, end in zip(doubtful, lines.to_pylist(), starts, ends, strict=True):
            items = EscapedItems(fields, rules, line)
            value = items.value(cells.type, (int(start) - offset, int(end) - offset), level=1)
            offset += len(line)
            if items.cause:
                changed[at], cells.causes[at] = True, items.cause
                values.append(value)
        again = pa.array(values, cells.values.type)
        return replace(cells, values=replaced(cells.values, changed, again))
