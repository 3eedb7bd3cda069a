"""Small bridges between Arrow and NumPy."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]
Causes = NDArray[np.uint8]
Bytes = NDArray[np.uint8]


def mask(flags: pa.BooleanArray) -> Mask:
    """Null counts as false."""
    if not len(flags):
        return np.zeros(0, np.bool_)
    filled = flags.fill_null(False) if flags.null_count else flags
    bits = np.frombuffer(filled.buffers()[1], np.uint8)
    end = filled.offset + len(filled)
    return np.unpackbits(bits, count=end, bitorder="little")[filled.offset :].view(np.bool_)


def matches(text: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def any_of(masks: Iterable[Mask], size: int) -> Mask:
    return functools.reduce(np.logical_or, masks, np.zeros(size, np.bool_))


def as_string(text: pa.BinaryArray) -> pa.StringArray:
    """For text already known to be UTF-8."""
    return text.view(pa.string())


def keep(array: pa.Array, kept: Mask) -> pa.Array:
    return array if kept.all() else array.filter(kept)


def null_where(array: pa.Array, nulls: Mask) -> pa.Array:
    return array.take(pa.array(np.arange(len(array)), mask=nulls)) if nulls.any() else array


def spread(array: pa.Array, places: Mask) -> pa.Array:
    """The inverse of `keep`: the items go where `places` is true, with nulls between."""
    if places.all():
        return array
    counts = places.cumsum(dtype=np.int32)
    if array.type != pa.binary() or array.null_count:
        return array.take(pa.array(counts - 1, mask=~places))
    # Text can stay where it is, under new offsets.
    data, offsets = bytes_and_offsets(array)
    buffers = np.packbits(places, bitorder="little"), offsets[np.append(0, counts)], data
    return pa.Array.from_buffers(pa.binary(), len(places), list(map(pa.py_buffer, buffers)))


def interleave(first: pa.Array, second: pa.Array, from_first: Mask) -> pa.Array:
    """Each array's items in order, taken from `first` wherever `from_first` is true."""
    if not len(second):
        return first
    if not len(first):
        return second
    order = np.empty(len(from_first), np.int32)
    order[from_first] = np.arange(len(first), dtype=np.int32)
    order[~from_first] = np.arange(len(first), len(order), dtype=np.int32)
    return pa.concat_arrays([first, second]).take(order)


def replaced(array: pa.Array, where: Mask, items: pa.Array) -> pa.Array:
    """With the next of the `items` wherever `where` is true."""
    return interleave(items, keep(array, ~where), where)


def bytes_and_offsets(text: pa.BinaryArray) -> tuple[Bytes, Indices]:
    """The array's bytes, and the len + 1 offsets at which its items start and end."""
    _, offset_buffer, data = text.buffers()
    if not len(text) or data is None:
        return np.zeros(0, np.uint8), np.zeros(len(text) + 1, np.int32)
    offsets = np.frombuffer(offset_buffer, np.int32, len(text) + 1, text.offset * 4)
    return np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def cut(data: Bytes, starts: Indices, ends: Indices, nulls: Mask | None = None) -> pa.BinaryArray:
    """The byte ranges as an array. They must be in order, and not overlap."""
    bounds = np.zeros(2 * len(starts) + 1, np.int32)
    bounds[1::2], bounds[2::2] = starts, ends
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    with_gaps = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers)
    places = pa.array(np.arange(1, len(bounds) - 1, 2, dtype=np.int32), mask=nulls)
    return pc.take(with_gaps, places, boundscheck=False)


def stands_at(text: Bytes, data: Bytes, starts: Indices) -> bool:
    """Whether the text is found at each of the starts, which are in order."""
    if starts[-1] + len(text) > len(data):
        return False
    windows = np.ndarray(len(data) - len(text) + 1, f"V{len(text)}", data, strides=1)
    return windows[starts].tobytes() == text.tobytes() * len(starts)
