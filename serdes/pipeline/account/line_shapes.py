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
# The first and the last record of a file from a mainframe or a bank.
_CONTROL_RECORD = re.compile(r"HDR|HEADER|TRL|TRAILER|EOF|[HTF]")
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
    if filled(row) < 2 or is_rule(row):
        return True
    return bool(_COMMENT_MARK.match(row[0]) or _CONTROL_RECORD.fullmatch(row[0]))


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

    def _fits(self, text: str, at: int) -> bool:
        """Whether it is a value of the usual kind for this typed column."""
        kinds = {typed_kind(each) for each in self.column(at) if is_typed(each)}
        return is_typed(text) and (("date" in kinds) == (typed_kind(text) == "date") or not kinds)

    def has_values(self, row: Row) -> bool:
        """Whether half of the typed columns hold such a value in this line."""
        values = [at for at in self.typed if at < len(row) and self._fits(row[at], at)]
        return bool(values) and 2 * len(values) >= len(self.typed)

    def starts_like_a_row(self, row: Row) -> bool:
        """For a line with fewer fields, such as a row from before a column was added."""
        typed = [at for at in self.typed if at < len(row) and row[at]]
        return bool(typed) and all(self._fits(row[at], at) for at in typed)

    def has_other_delimiters(self, row: Row) -> bool:
        """Whether its one field is a whole row that another program wrote."""
        text = "".join(row)
        count = max(len(re.findall(mark, text)) for mark in (",(?! )", ";", r"\|", "\t"))
        needed = self.used - 1 if _REMARK.search(text) else self.used // 2
        return filled(row) == 1 and count >= max(needed, 1)

    def is_comment(self, row: Row) -> bool:
        """A row's first value may start with # too."""
        if row and _CONTROL_RECORD.fullmatch(row[0]) and self.used > 1:
            others = [text for text in self.column(0) if not _CONTROL_RECORD.fullmatch(text)]
            is_the_only = len(row[0]) > 1 or (len(others) > 1 and len(set(others)) == 1)
            return is_the_only and self.column(0).count(row[0]) <= 1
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
        if self.has_other_delimiters(row):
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
        is_record = is_short and not (self.starts_like_a_row(row) or self.has_other_delimiters(row))
        return remark if kind is LineKind.ROW and is_record else kind


def _are_mostly_typed(texts: list[str]) -> bool:
    values = [text for text in texts if not is_null_word(text)]
    return bool(values) and 2 * sum(map(is_typed, values)) >= len(values)
