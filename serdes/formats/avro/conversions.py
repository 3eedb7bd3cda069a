"""How a scalar in an Avro file becomes the table's: Avro promotes it, and Hive gives it a type."""

import datetime
import re
import zoneinfo

import numpy as np
import pyarrow as pa

from serdes.formats.avro.schema import AvroType
from serdes.formats.binary import conversions as to
from serdes.formats.binary.conversions import FLOATS, Conversion, chain, each
from serdes.formats.binary.display import unscaled
from serdes.model.binary_schema import FileSchema
from serdes.model.cause import Cause
from serdes.model.errors import InputError
from serdes.model.types import CharType, DecimalType, Primitive
from serdes.values.arrays import Causes
from serdes.values.calendar import FIRST_GREGORIAN_DAY, SECONDS_PER_DAY, Instant
from serdes.values.encoding import transcode
from serdes.values.numbers import big_decimal
from serdes.values.rule import Parsed
from serdes.values.time_patterns import offset_seconds

PROMOTIONS = {
    "int": ("long", "float", "double"),
    "long": ("float", "double"),
    "float": ("double",),
    "string": ("bytes",),
    "bytes": ("string",),
}
_LONGEST_DECIMAL = 100
# From the year 2 to the year 9998, in which Python can apply a zone.
_ZONED_SECONDS = (-62_100_000_000, 253_370_000_000)


def conversion(
    stored: AvroType, wanted: AvroType, schema: FileSchema, *, described: bool
) -> Conversion | None:
    """None where Hive fails at each value.

    Hive takes a DECIMAL's scale and a CHAR's length from the file's field of the same name, so
    those must be `described` there.
    """
    type_, source = wanted.scalar, stored.scalar
    assert type_
    if not promotes(stored, wanted):
        return None
    if wanted.base == "enum":
        return each(type_, lambda symbol: _symbol(symbol, wanted))
    if isinstance(type_, DecimalType):
        if not described or "scale" not in stored.own:
            return None
        return each(type_, lambda digits: _decimal(digits, int(stored.own["scale"]), type_))
    if isinstance(type_, CharType):
        if not described or not isinstance(source, CharType):
            return None
        return chain(to.to_text_type(CharType(source.length, type_.padded)), to.to_text_type(type_))
    step = _plain(wanted, schema)
    is_meant = stored.own.get("logicalType") in (None, wanted.own.get("logicalType"))
    changes_meaning = not is_meant and not (to.is_text(source) and to.is_text(type_))
    return (
        to.at_least(Cause.REINTERPRETED, step)
        if changes_meaning and not _is_raw(stored, wanted)
        else step
    )


def _is_raw(stored: AvroType, wanted: AvroType) -> bool:
    """Whether a type that Hive does not have is read as its underlying number or bytes."""
    return bool(stored.lack) and stored.scalar == wanted.scalar


def promotes(stored: AvroType, wanted: AvroType) -> bool:
    if stored.base != wanted.base:
        return wanted.base in PROMOTIONS.get(stored.base, ())
    if stored.base in ("enum", "fixed"):
        is_as_long = stored.own.get("size") == wanted.own.get("size")
        return is_as_long and wanted.is_called(stored, in_full=False)
    return True


def _plain(wanted: AvroType, schema: FileSchema) -> Conversion:
    type_ = wanted.scalar
    assert type_
    if type_ is Primitive.STRING:
        return _decoded
    if type_ is Primitive.DATE:
        return to.from_calendar(schema.calendar)
    if type_ is Primitive.TIMESTAMP:
        steps = [each(type_, _skip_calendar_gap)] if schema.old_times else []
        if schema.zone not in ("", "UTC", "Etc/UTC", "GMT", "Z"):
            zone = _zone(schema.zone)
            steps.append(each(type_, lambda time: _in_zone(time, zone)))
        return chain(to.instants(1000), *steps, to.from_calendar(schema.calendar))
    return to.floats(type_) if type_ in FLOATS else to.unchanged(type_)


def _decoded(values: pa.Array) -> tuple[pa.Array, Causes]:
    text, damaged = transcode(values, "utf-8")
    return text, np.where(damaged, Cause.UNDECODABLE, Cause.NONE).astype(np.uint8)


def _symbol(symbol: bytes, wanted: AvroType) -> Parsed:
    if symbol.decode() in wanted.own["symbols"]:
        return symbol, Cause.NONE
    if (default := wanted.own.get("default")) in wanted.own["symbols"]:
        return default.encode(), Cause.REINTERPRETED
    return None, Cause.INCOMPATIBLE


def _decimal(digits: bytes, scale: int, type_: DecimalType) -> Parsed:
    if not digits:
        return None, Cause.INCOMPATIBLE
    if len(digits) > _LONGEST_DECIMAL or abs(scale) > _LONGEST_DECIMAL:
        return None, Cause.OVERFLOW
    return big_decimal(unscaled(digits, scale), type_)


def _skip_calendar_gap(time: Instant) -> Parsed:
    """Java's old calendar has no 5 to 14 October 1582, and moves them ten days later."""
    if FIRST_GREGORIAN_DAY - 10 <= time.seconds // SECONDS_PER_DAY < FIRST_GREGORIAN_DAY:
        return Instant(time.seconds + 10 * SECONDS_PER_DAY, time.nanos), Cause.JULIAN
    return time, Cause.NONE


def _zone(name: str) -> datetime.tzinfo:
    if name in zoneinfo.available_timezones():
        return zoneinfo.ZoneInfo(name)
    if found := re.fullmatch(r"(?:UTC?|GMT)?([+-](?:0\d|1[0-8]):[0-5]\d)", name):
        return datetime.timezone(datetime.timedelta(seconds=offset_seconds(found[1])))
    raise InputError(
        f"A file was written in the time zone {name[:60]!r}, which we do not recognize."
    )


def _in_zone(time: Instant, zone: datetime.tzinfo) -> Parsed:
    """Hive shows the time that the writer's clock showed."""
    seconds = min(max(time.seconds, _ZONED_SECONDS[0]), _ZONED_SECONDS[1])
    utc = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(seconds=seconds)
    offset = utc.astimezone(zone).utcoffset() or datetime.timedelta()
    return Instant(time.seconds + int(offset.total_seconds()), time.nanos), Cause.NONE
