"""Guesses what an RCFile's columns hold, since it stores only their bytes."""

import contextlib
import struct
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from serdes.detect.scalar_types import narrowest_type
from serdes.formats.rcfile.lazy_binary import parse_field
from serdes.formats.rcfile.serde import ColumnarSerDe, LazyBinaryColumnarSerDe
from serdes.model.table import Column, Table
from serdes.model.types import DecimalType, Primitive, ScalarType
from serdes.storage.files import File
from serdes.storage.rcfile import RcFile

_VALUES_SEEN = 2000
_NULL_MARKER, _EMPTY_STRING = b"\\N", b"\xbf"
_BINARY_TYPES = (Primitive.BIGINT, DecimalType(38, 18), Primitive.TIMESTAMP)


def guessed_table(files: Sequence[File], blank: Table, *, keeps_serde: bool) -> Table:
    opened = max(map(RcFile, files), key=lambda each: len(each.schema.root.parts))
    parts = opened.schema.root.parts
    nothing = [pa.array([], pa.binary())] * len(parts)
    columns = next((found for found, _ in opened.batches(range(len(parts)))), nothing)
    values = [pc.unique(column)[:_VALUES_SEEN].to_pylist() for column in columns]
    is_text = all(_is_text(value, inner_marks=True) for some in values for value in some)
    if keeps_serde:
        is_text = blank.serde == ColumnarSerDe.class_name
    types = map(_text_type if is_text else _binary_type, values)
    return replace(
        blank,
        serde=(ColumnarSerDe if is_text else LazyBinaryColumnarSerDe).class_name,
        columns=tuple(Column(part.name, type_) for part, type_ in zip(parts, types, strict=True)),
    )


def _is_text(value: bytes, *, inner_marks: bool = False) -> bool:
    with contextlib.suppress(UnicodeDecodeError):
        allowed = "\t\r\n\2\3\4" if inner_marks and len(value) > 2 else "\t\r\n"
        return all(character >= " " or character in allowed for character in value.decode())
    return False


def _text_type(values: list[bytes]) -> ScalarType:
    return narrowest_type(
        pa.array([value for value in values if value != _NULL_MARKER], pa.binary())
    )


def _binary_type(values: list[bytes]) -> ScalarType:
    values = [value for value in values if value]
    is_text = all(value == _EMPTY_STRING or _is_text(value) for value in values)
    # Small numbers are single bytes, which may look like letters.
    if is_text and (not values or any(len(value) > 1 for value in values)):
        return Primitive.STRING
    for form, type_ in ((">d", Primitive.DOUBLE), (">f", Primitive.FLOAT)):
        if {len(value) for value in values} == {struct.calcsize(form)}:
            numbers = (abs(struct.unpack(form, value)[0]) for value in values)
            if all(not number or 1e-9 < number < 1e12 for number in numbers):
                return type_
    fitting = (t for t in _BINARY_TYPES if not any(parse_field(v, t)[1] for v in values))
    return next(fitting, Primitive.BINARY)
