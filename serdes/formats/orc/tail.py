"""Parses the metadata of an ORC file. The ORC libraries do not expose the offsets of its parts."""

import struct
import zlib
from collections import defaultdict
from typing import Any, BinaryIO

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from serdes.model.binary_schema import ARRAY, MAP, MAX_DEPTH, STRUCT, UNION, FileType
from serdes.model.types import CharType, DecimalType, Primitive, ScalarType
from serdes.storage import streams
from serdes.storage.codecs import zstd

CODECS = ("none", "zlib", "snappy", "lzo", "lz4", "zstd", "brotli")
INSTANT = "timestamp with local time zone"
_MAX_METADATA = 256 << 20
_MAX_CHUNK_BYTES = 1 << 23
_KINDS = (
    *"boolean tinyint smallint int bigint float double string binary timestamp".split(),
    *(ARRAY, MAP, STRUCT, UNION, "decimal", "date", "varchar", "char", INSTANT),
)
_PARTS = {ARRAY: 1, MAP: 2}


class Message:
    """A protobuf message, read by field number."""

    def __init__(self, data: bytes) -> None:
        self._fields: dict[int, list[Any]] = defaultdict(list)
        try:
            for field in UnknownFieldSet(Empty.FromString(data)):
                self._fields[field.field_number].append(field.data)
        except DecodeError:
            raise ValueError("its metadata cannot be parsed") from None

    def __contains__(self, number: int) -> bool:
        return bool(self._fields.get(number))

    def number(self, number: int, default: int = 0) -> int:
        return int(self._values(number, int)[-1]) if number in self else default

    def signed(self, number: int) -> int:
        return (self.number(number) >> 1) ^ -(self.number(number) & 1)

    def double(self, number: int) -> float:
        return float(struct.unpack("d", struct.pack("Q", self.number(number)))[0])

    def blobs(self, number: int) -> list[bytes]:
        return self._values(number, bytes)

    def messages(self, number: int) -> list["Message"]:
        return list(map(Message, self.blobs(number)))

    def _values(self, number: int, kind: type) -> list[Any]:
        values = self._fields.get(number, [])
        if not all(isinstance(value, kind) for value in values):
            raise ValueError("its metadata has a field of the wrong kind")
        return values


class Tail:
    """`types` lists every type depth first, which is how ORC numbers its columns."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream, self._size = stream, size
        self.postscript_size = self._read(size - 1, 1)[0]
        self.postscript_at = size - 1 - self.postscript_size
        postscript = Message(self._read(self.postscript_at, self.postscript_size))
        self.codec = CODECS[postscript.number(2)]
        self.footer_at = self.postscript_at - postscript.number(1)
        self.statistics_at = self.footer_at - postscript.number(5)
        self.footer = self.message(self.footer_at, postscript.number(1))
        self._unread = iter(self.footer.messages(4))
        self.root = self._type("", 0)
        self.types = list(self.root.walk())

    def message(self, offset: int, size: int) -> Message:
        data = self._read(offset, size)
        if self.codec == "none":
            return Message(data)
        plain, at = bytearray(), 0
        while at < len(data):
            length, is_plain = divmod(int.from_bytes(data[at : at + 3], "little"), 2)
            chunk = data[at + 3 : (at := at + 3 + length)]
            plain += chunk if is_plain else _unpacked(chunk, self.codec)
            if len(plain) > _MAX_METADATA:
                raise ValueError(
                    f"its metadata is larger than the limit of {_MAX_METADATA >> 20} MB"
                )
        return Message(bytes(plain))

    def check_stripes(self) -> None:
        """The C++ reader trusts a stripe's footer, and can crash the process on a damaged one."""
        for stripe in self.footer.messages(3):
            offset, index, data, size = map(stripe.number, range(1, 5))
            footer = self.message(offset + index + data, size)
            parts, kinds = footer.messages(1), [each.number(1) for each in footer.messages(2)]
            if (
                len(kinds) != len(self.types)
                or sum(part.number(3) for part in parts) > index + data
                or any(part.number(2) >= len(kinds) for part in parts)
                or not all(map(_can_have, self.types, kinds))
            ):
                raise ValueError("a stripe footer does not match the schema")

    def _read(self, offset: int, size: int) -> bytes:
        if not 0 <= offset <= offset + size <= self._size:
            raise ValueError("its metadata points to a position outside the file")
        self._stream.seek(offset)
        return self._stream.read(size)

    def _type(self, name: str, depth: int) -> FileType:
        entry = next(self._unread, None)
        if not entry or depth > MAX_DEPTH:
            raise ValueError(f"its schema is incomplete, or more than {MAX_DEPTH} levels deep")
        kind = _KINDS[entry.number(1)]
        if kind not in (ARRAY, MAP, STRUCT, UNION):
            return _scalar(kind, name, entry)
        # The children's numbers are packed, and the last byte of each is under 0x80.
        count = sum(byte < 0x80 for blob in entry.blobs(2) for byte in blob)
        names = [each.decode(errors="replace") for each in entry.blobs(3)] or [""] * count
        if count != _PARTS.get(kind, len(names)):
            raise ValueError("its schema has a type with the wrong number of child types")
        return FileType(kind=kind, name=name, parts=tuple(self._type(n, depth + 1) for n in names))


def _can_have(stored: FileType, encoding: int) -> bool:
    """Odd encodings use a dictionary."""
    is_text = stored.scalar is Primitive.STRING or isinstance(stored.scalar, CharType)
    return encoding in (0, 2) or (is_text and encoding in (1, 3))


def _scalar(kind: str, name: str, entry: Message) -> FileType:
    type_: ScalarType
    lack = ""
    if kind == INSTANT:
        type_, lack = Primitive.TIMESTAMP, "a timestamp with local time zone, which is shown in UTC"
    elif kind == "decimal" and not entry.number(5):
        type_, lack = DecimalType(38, 6), "a decimal without a scale (we read six decimal places)"
    elif kind == "decimal":
        type_ = DecimalType(entry.number(5), entry.number(6))
    elif kind in ("char", "varchar"):
        type_ = CharType(entry.number(4), padded=kind == "char")
    else:
        type_ = Primitive(kind.upper())
    return FileType(kind=kind if lack else str(type_).lower(), name=name, scalar=type_, lack=lack)


def _unpacked(chunk: bytes, codec: str) -> bytes:
    if codec == "zlib":
        return zlib.decompressobj(-15).decompress(chunk, _MAX_CHUNK_BYTES)
    if codec == "zstd":
        return zstd.ZstdDecompressor().decompress(chunk, _MAX_CHUNK_BYTES)
    unpack = {"snappy": streams.snappy_chunk, "lzo": streams.lzo_chunk, "lz4": streams.lz4_chunk}
    return unpack[codec](chunk, _MAX_CHUNK_BYTES)
