"""Pieces from which each format builds its conversions of scalars.

A conversion takes stored values, none of them null, and gives exact values and their causes.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.binary_schema import Calendar
from serdes.model.cause import Cause
from serdes.model.types import INTEGER_BITS, CharType, DecimalType, HiveType, Primitive, ScalarType
from serdes.values.arrays import Causes, keep, mask, null_where, spread
from serdes.values.calendar import (
    FIRST_GREGORIAN_DAY,
    SECONDS_PER_DAY,
    Instant,
    from_julian,
)
from serdes.values.float_text import format_float
from serdes.values.java_numbers import BIG
from serdes.values.numbers import big_decimal, hive_decimal
from serdes.values.rule import Parsed, Rule
from serdes.values.scalars import exact_type, java_rule
from serdes.values.times import TIMESTAMP

Conversion = Callable[[pa.Array], tuple[pa.Array, Causes]]

FLOATS = (Primitive.FLOAT, Primitive.DOUBLE)
NOT_CONVERTED: Parsed = (None, Cause.NOT_CONVERTED)


def is_text(type_: HiveType | None) -> bool:
    return type_ is Primitive.STRING or isinstance(type_, CharType)


def at_least(cause: Cause, step: Conversion) -> Conversion:
    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        converted, causes = step(values)
        return converted, np.maximum(causes, cause.value)

    return conversion


def no_causes(values: pa.Array) -> Causes:
    return np.zeros(len(values), np.uint8)


def unchanged(type_: HiveType) -> Conversion:
    return lambda values: (values.cast(exact_type(type_)), no_causes(values))


def each(type_: HiveType, convert: Callable[[Any], Parsed]) -> Conversion:
    """Calls `convert` for every distinct value. A DATE comes as days, a TIMESTAMP as an Instant."""

    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        if values.type == TIMESTAMP:
            distinct = list(map(Instant, *(part.to_pylist() for part in values.flatten())))
            which = np.arange(len(values))
        else:
            plain = values.view(pa.int32()) if values.type == pa.date32() else values
            encoded = plain.dictionary_encode()
            distinct, which = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        parsed = list(map(convert, distinct))
        results = pa.array([value for value, _ in parsed], exact_type(type_))
        return results.take(which), np.array([cause for _, cause in parsed], np.uint8)[which]

    return conversion


def by_rule(rule: Rule) -> Conversion:
    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        cells = rule.read(values)
        return cells.values, cells.causes

    return conversion


def to_text_type(type_: ScalarType) -> Conversion:
    """From bytes to STRING, or cut and padded to CHAR or VARCHAR."""
    return by_rule(java_rule(type_))


def printed(type_: ScalarType, text: Callable[[Any], str]) -> Conversion:
    return chain(
        each(Primitive.STRING, lambda v: (text(v).encode(), Cause.NONE)), to_text_type(type_)
    )


def chain(*conversions: Conversion) -> Conversion:
    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        causes = no_causes(values)
        for step in conversions:
            left = mask(values.is_valid())
            converted, more = step(keep(values, left))
            values, causes[left] = spread(converted, left), np.maximum(causes[left], more)
        return values, causes

    return conversion


def whole_numbers(type_: Primitive) -> Conversion:
    """From any integers. One that does not fit is NULL."""
    limit = 1 << INTEGER_BITS[type_] - 1

    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        numbers = values.to_numpy()
        outside = (numbers < -limit) | (numbers >= limit)
        causes = np.where(outside, Cause.OVERFLOW, Cause.NONE).astype(np.uint8)
        return null_where(values, outside).cast(exact_type(type_)), causes

    return conversion


def decimals(type_: DecimalType) -> Conversion:
    """From integers or decimals, rounded to the type's scale."""
    slowly = each(type_, lambda number: big_decimal(Decimal(number), type_))

    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        if values.type == exact_type(type_):
            try:
                values.validate(full=True)
            except pa.ArrowInvalid:
                return slowly(values)  # Some writers store more digits than they declare.
            return values, no_causes(values)
        return slowly(values)

    return conversion


def as_float(number: int | float | Decimal, type_: Primitive, *, single: bool = False) -> Parsed:
    """It is a loss only if a digit changes. With `single`, even a DOUBLE keeps a FLOAT's digits."""
    with np.errstate(over="ignore"):
        result = np.float32(number) if single or type_ is Primitive.FLOAT else np.float64(number)
    if not math.isfinite(result):
        return float(result), Cause.INFINITE if math.isfinite(number) else Cause.NONE
    shown = str(result) if type_ is Primitive.FLOAT else repr(float(result))
    is_intact = Decimal(str(number)) in (Decimal(shown), Decimal(float(result)))
    return float(result), Cause.NONE if is_intact or float(result) == number else Cause.ROUNDED


def floats(type_: Primitive) -> Conversion:
    """From integers or floats. A float only ever becomes a wider one."""
    slowly = each(type_, lambda number: as_float(number, type_))
    return lambda values: (unchanged(type_) if pa.types.is_floating(values.type) else slowly)(
        values
    )


def float_as_decimal(type_: DecimalType) -> Conversion:
    """By way of the text that Java prints for a DOUBLE."""

    def convert(number: float) -> Parsed:
        value, cause = hive_decimal(format_float(number).encode(), type_)
        return NOT_CONVERTED if cause is Cause.UNPARSABLE else (value, cause)

    return each(type_, convert)


def plain_decimal(number: Decimal) -> str:
    """As Hive prints a decimal that it turns into text, with no zeros at the end."""
    return f"{number.normalize(BIG):f}" if number else "0"


def instants(per_second: int) -> Conversion:
    """From ticks since 1970."""

    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        seconds, ticks = np.divmod(values.to_numpy().astype(np.int64), per_second)
        return timestamps(seconds, ticks * (10**9 // per_second)), no_causes(values)

    return conversion


def timestamps(seconds: Any, nanos: Any, nulls: pa.Array | None = None) -> pa.Array:
    parts = [pa.array(seconds, pa.int64()), pa.array(nanos, pa.int32())]
    return pa.StructArray.from_arrays(parts, fields=list(TIMESTAMP), mask=nulls)


def from_calendar(calendar: Calendar, shift: Callable[[int], int] = from_julian) -> Conversion:
    """For days or timestamps. Hive keeps the name of a Julian day, and not its place in time."""

    def conversion(values: pa.Array) -> tuple[pa.Array, Causes]:
        is_time = values.type == TIMESTAMP
        ticks = pc.struct_field(values, 0) if is_time else values.view(pa.int32())
        days, seconds = np.divmod(ticks.to_numpy(), SECONDS_PER_DAY if is_time else 1)
        moved = days.copy()
        if calendar is not Calendar.GREGORIAN:
            early = days < FIRST_GREGORIAN_DAY
            distinct, which = np.unique(days[early], return_inverse=True)
            moved[early] = np.array([shift(day) for day in distinct.tolist()], np.int64)[which]
        is_doubtful = (moved != days) & (calendar is Calendar.UNNAMED)
        causes = np.where(is_doubtful, Cause.JULIAN, Cause.NONE).astype(np.uint8)
        if is_time:
            return timestamps(moved * SECONDS_PER_DAY + seconds, values.field(1)), causes
        return pa.array(moved, pa.date32()), causes

    return conversion
