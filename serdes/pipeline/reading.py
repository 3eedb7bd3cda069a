"""The rows of a table, as Arrow, pandas or plain Python."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from serdes.model.cause import FIRST_FAILURE, FIRST_PROBLEM, Cause
from serdes.model.plural import counted
from serdes.pipeline.account.lines import Account
from serdes.pipeline.parser import Batch, RowParser
from serdes.pipeline.prefetch import prefetched
from serdes.pipeline.scan import Scan
from serdes.storage.listing import Sources, list_files
from serdes.storage.records import Records, no_records
from serdes.values.arrays import Causes, Mask, keep, mask, replaced
from serdes.values.json_text import PLAIN_JSON, as_json
from serdes.values.output import exact_values, to_json, to_ordinary
from serdes.values.printing import as_lines

if TYPE_CHECKING:
    import pandas as pd

_FEW_ROWS = 5000
_PRINTER = replace(PLAIN_JSON, comma=b", ", colon=b": ")


class ReadWarning(UserWarning):
    """The rows are not the whole truth: values were lost, rows left out, or a file is odd."""


class Reading:
    """A table's rows. Each method reads the files again, a few MB at a time.

    Hive aborts a query at some rows. Those are left out, counted in `failed_rows`, and named in a
    ReadWarning. After a reading, `cut_off` tells whether a compressed file ended early, and
    `account` has the lines that were not returned.
    """

    def __init__(self, sources: Sources, parser: RowParser, limit: int | None = None) -> None:
        self.failed_rows, self.cut_off, self.account = 0, False, Account()
        self._files, self._parser, self._limit = list_files(sources), parser, limit
        self._names, self._types = parser.names, parser.types
        self._no_rows = [cells.values for cells in parser.parse(no_records()).rows.columns]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Rows keyed by column, as JSON data. DECIMAL, DATE and TIMESTAMP are exact text."""
        for arrays in self._exact_batches():
            yield from self._rows(arrays)

    def _rows(self, arrays: list[pa.Array]) -> Iterator[dict[str, Any]]:
        columns = [
            [to_json(value, type_) for value in exact_values(array, type_)]
            for array, type_ in zip(arrays, self._types, strict=True)
        ]
        return (dict(zip(self._names, row, strict=True)) for row in zip(*columns, strict=True))

    def json_lines(self) -> Iterator[bytes]:
        """The same rows as JSON in UTF-8, with many lines in each piece."""
        return prefetched(
            self._json_lines, self._exact_batches(), lambda arrays: len(arrays[0]) > _FEW_ROWS
        )

    def _json_lines(self, arrays: list[pa.Array]) -> bytes:
        lines = _PRINTER.objects(list(zip(self._names, self._types, strict=True)), arrays)
        if lines.null_count:
            left = mask(lines.is_null())
            others = map(as_json, self._rows([keep(array, left) for array in arrays]))
            lines = replaced(lines, left, pa.array(others, pa.binary()))
        return as_lines(lines, b"\n")

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Arrow batches in the ordinary types. A ReadWarning names what those cannot hold."""
        dropped: set[str] = set()
        for arrays in self._exact_batches():
            yield self._ordinary(arrays, dropped)
        for loss in sorted(dropped):
            warnings.warn(f"To fit Arrow's types, {loss}.", ReadWarning, stacklevel=2)

    def to_arrow(self) -> pa.Table:
        return pa.Table.from_batches(self.batches(), self._ordinary(self._no_rows, set()).schema)

    def to_pandas(self) -> "pd.DataFrame":
        """Backed by Arrow, so that a BIGINT column with NULLs does not turn into floats."""
        import pandas as pd  # Slow to load, and the command line never needs it.

        frame: pd.DataFrame = self.to_arrow().to_pandas(types_mapper=pd.ArrowDtype)
        return frame

    def scan(self) -> tuple[Scan, Iterator[Batch]]:
        """A new pass over the files, for `write`. It is not part of the public API."""
        scan = Scan(self._files, self._parser)
        return scan, scan.batches(self._limit, merges=True)

    def _ordinary(self, arrays: list[pa.Array], dropped: set[str]) -> pa.RecordBatch:
        columns = [to_ordinary(a, t, dropped) for a, t in zip(arrays, self._types, strict=True)]
        return pa.record_batch(columns, self._names)

    def _exact_batches(self) -> Iterator[list[pa.Array]]:
        scan = Scan(self._files, self._parser)
        failed, harmed = _AffectedRows(), _AffectedRows()
        for batch in scan.batches(self._limit, merges=True):
            worst = batch.worst_causes()
            fails, returned = worst >= FIRST_FAILURE, batch.returned()
            failed.add(batch.records, worst, fails)
            harmed.add(batch.records, worst, (worst >= FIRST_PROBLEM) & ~fails)
            self.failed_rows = failed.count
            yield [keep(cells.values, returned) for cells in batch.rows.columns]
        engine = self._parser.engine.label
        if harmed.count:
            scan.notices.append(f"{engine} loses or alters values in {harmed}. `check` lists them.")
        if failed.count:
            scan.notices.append(f"{engine} aborts the query at {failed}. Such rows are left out.")
        self.cut_off, self.account = scan.cut_off, scan.account
        for notice in (*scan.notices, *filter(None, [scan.account.lost_sentence])):
            warnings.warn(notice, ReadWarning, stacklevel=3)


@dataclass
class _AffectedRows:
    """How many rows met some kind of cause, and which was the first."""

    count: int = 0
    first: str = ""

    def add(self, records: Records, causes: Causes, affected: Mask) -> None:
        if affected.any() and not self.count:
            at = int(np.argmax(affected))
            self.first = f"{records.place(at)}: {Cause(causes[at]).label}"
        self.count += int(affected.sum())

    def __str__(self) -> str:
        return f"{counted(self.count, 'row')} (first in {self.first})"
