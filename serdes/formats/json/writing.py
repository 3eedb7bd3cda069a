"""Exact values as JSON nodes, on their way to a JSON SerDe's records."""

from collections.abc import Callable, Sequence
from typing import Any

from serdes.formats.json.strict_parser import Node
from serdes.model.types import ArrayType, HiveType, MapType, ScalarType, StructType, UnionType


def as_node(
    value: Any,
    type_: HiveType,
    leaf: Callable[[Any, ScalarType], Node],
    key: Callable[[Any, ScalarType], str],
    struct: Callable[[Sequence[tuple[str, Node]]], Node] = tuple,
) -> Node:
    """`leaf` and `key` get no NULL. `struct` gets the fields, with their names in lower case."""
    if value is None:
        return None

    def inner(part: Any, part_type: HiveType) -> Node:
        return as_node(part, part_type, leaf, key, struct)

    match type_:
        case ArrayType(element):
            return [inner(item, element) for item in value]
        case MapType(key_type, item_type):
            if any(name is None for name, _ in value):
                raise ValueError("A map's key is NULL.")
            return tuple((key(name, key_type), inner(item, item_type)) for name, item in value)
        case StructType(fields):
            pairs = zip(fields, value, strict=True)
            return struct([(name.lower(), inner(item, t)) for (name, t), item in pairs])
        case UnionType(options):
            return ((str(value[0]), inner(value[1], options[value[0]])),)
    return leaf(value, type_)
