"""Exact columns as Python values, for the writers that take a row at a time."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from serdes.model.types import (
    ArrayType,
    CharType,
    HiveType,
    MapType,
    Primitive,
    StructType,
    UnionType,
    children,
)
from serdes.values.calendar import Instant


@dataclass(frozen=True)
class Shapes:
    """How a writer wants text, and a map's pairs."""

    text: Callable[[bytes], Any]
    mapping: Callable[[list[Any]], Any]


def python_values(array: pa.Array, type_: HiveType, shapes: Shapes) -> list[Any]:
    """A DATE is days, a TIMESTAMP an Instant, a struct a tuple, and a union its tag and value."""

    def where_valid(values: Any) -> list[Any]:
        return [
            v if ok else None for v, ok in zip(values, array.is_valid().to_pylist(), strict=True)
        ]

    def parts(arrays: list[pa.Array]) -> list[list[Any]]:
        return list(map(python_values, arrays, children(type_), itertools.repeat(shapes)))

    match type_:
        case ArrayType() | MapType():
            is_map = isinstance(type_, MapType)
            flat = array.flatten()
            items = zip(*parts(flat.flatten()), strict=True) if is_map else iter(parts([flat])[0])
            sizes = array.value_lengths().fill_null(0).to_pylist()
            lists = (list(itertools.islice(items, size)) for size in sizes)
            return where_valid(map(shapes.mapping, lists) if is_map else lists)
        case StructType():
            return where_valid(zip(*parts(array.flatten()), strict=True))
        case UnionType():
            tags, *rest = array.flatten()
            options = parts(rest)
            tagged = enumerate(tags.fill_null(0).to_pylist())
            return where_valid((tag, options[tag][at]) for at, tag in tagged)
        case Primitive.TIMESTAMP:
            return where_valid(map(Instant, *(part.to_pylist() for part in array.flatten())))
        case Primitive.STRING | CharType():
            return [None if text is None else shapes.text(text) for text in array.to_pylist()]
    return list((array.view(pa.int32()) if type_ is Primitive.DATE else array).to_pylist())
