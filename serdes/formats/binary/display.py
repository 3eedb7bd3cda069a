"""Stored values as text, before any conversion by Hive."""

from decimal import Decimal
from typing import Any

import pyarrow as pa

from serdes.formats.binary.conversions import is_text
from serdes.model.binary_schema import ARRAY, MAP, STRUCT, UNION, FileType
from serdes.model.types import INTEGER_BITS, DecimalType, Primitive
from serdes.values.calendar import format_date, format_timestamp
from serdes.values.float_text import format_float
from serdes.values.java_numbers import BIG

_MAX_ITEMS = 100


def holds_text(stored: FileType) -> bool:
    return is_text(stored.scalar)


def binary_as_text(values: pa.Array, stored: FileType) -> pa.BinaryArray:
    if values.type == pa.binary() and holds_text(stored):
        return values
    if stored.scalar in INTEGER_BITS:
        return values.cast(pa.string()).view(pa.binary())
    return pa.array([_text(value, stored) for value in values.to_pylist()], pa.binary())


def _text(value: Any, stored: FileType) -> bytes | None:
    if value is None:
        return None

    def inner(part: Any, its: FileType) -> bytes:
        text = _text(part, its)
        return b"NULL" if text is None else b'"%s"' % text if holds_text(its) else text

    def entry(pair: dict[str, Any]) -> bytes:
        return b": ".join(map(inner, pair.values(), stored.parts))

    if stored.kind == ARRAY:
        return b"[%s]" % b", ".join(inner(item, stored.parts[0]) for item in value[:_MAX_ITEMS])
    if stored.kind == MAP:
        return b"{%s}" % b", ".join(map(entry, value[:_MAX_ITEMS]))
    if stored.kind == STRUCT:
        fields = zip(value.values(), stored.parts, strict=False)
        return b"{%s}" % b", ".join(b"%s: %s" % (f.name.encode(), inner(v, f)) for v, f in fields)
    if stored.kind == UNION:
        tag, *options = value.values()
        return b"{%d: %s}" % (tag, inner(options[tag], stored.parts[tag]))
    return (
        value
        if isinstance(value, bytes) and holds_text(stored)
        else _scalar(value, stored).encode()
    )


def _scalar(value: Any, stored: FileType) -> str:
    match stored.scalar, value:
        case Primitive.DATE, int():
            return format_date(value)
        case Primitive.TIMESTAMP, int():
            seconds, ticks = divmod(value, stored.per_second)
            return format_timestamp(seconds, ticks * 10**9 // stored.per_second)
        case Primitive.TIMESTAMP, dict():
            return format_timestamp(**value)
        case DecimalType(_, scale), bytes() if len(value) < 100:
            return f"{unscaled(value, scale):f}"
        case _, bytes():
            return f"0x{value[:_MAX_ITEMS].hex()}"
        case type_, float() if type_:
            return format_float(value, type_)
        case _, Decimal():
            return f"{value:f}"
    return str(value).lower()


def unscaled(digits: bytes, scale: int) -> Decimal:
    """A decimal that is stored as a whole number in two's complement."""
    return Decimal(int.from_bytes(digits, signed=True)).scaleb(-scale, BIG)
