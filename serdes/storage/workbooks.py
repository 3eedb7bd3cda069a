"""Reads the sheets of an .xlsx workbook as rows of text."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any

MAX_CELLS = 5_000_000
_PLACE = re.compile(rb'<(?:\w+:)?(?:c|row)\s(?:[^<>]{0,200}?\s)?r="([A-Z]{0,3})(\d{1,30})"')
# A formula whose result is empty text has t="str".
_NO_RESULT = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
# A literal in a number format: quoted, escaped, or a locale such as [$-409], which shows nothing.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]')


def extent(xml: bytes) -> int:
    """The cells up to the last column and row. The reader makes each, even if it is empty."""
    columns, rows = set[bytes](), 0
    for found in _PLACE.finditer(xml):
        columns.add(found[1])
        rows = max(rows, int(found[2]))
    widths = (sum(26**at * (c - 64) for at, c in enumerate(name[::-1])) for name in columns)
    return max([1, *widths]) * rows


def formula_without_result(xml: bytes) -> str | None:
    """The first such cell. A program that writes a workbook often leaves formulas uncalculated."""
    found = _NO_RESULT.search(xml)
    return found[1].decode() if found else None


def sheets(stream: IO[bytes]) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of each sheet that has a value, without the empty margins around them."""
    import openpyxl

    # The library warns about styles and extensions, which we do not read.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        found = [(sheet.title, _rows(sheet)) for sheet in book.worksheets]
    return ((name, rows) for name, rows in found if rows)


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would cut the rows off.
    rows, width = list[list[object]](), 1
    for row in sheet.iter_rows():
        rows.append(list(map(_value, row)))
        # `extent` refuses sooner, but it knows only the usual way to write a cell's place.
        if (width := max(width, len(row))) * len(rows) > MAX_CELLS:
            raise ValueError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells")
    filled = [at for at, row in enumerate(rows) if any(each is not None for each in row)]
    if not filled:
        return []
    used = {at for row in rows for at, each in enumerate(row) if each is not None}
    rows = rows[filled[0] : filled[-1] + 1]
    columns = (
        _texts([row[at] if at < len(row) else None for row in rows])
        for at in range(min(used), max(used) + 1)
    )
    return list(map(list, zip(*columns, strict=True)))


def _value(cell: Any) -> object:
    """A formula's error is its text, such as #DIV/0!."""
    value = cell.value
    if type(value) is float and value.is_integer() and abs(value) < 2**63:
        value = int(value)
    if type(value) is int and value >= 0 and "00" in cell.number_format:
        return _code(value, cell.number_format) or value
    return value


def _code(number: int, number_format: str) -> str | None:
    """A format such as 00000 or 000-00-0000 makes a code, whose leading zeros are data."""
    shown = _LITERAL.sub(lambda found: found[1] or found[2] or "", number_format.split(";")[0])
    if not re.fullmatch(r"0[0 -]*0", shown):
        return None
    places = shown.count("0")
    digits = f"{number:0{places}}"
    return digits[:-places] + shown.replace("0", "{}").format(*digits[-places:])


def _texts(column: list[object]) -> Iterable[str]:
    """A sheet keeps a date as a time at midnight, and shows 15 digits of a number."""
    times = {each.time() for each in column if isinstance(each, datetime.datetime)}
    are_dates = times == {datetime.time()}
    # Detection could take 1.125 for 1125, as some countries write it. 1.1250 is not in doubt.
    fractions = [f"{each:.15g}" for each in column if isinstance(each, float)]
    zero = "0" * all(map(_LIKE_THOUSANDS.fullmatch, fractions))

    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.15g}{zero}"
        if isinstance(value, datetime.timedelta):
            hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
            return f"{'-' * (value.days < 0)}{hours:02}{str(rest)[1:]}"
        if isinstance(value, datetime.datetime) and are_dates:
            return str(value.date())
        return "" if value is None else str(value).lower() if type(value) is bool else str(value)

    return map(text, column)
