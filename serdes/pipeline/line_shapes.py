"""What a file's usual rows look like, and how one line compares with them."""

import re
from collections.abc import Collection

from serdes.model.account import LineKind
from serdes.pipeline.fields import Row
from serdes.values.words import is_null_word, is_placeholder

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TYPED = re.compile(
    r"[-+(<>~≤≥]?=? ?[$€£]? ?[.,]?\d[-\d.,:/' \xa0TZ+eE%)]*(?: ?(?:[$€£]|[ap]m|utc|gmt))?"
    rf"|true|false|yes|no|(?:\d\d?[-./ ]+{_MONTH}|{_MONTH} \d\d?)[-,/ ]+\d\d[-\d: +]*",
    re.IGNORECASE,
)
_COMMENT_MARK = re.compile(r"#+|//|--|%")
_RULE = re.compile(r"[-=_+|* ]*")
_REMARK = re.compile(
    r": |©|\*\*|\b(?:confidential|copyright|end of|exported|generated|printed|page \d"
    r"|\d+ (?:records?|rows?))",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\b(?:data|export|list|notes?|report|results|summary|table)\b", re.IGNORECASE)
_ROWS_COMPARED = 30


def is_typed(text: str) -> bool:
    """Whether the text is a number, a date or a flag, in any spelling."""
    return bool(_TYPED.fullmatch(text))


def typed_kind(text: str) -> str:
    """For typed text: `year`, `date`, `flag` or `number`."""
    if re.fullmatch(r"(19|20)\d\d", text):
        return "year"
    if re.search(rf"\d([-/.])\d\d?\1\d|\d:\d|(?i:{_MONTH})", text):
        return "date"
    return "flag" if text.isalpha() else "number"


def filled(row: Row) -> int:
    return sum(map(bool, row))


def is_rule(row: Row) -> bool:
    """A line of dashes, as under the names in the output of a database client."""
    return bool(re.search(r"---|===", "".join(row))) and all(map(_RULE.fullmatch, row))


def may_be_remark(row: Row) -> bool:
    """False where `UsualRows.kind_by_itself` gives ROW for any rows."""
    return filled(row) < 2 or is_rule(row) or bool(_COMMENT_MARK.match(row[0]))


class UsualRows:
    """Some rows of a file. `typed` has the columns that hold numbers, dates or flags.

    `declared` are columns that the table gives such a type, so that one typed value is enough.
    """

    def __init__(self, rows: list[Row], declared: Collection[int] = ()) -> None:
        self.rows = [row for row in rows if any(row)][-_ROWS_COMPARED:]
        self.used = max(map(filled, self.rows), default=0)
        full = [row for row in self.rows if self.is_full(row)]
        self.width = max(map(len, full), default=0)
        self.columns = [
            [row[at] for row in full if at < len(row) and row[at]] for at in range(self.width)
        ]
        self.typed = {
            at
            for at, texts in enumerate(self.columns)
            if _are_mostly_typed(texts)
            or (at in declared and (not texts or any(map(is_typed, texts))))
        }

    def column(self, at: int) -> list[str]:
        return self.columns[at] if at < self.width else []

    def is_full(self, row: Row) -> bool:
        """Whether it fills more than half as many fields as the rows do."""
        return 2 * filled(row) > self.used and not is_rule(row)

    def has_values(self, row: Row) -> bool:
        """Whether half of the typed columns hold a value of their usual kind in this line."""

        def fits(at: int) -> bool:
            kinds = {typed_kind(text) for text in self.column(at) if is_typed(text)}
            return ("date" in kinds) == (typed_kind(row[at]) == "date") or not kinds

        values = [at for at in self.typed if at < len(row) and is_typed(row[at]) and fits(at)]
        return bool(values) and 2 * len(values) >= len(self.typed)

    def is_comment(self, row: Row) -> bool:
        """A row's first value may start with # too."""
        mark = _COMMENT_MARK.match(row[0]) if row else None
        if not mark or (len(row) >= self.width and self.has_values(row)):
            return False
        return (
            len(row) != self.width
            or filled(row) == 1 < self.used
            or row[0][mark.end() :][:1] == " "
        )

    def is_remark(self, row: Row) -> bool:
        """One text by itself, where rows have several fields. A short row can look the same."""
        if self.used < 2 or filled(row) != 1 or not row[0] or is_typed(row[0]):
            return False
        if _REMARK.search(row[0]) and not any(map(_REMARK.search, self.column(0))):
            return True
        words = len(row[0].split())
        if 0 in self.typed:
            return not is_placeholder(row[0]) and (words > 1 or len(row) == 1)
        longest = max((len(text.split()) for text in self.column(0)), default=0)
        is_title = words > 1 and bool(_TITLE.search(row[0]))
        return len(row) == 1 and (is_title or words > longest + 1)

    def kind_by_itself(self, row: Row, remark: LineKind) -> LineKind:
        """What the line is, without regard to those around it. `remark` is the kind for a text."""
        if not any(row):
            return LineKind.EMPTY
        if is_rule(row) or self.is_comment(row):
            return LineKind.COMMENT
        return remark if self.is_remark(row) else LineKind.ROW

    def kind_if_skipped(self, row: Row, remark: LineKind) -> LineKind:
        """Likewise for a line that the user's table skips, such as `HDR|20240105`."""
        kind = self.kind_by_itself(row, remark)
        is_short = len(row) < min((len(r) for r in self.rows if self.is_full(r)), default=0)
        is_record = is_short and not (len(row) > 1 and self.has_values(row))
        return remark if kind is LineKind.ROW and is_record else kind


def _are_mostly_typed(texts: list[str]) -> bool:
    values = [text for text in texts if not is_null_word(text)]
    return bool(values) and 2 * sum(map(is_typed, values)) >= len(values)
