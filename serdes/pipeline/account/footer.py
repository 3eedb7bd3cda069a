"""Finds the lines below a file's rows: totals, remarks and comments."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.account import LineKind
from serdes.pipeline.account.line_shapes import (
    UsualRows,
    filled,
    is_typed,
    may_be_remark,
    typed_kind,
)
from serdes.pipeline.fields import Row
from serdes.values.arrays import as_string, matches
from serdes.values.words import is_null_word

_TOTAL = re.compile(
    r"(?:grand |sub-?|overall )?(?:totals?|sum|summe|gesamt(?:summe)?|totale|totaal|all|razem"
    r"|suma|итого|всего|合計|合计|总计|합계)\b.{0,30}",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"(?:average|avg|mean|median|min|max|count):?", re.IGNORECASE)
_TRAILER = re.compile(r"trailer|eof", re.IGNORECASE)
# So many lines, such as a tax, may stand between two totals.
_MAX_BETWEEN = 3
# A smaller number is the sum of the others by chance too often.
_SMALLEST_UNLABELLED = 20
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

    def kind_of(at: int) -> LineKind | None:
        above = UsualRows(lines[:at], declared)
        kind = above.kind_by_itself(lines[at], LineKind.REMARK)
        return _as_a_total(lines[at], above, columns_above(at)) if kind is LineKind.ROW else kind

    kinds: list[LineKind | None] = []
    while (at := len(lines) - len(kinds) - 1) > 0 and (kind := kind_of(at)) is not LineKind.ROW:
        kinds.insert(0, kind)
    # An average is no row if a total stands above it. Other lines below a total are in doubt.
    if at > 0 and _is_labelled(lines[at]):
        for start in range(at - 1, max(at - _MAX_BETWEEN - 1, 0), -1):
            if _is_labelled(lines[start]) and kind_of(start) is LineKind.TOTAL:
                between = lines[start + 1 : at + 1]
                are_plain = all(_STATISTIC.fullmatch("".join(row[:1])) for row in between)
                kinds = [LineKind.TOTAL if are_plain else None] * (len(between) + 1) + kinds
                break
    total = kinds.index(LineKind.TOTAL) if LineKind.TOTAL in kinds else len(kinds)
    start = max((at + 1 for at, kind in enumerate(kinds[:total]) if not kind), default=0)
    plain = tuple(kind or LineKind.TOTAL for kind in kinds[start:])
    # Empty lines by themselves are no footer: the next file may end in a row.
    return Footer(plain if start or set(plain) != {LineKind.EMPTY} else (), start)


def _is_labelled(row: Row) -> bool:
    label = next(filter(None, row), "")
    return any(each.fullmatch(label) for each in (_TOTAL, _STATISTIC, _TRAILER))


def may_be_footer(row: Row) -> bool:
    """False for a last line that is no plain footer, whatever the other rows look like."""
    return may_be_remark(row) or not row[0] or _is_labelled(row)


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
    is_labelled = bool(_TOTAL.fullmatch(label))
    if is_labelled and at in above.typed:
        return LineKind.TOTAL
    is_a_count = len(row) == 1 and label.isdecimal()
    if not amounts or not (is_labelled or is_a_count or _may_be_sums(amounts, above, has_gaps)):
        return None if is_labelled and has_gaps else LineKind.ROW
    summed, count = _summed(amounts, batches)
    is_counted = has_gaps and str(count) in amounts.values()
    if is_labelled and (is_counted or summed == len(amounts) or (summed and has_gaps)):
        return LineKind.TOTAL
    if is_labelled:
        # 3 is the sum of the ranks 1 and 2.
        return None if summed or has_gaps else LineKind.ROW
    if summed == len(amounts):
        return LineKind.TOTAL if has_gaps and filled(row) == len(amounts) else None
    return None if is_a_count and is_counted else LineKind.ROW


def _may_be_sums(amounts: dict[int, str], above: UsualRows, has_gaps: bool) -> bool:
    """For a line without a label that we know. It spares reading the file again for most rows."""

    def size(texts: list[str]) -> float:
        return max(_sum(_as_array(texts), mark) for mark in _MARKS)

    if 0 in amounts or len(above.rows) < 2:
        return False
    return has_gaps or all(
        size([text]) >= max(0.99 * size(above.column(at)), _SMALLEST_UNLABELLED)
        for at, text in amounts.items()
    )


def _summed(amounts: dict[int, str], batches: Iterable[list[pa.BinaryArray]]) -> tuple[int, int]:
    """How many of the amounts are the sums of their columns, and the number of rows."""
    sums, count = dict.fromkeys(((at, mark) for at in amounts for mark in _MARKS), 0.0), 0
    for columns in batches:
        count += len(columns[0])
        for at, mark in sums:
            sums[at, mark] += _sum(columns[at], mark)
    agreeing = set()
    for (at, mark), found in sums.items():
        text = amounts[at]
        total = _sum(_as_array([text]), mark)
        digits = len(re.sub(r"\D", "", text.partition(mark)[2]))
        # The total was rounded once. Where it has decimals, each row may have been rounded too.
        slack = 0.5 * 10**-digits * (1 + math.sqrt(count) * bool(digits))
        if total and math.isclose(total, found, rel_tol=1e-12, abs_tol=slack):
            agreeing.add(at)
    return len(agreeing), count


def _as_array(texts: list[str]) -> pa.BinaryArray:
    return pa.array([text.encode(errors="replace") for text in texts], pa.binary())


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
