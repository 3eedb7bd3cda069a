"""Reads a column of ordinary times in any pattern, without running Python for each value.

A shape is a text with 0 for each digit. A pattern tells where a shape has its fields. Engines
differ in many details, so a shape is taken only if the engine's own rule agrees on a few probes.
"""

import contextlib
import datetime
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from serdes.values.arrays import Indices, Mask, bytes_and_offsets
from serdes.values.calendar import SECONDS_PER_DAY
from serdes.values.time_patterns import MONTHS, WEEKDAYS, pattern_tokens
from serdes.values.vectorized import days_of

ISO = ("yyyy-MM-dd'T'HH:mm[:ss][.S][X]", "yyyy-MM-dd HH:mm[:ss][.S][ ][X]")
# From a text, seconds and nanoseconds, to whether the rule reads that time and loses nothing.
Agrees = Callable[[bytes, int, int], bool]

_NUMBERS = "yMdHhmsSXZ"  # X and Z are the hours and minutes of the offset.
_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_OFFSET = "(?:Z|(?P<sign>[+-])(?P<X>00)(?::?(?P<Z>00))?)"
_FORMS = {
    **{letter * count: f"(?P<{letter}>00?)" for letter in "MdHhms" for count in (1, 2)},
    **dict.fromkeys(("yyyy", "uuuu"), "(?P<y>0000)"),
    **dict.fromkeys(("MMM", "MMMM"), f"(?P<name>{'|'.join(f'{n}|{n[:3]}' for n in MONTHS)})"),
    **dict.fromkeys(("EEE", "EEEE"), f"(?P<E>{'|'.join(f'{n}|{n[:3]}' for n in WEEKDAYS)})"),
    **{"S" * count: "(?P<S>0{1,9})" for count in range(1, 10)},
    **{letter * count: _OFFSET for letter in "XxZ" for count in (1, 2, 3)},
    # As in Java, an optional section is not tried again. Many of them would take exponential time.
    **{"a": "(?P<half>[AP]M)", "[": "(?>", "]": "|)"},
}
# In the order of _NUMBERS. They tell the day from the month, and each kind of hour from the others.
_PROBES = (
    (2021, 3, 4, 0, 12, 5, 6, 123456789, 1, 30),
    (1900, 12, 28, 23, 11, 59, 58, 987654321, 13, 45),
    (2999, 11, 10, 12, 1, 0, 0, 0, 0, 0),
)
_MAX_SHAPES = 2000
_EPOCH = datetime.datetime(1970, 1, 1)


@functools.lru_cache(maxsize=64)
def _form(pattern: str) -> re.Pattern[bytes] | None:
    source = ""
    for token in pattern_tokens(pattern):
        if token not in _FORMS and token[0].isalnum():
            return None
        source += _FORMS.get(token) or re.escape(token.strip("'"))
    with contextlib.suppress(re.error):
        return re.compile(source.encode(errors="replace"), re.IGNORECASE)
    return None


