"""A file's parts as bars, each as wide as its share of the bytes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pages.widgets import markup
from serdes import FileLayout, ScanPlan, Section

COLOURS = "#4e9be6 #f2a13c #57b87b #e8737a #a98be0 #4cc3c9 #d98cc3 #b7b84f".split()
_METADATA, _INDEX, _MIXED = "#6b7280", "#b4b9c2", "#8fa8c8"
# Parts that are narrower than this share of a bar are drawn as one, to keep the page light.
_MIN_SHARE = 1 / 1500
_COLUMNS_NAMED = 16


@dataclass(frozen=True)
class _Piece:
    label: str
    title: str
    offset: int
    size: int
    colour: str
    is_read: bool


def whole_file(layout: FileLayout, plan: ScanPlan) -> str:
    skipped = set(plan.skipped)
    groups = (
        _Piece(
            f"{at + 1} skipped" if at in skipped else str(at + 1),
            f"{layout.group_name} {at + 1}, {group.rows:,} rows",
            *(group.offset, group.size, "", at not in skipped),
        )
        for at, group in enumerate(layout.groups)
    )
    above = _bar(groups, layout.size, "groups") if layout.groups else ""
    return above + _bar(_pieces(layout.sections, plan), layout.size) + _legend(layout)


def enlarged(sections: Sequence[Section], plan: ScanPlan) -> str:
    """The sections with no gaps between them, which keeps a file's two ends in one bar."""
    starts = [0, *itertools.accumulate(section.size for section in sections)]
    placed = (
        replace(piece, offset=start)
        for piece, start in zip(_pieces(sections, plan), starts, strict=False)
    )
    return _bar(placed, starts[-1])


def _pieces(sections: Iterable[Section], plan: ScanPlan) -> Iterator[_Piece]:
    for each in sections:
        colour = {"metadata": _METADATA, "index": _INDEX}.get(each.kind)
        colour = colour or COLOURS[(each.column or 0) % len(COLOURS)]
        label, is_read = each.label.split(", ", 1)[-1], each in plan.sections_read
        yield _Piece(label, each.label, each.offset, each.size, colour, is_read)


def _bar(pieces: Iterable[_Piece], size: int, style: str = "") -> str:
    cells = []
    for piece in _joined(sorted(pieces, key=lambda each: each.offset), size * _MIN_SHARE):
        place = f"left:{piece.offset / size:.4%};width:{piece.size / size:.4%}"
        colour = f";background-color:{piece.colour}" if piece.colour else ""
        title = f"{piece.title}: {piece.size:,} bytes" + ("" if piece.is_read else ", not read")
        # The label wraps out of sight where its piece is too narrow for it.
        cells.append(
            f'<div class="{"read" if piece.is_read else "unread"}" style="{place}{colour}" '
            f'title="{markup.text(title)}"><i></i><span>{markup.text(piece.label)}</span></div>'
        )
    return f'<div class="bar {style}">{"".join(cells)}</div>'


def _joined(pieces: list[_Piece], narrowest: float) -> list[_Piece]:
    if len(pieces) < 1 / _MIN_SHARE:
        return pieces
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        if last.size >= narrowest:
            joined.append(piece)
            continue
        size, is_read = piece.offset + piece.size - last.offset, last.is_read or piece.is_read
        colour = last.colour if last.colour == piece.colour else _MIXED
        joined[-1] = _Piece("", "several small parts", last.offset, size, colour, is_read)
    return joined


def _legend(layout: FileLayout) -> str:
    kinds = {section.kind for section in layout.sections}
    if any(section.column is not None for section in layout.sections):
        names = [column.name for column in layout.columns[:_COLUMNS_NAMED]]
    else:
        names = ["whole rows"]
    keys = list(zip(names, itertools.cycle(COLOURS), strict=False))
    keys += [(kind, c) for kind, c in (("index", _INDEX), ("metadata", _METADATA)) if kind in kinds]
    if len(layout.sections) >= 1 / _MIN_SHARE:
        keys.append(("too small to show separately", _MIXED))
    more = len(layout.columns) - _COLUMNS_NAMED
    if more > 0 and len(names) > 1:
        keys.append((f"{more:,} more columns, in the same colours", ""))
    items = (f'<span><b style="background:{c}"></b>{markup.text(name)}</span>' for name, c in keys)
    return f'<div class="legend">{"".join(items)}<span><b class="unread"></b>not read</span></div>'
