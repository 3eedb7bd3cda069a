"""Text and binary writers. Given `losses`, they read their output back to find changed values."""

import contextlib
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.convert.losses import Losses, Place, among
from serdes.engines.hive.reader import HIVE
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.delimited.open_csv import OpenCSVSerde
from serdes.formats.serde import RecordError, Rows
from serdes.model.errors import DesignError, InputError
from serdes.model.table import TEXTFILE, Table
from serdes.model.types import Primitive
from serdes.pipeline.prefetch import prefetched
from serdes.storage.files import File
from serdes.storage.output import Destination, opened, stream_to
from serdes.values.arrays import keep, mask, matches, replaced
from serdes.values.output import exact_values
from serdes.values.printing import as_lines, containing

Put = Callable[[list[pa.Array], Place], object]

_FORMULA = r"(?s)[ \n]*[-=+@\t\r].*"
_SIGNED_NUMBER = r" *[-+][\d.,]*(?:\d[eE][-+]?\d+)?"
_BYTES_PER_CHECK = 3_000_000
_UNWRITABLE = "left out, because Hive cannot write it"


class TextWriter:
    def __init__(
        self,
        table: Table,
        codec: str | None,
        losses: Losses | None,
        for_spreadsheet: bool,
    ) -> None:
        self._for_spreadsheet, self._formulas = for_spreadsheet, 0
        self._nulls: Counter[str] = Counter()
        self._has_empty_text: set[str] = set()
        self._table, self._framing, self._codec = table, HIVE.files.framing(table), codec
        self.serde, self._reader = HIVE.open_serde(table), HIVE.open_serde(table)
        self._names, self._losses = [column.name for column in table.columns], losses
        self._end = self._framing.delimiter or b"\n"
        self._record_end = re.compile(re.escape(self._framing.delimiter or b"") or rb"[\r\n]")
        if table.stored_as != TEXTFILE:
            raise DesignError(
                f"We can read {table.stored_as} but cannot write it. Write a TEXTFILE instead.",
                "serde",
            )
        # A table that cannot be written says so here, even if no row comes.
        with contextlib.suppress(ValueError):
            self._reader.write([None] * len(self._names))

    def notices(self) -> Iterator[str]:
        if nulls := self._nulls.total():
            yield (
                f"CSV cannot represent NULL, so each NULL ({nulls:,} in total) is written as an "
                "empty field. Hive reads that back as an empty string."
            )
        if self._formulas:
            yield (
                "Values that got a ' in front so that a spreadsheet does not run them as "
                f"formulas: {self._formulas:,}."
            )

    @contextlib.contextmanager
    def writing(self, out: Destination, inputs: Sequence[File]) -> Iterator[Put]:
        with opened(out, self._codec, inputs) as put:
            # Hive writes no header, and then skips rows in its place. We write the names.
            if count := self._framing.header:
                put(self._end * (count - 1) + self._names_as_record() + self._end)
            yield lambda columns, place: put(self._records(list(map(self._guard, columns)), place))
            put(self._end * self._framing.footer)

    def _guard(self, column: pa.Array) -> pa.Array:
        if not self._for_spreadsheet or column.type != pa.binary():
            return column
        is_formula = matches(column, _FORMULA) & ~matches(column, _SIGNED_NUMBER)
        self._formulas += int(is_formula.sum())
        return pc.if_else(is_formula, pc.binary_join_element_wise(b"'", column, b""), column)

    def _names_as_record(self) -> bytes:
        columns = tuple(replace(column, type=Primitive.STRING) for column in self._table.columns)
        try:
            return HIVE.open_serde(replace(self._table, columns=columns)).write(
                self._guard(pa.array(self._names, pa.binary())).to_pylist()
            )
        except ValueError:
            return b""

    def _records(self, columns: list[pa.Array], place: Place) -> bytes:
        starts_file = not (self.serde.stats.rows or self._framing.header)
        records = self.serde.write_batch(columns)
        if records.null_count:
            left = mask(records.is_null())
            others = self._row_by_row(
                [keep(c, left) for c in columns], among(left.nonzero()[0], place)
            )
            records = replaced(records, left, others)
        kept = mask(records.is_valid())
        records, expected = keep(records, kept), [keep(column, kept) for column in columns]
        if self._losses:
            place = among(np.flatnonzero(kept), place)
            self._read_back(self._losses, records, expected, place, starts_file)
        return as_lines(records, self._end)

    def _row_by_row(self, columns: list[pa.Array], place: Place) -> pa.BinaryArray:
        """Null for a row that cannot be written."""
        records: list[bytes | None] = []
        for at, row in enumerate(zip(*map(exact_values, columns, self.serde.types), strict=True)):
            try:
                records.append(self.serde.write(row))
            except ValueError as error:
                records.append(None)
                if self._losses:
                    self._losses.note(None, _UNWRITABLE, [at], place, str(error))
        return pa.array(records, pa.binary())

    def _read_back(
        self,
        losses: Losses,
        records: pa.BinaryArray,
        expected: list[pa.Array],
        place: Place,
        starts_file: bool,
    ) -> None:
        delimiter = self._framing.delimiter
        is_split = containing(records, (delimiter or b"\r\n")[:2])
        if delimiter and is_split.any():
            is_split = mask(pc.match_substring(records, delimiter))
        if is_split.any():
            cut = [self._record_end.split(each)[0] for each in records.filter(is_split).to_pylist()]
            records = replaced(records, is_split, pa.array(cut))
        if starts_file and len(records):
            first = records[0].as_py().removeprefix(b"\xef\xbb\xbf")
            records = pa.concat_arrays([pa.array([first]), records[1:]])
        size = -(-len(records) // (records.nbytes // _BYTES_PER_CHECK + 1)) or 1
        starts = range(0, len(records), size)

        def read(start: int) -> Rows:
            try:
                return self._reader.read(records[start : start + size], range(len(expected)))
            except RecordError as error:
                raise InputError(
                    f"{place(start + error.index)} cannot be read back after it is written: {error}"
                ) from None

        in_threads = self._reader.reads_in_threads and len(starts) > 1
        for start, back in zip(starts, prefetched(read, starts, lambda _: in_threads), strict=True):
            own = [column[start : start + size] for column in expected]
            own_place = among(range(start, start + size), place)
            if isinstance(self.serde, OpenCSVSerde):
                own = self._with_nulls_as_empty_text(losses, own, back, own_place)
            losses.note_read_back(self._names, own, back, own_place)
        broken = np.flatnonzero(is_split).tolist()
        losses.note(None, "a line break inside a value would split the record", broken, place)

    def _with_nulls_as_empty_text(
        self, losses: Losses, expected: list[pa.Array], back: Rows, place: Place
    ) -> list[pa.Array]:
        """That is the convention of CSV. It loses something only where a column has both."""
        for name, column in zip(self._names, expected, strict=True):
            nulls, empty = mask(column.is_null()), mask(pc.equal(column, b""))
            self._nulls[name] += int(nulls.sum())
            had_empty_text = name in self._has_empty_text
            self._has_empty_text |= {name} if empty.any() else set()
            if self._nulls[name] and name in self._has_empty_text:
                rows = np.flatnonzero(nulls if had_empty_text or nulls.any() else empty).tolist()
                losses.note(
                    name, "NULL and the empty string would look the same in CSV", rows, place
                )
        # A row of one NULL is a blank line, which does come back as NULL.
        return [
            pc.if_else(cells.values.is_null(), column, column.fill_null(b""))
            for column, cells in zip(expected, back.columns, strict=True)
        ]


class BinaryWriter:
    def __init__(self, serde: BinarySerDe, losses: Losses | None) -> None:
        self.serde, self._reader, self._losses = serde, type(serde)(serde.table), losses

    def notices(self) -> Iterator[str]:
        return iter(())

    @contextlib.contextmanager
    def writing(self, out: Destination, inputs: Sequence[File]) -> Iterator[Put]:
        with stream_to(out, inputs) as stream, self.serde.writer(stream) as write:

            def put(columns: list[pa.Array], place: Place) -> None:
                prepared = self.serde.prepare(columns)
                write(prepared)
                self.serde.stats.rows += len(columns[0])
                if self._losses:
                    self._read_back(self._losses, prepared, columns, place)

            yield put

    def _read_back(
        self, losses: Losses, prepared: object, columns: list[pa.Array], place: Place
    ) -> None:
        """The file cannot be read before it ends, so each batch also becomes a small one."""
        small = io.BytesIO()
        with self._reader.writer(small) as write:
            write(prepared)
        for records in self._reader.records(File("the new file", small.getvalue()), None):
            rows = records.lines - 1
            expected = [column[rows[0] : rows[-1] + 1] for column in columns]
            back = self._reader.read_stored(records, range(len(columns)))
            losses.note_read_back(self.serde.names, expected, back, among(rows, place))


def writer_for(
    table: Table,
    codec: str | None,
    losses: Losses | None,
    *,
    for_spreadsheet: bool = False,
) -> TextWriter | BinaryWriter:
    serde = HIVE.open_serde(table)
    if not isinstance(serde, BinarySerDe):
        return TextWriter(table, codec, losses, for_spreadsheet)
    if for_spreadsheet:
        raise DesignError(
            f"Spreadsheets cannot open files written by {serde.label}. Write CSV instead.", "serde"
        )
    if codec:
        serde = type(serde)(serde.with_settings(codec=codec))
    return BinaryWriter(serde, losses)
