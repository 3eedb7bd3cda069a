"""Prints whole columns. Arrow prints the values on which all our printers agree."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.types import CharType, DecimalType, Primitive, ScalarType
from serdes.values.arrays import (
    Mask,
    bytes_and_offsets,
    keep,
    mask,
    null_where,
    replaced,
)
from serdes.values.calendar import SECONDS_PER_DAY, epoch_day
from serdes.values.encoding import surely_utf8
from serdes.values.output import exact_values, list_offsets

# Texts that are joined later, so that each byte is copied only once.
Pieces = Sequence[bytes | pa.BinaryArray]

_FIRST_DAY, _END_DAY = epoch_day(1000, 1, 1), epoch_day(10_000, 1, 1)


def plain_texts(array: pa.Array, type_: ScalarType) -> pa.BinaryArray:
    """Null also for an unusual value, such as NaN or the year 12000."""
    match type_:
        case Primitive.STRING | CharType():
            return null_where(array, ~surely_utf8(array))
        case Primitive.BINARY:
            return pa.nulls(len(array), pa.binary())
        case Primitive.FLOAT | Primitive.DOUBLE:
            texts = _floats(array, single=type_ is Primitive.FLOAT)
        case Primitive.DATE:
            days = array.view(pa.int32()).fill_null(0).to_numpy()
            texts = null_where(array, (days < _FIRST_DAY) | (days >= _END_DAY)).cast(pa.string())
        case Primitive.TIMESTAMP:
            texts = _timestamps(array)
        case DecimalType() if type_.scale > 6:
            texts = array.cast(pa.string())
            texts = null_where(texts, mask(pc.match_substring(texts, "E")))
        case _:
            texts = array.cast(pa.string())
    return texts.view(pa.binary())


def _floats(array: pa.Array, *, single: bool) -> pa.StringArray:
    texts, values = array.cast(pa.string()), np.abs(array.to_numpy(zero_copy_only=False))
    lengths = np.diff(bytes_and_offsets(texts)[1])
    # Outside these ranges, Java 17 has an exponent or does not always give the fewest digits.
    plain = (values == 0) | ((values >= 1e-3) & (values < 1e6) & (lengths <= (7 if single else 15)))
    plain |= (values >= 0.1) & (values < 1e7) & (not single)
    is_whole = plain & (values == np.floor(np.where(plain, values, 0)))
    if is_whole.any():
        texts = pc.binary_join_element_wise(texts, pc.if_else(is_whole, ".0", ""), "")
    return null_where(texts, ~plain)


def _timestamps(array: pa.StructArray) -> pa.StringArray:
    seconds, nanos = (part.fill_null(0).to_numpy() for part in array.flatten())
    is_far = (seconds < _FIRST_DAY * SECONDS_PER_DAY) | (seconds >= _END_DAY * SECONDS_PER_DAY)
    texts = pa.array(seconds, pa.timestamp("s"), mask=is_far | mask(array.is_null()))
    if not nanos.any():
        return texts.cast(pa.string())
    digits = pc.binary_replace_slice(pa.array(nanos + 10**9).cast(pa.string()), 0, 1, ".")
    return pc.binary_join_element_wise(texts.cast(pa.string()), pc.ascii_rtrim(digits, ".0"), "")


def completed(
    texts: pa.BinaryArray, array: pa.Array, type_: ScalarType, exact: Callable[[Any], bytes]
) -> pa.BinaryArray:
    """`exact` prints each value that has no text yet. A null stays null."""
    if texts.null_count == array.null_count:
        return texts
    left = mask(texts.is_null()) & mask(array.is_valid())
    others = pa.array(map(exact, exact_values(keep(array, left), type_)), pa.binary())
    return replaced(texts, left, others)


def escaped(texts: pa.BinaryArray, escapes: dict[bytes, bytes]) -> pa.BinaryArray:
    """Replaces single bytes, in the order given."""
    data = bytes_and_offsets(texts)[0].tobytes()
    for old in filter(data.__contains__, escapes):
        texts = pc.replace_substring(texts, old, escapes[old])
    return texts


def containing(texts: pa.BinaryArray, wanted: bytes) -> Mask:
    """The texts that have one of these bytes."""
    data, offsets = bytes_and_offsets(texts)
    found = np.zeros(len(texts), np.bool_)
    for byte in filter(data.tobytes().__contains__, wanted):
        found[offsets.searchsorted(np.flatnonzero(data == byte), "right") - 1] = True
    return found


def joined(pieces: Pieces) -> pa.BinaryArray:
    """Null where a piece is. At least one must be an array."""
    merged: list[bytes | pa.BinaryArray] = []
    for piece in pieces:
        if merged and isinstance(piece, bytes) and isinstance(merged[-1], bytes):
            piece = merged.pop() + piece
        merged.append(piece)
    return pc.binary_join_element_wise(*merged, b"") if len(merged) > 1 else merged[0]


def joined_items(lists: pa.ListArray, items: pa.BinaryArray, gap: bytes) -> pa.BinaryArray:
    """`items` are the texts of the flattened lists. A list is null if one of its items is."""
    return pc.binary_join(pa.ListArray.from_arrays(list_offsets(lists), items), gap)


def with_nulls_as(marker: bytes, array: pa.Array, pieces: Pieces) -> Pieces:
    return [pc.if_else(array.is_null(), marker, joined(pieces))] if array.null_count else pieces


def as_lines(records: pa.BinaryArray, end: bytes) -> bytes:
    return bytes_and_offsets(joined([records, end]))[0].tobytes()
