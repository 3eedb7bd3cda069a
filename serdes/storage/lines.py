"""Cuts a file into records, and drops its header and footer."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.errors import InputError, PreviewError
from serdes.model.finding import Rewrite
from serdes.model.property import Property
from serdes.model.table import TEXTFILE, Table
from serdes.storage.codecs import Blocks
from serdes.storage.files import File
from serdes.storage.records import MAX_RECORD_BYTES, Records
from serdes.storage.rejoining import Numbered, as_utf8, rejoined

_MAX_FOOTER = 100
TAIL_LINES = _MAX_FOOTER + 20
_REJOINED_BYTES = 1 << 18
_LINE_LIMITS = (
    "mapreduce.input.linerecordreader.line.maxlength",
    "mapred.linerecordreader.maxlength",
)
_BOM = b"\xef\xbb\xbf"


def _record_delimiter(value: str) -> bytes:
    """Hive escapes a table property as a Java literal on its way to the record reader."""
    escaped = json.dumps(value)[1:-1].replace("\\u007f", "\x7f")
    return re.sub(
        r"\\\\|\\u(....)", lambda m: f"\\u{m[1].upper()}" if m[1] else m[0], escaped
    ).encode()


HEADER = Property(
    key="skip.header.line.count",
    label="Header lines",
    help="Lines skipped at the start of each file.",
    control="count",
    default="0",
)
FOOTER = Property(
    key="skip.footer.line.count",
    label="Footer lines",
    help=f"Lines skipped at the end of each file, {_MAX_FOOTER} at most. Blank lines count.",
    control="count",
    default="0",
)
RECORD_DELIMITER = Property(
    key="textinputformat.record.delimiter",
    label="Record delimiter",
    help="Text that ends a record in place of LF, CR and CRLF.",
    control="marker",
    describe=lambda value: f"Hive looks for the text {_record_delimiter(value).decode()}",
    rare=True,
)
FILE_PROPERTIES = (HEADER, FOOTER, RECORD_DELIMITER)


@dataclass(frozen=True)
class Framing:
    """How a table's files are cut. `delimiter` is None for the usual line ends."""

    header: int = 0
    footer: int = 0
    delimiter: bytes | None = None

    @classmethod
    def of(cls, table: Table) -> "Framing":
        """Hive applies none of these properties to a container."""
        properties = table.properties if table.stored_as == TEXTFILE else {}
        for key in filter(properties.__contains__, _LINE_LIMITS):
            raise PreviewError(
                f"We cannot preview {key}, by which Hive drops lines. Remove it.", key
            )
        footer = _count(FOOTER, properties)
        if footer > _MAX_FOOTER:
            raise PreviewError(
                f"Hive fails every query when {FOOTER.key} is over {_MAX_FOOTER}.", FOOTER.key
            )
        delimiter = properties.get(RECORD_DELIMITER.key)
        if delimiter == "":
            raise PreviewError(
                f"Hive fails every query when {RECORD_DELIMITER.key} is empty. Remove it.",
                RECORD_DELIMITER.key,
            )
        delimiter_bytes = None if delimiter is None else _record_delimiter(delimiter)
        return cls(_count(HEADER, properties), footer, delimiter_bytes)


def _count(prop: Property, properties: Mapping[str, str]) -> int:
    text = prop.value(properties)
    if not re.fullmatch(r"[+-]?\d{1,10}", text) or not -(2**31) <= int(text) < 2**31:
        raise PreviewError(
            f"Hive fails every query when {prop.key} is {text!r}. Give a whole number.", prop.key
        )
    return max(int(text), 0)


def _split(data: bytes, delimiter: bytes) -> pa.BinaryArray:
    if len(delimiter) > 1:
        return pc.split_pattern(pa.array([data]), delimiter).flatten()
    # Three times as fast as Arrow's own search.
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == delimiter[0])
    joined = data.replace(delimiter, b"")
    offsets = np.concatenate([[0], ends - np.arange(len(ends)), [len(joined)]], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.binary(), len(ends) + 1, [None, pa.py_buffer(offsets), pa.py_buffer(joined)]
    )


