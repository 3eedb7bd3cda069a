"""Tells the lines above and below a file's rows from the rows: titles, a header, a footer."""

import re
from dataclasses import dataclass

from serdes.advice.fields import Row
from serdes.advice.readings import is_null_word

TOP_LINES = 100
_MOST_TITLE_LINES = 60
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TYPED = re.compile(
    r"[-+(]?[$€£]? ?[.,]?\d[-\d.,:/' \xa0TZ+eE%)]*(?: ?(?:[$€£]|[ap]m))?|true|false|yes|no"
    rf"|(?:\d\d?[-./ ]+{_MONTH}|{_MONTH} \d\d?)[-,/ ]+\d\d[-\d: +]*",
    re.IGNORECASE,
)
_BAD_VALUE = re.compile(r"[<>~≤≥]=? ?[\d.,]+|\d+[^\d\s_]?")
_COMMENT = ("#", "//", "--", "%")
_RULE = re.compile(r"[-=_+| ]*")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|summe:?|gesamt(?:summe)?:?|trailer|eof", re.I)
_TRAILERS = ("trailer", "eof")
_COMMON_NAME = re.compile(
    r"(?<![a-z])(?:id|name|type|code|key|value|title|description|status|city|country|e?-?mail)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    """`lines` are skipped, and the names stand in line `names`, from 0, if in any.

    It is `sure` where typed values stand below the names.
    """

    lines: int = 0
    names: int | None = None
    sure: bool = False


def typed_columns(rows: list[Row], width: int) -> list[int]:
    """The columns that mostly hold numbers, dates or flags, in any spelling."""
    full = [row for row in rows if len(row) > width // 2]
    later = full[len(full) // 2 :][:30]
    typed = []
    for column in range(width):
        values = [row[column] for row in later if column < len(row) and _is_value(row[column])]
        if values and 2 * sum(bool(_TYPED.fullmatch(value)) for value in values) >= len(values):
            typed.append(column)
    return typed


def find_header(rows: list[Row], width: int) -> Header:
    typed = typed_columns(rows, width)
    used = max((sum(map(bool, row)) for row in rows), default=0)
    top = rows[:_MOST_TITLE_LINES]
    full = [at for at, row in enumerate(top) if _is_full(row, width, used)]
    if not full:
        return Header()
    first_row = next((at for at in full if not _is_comment(top[at], width, typed)), full[0])
    if not typed:
        columns = [
            [row[at] if at < len(row) else "" for row in rows[first_row:]] for at in range(width)
        ]
        if _are_names([column for column in columns if any(column)]):
            return Header(_past_rules(rows, first_row + 1), first_row)
        return Header(_titles(rows, first_row, width, typed))
    named = [at for at in full if _names_typed_columns(rows, at, typed)]
    data = next(
        (at for at in full if at not in named and at >= first_row and len(top[at]) >= width),
        len(top),
    )
    named = [at for at in named if at < data]
    if not named:
        return Header(_titles(rows, first_row, width, typed), sure=True)
    # Titles and comments stand apart from the names, or above them, and have fewer fields.
    blank = max((at for at in range(named[-1]) if not any(top[at])), default=-1)
    block = [at for at in named if at > blank]
    block = [at for at in block if not top[at][0].startswith(_COMMENT)] or block[-1:]
    names = max(block, key=lambda at: (len(top[at]) >= width, sum(map(bool, top[at]))))
    has_units = names + 2 < len(rows) and _are_units(rows[names + 1], typed)
    return Header(_past_rules(rows, names + 1 + has_units), names, sure=True)


def find_footer(rows: list[Row], width: int, *, last_may_be_cut: bool) -> int:
    """How many of the last rows are totals or remarks, with the empty lines among them."""
    typed, count = typed_columns(rows, width), 0
    for at, row in enumerate(reversed(rows[1:]), 1):
        texts = [text for text in row if text]
        if not texts:
            count += count == at - 1 and count > 0
            continue
        is_total = _is_total(row, rows[:-at], width, typed)
        is_remark = _is_remark(row, width, typed) and not (last_may_be_cut and at == 1)
        if not is_total and not is_remark:
            break
        count = at
    return count if 2 * count <= len(rows) + 1 else 0


def _is_value(text: str) -> bool:
    return bool(text) and not is_null_word(text)


def _is_full(row: Row, width: int, used: int) -> bool:
    return 2 * sum(map(bool, row)) > min(used, width) and not all(map(_RULE.fullmatch, row))


def _is_comment(row: Row, width: int, typed: list[int]) -> bool:
    """A row's first value may start with # too."""
    is_row = len(row) == width and any(_TYPED.fullmatch(row[at]) for at in typed)
    return row[0].startswith(_COMMENT) and not is_row


def _is_total(row: Row, above: list[Row], width: int, typed: list[int]) -> bool:
    """Total is also a company, and Sum a surname, so the row must look different or add up."""
    label = next(filter(None, row))
    if not _TOTAL.fullmatch(label) or any(label in other for other in above):
        return False
    if row.index(label) in typed or sum(map(bool, row)) < width or label.lower() in _TRAILERS:
        return True
    for at in typed:
        *others, total = (_amount(each[at]) for each in (*above, row) if at < len(each))
        # Rows above those that are seen here can only add to a sum.
        if total == len(above) or total >= 0.999 * sum(others) > 0:
            return True
    return False


def _amount(text: str) -> float:
    """Near enough to check a sum: a mark before one or two last digits is the decimal one."""
    found = re.fullmatch(r"\D*?(-?\d[\d.,' ]*?)(?:[.,](\d\d?))?\D*", text)
    return (
        float(f"{re.sub(r'[^-0-9]', '', found[1])}.{found[2] or 0}")
        if found and text.isascii()
        else 0
    )


def _are_units(row: Row, typed: list[int]) -> bool:
    """Words above the typed columns. One word alone could be a bad value in a row."""
    words = [row[at] for at in typed if at < len(row) and _is_value(row[at])]
    others = [text for at, text in enumerate(row) if at not in typed and text[:1] not in "([-"]
    return bool(words) and not any(map(_TYPED.fullmatch, words)) and (len(words) > 1 or not others)


def _is_remark(row: Row, width: int, typed: list[int]) -> bool:
    """One text by itself, where rows have several fields."""
    if width < 2 or sum(map(bool, row)) != 1 or not row[0] or _TYPED.fullmatch(row[0]):
        return False
    return (
        row[0].startswith(_COMMENT)
        or (_is_value(row[0]) and 0 in typed)
        or (len(row) == 1 and " " in row[0])
    )


def _titles(rows: list[Row], first_row: int, width: int, typed: list[int]) -> int:
    """Without a header, only what is plainly no row is skipped."""
    plain = [
        not any(row) or _is_comment(row, width, typed) or _is_remark(row, width, typed)
        for row in rows[:first_row]
    ]
    return first_row if all(plain) else 0


def _past_rules(rows: list[Row], at: int) -> int:
    """Passes over a line of dashes under the names."""
    is_rule = at < len(rows) and "---" in "".join(rows[at]) and all(map(_RULE.fullmatch, rows[at]))
    return at + is_rule


def _names_typed_columns(rows: list[Row], at: int, typed: list[int]) -> bool:
    cells = {column: rows[at][column] for column in typed if column < len(rows[at])}
    titles = [text for text in cells.values() if _is_value(text)]
    words = sum(not _TYPED.fullmatch(text) and not _BAD_VALUE.fullmatch(text) for text in titles)
    if 2 * words > len(titles):
        return len(titles) > 1 or not _has_ids_like_the_next_row(rows, at, typed)
    # Years in order are names too, unless the rows below hold years as well.
    years = {c: int(text) for c, text in cells.items() if re.fullmatch(r"(19|20)\d\d", text)}
    below = [row[c] for row in rows[at + 1 : at + 6] for c in years if c < len(row)]
    return (
        len(years) > 1
        and words + len(years) == len(titles)
        and sorted(set(years.values())) in (list(years.values()), list(years.values())[::-1])
        and 2 * sum(bool(re.fullmatch(r"(19|20)\d\d", text)) for text in below) < len(below)
    )


def _has_ids_like_the_next_row(rows: list[Row], at: int, typed: list[int]) -> bool:
    """As S1 is like S2. Then one word in a typed column is a bad value, and no name."""
    pairs = enumerate(zip(rows[at], rows[at + 1] if at + 1 < len(rows) else (), strict=False))
    shapes = (
        {re.sub(r"\d+", "0", text[:200]) for text in pair} for c, pair in pairs if c not in typed
    )
    return any(len(each) == 1 and "0" in each.pop() for each in shapes)


def _are_names(columns: list[list[str]]) -> bool:
    """With no typed column to judge by: short, distinct, never values, and unlike the values."""
    titles = [column[0] for column in columns]
    has_common_name = any(map(_COMMON_NAME.search, titles))
    return (
        (len(columns) > 1 or has_common_name)
        and len(set(titles)) == len(titles)
        and all(re.fullmatch(r"[^\d\s@:/][^@:]{0,39}", title) for title in titles)
        and not any(title in values for title, *values in columns)
        and (has_common_name or any(_is_unlike(title, values) for title, *values in columns))
    )


def _is_unlike(title: str, values: list[str]) -> bool:
    def shape(text: str) -> tuple[bool, ...]:
        return text.islower(), text.isupper(), "@" in text, bool(re.search(r"\d", text))

    shapes = {shape(value) for value in values if value}
    return bool(shapes) and shape(title) not in shapes
