"""Runs a table's files through its SerDe, batch by batch."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from serdes.formats import with_own_columns
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.delimited.lazy_simple import LazySimpleSerDe
from serdes.formats.serde import RecordError, Rows
from serdes.model.account import LineKind
from serdes.model.cause import FIRST_FAILURE, Cause
from serdes.model.errors import DesignError, InputError
from serdes.model.partitions import Partitions, folder_values
from serdes.model.table import TEXTFILE, Design
from serdes.pipeline.account.header_footer import FileStart
from serdes.pipeline.account.header_names import misplaced_columns
from serdes.pipeline.account.lines import Account, accounted, read_file_start
from serdes.pipeline.account.misreads import dropped_objects, with_codes_marked, with_context_marked
from serdes.pipeline.partition_reader import PartitionReader
from serdes.pipeline.prefetch import prefetched
from serdes.pipeline.typed_view import TypedView
from serdes.storage.codecs import codec_of
from serdes.storage.content import text_problem
from serdes.storage.files import File, Sources, is_hidden, list_files
from serdes.storage.lines import Framing, LineReader
from serdes.storage.records import Records, no_records
from serdes.storage.sequence import SequenceFile
from serdes.values.arrays import Causes, Mask
from serdes.values.partitions import partition_cell
from serdes.values.rule import Cells

# Short lines under a wide table make many cells out of few bytes.
_CELLS_PER_BATCH = 2_000_000
_THREAD_BYTES = 500_000
# Hadoop splits a file that is a tenth over its block size, and the smallest usual one is 32 MB.
_SPLIT_BYTES = 1.1 * (32 << 20)

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """`kept` tells which of the records that were parsed are here: a view drops the `empty` ones.

    `dropped_objects` counts the JSON objects that follow another on their line.
    """

    records: Records
    rows: Rows
    kept: Mask
    empty: Records
    dropped_objects: int

    def returned(self) -> Mask:
        """The rows that a query gives, which leaves out those on which Hive aborts."""
        in_view: Mask = self.rows.causes != Cause.FILTERED
        return in_view & (self.worst_causes() < FIRST_FAILURE)

    def worst_causes(self) -> Causes:
        """For each row, the worst of its own cause and its cells'."""
        worst = self.rows.causes.copy()
        for cells in self.rows.columns:
            np.maximum(worst, cells.causes, out=worst)
        return worst


