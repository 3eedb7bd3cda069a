"""Hive's LazyBinary encoding of one value, which does not record the value's type."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

from serdes.formats.binary.display import unscaled
from serdes.model.cause import Cause
from serdes.model.types import (
    ArrayType,
    CharType,
    DecimalType,
    HiveType,
    MapType,
    Primitive,
    ScalarType,
    StructType,
    UnionType,
    children,
)
from serdes.storage.hadoop import Cursor
from serdes.values.calendar import Instant
from serdes.values.encoding import decode
from serdes.values.java_numbers import wrapped
from serdes.values.numbers import big_decimal
from serdes.values.rule import Parsed
from serdes.values.scalars import java_rule

_FIXED = {Primitive.BOOLEAN: ">?", Primitive.TINYINT: ">b", Primitive.SMALLINT: ">h"}
_FIXED |= {Primitive.FLOAT: ">f", Primitive.DOUBLE: ">d"}
# No bytes mean NULL, so an empty string is this byte, which starts no UTF-8.
_EMPTY_STRING = b"\xbf"
_LARGEST_SECONDS = 2**54


def parse_field(data: bytes, type_: HiveType) -> Parsed:
    """A whole field of an RCFile. Bytes that are left over mean that it is of another type."""
    if not data:
        return None, Cause.STORED_NULL
    if data == _EMPTY_STRING and type_ is Primitive.STRING:
        return b"", Cause.NONE
    try:
        return _whole(data, type_)
    except (EOFError, ValueError, IndexError):
        return None, Cause.READS_ON


def _whole(data: bytes, type_: HiveType) -> Parsed:
    if type_ is Primitive.BINARY:
        return data, Cause.NONE
    if type_ is Primitive.STRING or isinstance(type_, CharType):
        value, cause = java_rule(type_).parse(data)
        # Hive keeps the length of an earlier row's text, and so may not cut this one.
        is_cut = isinstance(type_, CharType) and len(decode(data)) > type_.length
        return value, Cause.READS_ON if is_cut else cause
    cursor = Cursor(data)
    value, cause = (
        _scalar(cursor, type_) if isinstance(type_, ScalarType) else _nested(cursor, type_)
    )
    leftover = Cause.EXTRA_FIELDS if isinstance(type_, StructType) else Cause.REINTERPRETED
    return value, max(cause, leftover) if cursor.left else cause


def _inner(cursor: Cursor, type_: HiveType) -> Parsed:
    """Inside another value, text and nested values come after their length."""
    if type_ in (Primitive.STRING, Primitive.BINARY) or isinstance(type_, CharType):
        return _whole(cursor.sized(), type_)
    if isinstance(type_, ScalarType):
        return _scalar(cursor, type_)
    return _whole(cursor.take(cursor.int32()), type_)


def _scalar(cursor: Cursor, type_: ScalarType) -> Parsed:
    if isinstance(type_, DecimalType):
        scale, digits = cursor.vint(), cursor.sized()
        if not 0 <= scale <= 38 or not 0 < len(digits) <= 17:
            raise ValueError("not a valid decimal")
        return big_decimal(unscaled(digits, scale), type_)
    if isinstance(type_, Primitive) and (form := _FIXED.get(type_)):
        data = cursor.take(struct.calcsize(form))
        if type_ is Primitive.BOOLEAN and data[0] > 1:
            raise ValueError("not a valid boolean")
        return struct.unpack(form, data)[0], Cause.NONE
    if type_ is Primitive.TIMESTAMP:
        return _timestamp(cursor), Cause.NONE
    number = cursor.vint()
    value = wrapped(number, 64 if type_ is Primitive.BIGINT else 32)
    return value, Cause.NONE if value == number else Cause.WRAPPED


def _timestamp(cursor: Cursor) -> Instant:
    """31 bits of seconds; then perhaps the nanoseconds' digits backwards; then more seconds."""
    first = cursor.int32()
    seconds, backwards = first & 0x7FFFFFFF, cursor.vint() if first < 0 else 0
    if backwards < 0:
        seconds, backwards = seconds | cursor.vint() << 31, ~backwards
    if backwards >= 10**9 or abs(seconds) > _LARGEST_SECONDS:
        raise ValueError("not a valid timestamp")
    return Instant(seconds, int(str(backwards)[::-1].ljust(9, "0")))


def _nested(cursor: Cursor, type_: HiveType) -> Parsed:
    types = children(type_)
    if isinstance(type_, UnionType):
        tag = cursor.take(1)[0]
        value, cause = _inner(cursor, types[tag])
        return (tag, *(value if at == tag else None for at in range(len(types)))), cause
    if isinstance(type_, StructType):
        # A byte of flags comes before every eight fields. Hive takes missing ones for NULL.
        eights = (types[at : at + 8] for at in range(0, len(types), 8))
        parts = [
            part
            for some in eights
            for part in _flagged(cursor, cursor.take(min(cursor.left, 1)), some)
        ]
    else:
        count = cursor.vint() * len(types)
        flags = cursor.take((count + 7) // 8 if count >= 0 else count)
        parts = list(_flagged(cursor, flags, types * (count // len(types))))
    values, cause = [value for value, _ in parts], max((c for _, c in parts), default=Cause.NONE)
    if isinstance(type_, MapType):
        return _entries(values, cause)
    return values if isinstance(type_, ArrayType) else tuple(values), cause


def _flagged(cursor: Cursor, flags: bytes, types: Iterable[HiveType]) -> Iterator[Parsed]:
    for at, type_ in enumerate(types):
        is_there = flags and flags[at // 8] >> at % 8 & 1
        yield _inner(cursor, type_) if is_there else (None, Cause.STORED_NULL)


def _entries(values: list[Any], cause: Cause) -> Parsed:
    entries: dict[Any, Any] = {}
    for key, value in zip(values[::2], values[1::2], strict=True):
        if key is None or key in entries:
            cause = max(cause, Cause.KEY_DROPPED if key is None else Cause.DUPLICATE_KEY)
        else:
            entries[key] = value
    return list(entries.items()), cause
