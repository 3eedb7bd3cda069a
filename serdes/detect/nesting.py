"""Finds arrays and maps inside the fields of a delimited file."""

import re
from dataclasses import dataclass

import pyarrow as pa

from serdes.detect.scalar_types import narrowest_type
from serdes.detect.type_inference import ColumnValues
from serdes.model.types import ArrayType, HiveType, MapType, Primitive, ScalarType
from serdes.values.arrays import matches

ITEM_MARKS = "\x02,;|"
_KEY_MARKS = "\x03:="
_WORD = r"[\w.@+-]+"


@dataclass(frozen=True)
class Nesting:
    """`items` stands between elements or entries, and `keys` after a map's key."""

    type: HiveType
    items: str
    keys: str = ""


def nesting_of(
    column: ColumnValues, items: str = ITEM_MARKS, keys: str = _KEY_MARKS
) -> Nesting | None:
    """Punctuation counts only between bare words, and never in what reads as a number."""
    if not column.some or column.null_words or column.padded_share or column.lossless:
        return None
    values = column.values
    for item in items:
        # A mark that only ever ends a value separates nothing.
        if not any(item in text.rstrip(item) for text in column.some):
            continue
        word = _WORD if item.isprintable() else r"[^\x02-\x08]*"
        for key in keys:
            entry = rf"[A-Za-z_][^\x02-\x08,;|:= ]*\x{ord(key):02x}{word}"
            if matches(values, rf"{entry}(?:\x{ord(item):02x}{entry})*").all():
                inner = _type_inside(column, rf"{re.escape(key)}([^{item}]*)")
                return Nesting(MapType(Primitive.STRING, inner), item, key)
        sizes = {text.count(item) for text in column.some}
        # Pairs of digits may be decimal commas that a stray value has lossy.
        is_list = not item.isprintable() or (
            len(sizes) > 1 and (max(sizes) > 1 or not _has_digit_pairs(column))
        )
        if is_list and matches(values, rf"{word}(?:\x{ord(item):02x}{word})*").all():
            return Nesting(ArrayType(_type_inside(column, rf"[^{item}]+")), item)
    return None


def _has_digit_pairs(column: ColumnValues) -> bool:
    return any(re.search(r"\d,\d", text) for text in column.some)


def _type_inside(column: ColumnValues, part: str) -> ScalarType:
    parts = re.compile(part.encode())
    texts = [each for value in column.values.to_pylist() for each in parts.findall(value)]
    return narrowest_type(pa.array(texts, pa.binary()))
