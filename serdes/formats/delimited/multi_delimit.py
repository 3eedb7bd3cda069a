"""MultiDelimitSerDe: LazySimpleSerDe with a field delimiter of several characters."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa

from serdes.formats.delimited.lazy_fields import LazyFields
from serdes.formats.delimited.lazy_simple import (
    FIELD_DELIM,
    TAKES_REST,
    TIMESTAMP_FORMATS,
    LazySimpleSerDe,
)
from serdes.formats.delimited.splitting import Parts, split, surplus
from serdes.model.errors import DesignError
from serdes.model.property import Property
from serdes.model.table import Table
from serdes.values.arrays import Causes

DELIMITER = Property(
    key=FIELD_DELIM.key,
    label="Field delimiter",
    help=(
        "The exact text that separates columns. It also splits a field inside quotes or after "
        "an escape character."
    ),
    control="character",
    default="",
    choices=("||", "::", "~|~", "|^|", "þ"),
)
_STRUCT_TAKES_REST = replace(
    TAKES_REST,
    label="A struct's last field takes the rest",
    help=(
        "Keeps extra fields in the last field of a struct. It does not apply to columns: extra "
        "fields at the end of a line are always dropped."
    ),
)
_REPLACED = {FIELD_DELIM: DELIMITER, TAKES_REST: _STRUCT_TAKES_REST}


class MultiDelimitSerDe(LazySimpleSerDe):
    class_name = "org.apache.hadoop.hive.serde2.MultiDelimitSerDe"
    label = "MultiDelimitSerDe"
    summary = "Delimited text with a field delimiter that has several characters or is not ASCII."
    properties = tuple(
        _REPLACED.get(prop, prop)
        for prop in LazySimpleSerDe.properties
        if prop != TIMESTAMP_FORMATS
    )
    keeps_bytes = False

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._delimiter = DELIMITER.value(table.properties).encode(errors="replace")
        if not self._delimiter:
            raise DesignError(f"MultiDelimitSerDe needs a {DELIMITER.key}.", DELIMITER.key)

    def _settings(self, settings: Mapping[str, str]) -> LazyFields:
        return replace(super()._settings(settings), timestamp_formats=[], multi_delimit=True)

    def _cut(self, records: pa.BinaryArray, count: int) -> tuple[Parts, Causes]:
        parts = split(records, self._delimiter, None, count)
        return parts, surplus(parts, count, self._delimiter)


class ContribMultiDelimitSerDe(MultiDelimitSerDe):
    class_name = "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe"
    label = "MultiDelimitSerDe (Hive 3's name)"
    setup = (
        f"Hive 4 moved this class, so the DDL uses the name {MultiDelimitSerDe.class_name}. Hive "
        f"3 needs {class_name} from hive-contrib, and keeps extra fields in the last column."
    )

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        return replace(table, serde=MultiDelimitSerDe.class_name)
