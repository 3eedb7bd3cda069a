"""How Hive turns a Parquet scalar into the table's type."""

import math
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from serdes.formats.binary import conversions as to
from serdes.formats.binary.conversions import FLOATS, NOT_CONVERTED, Conversion, chain, each
from serdes.formats.parquet.schema import BINARY, DATE, INT96, STRING, is_unsigned
from serdes.model.binary_schema import Calendar, FileSchema, FileType
from serdes.model.cause import Cause
from serdes.model.types import INTEGER_BITS, DecimalType, Primitive, ScalarType
from serdes.values.arrays import Causes, null_where
from serdes.values.calendar import SECONDS_PER_DAY, Instant, format_timestamp
from serdes.values.float_text import format_float
from serdes.values.java_numbers import BIG, wrapped
from serdes.values.numbers import big_decimal, narrowing
from serdes.values.rule import Parsed

_FLOAT = np.finfo(np.float32)


def conversion(stored: FileType, type_: ScalarType, schema: FileSchema) -> Conversion | None:
    """None where Hive fails at each value."""
    source = stored.scalar
    if stored.kind == STRING:
        return to.to_text_type(type_) if to.is_text(type_) else None
    if stored.kind == BINARY:
        if type_ is Primitive.STRING:
            return to.to_text_type(type_)
        return to.unchanged(type_) if type_ is Primitive.BINARY else None
    if stored.kind == DATE:
        return to.from_calendar(schema.calendar) if type_ is Primitive.DATE else None
    if stored.kind == INT96:
        return _from_int96(type_, schema)
    if isinstance(source, DecimalType):
        return _from_decimal(type_, as_integer="as int" in stored.kind, scale=source.scale)
    if source in FLOATS:
        return _from_float(source, type_)
    if source is Primitive.BOOLEAN:
        return to.unchanged(type_) if type_ is source else _text(type_, source)
    if stored.per_second and type_ is Primitive.TIMESTAMP:
        return to.instants(stored.per_second)
    step = _from_integer(type_, is_long=stored.kind.endswith("64") or bool(stored.per_second))
    if step and stored.per_second:
        return to.at_least(Cause.REINTERPRETED, step)
    return step and (chain(_within_signed, step) if is_unsigned(stored) else step)


def inspected(first: Conversion | None, held: ScalarType, type_: ScalarType) -> Conversion | None:
    """A value that Hive converted for one field and then gives to another, of the type `type_`."""
    small = (Primitive.TINYINT, Primitive.SMALLINT, Primitive.INT)
    second = None
    if held in small and isinstance(type_, Primitive) and type_ in small:
        second = each(type_, lambda number: narrowing(number, INTEGER_BITS[type_]))
    elif isinstance(held, DecimalType) and isinstance(type_, DecimalType):
        second = to.decimals(type_)
    elif held is Primitive.STRING or (held, type_) == (Primitive.BINARY, Primitive.STRING):
        second = to.to_text_type(type_) if to.is_text(type_) else None
    elif held not in (Primitive.DATE, Primitive.BINARY) and not to.is_text(held):
        second = _text(type_, held)
    return first if held == type_ else first and second and chain(first, second)


def _printed(value: Any, type_: ScalarType) -> str:
    if isinstance(value, float):
        return format_float(value, type_)
    if isinstance(value, Decimal):
        return to.plain_decimal(value)
    return format_timestamp(*value) if isinstance(value, Instant) else str(value).lower()


def _text(type_: ScalarType, held: ScalarType) -> Conversion | None:
    return to.printed(type_, lambda value: _printed(value, held)) if to.is_text(type_) else None


def _within_signed(values: pa.Array) -> tuple[pa.Array, Causes]:
    """Hive reads the bits as signed, and returns NULL for a negative result."""
    outside = values.to_numpy() >= 1 << max(values.type.bit_width, 32) - 1
    return null_where(values, outside), np.where(outside, Cause.NOT_CONVERTED, 0).astype(np.uint8)


def _from_integer(type_: ScalarType, *, is_long: bool) -> Conversion | None:
    if isinstance(type_, DecimalType):
        return to.decimals(type_)
    if isinstance(type_, Primitive) and type_ in INTEGER_BITS:
        return to.whole_numbers(type_)
    if type_ in FLOATS:
        # On its way to DOUBLE, a 32-bit integer passes through a FLOAT.
        return each(type_, lambda number: to.as_float(number, type_, single=not is_long))
    return _text(type_, Primitive.BIGINT)


def _whole(number: float, exact: float | Decimal, type_: Primitive) -> Parsed:
    """The tests are made on doubles, and a fraction gives NULL."""
    limit = 1 << INTEGER_BITS[type_] - 1
    if not -limit <= number <= float(limit - 1):
        return NOT_CONVERTED if math.isnan(number) else (None, Cause.OVERFLOW)
    if number % 1:
        return NOT_CONVERTED
    whole = min(int(exact), limit - 1) if isinstance(exact, float) else wrapped(int(exact), 64)
    return whole, Cause.NONE if whole == exact else Cause.REINTERPRETED


def _from_float(source: Primitive, type_: ScalarType) -> Conversion | None:
    def narrowed(number: float) -> Parsed:
        # Hive's test of the range also refuses 0.
        fits = float(_FLOAT.smallest_normal) <= abs(number) <= float(_FLOAT.max)
        return to.as_float(number, Primitive.FLOAT) if fits else NOT_CONVERTED

    if type_ in FLOATS:
        return to.unchanged(type_) if type_ in (source, Primitive.DOUBLE) else each(type_, narrowed)
    if isinstance(type_, DecimalType):
        return to.float_as_decimal(type_)
    if isinstance(type_, Primitive) and type_ in INTEGER_BITS:
        return each(type_, lambda number: _whole(number, number, type_))
    return _text(type_, source)


def _from_decimal(type_: ScalarType, *, as_integer: bool, scale: int) -> Conversion | None:
    def rescaled(number: Decimal) -> Parsed:
        """Hive gives the stored digits the table's scale, in place of the file's."""
        assert isinstance(type_, DecimalType)
        value, cause = big_decimal(number.scaleb(scale - type_.scale, BIG), type_)
        return value, max(cause, Cause.REINTERPRETED) if number else cause

    if isinstance(type_, DecimalType):
        return each(type_, rescaled) if as_integer and scale != type_.scale else to.decimals(type_)
    if type_ in FLOATS:
        return each(type_, lambda number: to.as_float(number, type_))
    if isinstance(type_, Primitive) and type_ in INTEGER_BITS:
        return each(type_, lambda number: _whole(float(number), number, type_))
    return None if as_integer else _text(type_, DecimalType())


def _from_int96(type_: ScalarType, schema: FileSchema) -> Conversion | None:
    def nanos_of_day(time: Instant) -> Parsed:
        return time.seconds % SECONDS_PER_DAY * 10**9 + time.nanos, Cause.REINTERPRETED

    if type_ is Primitive.BIGINT:
        return each(type_, nanos_of_day)
    # An INT96 is Julian to Hive even where the file's dates are not.
    is_hives = schema.calendar is not Calendar.UNNAMED and not schema.old_times
    named = to.from_calendar(Calendar.JULIAN if is_hives else Calendar.UNNAMED)
    if type_ is Primitive.TIMESTAMP:
        return named
    text = _text(type_, Primitive.TIMESTAMP)
    return text and chain(named, text)
