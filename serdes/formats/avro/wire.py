"""Avro's bytes to Arrow arrays and back, with fastavro.

fastavro is given a schema with the same encoding and no surprises: text is bytes, a map is an array
of pairs, an enum is a number, and each option of a union is a record whose one field names its tag.
"""

import io
import itertools
from collections.abc import Iterator
from typing import Any

import fastavro
import pyarrow as pa

from serdes.formats.avro.schema import AvroType
from serdes.formats.binary.arrow import plain
from serdes.model.binary_schema import ARRAY, MAP, STRUCT, UNION, FileType

_ARROW = {"null": pa.binary(), "boolean": pa.bool_(), "int": pa.int32(), "long": pa.int64()}
_ARROW |= {"float": pa.float32(), "double": pa.float64(), "enum": pa.int32()}


class Wire:
    """Encodes and decodes any number of values of one type at once."""

    def __init__(self, type_: AvroType) -> None:
        self._type = type_
        self._schema = fastavro.parse_schema(
            {"type": ARRAY, "items": _schema(type_, itertools.count())}
        )

    def decode(self, data: bytes, count: int) -> list[Any]:
        stream = io.BytesIO(long_bytes(count) + data + b"\0")
        try:
            values: Any = fastavro.schemaless_reader(stream, self._schema, None) if count else []
        except EOFError:
            raise ValueError("a block ends inside a record") from None
        if count and (stream.read(1) or len(values) != count):
            raise ValueError("a block has bytes left over after its last record")
        return list(values)

    def encode(self, values: list[Any]) -> bytes:
        stream = io.BytesIO()
        fastavro.schemaless_writer(stream, self._schema, values)
        return stream.getvalue()[len(long_bytes(len(values))) : -1]


def to_array(values: list[Any], type_: AvroType) -> pa.Array:
    return plain(pa.array(values, _arrow(type_)), type_, _with_symbols)


def long_bytes(number: int) -> bytes:
    stream = io.BytesIO()
    fastavro.schemaless_writer(stream, "long", number)
    return stream.getvalue()


def _with_symbols(values: pa.Array, stored: FileType) -> pa.Array:
    if isinstance(stored, AvroType) and stored.base == "enum":
        return pa.array(stored.own["symbols"], pa.binary()).take(values)
    return values


def _schema(type_: AvroType, numbers: Iterator[int]) -> Any:
    def record(fields: dict[int, Any]) -> Any:
        named = [{"name": str(at), "type": field} for at, field in fields.items()]
        return {"type": "record", "name": f"r{next(numbers)}", "fields": named}

    inner = dict(enumerate(_schema(part, numbers) for part in type_.parts))
    if type_.kind == UNION:
        options = [record({tag: option}) for tag, option in inner.items()]
    elif type_.kind == STRUCT:
        options = [record(inner)]
    elif type_.kind in (ARRAY, MAP):
        if type_.kind == ARRAY and _takes_no_bytes(type_.parts[0]):
            raise ValueError(
                "it has an array whose elements take zero bytes, so we cannot limit the memory "
                "that it needs"
            )
        options = [{"type": ARRAY, "items": inner[0] if type_.kind == ARRAY else record(inner)}]
    elif type_.base == "fixed":
        options = [{"type": "fixed", "name": f"f{next(numbers)}", "size": type_.own["size"]}]
    else:
        options = [{"string": "bytes", "enum": "int"}.get(type_.base, type_.base)]
    if type_.null_at is not None:
        options.insert(type_.null_at, "null")
    return options if len(options) > 1 or type_.kind == UNION else options[0]


def _takes_no_bytes(type_: AvroType) -> bool:
    if type_.null_at is not None:
        return False
    if type_.kind == STRUCT:
        return all(map(_takes_no_bytes, type_.parts))
    return type_.base == "null" or (type_.base == "fixed" and not type_.own["size"])


def _arrow(type_: AvroType) -> pa.DataType:
    if type_.scalar:
        return _ARROW.get(type_.base, pa.binary())
    fields = pa.struct((str(at), _arrow(part)) for at, part in enumerate(type_.parts))
    if type_.kind == ARRAY:
        return pa.list_(fields[0].type)
    return pa.list_(fields) if type_.kind == MAP else fields