class Scan:
    """One pass over the files. `notices` gathers what is worth saying about them, and `account`
    the lines that are not returned.
    """

    def __init__(
        self, sources: Sources, design: Design, columns: Sequence[str] | None = None
    ) -> None:
        table = self._table = with_own_columns(design.table)
        self._parts = {"None": PartitionReader(table, view=design.view)}
        self.serde, self._partitions = self._parts["None"].serde, Partitions(table)
        self.files = [file.pin() for file in list_files(sources)]
        view, folders = design.view, table.partition_columns
        own = view.columns if view and not view.sql else table.columns
        names = [column.name for column in own] + [column.name for column in folders]
        self._chosen = range(len(names)) if columns is None else _positions(columns, names)
        self.names = [names[position] for position in self._chosen]
        # Partition columns come after these, and from the folders' names.
        self._in_files = [at for at in self._chosen if at < len(own)] or [0]
        self._names_in_files = [names[at] for at in self._in_files]
        self._first_folder = len(own)
        self.viewing = TypedView(view, table, self.serde.types, self._in_files) if view else None
        self._wanted = self.viewing.sources if self.viewing else self._in_files
        self._reads_all = columns is None
        types = (
            self.viewing.types if self.viewing else [self.serde.types[at] for at in self._wanted]
        )
        self.types = self._in_order(types, [column.type for column in folders])
        # The last lines of each file that was read to its end, footer included.
        self.tails: list[Records] = []
        self.unterminated: set[str] = set()
        self.notices: list[str] = []
        self.share_read = 0.0
        self.cut_off = False
        self.account = Account()
        self._headers: dict[PartitionReader, list[FileStart]] = {}

    def records(self) -> Iterator[Records]:
        step = _CELLS_PER_BATCH // len(self.serde.types)
        total, done = sum(file.size for file in self.files) or 1, 0
        for file in self.files:
            self._tell(*self._place_notices(file))
            part = self.part_of(file.name)
            read = self._lines if part.table.stored_as == TEXTFILE else self._contained
            with _unchanged(file):
                for records in read(file, part):
                    share = min((done + records.share * file.size) / total, 1.0)
                    overall = replace(records, share=share)
                    self.account.records += len(records)
                    for start in range(0, len(records), step):
                        yield overall.slice(start, start + step)
            done += file.size

    def part_of(self, file_name: str) -> PartitionReader:
        partition = self._partitions.of(file_name)
        storage = partition.storage if partition else None
        if repr(storage) not in self._parts:
            self._parts[repr(storage)] = PartitionReader(self._table, storage, self.serde.types)
        return self._parts[repr(storage)]

    def _in_order(self, in_files: Sequence[T], in_folders: Sequence[T]) -> list[T]:
        found = dict(zip(self._in_files, in_files, strict=True))
        found |= dict(enumerate(in_folders, self._first_folder))
        return [found[at] for at in self._chosen]

    def _place_notices(self, file: File) -> Iterator[str]:
        name, folders = file.name.rpartition("/")[2], self._table.partition_columns
        if is_hidden(name):
            yield (
                f"Hive skips {name} in a table's folder, because its name starts with "
                f"{name[0]}. It is read here; rename it before you load it."
            )
        if folders and not self._partitions.of(file.name):
            layout = "/".join(f"{column.name}=…" for column in folders)
            yield (
                f"Hive reads only files in folders such as {layout}. Those outside one are shown "
                "here with NULL for the partition columns."
            )
        if not folders and folder_values(file.name):
            yield (
                "The files lie in partition folders, on which Hive fails unless the table is "
                "PARTITIONED BY their columns. Detect the table again."
            )

    def _lines(self, file: File, part: PartitionReader) -> Iterator[Records]:
        # A job leaves an empty file for each task that had no rows.
        if file.size or len(self.files) == 1:
            self._tell(*_notices(file, part.framing))
        reader = LineReader(file, part.framing)

        def misplaced(top: FileStart) -> dict[int, str]:
            return misplaced_columns(top, part.table.columns, lambda: self._all_headers(part))

        yield from accounted(reader, part.margins, misplaced, self.account)
        self.tails.append(reader.tail)
        if reader.unterminated:
            self.unterminated.add(file.name)
        self._tell(reader.notice)
        if reader.header_lines and len(reader.tail) == reader.header_lines:
            self._tell(f"{file.name} has no rows: the table skips all of its lines.")
        self.cut_off |= reader.blocks.cut

    def _all_headers(self, part: PartitionReader) -> list[FileStart]:
        if part not in self._headers:
            files = [file for file in self.files if self.part_of(file.name) is part]
            # One file has no other to differ from.
            others = files if len(files) > 1 else []
            self._headers[part] = [read_file_start(f, part.framing, part.margins) for f in others]
        return self._headers[part]

    def _contained(self, file: File, part: PartitionReader) -> Iterator[Records]:
        serde = part.serde
        if isinstance(serde, BinarySerDe):
            wanted = [at for at in self._wanted if at < len(serde.types)]
            for records in serde.records(file, None if self._reads_all else wanted):
                if records.schema and records.lines[:1].tolist() == [1]:
                    self._tell(records.schema.notice, serde.refusal(records))
                yield records
            return
        sequence = SequenceFile(file)
        if not sequence.holds_text and not isinstance(serde, LazySimpleSerDe):
            raise InputError(
                f"The values of {file.name} are not Text, and Hive fails on them under "
                f"{serde.label}. LazySimpleSerDe also takes BytesWritable."
            )
        yield from sequence

    def _tell(self, *notices: str | None) -> None:
        self.notices += [notice for notice in notices if notice and notice not in self.notices]

    def parse(self, records: Records) -> Batch:
        part, folders = self.part_of(records.file), self._folder_cells(records)
        try:
            rows = part.without_partition_values(records, part.read(records, self._wanted), folders)
        except RecordError as error:
            raise InputError(f"{records.place(error.index)}: {error}") from None
        objects = dropped_objects(records, rows.causes)
        rows.causes[objects > 0] = Cause.OBJECTS_DROPPED
        kept = np.ones(len(records), np.bool_)
        if self.viewing:
            rows, kept = self.viewing.apply(records, rows)
        origins = self.viewing.origins if self.viewing else self._wanted
        rows = with_context_marked(records, rows, origins, has_all_columns=self._reads_all)
        coded = list(map(with_codes_marked, self._names_in_files, rows.columns))
        rows = replace(rows, columns=self._in_order(coded, folders))
        empty = no_records(records.file)
        if not kept.all():
            records, empty = (records.take(np.flatnonzero(each)) for each in (kept, ~kept))
            columns = [cells.filter(kept) for cells in rows.columns]
            rows = replace(rows, columns=columns, causes=rows.causes[kept])
        return Batch(records, rows, kept, empty, int(objects.sum()))

    def _folder_cells(self, records: Records) -> list[Cells]:
        partition, same = self._partitions.of(records.file), np.zeros(len(records), np.int64)
        return [
            partition_cell(partition.values[at] if partition else None, column.type).take(same)
            for at, column in enumerate(self._table.partition_columns)
        ]

    def parse_nothing(self) -> Rows:
        """Empty columns, which tell the Arrow types."""
        return self.parse(no_records()).rows

    def batches(self, limit: int | None = None) -> Iterator[Batch]:
        """The batches of the first `limit` records, or of all."""
        for batch in prefetched(self.parse, self._first_records(limit), self._is_worth_a_thread):
            self.share_read = batch.records.share
            self.account.add(batch.empty, dict.fromkeys(batch.empty.lines.tolist(), LineKind.EMPTY))
            yield batch

    def _first_records(self, limit: int | None) -> Iterator[Records]:
        left = sys.maxsize if limit is None else limit
        for records in self.records():
            if left > 0:
                yield records.slice(0, min(left, len(records)))
            left -= len(records)
            if left < 0:
                return

    def _is_worth_a_thread(self, records: Records) -> bool:
        serde = self.part_of(records.file).serde
        return serde.reads_in_threads and records.data.nbytes > _THREAD_BYTES


