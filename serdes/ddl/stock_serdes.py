"""Replaces SerDes that only Hive has with the few standard SerDes that every engine has."""

import re
from collections.abc import Callable
from dataclasses import replace

from serdes.formats import SERDES
from serdes.formats.custom.examples import ColumnarMapSerDe, KeyValueSerDe
from serdes.formats.delimited import lazy_simple
from serdes.formats.delimited.multi_delimit import MultiDelimitSerDe
from serdes.formats.delimited.open_csv import OpenCSVSerde
from serdes.formats.json.hive_json import HCatalogJsonSerDe
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.formats.regex.contrib import ContribRegexSerDe
from serdes.formats.regex.java_regex import KEY
from serdes.formats.regex.serde import CASE_INSENSITIVE, RegexSerDe
from serdes.model.table import HIVE_JSON, SEQUENCEFILE, TEXTFILE, Table
from serdes.model.types import HiveType, Primitive, ScalarType, UnionType, walk
from serdes.values.encoding import ENCODING


def with_standard_serde(table: Table, notes: list[str]) -> Table:
    serde = SERDES.get(table.serde)
    table = serde.for_hive(table) if serde else table
    regex = _REGEXES.get(table.serde)
    if not regex or not serde:
        return table
    notes.append(
        f"This engine does not have {serde.label}, so the exported table splits the lines with a "
        "regex instead."
    )
    table = with_string_columns(table, lambda type_: not isinstance(type_, ScalarType), notes)
    owned = {key for key in table.properties if any(p.covers(key) for p in serde.properties)}
    kept = {key: table.properties[key] for key in owned & {ENCODING.key, CASE_INSENSITIVE.key}}
    return replace(
        table,
        serde=RegexSerDe.class_name,
        serde_properties={KEY: regex(table), **kept},
        table_properties={k: v for k, v in table.table_properties.items() if k not in owned},
    )


def with_text_where_needed(table: Table, notes: list[str]) -> Table:
    """STRING for all of OpenCSVSerde's columns, as Hive returns them, and for a union in text."""
    if table.serde == OpenCSVSerde.class_name:
        return with_string_columns(table, lambda type_: type_ is not Primitive.STRING, [])
    return (
        with_string_columns(table, has_union, notes)
        if table.stored_as in (TEXTFILE, SEQUENCEFILE)
        else table
    )


def with_openx(table: Table, reason: str, notes: list[str]) -> Table:
    """In place of Hive's own JSON SerDe."""
    if table.serde not in (HIVE_JSON, HCatalogJsonSerDe.class_name):
        return table
    notes.append(
        f"The exported table uses the OpenX JSON SerDe, {reason}. Hive needs an extra jar to "
        "read this table."
    )
    return replace(table, serde=OpenXJsonSerDe.class_name)


def with_string_columns(
    table: Table, is_unsupported: Callable[[HiveType], bool], notes: list[str]
) -> Table:
    columns = []
    for column in table.columns:
        if is_unsupported(column.type):
            notes.append(
                f"The column {column.name} is exported as STRING instead of {column.type}.".replace(
                    "`", ""
                )
            )
        columns.append(
            replace(column, type=Primitive.STRING) if is_unsupported(column.type) else column
        )
    return replace(table, columns=tuple(columns))


def has_union(type_: HiveType) -> bool:
    return any(isinstance(each, UnionType) for each in walk(type_))


def _escaped(text: str) -> str:
    return "".join(
        each if each.isalnum() else f"\\{each}" if " " < each < "\x7f" else f"\\x{{{ord(each):x}}}"
        for each in text
    )


def _between_delimiters(table: Table) -> str:
    mark = _escaped(table.properties[lazy_simple.FIELD_DELIM.key])
    null = _escaped(lazy_simple.NULL_FORMAT.value(table.properties))
    field = f"(?:{null}|(.*?))(?={mark}|\\z)"
    return "(?s)" + field + f"(?:{mark}{field})?" * (len(table.columns) - 1) + ".*"


def _by_key(separator: str, between: str) -> Callable[[Table], str]:
    """One look-ahead for each column finds its last entry, in any letter case."""
    return lambda table: (
        "(?s)"
        + "".join(
            f"(?=(?:(?:.*{between})?(?i:{_escaped(each.name)}){separator}([^{between}]*))?)"
            for each in table.columns
        )
        + ".*"
    )


def _one_group_a_column(table: Table) -> str:
    """The contrib class gives NULL for a column without a group."""
    pattern = table.properties.get(KEY, "")
    groups = len(
        re.findall(r"\((?:(?!\?)|\?<[a-zA-Z])", re.sub(r"\\.|\[(?:\\.|[^\]])+\]", "", pattern))
    )
    missing = len(table.columns) - groups
    return f"(?:{pattern})" + r"([^\s\S])?" * missing if missing > 0 else pattern


_REGEXES: dict[str, Callable[[Table], str]] = {
    MultiDelimitSerDe.class_name: _between_delimiters,
    KeyValueSerDe.class_name: _by_key("=", r"\s"),
    ColumnarMapSerDe.class_name: _by_key(r"\x02", r"\x01"),
    ContribRegexSerDe.class_name: _one_group_a_column,
}
