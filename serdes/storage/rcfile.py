"""RCFile: groups of rows, each with its columns' bytes side by side. It stores no types."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from serdes.model.binary_schema import STRUCT, FileSchema, FileType
from serdes.model.file_layout import Chunk, FileLayout, RowGroup, Section, StoredColumn
from serdes.model.table import MAX_COLUMNS
from serdes.model.types import Primitive
from serdes.storage.containers import check_container, corruption_errors
from serdes.storage.files import File
from serdes.storage.hadoop import SYNC_BYTES, Cursor, codec_named, unpacked

_MAX_GROUP_CELLS = 50_000_000


@dataclass(frozen=True)
class _Buffer:
    """One column of one group. `lengths` are the values', in runs."""

    offset: int
    data: bytes
    plain_size: int
    lengths: bytes


class RcFile:
    def __init__(self, file: File) -> None:
        check_container(file, "RCFILE")
        self._file = file
        with corruption_errors(file), file.open() as stream:
            cursor = Cursor(stream)
            # The first RCFiles had the header of a SequenceFile.
            is_old = cursor.take(4).startswith(b"SEQ")
            for _ in range(2 * is_old):
                cursor.text()
            is_compressed = cursor.take(1 + is_old)[0]
            self._codec = codec_named(cursor.text(), file.name) if is_compressed else None
            width = int(cursor.metadata()["hive.io.rcfile.column.number"])
            self._sync, self._start = cursor.take(SYNC_BYTES), cursor.at
            if not 0 < width <= MAX_COLUMNS:
                raise ValueError(f"{width:,} columns")
        parts = (
            FileType(kind="bytes", name=f"col{at + 1}", scalar=Primitive.STRING)
            for at in range(width)
        )
        is_bzip2 = self._codec is not None and self._codec.name == "bzip2"
        obstacle = (
            "is an RCFile compressed with bzip2, for which Hive returns no rows and no error"
            if is_bzip2
            else ""
        )
        self.schema = FileSchema(FileType(kind=STRUCT, parts=tuple(parts)), obstacle=obstacle)

    def batches(self, wanted: Collection[int]) -> Iterator[tuple[list[pa.Array], float]]:
        with corruption_errors(self._file):
            for _, end, rows, buffers in self._groups():
                columns = [
                    self._values(buffer, rows) if at in wanted else pa.nulls(rows)
                    for at, buffer in enumerate(buffers)
                ]
                yield columns, end / self._file.size

    def layout(self) -> FileLayout:
        groups, sections = [], [Section("header", "metadata", 0, self._start)]
        columns = self.schema.root.parts
        with corruption_errors(self._file):
            for number, (start, end, rows, buffers) in enumerate(self._groups()):
                label = f"row group {number + 1}"
                chunks = tuple(Chunk(len(buffer.data)) for buffer in buffers)
                groups.append(RowGroup(rows, start, end - start, chunks))
                key_size = buffers[0].offset - start
                sections.append(Section(f"{label}, lengths", "index", start, key_size, number))
                sections += [
                    Section(f"{label}, {c.name}", "data", each.offset, len(each.data), number, at)
                    for at, (c, each) in enumerate(zip(columns, buffers, strict=True))
                ]
        return FileLayout(
            format="RCFile",
            size=self._file.size,
            codec=self._codec.name if self._codec else "none",
            can_split=True,
            splitting="The file can be split between row groups, with any codec.",
            group_name="row group",
            columns=tuple(StoredColumn(column.name, column.kind) for column in columns),
            groups=tuple(groups),
            sections=tuple(sections),
        )

    def _groups(self) -> Iterator[tuple[int, int, int, list[_Buffer]]]:
        with self._file.open() as stream:
            cursor = Cursor(stream)
            cursor.take(start := self._start)
            for _ in cursor.lengths_between_syncs(self._sync):
                key_size = cursor.int32()
                key = Cursor(unpacked(cursor.take(cursor.int32()), self._codec, key_size))
                rows, buffers = key.vint(), []
                if not 0 <= rows * len(self.schema.root.parts) <= _MAX_GROUP_CELLS:
                    raise ValueError(f"a row group has more than {_MAX_GROUP_CELLS:,} values")
                for _ in self.schema.root.parts:
                    size, plain_size, lengths = key.vint(), key.vint(), key.sized()
                    buffers.append(_Buffer(cursor.at, cursor.take(size), plain_size, lengths))
                yield start, cursor.at, rows, buffers
                start = cursor.at

    def _values(self, buffer: _Buffer, rows: int) -> pa.BinaryArray:
        data, cursor = unpacked(buffer.data, self._codec, buffer.plain_size), Cursor(buffer.lengths)
        lengths, counts = [], []
        while cursor.left:
            # A negative number says how many times the previous length repeats.
            if (number := cursor.vint()) >= 0:
                lengths.append(number)
                counts.append(1)
            else:
                counts[-1] += ~number
        if sum(counts) != rows or sum(map(int.__mul__, lengths, counts)) != len(data):
            raise ValueError("the value lengths of a column do not match its size")
        offsets = np.append(0, np.repeat(lengths, counts).cumsum()).astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        return pa.Array.from_buffers(pa.binary(), rows, buffers)
