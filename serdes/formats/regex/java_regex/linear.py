"""Matches a column of lines with RE2, which takes linear time."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.formats.regex.java_regex.piece import Piece, Trait
from serdes.formats.regex.java_regex.translation import Translation
from serdes.formats.serde import Span
from serdes.values.arrays import Mask, as_string, bytes_and_offsets, cut, keep, mask

# With up to four groups, RE2 has a much faster engine for patterns that never need to go back.
# It does not tell which those are, so several such passes are timed against one for all groups.
_QUICK_GROUPS = 4
_TRIED_LINES = 1000


@dataclass(frozen=True)
class _Pass:
    """With `hands_over`, the next pass gets only the text and pattern after the last group."""

    pattern: str
    groups: Sequence[int]
    hands_over: bool = False


class LinearRegex:
    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self._pattern = _capturing([translation.whole], range(translation.groups))
        self._quickest: dict[tuple[int, ...], list[_Pass]] = {}

    def is_usable(self) -> bool:
        """RE2 also refuses some patterns that it could match, such as counts over 1,000."""
        if Trait.BACKTRACKS in self._translation.whole.traits:
            return False
        try:
            pc.extract_regex_span(pa.array([""]), self._pattern)
        except pa.ArrowInvalid:
            return False
        return True

    def extract(self, lines: pa.BinaryArray, wanted: Sequence[int]) -> tuple[Mask, list[pa.Array]]:
        passes = [_Pass(self._pattern, wanted)]
        if self._translation.groups > _QUICK_GROUPS and len(lines) > 5 * _TRIED_LINES:
            if (key := tuple(wanted)) not in self._quickest:
                ways = passes, _quick_passes(self._translation, wanted)
                self._quickest[key] = min(ways, key=partial(_seconds, lines[:_TRIED_LINES]))
            passes = self._quickest[key]
        matched, groups = _run(lines, passes)
        return matched, [groups[group] for group in wanted]

    def spans(self, line: str) -> list[Span | None] | None:
        encoded = line.encode()
        found = pc.extract_regex_span(pa.array([line]), self._pattern)[0].as_py()
        return found and [
            span and (len(encoded[: span[0]].decode()), len(encoded[: sum(span)].decode()))
            for span in found.values()
        ]


def _capturing(pieces: Sequence[Piece], groups: Sequence[int]) -> str:
    source = "".join(piece.source for piece in pieces)
    source = re.sub(r"\(\?P<g(\d+)>", lambda g: g[0] if int(g[1]) - 1 in groups else "(?:", source)
    return rf"\A(?:{source})\z"


def _quick_passes(translation: Translation, wanted: Sequence[int]) -> list[_Pass]:
    first, *others = translation.branches
    pieces = [translation.whole] if others else [step.piece for step in first]
    ordered, passes = sorted(set(wanted)) or [0], []
    for at in range(0, len(ordered), _QUICK_GROUPS):
        groups = ordered[at : at + _QUICK_GROUPS]
        rest = _after(pieces, groups[-1]) if groups[-1] != ordered[-1] else []
        passes.append(_Pass(_capturing(pieces, groups), groups, hands_over=bool(rest)))
        pieces = rest or pieces
    return passes


def _after(pieces: list[Piece], group: int) -> list[Piece]:
    """What follows the group, if that holds all later groups and can be matched by itself."""
    for at, piece in enumerate(pieces, 1):
        is_plain_group = piece.inside is not None and Trait.CAPTURE not in piece.inside
        if is_plain_group and piece.source.startswith(f"(?P<g{group + 1}>"):
            return [] if any(r"\A" in each.source for each in pieces[at:]) else pieces[at:]
    return []


def _run(lines: pa.BinaryArray, passes: list[_Pass]) -> tuple[Mask, dict[int, pa.Array]]:
    data, offsets = bytes_and_offsets(lines)
    starts, ends = offsets[:-1], offsets[1:]
    matched = np.zeros(0, np.bool_)
    groups: dict[int, pa.Array] = {}
    for each in passes:
        found = pc.extract_regex_span(as_string(lines), each.pattern)
        # Only the whole pattern can fail, and the lines on which it does go no further.
        fits = mask(found.is_valid())
        matched = matched if groups else fits
        for group in each.groups:
            spans = keep(found.field(f"g{group + 1}"), fits)
            start, length = spans.fill_null([0, 0]).flatten().to_numpy().reshape(-1, 2).T
            start = start + starts[fits]
            groups[group] = cut(data, start, start + length, mask(spans.is_null()))
        if each.hands_over:
            starts, ends = start + length, ends[fits]
            lines = cut(data, starts, ends)
    return matched, groups


def _seconds(lines: pa.BinaryArray, passes: list[_Pass]) -> float:
    start = time.thread_time()
    _run(lines, passes)
    return time.thread_time() - start
