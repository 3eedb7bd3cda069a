"""Guesses a file's delimiter and quote.

Each candidate delimiter cuts a sample into rows. The one that gives the most regular rows of the
tidiest cells wins, if it beats leaving the lines whole. The quote is the one around its fields.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from serdes.detect.cell_shapes import is_number, is_sentence, mask_compound_values, tidiness

_MAX_BYTES = 1 << 20
_SAMPLE_CHARACTERS = 12_000
_SAMPLE_LINES = 150
_SAMPLE_CELLS = 1200
_MAX_CANDIDATES = 8
_MAX_QUOTE_VOTES = 2000
# What lines of tidy text score when left whole, against about 0.9 for a clean table.
_ONE_COLUMN = 0.42

# Stands in for the delimiter on trial, so that one pattern serves delimiters of any length.
_CUT = "\uffff"
_COMMON = ",;\t|"
# With an unpaired quote, the line is more likely the end of a quoted field.
_COMMENT = re.compile(r'(?m)^(?:#|//)(?![,;\t|])(?:[^"\n]++|"[^"\n]*+")*+\n')
_SEPARATING_COMMA = re.compile(r"(?m)^(?!-?[0-9.]+,[0-9]+$).*,(?! \w)")
# Takes in Latin-1 letters for the sake of þ and its like.
_SYMBOL = re.compile(r"""[^\w\n"'()\[\]{}.-]|[\xa1-\xff]""")
_SYMBOL_RUN = re.compile(r"""[^\w\s"'()\[\]{}.,?+-]{2,}""")


def _enclosed(quote: str) -> str:
    """A pattern for the rest of a field after its opening quote, under either way of escaping."""
    doubled = rf"(?:[^{quote}]++|{quote}{quote})*+"
    backslashed = rf"(?:[^{quote}\\]++|\\[\s\S]|{quote}{quote})*+"
    return rf"(?:{backslashed}|{doubled}){quote}(?= *+(?:[{_CUT}\n]|\Z))"


_DOUBLE, _SINGLE = _enclosed('"'), _enclosed("'")
_OUTLASTS_SAMPLE = r'"[^"]{500,}+\Z'
_FIELD = re.compile(
    rf""" *+(?:("{_DOUBLE}|'{_SINGLE}|{_OUTLASTS_SAMPLE}) *|([^{_CUT}\n]*))([{_CUT}\n]|\Z)"""
)
# These start with the quote and look back, which lets a search skip quickly through plain text.
_AT_FIELD_START = rf"(?<![^{_CUT}\n].)"
# A field like 'O'Brien', whose writer escaped nothing.
_UNESCAPED = rf"[^{_CUT}\n]++(?<=\1)"
_OPENING_QUOTE = re.compile(
    rf"""(["']){_AT_FIELD_START}(?:(?<="){_DOUBLE}|(?<='){_SINGLE}|{_UNESCAPED})?"""
)
_QUOTED_DELIMITER = re.compile(
    rf'"{_AT_FIELD_START}(?=[^"\n{_CUT}]*+{_CUT})[^"\n]*+"(?![^{_CUT}\n])'
)


@dataclass(frozen=True)
class Dialect:
    """Either is empty where the file has none."""

    delimiter: str
    quote: str


def sniff(data: bytes) -> Dialect:
    """The delimiter and quote character of the text that `data` starts with."""
    text = data[:_MAX_BYTES].decode("utf-8-sig", "surrogateescape")
    # CRLF becomes a line end and a blank line, and blank lines count for nothing.
    text = text.replace("\r", "\n")
    sample = _sample(text)
    delimiter = max(["", *_candidates(sample, text)], key=lambda each: _score(sample, each))
    return Dialect(delimiter, _quote(text, delimiter, _usual_width(_rows(sample, delimiter))))


def _sample(text: str) -> str:
    """The first lines, without comments unless there is little else."""
    head = text[: 10 * _SAMPLE_CHARACTERS]
    uncommented = _COMMENT.sub("", head).strip("\n")
    head = uncommented if "\n" in uncommented else head
    lines = [line for line in head[:_SAMPLE_CHARACTERS].split("\n") if line.strip(" ")]
    if len(head) > _SAMPLE_CHARACTERS and len(lines) > 2:
        lines.pop()
    return mask_compound_values("\n".join(lines[:_SAMPLE_LINES]))


def _candidates(sample: str, text: str) -> list[str]:
    """The common delimiters, the symbols on most lines, and the most frequent runs of symbols."""
    lines_with = Counter(each for line in sample.split("\n") for each in dict.fromkeys(line))
    symbols = [each for each, _ in lines_with.most_common() if _SYMBOL.match(each)]
    runs = Counter(_SYMBOL_RUN.findall(sample)).most_common(3)
    found = [
        *(each for each in _COMMON if each in sample),
        *(run for run, _ in runs if _is_one_delimiter(run, text)),
        *symbols,
    ]
    return list(dict.fromkeys(found))[:_MAX_CANDIDATES]


def _is_one_delimiter(run: str, text: str) -> bool:
    """Whether a run of symbols may be more than empty fields, or a value's first or last sign."""
    if len(run) > 4:
        return False
    if len(set(run)) == 1 and (run[0] in _COMMON or run[0] < " "):
        return text.count(run[0]) - len(run) * text.count(run) <= text.endswith(run[0])
    return run == run[::-1] or set(run) <= set("|~^<=>")


