"""Checks each value of a JSON line against an engine's difference rules."""

from collections.abc import Iterator, Mapping
from typing import Any

from serdes.engines.differences import DifferenceRules, ReadValue
from serdes.formats.json.openx.settings import DOTS_IN_KEYS, MAPPING
from serdes.formats.json.strict_parser import Node, NotJsonError, is_too_deep, parse_strictly, spell
from serdes.model.table import Table
from serdes.model.types import ArrayType, HiveType, MapType, ScalarType, StructType


def parsed(line: str) -> Node:
    """The line's object, or None."""
    try:
        node = None if is_too_deep(line) else parse_strictly(line)[0]
    except NotJsonError:
        return None
    return node if isinstance(node, tuple) else None


def keys_of(table: Table, node: Node) -> dict[str, tuple[str, Node]]:
    """By column, the key that Hive reads for it, with its value."""
    mapped = {key.lower(): name for name, key in MAPPING.pairs(table.properties).items()}
    dot = "_" if DOTS_IN_KEYS.is_on(table.properties) else "."
    return {
        mapped.get(key.lower(), key.lower().replace(".", dot)): (key, value)
        for key, value in node or ()
    }


def of_line(
    engine: DifferenceRules, line: str, row: Mapping[str, Any]
) -> Iterator[tuple[str | None, str, str]]:
    """Each column that differs, or None for the row, with the cause and the text."""
    node = parsed(line)
    if cause := engine.of_json_line(line, node):
        yield None, cause, line
    found = keys_of(engine.table, node)
    for column in engine.table.columns:
        key, value = found.get(column.name, ("", None))
        if value is None or column.name not in row:
            continue
        cause = (
            engine.of_json_key(column.name, key, is_column=True)
            if row[column.name] is not None
            else None
        )
        causes = [cause] if cause else _of_value(engine, column.type, value, row[column.name])
        yield from ((column.name, each, spell(value)) for each in causes if each)


def _of_value(
    engine: DifferenceRules, type_: HiveType, node: Node, value: Any
) -> Iterator[str | None]:
    if node is None:
        return
    if isinstance(type_, ScalarType):
        text = node if isinstance(node, str) else spell(node)
        yield engine.of_json_value(ReadValue(type_, text, value), node)
    elif value is None or not isinstance(node, list if isinstance(type_, ArrayType) else tuple):
        yield engine.of_json_shape(type_)
    elif isinstance(type_, ArrayType):
        for item, its in zip(node, value, strict=False):
            yield from _of_value(engine, type_.element, item, its)
    elif isinstance(type_, MapType):
        for key, item in node:
            if key in value:
                yield from _of_value(engine, type_.value, item, value[key])
            elif key.lower() in value:
                yield "keeps upper-case letters in map keys, while Hive changes them to lower case"
    elif isinstance(type_, StructType):
        by_name = {key.lower(): (key, item) for key, item in node}
        for name, inner in type_.fields:
            key, item = by_name.get(name.lower(), (name, None))
            if value[name] is not None:
                yield engine.of_json_key(name, key, is_column=False)
            yield from _of_value(engine, inner, item, value[name])
