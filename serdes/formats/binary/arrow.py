"""Converts the arrays from Arrow's readers to the simple form that our readers expect.

Text becomes bytes, a date or timestamp becomes a number, a map becomes a list of pairs, and a union
becomes a struct.
"""

import itertools
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from serdes.model.binary_schema import ARRAY, MAP, STRUCT, UNION, FileType
from serdes.values.arrays import mask
from serdes.values.output import list_offsets

Leaf = Callable[[pa.Array, FileType], pa.Array]


def plain(values: pa.Array, stored: FileType, leaf: Leaf) -> pa.Array:
    """`leaf` is called for each scalar in order, depth first."""
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    if isinstance(values, pa.DictionaryArray):
        values = values.dictionary_decode()
    if stored.kind == UNION and isinstance(values, pa.StructArray):
        # The one field that is set tells the tag.
        options = list(map(plain, values.flatten(), stored.parts, itertools.repeat(leaf)))
        chosen = np.argmax([mask(option.is_valid()) for option in options], axis=0)
        return _struct([pa.array(chosen, pa.int8()), *options], values.is_null())
    if stored.kind == UNION:
        tags = np.frombuffer(values.buffers()[1], np.int8, len(values), values.offset)
        options = [plain(values.field(at), part, leaf) for at, part in enumerate(stored.parts)]
        # Arrow has no null union, and gives a null under the first tag in its place.
        nulls = (tags == 0) & mask(options[0].is_null())
        return _struct([pa.array(tags), *options], pa.array(nulls))
    if stored.kind == STRUCT:
        # flatten() would put the struct's nulls on a union inside, at which Arrow aborts.
        fields = [plain(values.field(at), part, leaf) for at, part in enumerate(stored.parts)]
        return _struct(fields, values.is_null())
    if stored.kind not in (ARRAY, MAP):
        return leaf(values, stored)
    if isinstance(values, pa.MapArray):
        values = values.view(pa.list_(values.type.field(0)))
    entry = stored.parts[0] if stored.kind == ARRAY else FileType(kind=STRUCT, parts=stored.parts)
    items = plain(values.flatten(), entry, leaf)
    return pa.ListArray.from_arrays(list_offsets(values), items, mask=values.is_null())


def _struct(parts: list[pa.Array], nulls: pa.Array | None) -> pa.Array:
    return pa.StructArray.from_arrays(parts, map(str, range(len(parts))), mask=nulls)


def as_bytes(values: pa.Array) -> pa.BinaryArray:
    if values.type == pa.float16():
        values = values.view(pa.binary(2))
    return values.cast(pa.binary())