def ordinary_times(
    raw: pa.BinaryArray, patterns: Sequence[str], agrees: Agrees
) -> tuple[Mask, Indices, Indices]:
    """Which texts were read, and their seconds and nanoseconds. None of them may be null."""
    data, offsets = bytes_and_offsets(raw)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data.tobytes().translate(_AS_ZERO))]
    shapes = pa.Array.from_buffers(pa.binary(), len(raw), buffers).dictionary_encode()
    forms = list(filter(None, map(_form, patterns)))
    layouts = np.zeros((len(shapes.dictionary), 2 * len(_NUMBERS) + 6), np.int32)
    for at, shape in enumerate(shapes.dictionary[:_MAX_SHAPES].to_pylist()):
        tried = (_layout(found, agrees) for form in forms if (found := form.fullmatch(shape)))
        layouts[at] = next(filter(None, tried), 0)
    codes = shapes.indices.to_numpy()
    plain: Mask = layouts[:, 0].take(codes) > 0
    if not plain.any():
        return plain, np.zeros(0, np.int64), codes[:0]
    used, codes, starts = layouts[layouts[:, 0] > 0], codes[plain], offsets[:-1][plain]

    def each(column: int) -> Any:
        is_same = (used[:, column] == used[0, column]).all()
        return used[0, column] if is_same else layouts[:, column].take(codes)

    def number(at: int) -> Any:
        first, width, total = starts + each(6 + 2 * at), each(7 + 2 * at), np.zeros_like(starts)
        for place in range(np.max(width)):
            digit = data.take(first + place, mode="clip") & 15
            total = np.where(place < width, total * 10 + digit, total)
        return total

    year, month, day, hour, clock, minute, second, fraction, *offset = map(number, range(10))
    unit, has_offsets, named_month, half, sign, weekday = map(each, range(6))
    valid, days = days_of(year, month + named_month, day)
    # Hive has quirks for 29 February, and Java for an offset of less than an hour.
    valid &= (year >= 1900) & (year < 3000) & ((month + named_month != 2) | (day < 29))
    valid &= (
        (hour < 24) & (minute < 60) & (second < 60) & (clock <= 12) & ((clock > 0) | (half == 0))
    )
    valid &= (weekday == 0) | (weekday == (days + 3) % 7 + 1)
    valid &= (offset[0] < 14) & (offset[1] < 60) & ((offset[0] > 0) | (offset[1] == 0))
    nanos = fraction * 10 ** (9 - each(7 + 2 * _NUMBERS.index("S")))
    valid &= (nanos % unit == 0) & ((offset[0] == 0) | (has_offsets > 0))
    hour += clock % 12 + 12 * (half == 2) - sign * offset[0]
    seconds = days.astype(np.int64) * SECONDS_PER_DAY + hour * 3600 + second
    seconds += (minute - sign * offset[1]) * 60
    plain[plain] = valid
    return plain, seconds[valid], nanos[valid].astype(np.int32)


def _layout(found: re.Match[bytes], agrees: Agrees) -> list[int] | None:
    """The finest unit of nanoseconds that is kept, whether an offset is, the month if it is named,
    1 for AM or 2 for PM, the offset's sign, the weekday, and then each number's start and width.
    """
    parts = {name: text.decode().title() for name, text in found.groupdict().items() if text}
    has_date = {"y", "d"} <= parts.keys() and ("M" in parts) != ("name" in parts)
    # A probe has another weekday, whose name we spell only in the usual way.
    has_date &= "E" not in parts or found["E"].istitle()
    if not has_date or ("h" in parts) != ("half" in parts) or {"H", "h"} <= parts.keys():
        return None
    month, weekday = _number_of(parts.get("name"), MONTHS), _number_of(parts.get("E"), WEEKDAYS)
    half, sign = ["", "Am", "Pm"].index(parts.get("half", "")), int(f"{parts.get('sign', '')}1")
    spans = [found.span(letter) if letter in parts else (0, 0) for letter in _NUMBERS]

    def passes(probe: Sequence[int], unit: int, has_offsets: bool) -> bool:
        text, numbers = bytearray(found.string), []
        for letter, value, (start, end) in zip(_NUMBERS, probe, spans, strict=True):
            width, scale = end - start, 10 ** (9 - end + start) if letter == "S" else 1
            value = value // unit * unit // scale if letter == "S" else min(value, 10**width - 1)
            value *= has_offsets or letter not in "XZ"
            text[start:end] = (b"%0*d" % (width, value))[:width]
            numbers.append(value * scale)
        year, own_month, day, hour, clock, minute, second, nanos, *offset = numbers
        hour += clock % 12 + 12 * (half == 2)
        moment = datetime.datetime(year, own_month + month, day, hour, minute, second)
        seconds = int((moment - _EPOCH).total_seconds()) - sign * (
            offset[0] * 3600 + offset[1] * 60
        )
        if weekday:
            own, name = found["E"], WEEKDAYS[moment.weekday()].encode()
            name = name[:3] if len(own) == 3 else name
            text[slice(*found.span("E"))] = name
        return agrees(bytes(text), seconds, nanos)

    for has_offsets in (True, False):
        for unit in (1, 10**3, 10**6, 10**9):
            if all(passes(probe, unit, has_offsets) for probe in _PROBES):
                places = (each for start, end in spans for each in (start, end - start))
                return [unit, has_offsets, month, half, sign, weekday, *places]
    return None


def _number_of(name: str | None, names: list[str]) -> int:
    return [each[:3] for each in names].index(name[:3]) + 1 if name else 0
