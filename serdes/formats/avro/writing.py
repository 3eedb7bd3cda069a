"""Writes Avro. Hive's marks in the header say that the dates are Gregorian and the times UTC."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from operator import methodcaller
from typing import Any, BinaryIO

import pyarrow as pa

from serdes.formats.avro.file import MAGIC, PACKERS
from serdes.formats.avro.schema import AvroType, hive_type, schema_json
from serdes.formats.avro.wire import Wire, long_bytes
from serdes.formats.binary.plain_values import Shapes, python_values
from serdes.model.binary_schema import ARRAY, MAP, STRUCT, UNION
from serdes.model.errors import DesignError
from serdes.model.types import CharType, DecimalType, Primitive
from serdes.storage.hadoop import SYNC_BYTES
from serdes.values.encoding import decode
from serdes.values.java_numbers import BIG

Block = tuple[int, bytes]

_SHAPES = Shapes(text=lambda text: decode(text).encode(), mapping=list)
_FIRST_BLOCK_ROWS = 16


def blocks_of(columns: list[pa.Array], root: AvroType, size: int) -> list[Block]:
    """The rows in blocks of about `size` bytes, each with its number of rows."""
    pairs = zip(columns, root.parts, strict=True)
    values = (python_values(column, hive_type(part), _SHAPES) for column, part in pairs)
    rows, wire = list(map(_encoder(root), zip(*values, strict=True))), Wire(root)
    blocks, at, count = [], 0, _FIRST_BLOCK_ROWS
    try:
        count = max(count * size // (len(wire.encode(rows[:count])) or 1), 1)
        while some := rows[at : (at := at + count)]:
            blocks.append((len(some), wire.encode(some)))
            count = max(len(some) * size // (len(blocks[-1][1]) or 1), 1)
    except (TypeError, ValueError) as error:
        raise DesignError(
            f"A value does not match the schema in avro.schema.literal ({str(error)[:100]}). "
            "Write with a table that lists its columns instead.",
            "columns",
        ) from None
    return blocks


@contextlib.contextmanager
def avro_writer(stream: BinaryIO, root: AvroType, codec: str) -> Iterator[Callable[[Any], None]]:
    marks = {"avro.schema": json.dumps(schema_json(root, set())), "avro.codec": codec}
    marks |= {"writer.time.zone": "UTC", "writer.proleptic": "true"}
    sync = os.urandom(SYNC_BYTES)
    pairs = b"".join(_sized(key.encode()) + _sized(value.encode()) for key, value in marks.items())
    stream.write(MAGIC + long_bytes(len(marks)) + pairs + long_bytes(0) + sync)

    def put(blocks: list[Block]) -> None:
        for count, data in blocks:
            stream.write(long_bytes(count) + _sized(PACKERS[codec](data)) + sync)

    yield put


def _sized(data: bytes) -> bytes:
    return long_bytes(len(data)) + data


def _encoder(type_: AvroType) -> Callable[[Any], Any]:
    """From a Python value to what `Wire.encode` takes."""
    inner = {str(at): _encoder(part) for at, part in enumerate(type_.parts)}

    def record(values: Any) -> Any:
        return {
            key: encode(value) for (key, encode), value in zip(inner.items(), values, strict=True)
        }

    def option(tagged: Any) -> Any:
        key, value = str(tagged[0]), tagged[1]
        return None if value is None else {key: inner[key](value)}

    def unscaled(number: Any) -> bytes:
        assert isinstance(type_.scalar, DecimalType)
        digits = int(number.scaleb(type_.scalar.scale, BIG))
        return digits.to_bytes(digits.bit_length() // 8 + 1, signed=True)

    encoders: dict[Any, Callable[[Any], Any]] = {
        STRUCT: record,
        UNION: option,
        ARRAY: lambda items: list(map(inner["0"], items)),
        MAP: lambda pairs: [record(pair) for pair in pairs if pair[0] is not None],
        "enum": lambda symbol: type_.own["symbols"].index(symbol.decode()),
    }
    encode = encoders.get(type_.kind)
    if type_.scalar is Primitive.TIMESTAMP:
        encode = _millis
    elif isinstance(type_.scalar, DecimalType):
        encode = unscaled
    elif isinstance(type_.scalar, CharType) and type_.scalar.padded:
        encode = methodcaller("rstrip", b" ")
    return lambda value: encode(value) if encode and value is not None else value


def _millis(time: tuple[int, int]) -> int | None:
    millis = time[0] * 1000 + time[1] // 10**6
    return millis if abs(millis) < 2**63 else None
