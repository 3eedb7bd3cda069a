"""Writes rows through a table's SerDe, and reports the values that are lost."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa

from serdes.convert.coerce import Coercer
from serdes.convert.file_writers import writer_for
from serdes.convert.losses import LossError, Losses, Written
from serdes.formats import with_own_columns
from serdes.model.account import LineKind
from serdes.model.cause import Cause
from serdes.model.column_names import columns_named, distinct_names
from serdes.model.errors import DesignError, InputError
from serdes.model.partitions import unpartitioned
from serdes.model.table import Design
from serdes.pipeline.display import quoted
from serdes.pipeline.reading import Reading
from serdes.pipeline.scan import Scan
from serdes.storage.output import Destination

if TYPE_CHECKING:
    import pandas as pd


def write(
    rows: "Reading | Iterable[Mapping[str, Any]] | pa.Table | pd.DataFrame",
    design: Design,
    out: Destination,
    *,
    codec: str | None = None,
    allow_loss: bool = False,
    on_progress: Callable[[Written], object] | None = None,
    for_spreadsheet: bool = False,
) -> Written:
    """Writes a file of these rows for the design's table, to a path or a binary stream.

    A Reading's columns are taken by position, and all others by name. Unless `allow_loss`, a
    value that is lost on the way in or would not read back raises LossError, and leaves no file.
    With `for_spreadsheet`, text that could be run as a formula gets an apostrophe before it.
    """
    table, losses = unpartitioned(with_own_columns(design.table)), Losses()
    writer = writer_for(table, codec, losses, for_spreadsheet=for_spreadsheet)
    names = [column.name for column in table.columns]
    if (frame := as_arrow(rows, names)) is not None:
        rows = (row for batch in frame.to_batches(10_000) for row in batch.to_pylist())
    coercer = Coercer(names, writer.serde.types, reading=losses, typing=losses)
    scan, batches = rows.scan() if isinstance(rows, Reading) else (None, iter(()))
    if scan:
        _check_columns(scan.parser.names, names)

    def so_far(share: float) -> Written:
        stats, notices = writer.serde.stats, tuple(scan.notices if scan else ())
        return Written(
            stats.rows, stats.raw_bytes, losses.all(), (*notices, *writer.notices()), share
        )

    with writer.writing(out, scan.files if scan else []) as put:
        taken = (
            (coercer.from_batch(scan, b) for b in batches)
            if scan
            else coercer.from_mappings(iter(cast(Iterable[Mapping[str, Any]], rows)))
        )
        for columns, place in taken:
            put(columns, place)
            if on_progress:
                on_progress(so_far(scan.share_read if scan else 0.0))
        if scan:
            _note_lost_rows(scan, losses)
            for file in scan.files:
                file.check_unchanged()
        if losses.all() and not allow_loss:
            raise LossError(so_far(1.0))
    return so_far(1.0)


def as_arrow(rows: Any, names: Collection[str] = ()) -> pa.Table | None:
    """None unless it is an Arrow table or a DataFrame. An index counts only if it has a name.

    A column that has none of the `names` gets a valid one, such as order_date for Order Date.
    """
    if not hasattr(rows, "__arrow_c_stream__"):
        return None
    try:
        if type(rows).__module__.startswith("pandas"):
            rows = _with_named_index(rows)
        frame = pa.table(rows)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise InputError(f"Each column of the table must have one type: {error}") from None
    pairs = zip(frame.column_names, columns_named(frame.column_names), strict=True)
    valid = (own.lower() if own.lower() in names else new.name for own, new in pairs)
    return frame.rename_columns(distinct_names(valid))


def _with_named_index(rows: "pd.DataFrame | pd.Series[Any]") -> pa.Table:
    """A level that only repeats the column of its name is left out. Other levels come first."""
    import pandas as pd

    frame = pd.DataFrame(rows)
    shared: list[Any] = [name for name in frame.index.names if name in frame]
    for name in shared:
        if not frame.index.get_level_values(name).equals(pd.Index(frame[name])):
            frame = frame.rename_axis(index={name: f"{name}_index"})
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return pa.Table.from_pandas(frame.reset_index(levels), preserve_index=False)


def _note_lost_rows(scan: Scan, losses: Losses) -> None:
    if scan.cut_off:
        losses.note(
            None,
            "the file is truncated, so this row and all later rows are lost",
            [0],
            lambda _: "the end of the file",
        )
    if lost := scan.account.lost:
        rows = range(scan.account.counts[LineKind.ROW])
        reason, place = (
            f"while reading, {Cause.ROW_SKIPPED.label}",
            f"{lost[0].file}, line {lost[0].line:,}",
        )
        losses.note(None, reason, rows, lambda _: place, quoted(lost[0].text))


def _check_columns(given: list[str], wanted: list[str]) -> None:
    if len(given) != len(wanted):
        raise DesignError(
            f"The input has {len(given)} columns, but the output table has {len(wanted)}. "
            "Columns are matched by position.",
            "columns",
        )
    if given != wanted and set(given) == set(wanted):
        raise DesignError(
            "The output table has the same columns as the input, but in a different order. "
            "Columns are matched by position, so put them in the same order.",
            "columns",
        )
