"""Builds a query that counts each column's NULLs on the cluster, and how many are lost values.

A raw table over the same folder reads every field as text. A NULL is intended where the raw table
shows the NULL marker, an empty field, or a missing group or key. Any other NULL is a lost value.
"""

import itertools
from dataclasses import replace

from serdes.ddl.view_writer import HiveSql
from serdes.formats import SERDES
from serdes.formats.binary.conversions import is_text
from serdes.formats.custom.proposed import CommonFormatLogSerDe
from serdes.formats.delimited import lazy_simple
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.formats.json.openx.settings import IGNORE_MALFORMED
from serdes.formats.regex.java_regex import KEY
from serdes.formats.spark.csv import CsvFileFormat
from serdes.formats.spark.json import JsonFileFormat
from serdes.model.table import SEQUENCEFILE, TEXTFILE, Column, Design, Table
from serdes.model.types import DecimalType, HiveType, Primitive, ScalarType
from serdes.model.view import NullIf, Trim, ViewColumn

_MATCHED = "line_matched"
# Stands for no NULL format, so that in the raw table only a missing field is NULL.
_NO_MARKER = "no-null-marker-in-this-twin"


class Audit:
    """`raw_table` is None where the files carry their own types."""

    def __init__(self, design: Design, sql: HiveSql) -> None:
        self._serde = SERDES[design.table.serde]
        # Spark has no Hive SerDe for JSON. For CSV, only a Hive SerDe tells empty from missing.
        is_kept = self._serde is JsonFileFormat
        self._table = design.table if is_kept else self._serde.for_hive(design.table)
        self._view, self._sql = design.view, sql
        self._drops_empty_rows = bool(design.view and design.view.drops_empty_rows)
        declared = SERDES[self._table.serde].properties
        self._has_marker = lazy_simple.NULL_FORMAT in declared
        self._has_regex = any(prop.key == KEY for prop in declared)
        self.raw_table = (
            self._raw_table() if self._table.stored_as in (TEXTFILE, SEQUENCEFILE) else None
        )

    def _raw_table(self) -> Table:
        table = self._table
        columns = [
            Column(each.name, Primitive.STRING if isinstance(each.type, ScalarType) else each.type)
            for each in table.columns
        ]
        changes = {lazy_simple.NULL_FORMAT.key: _NO_MARKER} if self._has_marker else {}
        if self._has_regex:
            columns.append(Column(_MATCHED, Primitive.STRING))
            blank = r"|\s*" * self._drops_empty_rows
            changes = {KEY: f"(?:{table.properties[KEY]}{blank})()"}
        # Dropping the raw table must never delete the files.
        dropped = {*changes, "external.table.purge"}
        return replace(
            table,
            name=f"{table.name}_raw",
            columns=tuple(columns),
            serde_properties={**table.serde_properties, **changes},
            table_properties={k: v for k, v in table.table_properties.items() if k not in dropped},
            external=True,
            comment="",
            buckets=None,
            skew=None,
            constraints=(),
        )

    def query(self) -> str:
        """One row: `row_count`, `unmatched`, and each scalar column's `_nulls` and `_lost`."""
        sql, view = self._sql, self._view
        types = {column.name: column.type for column in self._table.columns}
        shown = view.columns if view else [ViewColumn(name, name) for name in types]
        scalars = [column for column in shown if isinstance(types[column.source], ScalarType)]
        values = (self._value(each.name, types[each.source]) for each in scalars)
        counts = [f"count({value}) AS c{at}" for at, value in enumerate(values)]
        sources = [
            _subquery(["count(*) AS n", *counts], sql.table((view or self._table).name), "t")
        ]
        results = [f"t.n AS {sql.name('row_count')}"]
        if self.raw_table:
            matched = self._matched()
            counts = [f"count(IF({matched}, NULL, 1)) AS unmatched"]
            for at, each in enumerate(scalars):
                # OpenCSVSerde returns text, whatever the column's type.
                source_type = types[each.source] if self._serde.reads_types else Primitive.STRING
                intended = self._intended_null(each, each.type or source_type, matched)
                counts.append(f"count(IF({intended}, 1, NULL)) AS c{at}")
            tests = []
            if self._drops_empty_rows:
                # The view also drops a row whose values are all lost, which we must still count.
                counts.append("count(*) AS n")
                tests.append(f"({self._is_not_empty(self.raw_table)})")
            tests += [self._is_not_blank()] if self._serde is CsvFileFormat else []
            where = " AND ".join([*tests, *(sql.not_a_header(view, self._table) if view else ())])
            source = sql.table(self.raw_table.name) + (f"\n  WHERE {where}" if where else "")
            sources.append(_subquery(counts, source, "r"))
            results.append("r.unmatched")
        # For Spark's CSV reader, the raw table also has the header, so its count is of no use.
        rows = "r.n" if self._drops_empty_rows and self._serde is not CsvFileFormat else "t.n"
        for at, each in enumerate(scalars):
            results.append(f"t.n - t.c{at} AS {sql.name(f'{each.name}_nulls')}")
            if self.raw_table:
                results.append(f"{rows} - t.c{at} - r.c{at} AS {sql.name(f'{each.name}_lost')}")
        return (
            "SELECT\n  " + ",\n  ".join(results) + "\nFROM " + "\nCROSS JOIN ".join(sources) + ";\n"
        )

    def _value(self, name: str, type_: HiveType) -> str:
        """OpenX finds that a decimal is too large, and so NULL, only when its value is used."""
        is_late = self._serde is OpenXJsonSerDe and isinstance(type_, DecimalType)
        return f"CAST({self._sql.name(name)} AS DOUBLE)" if is_late else self._sql.name(name)

    def _matched(self) -> str:
        names = [_MATCHED] if self._has_regex else []
        is_lenient = self._serde is JsonFileFormat or IGNORE_MALFORMED.is_on(self._table.properties)
        if self._serde.by_name and is_lenient:
            names = [column.name for column in self._table.columns]
        tests = [f"{self._sql.name(name)} IS NOT NULL" for name in names]
        return f"({' OR '.join(tests)})" if len(tests) > 1 else "".join(tests) or "true"

    def _is_not_blank(self) -> str:
        """Spark's CSV reader skips a blank line, which is a row of the raw table."""
        first, *others = (self._sql.name(column.name) for column in self._table.columns)
        tests = [f"trim({first}) <> ''", *(f"{name} IS NOT NULL" for name in others[:1])]
        return f"({' OR '.join(tests)})"

    def _marker(self) -> str:
        return self._sql.text(lazy_simple.NULL_FORMAT.value(self._table.properties))

    def _intended_null(self, column: ViewColumn, type_: HiveType, matched: str) -> str:
        raw = cleaned = self._sql.name(column.source)
        for step in itertools.takewhile(lambda each: isinstance(each, Trim | NullIf), column.steps):
            cleaned = self._sql.step(step, cleaned)
        keeps_empty = (
            is_text(type_) or type_ is Primitive.BINARY
        ) and self._serde is not CsvFileFormat
        is_log = issubclass(self._serde, CommonFormatLogSerDe)
        may_be_absent = self._serde.by_name or (self._has_regex and not is_log)
        tests = [
            (self._has_marker, f"{raw} = {self._marker()}"),
            (may_be_absent, f"({matched} AND {raw} IS NULL)"),
            (cleaned != raw, f"({raw} IS NOT NULL AND {cleaned} IS NULL)"),
            (not keeps_empty, f"{cleaned} = ''"),
            (is_log and not keeps_empty, f"{raw} = '-'"),
        ]
        return " OR ".join(dict.fromkeys(test for applies, test in tests if applies)) or "false"

    def _is_not_empty(self, raw_table: Table) -> str:
        """OpenX gives the same row for a blank line as for a malformed one, so neither counts."""
        tells_blank_lines = self._has_regex or self._serde is JsonFileFormat
        tests = [f"NOT ({self._matched()})"] if tells_blank_lines else []
        for column in raw_table.columns[: len(self._table.columns)]:
            test = self._sql.has_a_value([column])
            is_marked = self._has_marker and column.type is Primitive.STRING
            name = self._sql.name(column.name)
            tests.append(f"({test} AND {name} <> {self._marker()})" if is_marked else test)
        return " OR ".join(tests)


def _subquery(columns: list[str], source: str, name: str) -> str:
    return "(SELECT\n    " + ",\n    ".join(columns) + f"\n  FROM {source}) {name}"
