"""Avro's container: a header with the schema, and blocks of records between sync marks."""

import bz2
import lzma
import zlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import cramjam
import pyarrow as pa

from serdes.formats.avro.schema import parse_schema
from serdes.formats.avro.wire import Wire, to_array
from serdes.formats.binary.serde import CELLS_PER_BATCH
from serdes.model.binary_schema import Calendar, FileSchema
from serdes.model.errors import InputError, SerdesError
from serdes.model.file_layout import FileLayout, RowGroup, Section, StoredColumn
from serdes.storage.codecs import zstd
from serdes.storage.containers import MAX_BLOCK_BYTES, check_container, corruption_errors
from serdes.storage.files import File
from serdes.storage.hadoop import SYNC_BYTES, Cursor
from serdes.storage.streams import snappy_chunk

MAGIC = b"Obj\x01"
_MAX_BLOCK_RECORDS = 20_000_000
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "deflate": lambda: zlib.decompressobj(-15),
    "bzip2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstandard": zstd.ZstdDecompressor,
}
PACKERS: dict[str, Callable[[bytes], bytes]] = {
    "null": bytes,
    "deflate": lambda data: zlib.compress(data, wbits=-15),
    "snappy": lambda data: bytes(cramjam.snappy.compress_raw(data)) + zlib.crc32(data).to_bytes(4),
    "zstandard": zstd.compress,
    "bzip2": bz2.compress,
}


class AvroFile:
    def __init__(self, file: File) -> None:
        check_container(file, "AVRO")
        self._file = file
        with corruption_errors(file), file.open() as stream:
            cursor = Cursor(stream)
            cursor.take(len(MAGIC))
            marks = dict(_pairs(cursor))
            self._sync, self._start = cursor.take(SYNC_BYTES), cursor.at
            self._codec = marks.get(b"avro.codec", b"null").decode()
            text, zone = marks[b"avro.schema"], marks.get(b"writer.time.zone", b"").decode()
        try:
            self.root = parse_schema(text)
            self._wire = Wire(self.root)
        except (ValueError, SerdesError) as error:
            raise InputError(f"{file.name} cannot be read: {error}. Write it again.") from None
        if self._codec not in {*PACKERS, *_DECOMPRESSORS}:
            raise InputError(f"{file.name} has the unknown codec {self._codec!r}. Write it again.")
        legacy = marks.get(b"writer.zone.conversion.legacy", b"false" if zone else b"true")
        calendar = Calendar.from_mark(marks.get(b"writer.proleptic"))
        self.schema = FileSchema(self.root, calendar, zone, legacy.lower() == b"true")

    def batches(self, wanted: Collection[int]) -> Iterator[tuple[list[pa.Array], float]]:
        with corruption_errors(self._file, lzma.LZMAError):
            for records, end in self._runs():
                yield to_array(records, self.root).flatten(), end / self._file.size

    def _runs(self) -> Iterator[tuple[list[Any], int]]:
        """The records of enough blocks to fill a batch, and where they end."""
        most, records, end = CELLS_PER_BATCH // len(list(self.root.walk())), [], 0
        try:
            for _, end, count, data in self._blocks():
                records += self._wire.decode(self._unpacked(data), count)
                if len(records) > most:
                    yield records, end
                    records = []
        except EOFError:
            if records:
                yield records, end
            raise
        if records:
            yield records, end

    def layout(self) -> FileLayout:
        with corruption_errors(self._file):
            groups = [
                RowGroup(count, start, end - start) for start, end, count, _ in self._blocks()
            ]
        blocks = (
            Section(f"block {n + 1}", "data", g.offset, g.size, n) for n, g in enumerate(groups)
        )
        return FileLayout(
            format="Avro",
            size=self._file.size,
            codec="none" if self._codec == "null" else self._codec,
            can_split=True,
            splitting="The file can be split between blocks, with any codec.",
            columns=tuple(StoredColumn(c.name, str(c)) for c in self.root.parts),
            groups=tuple(groups),
            sections=(Section("header and schema", "metadata", 0, self._start), *blocks),
        )

    def _blocks(self) -> Iterator[tuple[int, int, int, bytes]]:
        with self._file.open() as stream:
            cursor = Cursor(stream)
            cursor.take(self._start)
            while cursor.left:
                start, count, data = cursor.at, _long(cursor), cursor.take(_long(cursor))
                cursor.check_sync(self._sync)
                if not 0 <= count <= _MAX_BLOCK_RECORDS:
                    raise ValueError(f"a block header gives an invalid record count of {count:,}")
                yield start, cursor.at, count, data

    def _unpacked(self, data: bytes) -> bytes:
        if self._codec == "null":
            return data
        if self._codec == "snappy":
            plain = snappy_chunk(data[:-4], MAX_BLOCK_BYTES)
            if zlib.crc32(plain) != int.from_bytes(data[-4:]):
                raise ValueError("a block has a wrong checksum")
            return plain
        stream = _DECOMPRESSORS[self._codec]()
        plain = stream.decompress(data, MAX_BLOCK_BYTES)
        if not stream.eof:
            raise ValueError(f"a block ends early, or is larger than {MAX_BLOCK_BYTES >> 20:,} MB")
        return bytes(plain)


def _long(cursor: Cursor) -> int:
    number = cursor.varint()
    return (number >> 1) ^ -(number & 1)


def _pairs(cursor: Cursor) -> Iterator[tuple[bytes, bytes]]:
    while count := _long(cursor):
        if count < 0:
            _long(cursor)
        for _ in range(abs(count)):
            yield cursor.take(_long(cursor)), cursor.take(_long(cursor))
