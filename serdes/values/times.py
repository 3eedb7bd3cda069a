"""Parses DATE and TIMESTAMP in Hive's default formats."""

import re

import pyarrow as pa

from serdes.model.cause import Cause
from serdes.model.types import Primitive
from serdes.values.arrays import Mask
from serdes.values.calendar import SECONDS_PER_DAY, Instant, epoch_day, nanos_of, second_of_day
from serdes.values.rule import JAVA_BLANKS, Parsed, Rule, rejected
from serdes.values.vectorized import plain_days, plain_moments

TIMESTAMP = pa.struct([("seconds", pa.int64()), ("nanos", pa.int32())])

# java.time's four-digit year: a longer one needs a sign, and minus zero is refused.
ISO_YEAR = r"\d{4}|\+\d{5,10}|-(?!0+-)\d{4,10}"

_DATE = re.compile(rb"(?!-0+-)(-?\d{1,4})-(\d\d?)-(\d\d?)(?!\d)(.*)", re.DOTALL)
_MIDNIGHT = re.compile(rb"(?:[ T]00:00(?::00(?:\.0*)?)?)?")
_TIMESTAMP = re.compile(
    r"(?!-0+-)(-?\d{1,10})-(\d\d?)-(\d\d?) (\d\d?):(\d\d?):(\d\d?)(?:\.(\d{1,9}))?", re.ASCII
)
_ISO_TIMESTAMP = re.compile(
    rf"({ISO_YEAR})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{{0,9}}))?)?", re.ASCII
)


def hive_date(text: bytes) -> Parsed:
    form = _DATE.fullmatch(text.strip(JAVA_BLANKS))
    if not form:
        return rejected(text)
    try:
        days = epoch_day(int(form[1]), int(form[2]), int(form[3]))
    except ValueError:
        return rejected(text)
    if len(form[1]) < 4:
        return days, Cause.SHORT_YEAR
    return days, Cause.NONE if _MIDNIGHT.fullmatch(form[4]) else Cause.TIME_DROPPED


def hive_timestamp(text: bytes) -> Parsed:
    trimmed = text.strip(JAVA_BLANKS).decode("latin-1")
    form = _TIMESTAMP.fullmatch(trimmed) or _ISO_TIMESTAMP.fullmatch(trimmed)
    if not form:
        return rejected(text)
    year, month, day, hour, minute, second = (int(part or 0) for part in form.groups()[:6])
    try:
        seconds = epoch_day(year, month, day) * SECONDS_PER_DAY + second_of_day(
            hour, minute, second
        )
    except ValueError:
        return rejected(text)
    return Instant(seconds, nanos_of(form[7])), Cause.SHORT_YEAR if len(form[1]) < 4 else Cause.NONE


def _plain_dates(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
    plain, days = plain_days(raw)
    return plain, pa.array(days[plain]).view(pa.date32())


def _plain_timestamps(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
    plain, seconds, nanos = plain_moments(raw)
    return plain, pa.StructArray.from_arrays([seconds[plain], nanos[plain]], fields=list(TIMESTAMP))


DATE_RULE = Rule(
    Primitive.DATE,
    pa.date32(),
    hive_date,
    _plain_dates,
    "DATE accepts a valid date written as yyyy-MM-dd.",
)
TIMESTAMP_RULE = Rule(
    Primitive.TIMESTAMP,
    TIMESTAMP,
    hive_timestamp,
    _plain_timestamps,
    "TIMESTAMP accepts a valid date and time written as yyyy-MM-dd HH:mm:ss, with up to nine "
    "fraction digits. It does not accept a date alone, a time zone or a Unix epoch number.",
)
