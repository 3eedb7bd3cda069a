"""Stripes, streams and statistics, as a layout."""

import itertools
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from serdes.formats.orc.tail import Message, Tail
from serdes.model.binary_schema import STRUCT, FileType
from serdes.model.file_layout import Chunk, FileLayout, RowGroup, Section, StoredColumn
from serdes.values.calendar import Instant

_WRITERS = ("ORC Java", "ORC C++", "Presto", "Scritchley Go", "Trino", "cuDF")
_ENCODINGS = ("direct", "dictionary", "direct v2", "dictionary v2")
_BLOOM_STREAMS = (7, 8)
_MAGIC_BYTES = 3


def orc_layout(tail: Tail, size: int) -> FileLayout:
    columns = tail.root.parts if tail.root.kind == STRUCT else (tail.root,)
    # For each of ORC's numbered columns, the top-level column that it is a part of.
    owners = [at for at, column in enumerate(columns) for _ in column.walk()]
    if tail.root.kind == STRUCT:
        owners = [-1, *owners]
    statistics = tail.message(tail.statistics_at, tail.footer_at - tail.statistics_at).messages(1)
    groups, sections = [], [Section("magic", "metadata", 0, _MAGIC_BYTES)]
    for number, stripe in enumerate(tail.footer.messages(3)):
        offset, index, data, footer_size, rows = map(stripe.number, range(1, 6))
        footer = tail.message(offset + index + data, footer_size)
        label = f"stripe {number + 1}"
        streams = list(_streams(footer, owners, offset, offset + index))
        sections += [
            Section(
                f"{label}, {'index' if is_index else columns[at].name}",
                "index" if is_index else "data",
                start,
                length,
                number,
                None if at < 0 else at,
            )
            for at, is_index, start, length in _joined(streams)
        ]
        sections.append(
            Section(f"{label}, footer", "metadata", offset + index + data, footer_size, number)
        )
        stats = statistics[number].messages(1) if number < len(statistics) else []
        chunks = _chunks(columns, owners, footer, streams, stats, rows)
        groups.append(RowGroup(rows, offset, index + data + footer_size, tuple(chunks)))
    ends = (tail.statistics_at, tail.footer_at, tail.postscript_at, size)
    labels = ("stripe statistics", "footer", "postscript")
    sections += [
        Section(label, "metadata", start, end - start)
        for label, (start, end) in zip(labels, itertools.pairwise(ends), strict=True)
    ]
    writer = dict(enumerate(_WRITERS)).get(tail.footer.number(9), "")
    return FileLayout(
        format="ORC",
        size=size,
        codec=tail.codec,
        can_split=True,
        splitting="The file can be split between stripes, with any codec.",
        writer=" ".join([writer, *(v.decode(errors="replace") for v in tail.footer.blobs(12))]),
        group_name="stripe",
        columns=tuple(StoredColumn(c.name, str(c), c.scalar) for c in columns),
        groups=tuple(groups),
        sections=tuple(section for section in sections if section.size),
    )


_Stream = tuple[int, bool, int, int, int]


def _streams(footer: Message, owners: list[int], at: int, data_at: int) -> Iterator[_Stream]:
    """Each stream's top-level column, whether it is in the index, its place, length and kind."""
    for stream in footer.messages(1):
        yield owners[stream.number(2)], at < data_at, at, stream.number(3), stream.number(1)
        at += stream.number(3)


def _joined(streams: list[_Stream]) -> Iterator[tuple[int, bool, int, int]]:
    for (owner, is_index), run in itertools.groupby(streams, lambda stream: stream[:2]):
        same = list(run)
        yield owner, is_index, same[0][2], sum(stream[3] for stream in same)


def _chunks(
    columns: tuple[FileType, ...],
    owners: list[int],
    footer: Message,
    streams: list[_Stream],
    statistics: list[Message],
    rows: int,
) -> Iterator[Chunk]:
    sizes, blooms = dict.fromkeys(owners, 0), set()
    encodings: dict[int, set[str]] = {owner: set() for owner in owners}
    for owner, _, _, length, kind in streams:
        sizes[owner] += length
        blooms |= {owner} if kind in _BLOOM_STREAMS else set()
    for owner, encoding in zip(owners, footer.messages(2), strict=False):
        encodings[owner].add(_ENCODINGS[encoding.number(1)])
    own = dict(reversed(list(zip(owners, statistics, strict=False))))
    for at in range(len(columns)):
        least, most = bounds(own[at]) if at in own else (None, None)
        nulls = rows - own[at].number(1) if at in own else None
        yield Chunk(sizes[at], least, most, nulls, tuple(sorted(encodings[at])), at in blooms)


def bounds(statistics: Message) -> tuple[Any, Any]:
    """The least and the greatest value of one column, where both are recorded."""
    for number in (2, 3, 4, 6, 7, 9):
        for found in statistics.messages(number):
            # Timestamps have newer bounds in UTC, and the older ones cannot be relied on.
            fields = (3, 4) if number == 9 else (1, 2)
            if all(field in found for field in fields):
                least, most = (_bound(found, number, field) for field in fields)
                if number != 3 or not math.isnan(least + most + found.double(3)):
                    return least, most
    return None, None


def _bound(found: Message, kind: int, field: int) -> Any:
    if kind == 3:
        return found.double(field)
    if kind in (4, 6):
        return found.blobs(field)[0] if kind == 4 else Decimal(found.blobs(field)[0].decode())
    if kind == 9:
        seconds, millis = divmod(found.signed(field), 1000)
        nanos = found.number(field + 2, 1 if field == 3 else 1_000_000) - 1
        return Instant(seconds, millis * 1_000_000 + nanos)
    return found.signed(field)