@contextlib.contextmanager
def _unchanged(file: File) -> Iterator[None]:
    """A change to the file comes before any other error, because it may be the cause."""
    try:
        yield
    except InputError:
        file.check_unchanged(may_grow=True)
        raise
    file.check_unchanged(may_grow=True)


def _notices(file: File, framing: Framing) -> Iterator[str]:
    if problem := text_problem(file):
        yield problem
    codec = codec_of(file.name)
    if codec and codec.needs:
        yield f"For a {codec.suffix} file, the cluster needs {codec.needs}."
    splits = file.size > _SPLIT_BYTES and (not codec or codec.splits)
    if splits and (framing.header or framing.footer):
        yield (
            f"{file.name} may be read in several splits. In a query that starts no job, Hive 4.1 "
            "then skips header and footer lines in each split, and so loses rows that are shown "
            "here. Set hive.fetch.task.conversion=none, or gzip the file."
        )


def _positions(wanted: Sequence[str], names: list[str]) -> list[int]:
    for name in wanted:
        if name.lower() not in names:
            raise DesignError(f"The table has no column {name!r}. It has: {', '.join(names)}.")
    if not wanted:
        raise DesignError("Name at least one column.")
    return [names.index(name) for name in dict.fromkeys(map(str.lower, wanted))]