class LineReader:
    """The records of one file. Once they are all read, `notice` tells of a cut-off end.

    `tail` holds the last lines that were seen, be they header, rows or footer.
    """

    def __init__(self, file: File, framing: Framing) -> None:
        self.blocks = Blocks(file)
        self.notice: str | None = None
        self.unterminated = False
        self.last_header_line: bytes | None = None
        self.tail = Records(file.name, np.zeros(0, np.int64), pa.array([], pa.binary()))
        self._name, self._rewrite = file.name, file.rewrite or Rewrite()
        self._framing = framing

    def __iter__(self) -> Iterator[Records]:
        return self._rejoined() if self._rewrite.joins else self._records()

    def _rejoined(self) -> Iterator[Records]:
        lines = (
            pair
            for records in self._records()
            for pair in zip(records.lines.tolist(), records.data.to_pylist(), strict=True)
        )
        joined, size = [], 0
        for pair in rejoined(lines, self._rewrite, self._check_size):
            joined.append(pair)
            if (size := size + len(pair[1]) + 1) >= _REJOINED_BYTES:
                yield self._as_records(joined)
                joined, size = [], 0
        if joined:
            yield self._as_records(joined)

    def _as_records(self, numbered: list[Numbered]) -> Records:
        lines, data = zip(*numbered, strict=True)
        return Records(self._name, np.array(lines), pa.array(data, pa.binary()))

    def _check_size(self, line: int, size: int) -> None:
        if size > MAX_RECORD_BYTES:
            raise InputError(
                f"{self._name}, line {line:,}: the record is over the limit of "
                f"{MAX_RECORD_BYTES >> 20} MB. Check that the file has line ends."
            )

    def _records(self) -> Iterator[Records]:
        # The last lines seen are held back, in case they turn out to be the footer.
        held, passed = pa.array([], pa.binary()), 0
        for lines in self._lines():
            held = pa.concat_arrays([held, lines]) if len(held) else lines
            last = pa.concat_arrays([self.tail.data, lines[-TAIL_LINES:]])[-TAIL_LINES:]
            end = passed + len(held) + 1
            self.tail = Records(self._name, np.arange(end - len(last), end), last)
            start = min(max(self._framing.header - passed, 0), len(held))
            stop = max(len(held) - self._framing.footer, start)
            if start:
                self.last_header_line = held[start - 1].as_py()
            if stop > start:
                yield Records(self._name, np.arange(start, stop) + passed + 1, held[start:stop])
            held, passed = held[stop:], passed + stop

    def _lines(self) -> Iterator[pa.BinaryArray]:
        delimiter = self._framing.delimiter
        count = 0
        rest = b""
        for block in self._blocks_with_one_line_end() if delimiter is None else self._plain():
            if not count and not rest:
                block = block.removeprefix(_BOM)
            lines = _split(rest + block, delimiter or b"\n")
            self._check_size(count + 1, lines[0].as_buffer().size)
            rest = lines[-1].as_py()
            count += len(lines) - 1
            yield lines[:-1]
        if self.blocks.codec and self.blocks.cut:
            self.notice = (
                f"{self._name} is cut off after line {count:,}; its intact part is shown. "
                + self.blocks.codec.when_cut
            )
        elif rest:
            self.unterminated = True
            if count and not self._rewrite.joins:
                self.notice = (
                    f"{self._name} has no line end after line {count + 1:,}. "
                    "If the file was cut off, that line is incomplete."
                )
            yield pa.array([rest])

    def _plain(self) -> Iterator[bytes]:
        encoding = self._rewrite.encoding
        return as_utf8(self.blocks, encoding, self._name) if encoding else iter(self.blocks)

    def _blocks_with_one_line_end(self) -> Iterator[bytes]:
        after_cr = False
        for block in self._plain():
            if after_cr:
                block = block.removeprefix(b"\n")
            after_cr = block.endswith(b"\r")
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
