"""SequenceFile: pairs of a key, which Hive ignores, and a value, which is the record."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from serdes.model.errors import InputError
from serdes.model.file_layout import FileLayout, RowGroup, Section
from serdes.model.table import SEQUENCEFILE
from serdes.storage.containers import check_container, corruption_errors
from serdes.storage.files import File
from serdes.storage.hadoop import SYNC_BYTES, Cursor, codec_named, unpacked
from serdes.storage.records import MAX_RECORD_BYTES, Records

_TEXT, _BYTES = "org.apache.hadoop.io.Text", "org.apache.hadoop.io.BytesWritable"
_BATCH_BYTES = 1 << 20


class SequenceFile:
    def __init__(self, file: File) -> None:
        check_container(file, SEQUENCEFILE)
        self._file = file
        with corruption_errors(file), file.open() as stream:
            cursor = Cursor(stream)
            if (version := cursor.take(4)[3]) < 5:
                raise InputError(
                    f"{file.name} is a SequenceFile of version {version}, from before 2007. "
                    "Write it again with a current Hadoop."
                )
            _, self._value_class = cursor.text(), cursor.text()
            is_compressed, self._in_blocks = cursor.take(2)
            self._codec = codec_named(cursor.text(), file.name) if is_compressed else None
            if version > 5:
                cursor.metadata()
            self._sync, self._start = cursor.take(SYNC_BYTES), cursor.at
        self.holds_text = self._value_class == _TEXT

    def __iter__(self) -> Iterator[Records]:
        if self._value_class not in (_TEXT, _BYTES):
            raise InputError(
                f"The values in {self._file.name} have the class {self._value_class[:100]}, but "
                "Hive's text SerDes read only Text values. The table needs the SerDe that was "
                "made for that class."
            )
        count = 0
        with corruption_errors(self._file):
            for _, end, values in self._groups():
                data = pa.array(map(self._payload, values), pa.binary())
                lines = np.arange(len(data)) + count + 1
                yield Records(self._file.name, lines, data, share=end / self._file.size)
                count += len(data)

    def layout(self) -> FileLayout:
        with corruption_errors(self._file):
            groups = [RowGroup(len(values), at, end - at) for at, end, values in self._groups()]
        name = "block" if self._in_blocks else "run"
        how = "by block" if self._in_blocks else "by record"
        return FileLayout(
            format="SequenceFile",
            size=self._file.size,
            codec=f"{self._codec.name}, {how}" if self._codec else "none",
            can_split=True,
            splitting="The file can be split at any sync marker, with any codec.",
            group_name=name,
            groups=tuple(groups),
            sections=(
                Section("header", "metadata", 0, self._start),
                *(
                    Section(f"{name} {at + 1}", "data", group.offset, group.size, at)
                    for at, group in enumerate(groups)
                ),
            ),
        )

    def _groups(self) -> Iterator[tuple[int, int, list[bytes]]]:
        """Where some records start and end, and their serialized values."""
        with self._file.open() as stream:
            cursor = Cursor(stream)
            cursor.take(self._start)
            yield from self._blocks(cursor) if self._in_blocks else self._runs(cursor)

    def _blocks(self, cursor: Cursor) -> Iterator[tuple[int, int, list[bytes]]]:
        while cursor.left:
            start = cursor.at
            cursor.int32()
            cursor.check_sync(self._sync)
            count = cursor.vint()
            _, _, packed_lengths, packed_values = (cursor.sized() for _ in range(4))
            lengths = Cursor(unpacked(packed_lengths, self._codec))
            values = Cursor(unpacked(packed_values, self._codec))
            yield start, cursor.at, [values.take(lengths.vint()) for _ in range(count)]

    def _runs(self, cursor: Cursor) -> Iterator[tuple[int, int, list[bytes]]]:
        values: list[bytes] = []
        start, size = cursor.at, 0
        try:
            for length in cursor.lengths_between_syncs(self._sync):
                key = cursor.take(cursor.int32())
                stored = cursor.take(length - len(key))
                values.append(unpacked(stored, self._codec, MAX_RECORD_BYTES))
                if (size := size + len(values[-1])) > _BATCH_BYTES:
                    yield start, cursor.at, values
                    start, size, values = cursor.at, 0, []
        except EOFError:
            if values:
                yield start, cursor.at, values
            raise
        if values:
            yield start, cursor.at, values

    def _payload(self, value: bytes) -> bytes:
        cursor = Cursor(value)
        length = cursor.vint() if self.holds_text else cursor.int32()
        if length != cursor.left:
            raise ValueError("the length of a value does not match the length of its record")
        return value[cursor.at :]