def _prior(delimiter: str) -> float:
    """How readily a delimiter is believed: the rarer it is inside values, the more."""
    if len(delimiter) > 1 or delimiter in "\t\x01\x1f":
        return 1.15
    if delimiter in _COMMON:
        return 1
    return 0.8 if _is_doubtful(delimiter) else 0.95


def _is_doubtful(delimiter: str) -> bool:
    """Whether ordinary values are full of it, as they are of spaces, colons and letters."""
    if len(delimiter) > 1 or delimiter in "þ\udcfe":
        return False
    latin_1_letter = "\udcc0" <= delimiter <= "\udcff"
    return delimiter in " :/\\=&+@%$?!<>\0’\xa0" or delimiter.isalpha() or latin_1_letter


def _marked(text: str, delimiter: str) -> str:
    return text.replace(delimiter, _CUT) if delimiter else text


def _rows(sample: str, delimiter: str) -> list[list[str]]:
    """The sample cut into cells. A quoted cell is as good as a number, and is given as one."""
    if delimiter == " ":
        # Columns are lined up with runs of spaces.
        sample = re.sub(r"(?m)^ +| +$|(?<= ) +", "", sample)
    rows: list[list[str]] = [[]]
    for field in islice(_FIELD.finditer(_marked(sample, delimiter)), _SAMPLE_CELLS):
        quoted, bare, end = field.groups()
        rows[-1].append("0" if quoted else bare.rstrip(" "))
        if not end:
            return rows
        if end == "\n":
            rows.append([])
    return rows[:-1] or rows


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _score(sample: str, delimiter: str) -> float:
    rows = _rows(sample, delimiter)
    if not delimiter:
        recognised = fmean(is_number(row[0]) or is_sentence(row[0]) for row in rows)
        return _ONE_COLUMN * _mean_tidiness(rows) * (1 + recognised / 2)
    width = _usual_width(rows)
    if width == 1:
        return 0
    full = [row for row in rows if len(row) == width]
    columns = list(zip(*full, strict=True))
    # A sign that only starts or ends its lines, as in £5 or 20%, is part of the value.
    if delimiter not in _COMMON and sum(map(any, columns)) < 2:
        return 0
    numeric = [column for column in columns if 2 * sum(map(is_number, column)) >= len(column)]
    # Either nothing stands above the table, or it has a row of names, so what does is a title.
    starts_well = len(rows[0]) == width or any(not is_number(column[0]) for column in numeric)
    # The first line weighs more, cut or not: a header has no nested values to mislead.
    tidy = 0.75 * _mean_tidiness([row for row in rows if len(row) > 1])
    tidy += 0.25 * _mean_tidiness(rows[:1])
    score = _prior(delimiter) * tidy * (1 - 0.3 / width)
    if not (_is_doubtful(delimiter) or _reads_as_punctuation(sample, delimiter)):
        return score * _regularity(rows, width, ragged_worth=0.8) * (1 if starts_well else 0.8)
    # Names and sentences also fall into a few words each, but seldom into many on line after line.
    steady = (width - 2) * len(full) >= 6 and len(full) >= max(3, 0.9 * len(rows))
    # A number beside an unchanging word is one value, like "Item 7" or "5 kg".
    labelled = width == 2 and len(full) > 2 and any(_is_label(column) for column in columns)
    if labelled or not (numeric or steady):
        score *= 0.53
    return score * _regularity(rows, width, ragged_worth=0.3) * (1 if starts_well else 0.6)


def _is_label(column: tuple[str, ...]) -> bool:
    return len(set(column)) == 1 and column[0].isalpha()


def _regularity(rows: list[list[str]], width: int, ragged_worth: float) -> float:
    """The share of rows that have the usual width. Titles and footers are only partly counted."""
    cut = [at for at, row in enumerate(rows) if len(row) > 1]
    span = cut[-1] - cut[0] + 1
    nearness = [min(len(rows[at]), width) / max(len(rows[at]), width) for at in cut]
    agreeing = sum(1 if near == 1 else ragged_worth * near for near in nearness)
    return agreeing / (span + 0.4 * (len(rows) - span))


def _reads_as_punctuation(sample: str, delimiter: str) -> bool:
    """Whether every comma could as well be that of a sentence, or of a decimal number."""
    return delimiter == "," and not _SEPARATING_COMMA.search(sample)


def _mean_tidiness(rows: list[list[str]]) -> float:
    cells = Counter(cell for row in rows for cell in row)
    return fmean(map(tidiness, cells), cells.values())


def _quote(text: str, delimiter: str, width: int) -> str:
    """The quote that encloses fields, rather than just starting some, as in '90s or "Big" box."""
    if '"' not in text and "'" not in text:
        return ""
    marked = _marked(text, delimiter)
    # Padding before a field goes in halving steps, which is much faster than a pattern.
    for spaces in (16, 8, 4, 2, 1) if _CUT + " " in marked else ():
        marked = marked.replace(_CUT + " " * spaces, _CUT)
    votes = {'"': 0.0, "'": 0.0}
    for match in islice(_OPENING_QUOTE.finditer(marked), _MAX_QUOTE_VOTES):
        field = match[0]
        # Two apostrophes a whole row apart have met by chance.
        by_chance = field[0] == "'" and "\n" in field and field.count(_CUT) >= width - 1
        votes[field[0]] += -0.5 if len(field) == 1 or by_chance else 1
    quote = max(votes, key=votes.__getitem__)
    if votes[quote] > 0:
        return quote
    # However many stray quotes there are, a pair that shields a delimiter is meant.
    return '"' if _QUOTED_DELIMITER.search(marked) else ""
