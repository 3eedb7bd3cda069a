"""Writes ORC with pyorc, which has bloom filters, CHAR and every year."""

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyorc

from serdes.formats.binary.plain_values import Shapes, python_values
from serdes.formats.orc.file import CONVERTERS
from serdes.formats.orc.tail import Message
from serdes.model.errors import DesignError
from serdes.model.types import (
    ArrayType,
    CharType,
    DecimalType,
    HiveType,
    MapType,
    Primitive,
    StructType,
    UnionType,
    children,
    walk,
)
from serdes.values.encoding import decode
from serdes.values.java_numbers import BIG

_PROLEPTIC_CALENDAR = b"\x58\x02"  # The footer's field 11, with the value 2.
_LONGEST_POSTSCRIPT = 256


class _Decimals:
    from_orc = str
    to_orc = staticmethod(lambda _, scale, number: int(number.scaleb(scale, BIG)))


def rows_of(columns: list[pa.Array], types: list[HiveType]) -> list[tuple[Any, ...]]:
    shapes = Shapes(text=decode, mapping=dict)
    values = (python_values(*pair, shapes) for pair in zip(columns, types, strict=True))
    return list(zip(*values, strict=True))


@contextlib.contextmanager
def orc_writer(
    stream: BinaryIO, columns: dict[str, HiveType], codec: str, stripe: int, blooms: list[int]
) -> Iterator[Callable[[Any], None]]:
    firsts, count = [], 1
    for type_ in columns.values():
        firsts.append(count)
        count += len(list(walk(type_)))
    # The library sees how large a stripe is only by the blocks that it has filled.
    block = min(max(1 << (stripe // 16).bit_length(), 1 << 10), 256 << 10)
    held = _TailBuffer(stream)
    writer = pyorc.Writer(
        held,
        pyorc.Struct(**{name: _orc_type(type_) for name, type_ in columns.items()}),
        stripe_size=stripe,
        compression=pyorc.CompressionKind[codec],
        compression_block_size=block,
        memory_block_size=min(block, 64 << 10),
        bloom_filter_columns=[firsts[at] for at in blooms],
        dict_key_size_threshold=0.8,
        converters={**CONVERTERS, pyorc.TypeKind.DECIMAL: _Decimals},
    )
    yield writer.writerows
    writer.close()
    stream.write(_with_calendar(held.end, is_compressed=codec != "NONE"))


class _TailBuffer(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.end = stream, b""

    def write(self, data: Any) -> int:
        self.end += bytes(data)
        self._stream.write(self.end[:-_LONGEST_POSTSCRIPT])
        self.end = self.end[-_LONGEST_POSTSCRIPT:]
        return len(data)


def _with_calendar(end: bytes, *, is_compressed: bool) -> bytes:
    """The library names no calendar, and Hive would take early dates for Julian. We add it."""
    before, postscript = end[: -1 - end[-1]], end[-1 - end[-1] : -1]
    # A compressed footer is a series of chunks, each of which may be plain.
    chunk_header = (2 * len(_PROLEPTIC_CALENDAR) + 1).to_bytes(3, "little")
    added = chunk_header + _PROLEPTIC_CALENDAR if is_compressed else _PROLEPTIC_CALENDAR
    size = Message(postscript).number(1)
    postscript = b"\x08" + _varint(size + len(added)) + postscript[1 + len(_varint(size)) :]
    return before + added + postscript + bytes([len(postscript)])


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _orc_type(type_: HiveType) -> Any:
    inner = list(map(_orc_type, children(type_)))
    match type_:
        case ArrayType():
            return pyorc.Array(*inner)
        case MapType():
            return pyorc.Map(*inner)
        case UnionType():
            # pyorc takes no tags, and reads stray memory for a union that is NULL.
            raise DesignError(
                "We cannot write a union to ORC. Change it to a STRUCT with the fields tag, "
                "field0, field1 and so on.",
                "columns",
            )
        case StructType(fields):
            return pyorc.Struct(**dict(zip(dict(fields), inner, strict=True)))
        case Primitive() | CharType() | DecimalType():
            return pyorc.TypeDescription.from_string(str(type_).lower())
