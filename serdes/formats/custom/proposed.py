"""The ready-made text SerDes that HIVE-22337 proposed. Hive never released them.

Each is a standard SerDe with fixed settings. In all of them a blank line is a row of NULLs, missing
fields are NULL, and extra fields stay in the last column.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from serdes.formats.delimited import lazy_simple
from serdes.formats.delimited.lazy_simple import LazySimpleSerDe
from serdes.formats.regex.java_regex import KEY
from serdes.formats.regex.serde import RegexSerDe
from serdes.formats.serde import SerDe
from serdes.model.cause import Cause
from serdes.model.errors import DesignError
from serdes.model.table import Column, Table
from serdes.model.types import CharType, Primitive, ScalarType
from serdes.values.encoding import ENCODING
from serdes.values.rule import Parsed, Rule

_PACKAGE = "org.apache.hadoop.hive.serde2.text"
_READ_AS = "the HIVE-22337 proposal"
_NEVER_SHIPPED = (
    "HIVE-22337 proposed this SerDe, but it was never released. The exported DDL uses {} instead."
)


def _as_standard(table: Table, stock: type[SerDe], settings: Mapping[str, str]) -> Table:
    """Drops the properties that mean nothing to the proposed SerDe but would sway the stock one."""

    def harmless(properties: Mapping[str, str]) -> dict[str, str]:
        swaying = [prop for prop in stock.properties if prop != ENCODING]
        return {k: v for k, v in properties.items() if not any(p.covers(k) for p in swaying)}

    return replace(
        table,
        serde=stock.class_name,
        serde_properties={**settings, **harmless(table.serde_properties)},
        table_properties=harmless(table.table_properties),
    )


class CsvTextSerDe(LazySimpleSerDe):
    class_name = f"{_PACKAGE}.CsvTextSerDe"
    label = "CsvTextSerDe (proposal)"
    summary = (
        "Comma-separated text without quotes. An empty field is NULL, and extra fields stay in "
        "the last column."
    )
    properties = (ENCODING,)
    setup = _NEVER_SHIPPED.format("LazySimpleSerDe")
    read_as = _READ_AS
    delimiter: ClassVar[str] = ","

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        settings = {
            lazy_simple.FIELD_DELIM.key: cls.delimiter,
            lazy_simple.NULL_FORMAT.key: "",
            lazy_simple.TAKES_REST.key: "true",
        }
        return _as_standard(table, LazySimpleSerDe, settings)


class TsvTextSerDe(CsvTextSerDe):
    class_name = f"{_PACKAGE}.TsvTextSerDe"
    label = "TsvTextSerDe (proposal)"
    summary = (
        "Tab-separated text without quotes. An empty field is NULL, and extra fields stay in "
        "the last column."
    )
    delimiter = "\t"


_QUOTED = r'[^"\\]*(?:\\.[^"\\]*)*'
# For each kind of field: its regex, and its regex as the last column. A last field loses its
# brackets or quotes only if nothing follows it.
_WORD = (r"([^ ]+)", r"(.+)")
_TIME = (r"\[([^\]]*)\]", r"(?:\[(?=[^\]]*\]\z))?+((?<=\[)[^\]]*|.+)\]?")
_TEXT = (f'"({_QUOTED})"', f'(?:"(?={_QUOTED}"\\z))?+((?<="){_QUOTED}|.+)"?')
_FIELDS = (_WORD, _WORD, _WORD, _TIME, _TEXT, _WORD, _WORD, _TEXT, _TEXT)


def _strings(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, Primitive.STRING) for name in names)


class CommonFormatLogSerDe(RegexSerDe):
    class_name = f"{_PACKAGE}.log.CommonFormatLogSerDe"
    label = "CommonFormatLogSerDe (proposal)"
    summary = "The Apache Common Log Format: host, identity, user, time, request, status and size."
    properties = (ENCODING,)
    setup = _NEVER_SHIPPED.format("RegexSerDe")
    read_as = _READ_AS
    usual_columns: ClassVar[tuple[Column, ...]] = (
        *_strings("host", "identity", "user", "time", "request"),
        *(Column("status", Primitive.INT), Column("size", Primitive.BIGINT)),
    )

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        names = [column.name for column in cls.usual_columns]
        if len(table.columns) > len(names):
            raise DesignError(
                f"This log format has {len(names)} fields: {', '.join(names)}. Remove the extra "
                "columns, or use RegexSerDe.",
                "columns",
            )
        *inner, last = _FIELDS[: len(table.columns)]
        regex = "(?: ".join([*(form for form, _ in inner), last[1]])
        return _as_standard(table, RegexSerDe, {KEY: f"(?:{regex}" + ")?" * len(table.columns)})

    @classmethod
    def notes(cls, table: Table) -> list[str]:
        notes = super().notes(table)
        for column in table.columns:
            if column.type is Primitive.BOOLEAN or isinstance(column.type, CharType):
                effect = "returns false" if column.type is Primitive.BOOLEAN else "fails the query"
                notes.append(
                    f"When a line has no value for {column.name}, the preview shows NULL, but "
                    f"the exported table {effect}, because the column is {column.type}. Change "
                    "the column to STRING."
                )
        return notes

    def _rule(self, type_: ScalarType) -> tuple[Rule, Parsed]:
        rule = self.values.regex_group(type_)

        def parse(text: bytes) -> Parsed:
            value, cause = rule.parse(text)
            is_dash = text == b"-" and cause is Cause.UNPARSABLE
            return value, Cause.NULL_MARKER if is_dash else cause

        return replace(rule, parse=parse), (None, Cause.MISSING_FIELD)


class CombinedFormatLogSerDe(CommonFormatLogSerDe):
    class_name = f"{_PACKAGE}.log.CombinedFormatLogSerDe"
    label = "CombinedFormatLogSerDe (proposal)"
    summary = (
        "The Apache Combined Log Format: the fields of the Common Log Format, then referer and "
        "user agent."
    )
    usual_columns = (*CommonFormatLogSerDe.usual_columns, *_strings("referer", "user_agent"))
