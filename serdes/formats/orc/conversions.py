"""How ORC's reader turns a stored scalar into the table's type."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from serdes.formats.binary import conversions as to
from serdes.formats.binary.conversions import FLOATS, NOT_CONVERTED, Conversion, chain, each
from serdes.formats.binary.display import holds_text
from serdes.formats.orc.tail import INSTANT
from serdes.model.binary_schema import Calendar, FileType
from serdes.model.cause import Cause
from serdes.model.errors import PreviewError
from serdes.model.types import INTEGER_BITS, CharType, DecimalType, Primitive, ScalarType
from serdes.values import calendar as days
from serdes.values.calendar import SECONDS_PER_DAY, Instant
from serdes.values.float_text import format_float
from serdes.values.java_numbers import BIG, wrapped
from serdes.values.numbers import big_decimal, hive_decimal, java_float, java_integer
from serdes.values.rule import Parsed, rejected
from serdes.values.times import ISO_YEAR

_DAY = rf"({ISO_YEAR})-(\d\d)-(\d\d)"
_MOMENT = _DAY + r" (\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?"


def conversion(stored: FileType, type_: ScalarType, calendar: Calendar) -> Conversion | None:
    """None where ORC refuses the pair."""
    source = stored.scalar
    if holds_text(stored) and type_ is Primitive.BINARY:
        raise PreviewError(
            "We cannot preview an ORC text column as BINARY, because Hive fails on it in "
            "stripes that use dictionary encoding. Change the column to STRING.",
            "columns",
        )
    if holds_text(stored):
        padded = isinstance(source, CharType) and source.padded
        unpad = (
            [each(Primitive.STRING, lambda text: (text.rstrip(b" "), Cause.NONE))] if padded else []
        )
        return chain(*unpad, _from_text(type_))
    if source is Primitive.BINARY:
        return to.unchanged(type_) if type_ is source else _hex(type_)
    if source in (Primitive.DATE, Primitive.TIMESTAMP):
        is_date = source is Primitive.DATE
        step = (
            _from_date(type_)
            if is_date
            else _from_time(type_, " UTC" if stored.kind == INSTANT else "")
        )
        return step and chain(to.from_calendar(calendar), step)
    if type_ in (Primitive.BINARY, Primitive.DATE):
        return None
    if type_ is Primitive.TIMESTAMP:
        return chain(each(type_, _as_time), to.from_calendar(calendar))
    return _from_number(stored, type_)


def _from_number(stored: FileType, type_: ScalarType) -> Conversion:
    source = stored.scalar
    if isinstance(type_, DecimalType):
        return to.float_as_decimal(type_) if source in FLOATS else to.decimals(type_)
    if source == type_ or (source, type_) == FLOATS:
        return to.unchanged(type_)
    if type_ in FLOATS:
        return each(type_, lambda number: _through_double(number, type_))
    if to.is_text(type_):
        return chain(each(Primitive.STRING, _number_as_text), to.to_text_type(type_))
    assert isinstance(type_, Primitive)
    if source in INTEGER_BITS and type_ in INTEGER_BITS:
        return to.whole_numbers(type_)
    return each(type_, lambda number: _whole(number, type_))


def _through_double(number: Any, type_: Primitive) -> Parsed:
    number = int(number) if isinstance(number, bool) else number
    double, first = to.as_float(number, Primitive.DOUBLE)
    result, second = to.as_float(double, type_)
    return result, max(first, second)


def _number_as_text(number: Any) -> Parsed:
    if isinstance(number, float):
        return NOT_CONVERTED if math.isnan(number) else (format_float(number).encode(), Cause.NONE)
    text = to.plain_decimal(number) if isinstance(number, Decimal) else str(number).upper()
    return text.encode(), Cause.NONE


def _whole(number: Any, type_: Primitive) -> Parsed:
    """To an integer or a BOOLEAN, by way of a BIGINT."""
    if isinstance(number, float) and not -(2**63) < number < 2**63:
        return NOT_CONVERTED if math.isnan(number) else (None, Cause.OVERFLOW)
    whole = int(number)
    if type_ is Primitive.BOOLEAN:
        value = bool(number if isinstance(number, Decimal) else whole)
        return value, Cause.NONE if number in (0, 1) else Cause.REINTERPRETED
    if not -(limit := 1 << INTEGER_BITS[type_] - 1) <= whole < limit:
        return None, Cause.OVERFLOW
    return whole, Cause.NONE if whole == number else Cause.FRACTION_DROPPED


def _as_time(number: Any) -> Parsed:
    """A number counts seconds since 1970. A float keeps milliseconds."""
    if isinstance(number, float):
        millis = math.floor(number * 1000 + 0.5) if abs(number * 1000) <= 2**63 else None
        if millis is None or (millis >= 0) != (number >= 0):
            return NOT_CONVERTED
        number = Decimal(min(millis, 2**63 - 1)).scaleb(-3)
    elif isinstance(number, int):
        number = wrapped(number * 1000, 64) // 1000
    if abs(number) >= 2**63 // 1000:
        return NOT_CONVERTED
    return Instant(*divmod(int(Decimal(number).scaleb(9, BIG)), 10**9)), Cause.REINTERPRETED


def _from_text(type_: ScalarType) -> Conversion:
    def text_as_whole(text: bytes) -> Parsed:
        assert isinstance(type_, Primitive)
        number, cause = java_integer(text, 64)
        return (None, cause) if number is None else _whole(number, type_)

    if to.is_text(type_):
        return to.to_text_type(type_)
    if isinstance(type_, DecimalType):
        return each(type_, lambda text: hive_decimal(text, type_))
    if type_ in FLOATS:
        single = type_ is Primitive.FLOAT
        return each(type_, lambda text: java_float(text, single=single, via_double=True))
    if type_ is Primitive.DATE:
        return each(
            type_, lambda text: _parsed_time(text, _DAY, lambda t: t.seconds // SECONDS_PER_DAY)
        )
    if type_ is Primitive.TIMESTAMP:
        return each(type_, lambda text: _parsed_time(text, _MOMENT, lambda instant: instant))
    return each(type_, text_as_whole)


def _parsed_time(text: bytes, form: str, finish: Callable[[Instant], Any]) -> Parsed:
    """A day is read strictly. In a timestamp, 31 April is the 30th, and 24:00 is the next day."""
    found = re.fullmatch(form, text.decode("latin-1"), re.ASCII)
    if not found:
        return rejected(text)
    year, month, day, *clock, fraction = (*found.groups(), *[""] * 4)[:7]
    hour, minute, second = (int(part or 0) for part in clock)
    is_midnight = (hour, minute, second, days.nanos_of(fraction)) == (24, 0, 0, 0)
    for earlier in range(4 if form == _MOMENT and 28 < int(day) <= 31 else 1):
        try:
            seconds = days.epoch_day(int(year), int(month), int(day) - earlier) * SECONDS_PER_DAY
            seconds += SECONDS_PER_DAY if is_midnight else days.second_of_day(hour, minute, second)
        except ValueError:
            continue
        cause = Cause.REINTERPRETED if earlier else Cause.NONE
        return finish(Instant(seconds, days.nanos_of(fraction))), cause
    return rejected(text)


def _hex(type_: ScalarType) -> Conversion | None:
    def spaced(data: bytes) -> Parsed:
        return data.hex(" ").encode(), Cause.REINTERPRETED if data else Cause.NONE

    return (
        chain(each(Primitive.STRING, spaced), to.to_text_type(type_)) if to.is_text(type_) else None
    )


def _from_date(type_: ScalarType) -> Conversion | None:
    if type_ is Primitive.TIMESTAMP:
        return each(type_, lambda day: (Instant(day * SECONDS_PER_DAY, 0), Cause.NONE))
    if to.is_text(type_):
        return to.printed(type_, days.format_date)
    return to.unchanged(type_) if type_ is Primitive.DATE else None


def _from_time(type_: ScalarType, zone: str) -> Conversion | None:
    def as_day(time: Instant) -> Parsed:
        # Java's division rounds toward zero, so the last second of a day before 1970 is the next.
        seconds = time.seconds + (time.seconds < 0 and time.nanos >= 10**6)
        has_time = time.seconds % SECONDS_PER_DAY or time.nanos
        return seconds // SECONDS_PER_DAY, Cause.TIME_DROPPED if has_time else Cause.NONE

    def as_number(time: Instant) -> Parsed:
        if isinstance(type_, DecimalType):
            exact = Decimal(time.seconds * 10**9 + time.nanos).scaleb(-9)
            # The sign is lost in the last second before 1970.
            value, cause = big_decimal(abs(exact) if -1 < exact < 0 else exact, type_)
        elif type_ in FLOATS:
            value, cause = to.as_float(time.seconds + time.nanos / 1e9, type_)
        else:
            assert isinstance(type_, Primitive)
            value, cause = _whole(time.seconds, type_)
        return value, max(cause, Cause.REINTERPRETED)

    if to.is_text(type_):
        return to.printed(type_, lambda time: days.format_timestamp(*time) + zone)
    if type_ is Primitive.TIMESTAMP:
        return to.unchanged(type_)
    if type_ is Primitive.BINARY:
        return None
    return each(type_, as_day if type_ is Primitive.DATE else as_number)
