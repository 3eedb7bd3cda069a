"""Finds the lines below a file's rows: totals, remarks and comments."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.account import LineKind
from serdes.pipeline.fields import Row
from serdes.pipeline.line_shapes import UsualRows, filled, is_typed, may_be_remark, typed_kind
from serdes.values.arrays import as_string, matches
from serdes.values.words import is_null_word

_TOTAL = re.compile(
    r"(?:grand |sub-?|overall )?(?:totals?|sum|summe|gesamt(?:summe)?|totale|totaal|all)\b.{0,30}",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"(?:average|avg|mean|median|min|max|count):?", re.IGNORECASE)
_TRAILER = re.compile(r"trailer|trl|eof", re.IGNORECASE)
# With a point for the decimal mark, and with a comma.
_MARKS = ".,"


@dataclass(frozen=True)
class Footer:
    """`kinds` has the last lines that are plainly no rows, in the order of the file.

    The `doubtful` lines above them look like totals, but do not add up.
    """

    kinds: tuple[LineKind, ...] = ()
    doubtful: int = 0


def find_footer(
    lines: list[Row],
    columns_above: Callable[[int], Iterable[list[pa.BinaryArray]]],
    declared: Collection[int] = (),
) -> Footer:
    """`lines` are the last ones of a file.

    `columns_above` gives, batch by batch, the fields of all the file's rows above one of them.
    It is iterated only for a line that may be a total.
    """
    kinds: list[LineKind | None] = []
    for at in reversed(range(1, len(lines))):
        row, above = lines[at], UsualRows(lines[:at], declared)
        kind: LineKind | None = above.kind_by_itself(row, LineKind.REMARK)
        if kind is LineKind.ROW:
            kind = _as_a_total(row, above, columns_above(at))
        if kind is LineKind.ROW:
            break
        kinds.insert(0, kind)
    # What stands below a total is no row either.
    total = kinds.index(LineKind.TOTAL) if LineKind.TOTAL in kinds else len(kinds)
    start = max((at + 1 for at, kind in enumerate(kinds[:total]) if not kind), default=0)
    plain = tuple(kind or LineKind.TOTAL for kind in kinds[start:])
    # Empty lines by themselves are no footer: the next file may end in a row.
    return Footer(plain if start or set(plain) != {LineKind.EMPTY} else (), start)


def may_be_footer(row: Row) -> bool:
    """False for a last line that is a row, whatever the other rows look like."""
    labels = (_TOTAL, _STATISTIC, _TRAILER)
    return may_be_remark(row) or not row[0] or any(each.fullmatch(row[0]) for each in labels)


def _as_a_total(
    row: Row, above: UsualRows, batches: Iterable[list[pa.BinaryArray]]
) -> LineKind | None:
    """TOTAL or ROW, or None if it is in doubt. Total is also a company, and Sum a surname."""
    at, label = next((at, text) for at, text in enumerate(row) if text)
    amounts = {
        c: text
        for c, text in enumerate(row)
        if c in above.typed and is_typed(text) and typed_kind(text) in ("number", "year")
    }
    has_gaps = filled([text for text in row if not is_null_word(text)]) < min(
        (filled(each) for each in above.rows if above.is_full(each)), default=0
    )
    if _TRAILER.fullmatch(label) and label not in above.column(at):
        return LineKind.TOTAL
    if _STATISTIC.fullmatch(label) and label not in above.column(at):
        return LineKind.TOTAL if at in above.typed else None if has_gaps else LineKind.ROW
    if _TOTAL.fullmatch(label):
        if at in above.typed or _adds_up(amounts, batches, or_counts=has_gaps):
            return LineKind.TOTAL
        return None if has_gaps else LineKind.ROW
    has_only_amounts = not row[0] and has_gaps and filled(row) == len(amounts)
    if has_only_amounts and len(above.rows) > 1 and _adds_up(amounts, batches, or_counts=False):
        return LineKind.TOTAL
    return LineKind.ROW


def _adds_up(
    amounts: dict[int, str], batches: Iterable[list[pa.BinaryArray]], *, or_counts: bool
) -> bool:
    """Whether one of the amounts is its column's sum, or else the number of rows."""
    if not amounts:
        return False
    sums, count = dict.fromkeys(((at, mark) for at in amounts for mark in _MARKS), 0.0), 0
    for columns in batches:
        count += len(columns[0])
        for at, mark in sums:
            sums[at, mark] += _sum(columns[at], mark)
    for (at, mark), found in sums.items():
        text = amounts[at]
        total = _sum(pa.array([text.encode(errors="replace")]), mark)
        digits = len(re.sub(r"\D", "", text.partition(mark)[2]))
        # The total was rounded once. Where it has decimals, each row may have been rounded too.
        slack = 0.5 * 10**-digits * (1 + math.sqrt(count) * bool(digits))
        if total and math.isclose(total, found, rel_tol=1e-12, abs_tol=slack):
            return True
    return or_counts and str(count) in amounts.values()


def _sum(texts: pa.BinaryArray, mark: str) -> float:
    """Leaves out what is no number with this decimal mark."""
    group = "[,' ]" if mark == "." else "[.' ]"
    number = (
        rf"[^\d-]{{0,4}}-?[^\d-]{{0,4}}(\d+|\d{{1,3}}({group}\d{{3}})+)(\{mark}\d+)?[^\d-]{{0,4}}"
    )
    bare = pc.replace_substring_regex(texts.filter(matches(texts, number)), rf"[^-\d\{mark}]", "")
    plain = pc.replace_substring(bare, mark, ".")
    plain = plain.filter(matches(plain, r"-?\d+(\.\d+)?"))
    return float(pc.sum(as_string(plain).cast(pa.float64()), min_count=0).as_py())
