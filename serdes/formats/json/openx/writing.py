"""Writes rows as OpenX does. It leaves out every DECIMAL, DATE, BINARY, CHAR and VARCHAR."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from serdes.formats.json.openx.reading import OpenXTrees, openx_string
from serdes.formats.json.strict_parser import Node, Pairs, spell
from serdes.formats.json.writing import as_node
from serdes.formats.trees import Fields
from serdes.model.types import (
    INTEGER_BITS,
    Primitive,
    ScalarType,
)
from serdes.values.calendar import with_year_of_era
from serdes.values.openx_scalars import number_in_json
from serdes.values.output import to_text

_WRITTEN = (
    *(*INTEGER_BITS, Primitive.FLOAT, Primitive.DOUBLE),
    *(Primitive.BOOLEAN, Primitive.STRING, Primitive.TIMESTAMP),
)
# These fail the row, but for a map's value, where they only lose the entry.
_NOT_FINITE = (b"NaN", b"Infinity", b"-Infinity")


@dataclass(frozen=True)
class OpenXWriting:
    names: OpenXTrees
    explicit_null: bool

    def record(self, fields: Fields, row: Sequence[Any]) -> bytes:
        nodes = [
            (name, as_node(value, type_, _leaf, _text, self._struct))
            for (name, type_), value in zip(fields, row, strict=True)
        ]
        return spell(self._struct(nodes), _finite, openx_string, self._members).encode()

    def _struct(self, fields: Sequence[tuple[str, Node]]) -> Node:
        return tuple(
            (self.names.key_of(name), b"null" if node is None else node)
            for name, node in fields
            if (node is not None or self.explicit_null)
            and (node not in _NOT_FINITE or _finite(node))
        )

    def _members(self, pairs: Pairs) -> list[tuple[str, Node]]:
        # Putting nothing under a key removes it.
        members = self.names.members([pair for pair in pairs if pair[1] not in _NOT_FINITE])
        if len(members) < len(pairs):
            # A value that is overwritten has been converted first, and can have failed.
            spell(
                [n for _, n in pairs if n not in _NOT_FINITE], _finite, openx_string, self._members
            )
        return [(key, node) for key, node in members if node is not None and node is not ...]


def _finite(number: bytes) -> str:
    if number in _NOT_FINITE:
        raise ValueError("OpenX cannot write NaN or Infinity.")
    return number.decode()


def _leaf(value: Any, type_: ScalarType) -> Node:
    if type_ not in _WRITTEN:
        return ...
    if isinstance(value, bool):
        return value
    text = _text(value, type_)
    if not isinstance(value, int | float):
        return text
    # Only a DOUBLE keeps the sign of its zero.
    number = value + 0.0 if type_ is Primitive.FLOAT else value
    return (number_in_json(number, text) if math.isfinite(number) else text).encode()


def _text(value: Any, type_: ScalarType) -> str:
    if type_ not in _WRITTEN:
        raise ValueError(f"OpenX cannot write a map with {type_} keys.")
    if type_ is Primitive.TIMESTAMP:
        return with_year_of_era(value).replace(" ", "T") + "Z"
    return to_text(value, type_)
