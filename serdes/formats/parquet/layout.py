"""Row groups, column chunks and statistics, as a layout. The numbers are Thrift's field ids."""

import itertools
import struct
from decimal import Decimal
from typing import Any

from serdes.formats.binary.display import unscaled
from serdes.formats.parquet.footer import parsed
from serdes.formats.parquet.schema import INT96, is_unsigned
from serdes.model.binary_schema import FileType
from serdes.model.file_layout import Chunk, FileLayout, RowGroup, Section, StoredColumn
from serdes.model.types import DecimalType
from serdes.values.calendar import Instant

_MAGIC_BYTES = 4
_GROUPS, _WRITER = 4, 6
_CHUNKS, _ROWS, _LEAF = 1, 3, 3
_TYPE, _ENCODINGS, _PATH, _CODEC, _SIZE, _DATA, _DICTIONARY, _STATISTICS = 1, 2, 3, 4, 7, 9, 11, 12
_BLOOM, _BLOOM_SIZE = 14, 15
_OLD_BOUNDS, _NULLS, _BOUNDS = (2, 1), 3, (6, 5)
_CODEC_NAMES = "none snappy gzip lzo brotli lz4 zstd lz4".split()
_ENCODING_NAMES = {0: "plain", 2: "dictionary", 3: "rle", 4: "bit packed", 8: "dictionary"}
_ENCODING_NAMES |= {5: "delta", 6: "delta lengths", 7: "delta text", 9: "byte stream split"}
_NUMBER_FORMS = {0: "?", 1: "<i", 2: "<q", 4: "<f", 5: "<d"}


def parquet_layout(footer: bytes, columns: tuple[FileType, ...], size: int) -> FileLayout:
    metadata = parsed(footer)
    counts = [sum(bool(each.scalar) for each in column.walk()) for column in columns]
    groups, codecs, sections = [], set(), [Section("magic", "metadata", 0, _MAGIC_BYTES)]
    for number, group in enumerate(metadata[_GROUPS]):
        leaves = (chunk[_LEAF] for chunk in group[_CHUNKS])
        chunks, data = [], []
        for at, (column, count) in enumerate(zip(columns, counts, strict=True)):
            own = list(itertools.islice(leaves, count))
            chunks.append(_chunk(own, column))
            for leaf in own:
                codecs.add(_CODEC_NAMES[leaf[_CODEC]])
                # Some writers put 0 where there is no dictionary.
                start = min(filter(None, (leaf.get(_DICTIONARY), leaf[_DATA])), default=0)
                name = f"row group {number + 1}, {b'.'.join(leaf[_PATH]).decode(errors='replace')}"
                data.append(Section(name, "data", start, leaf[_SIZE], number, at))
                if _BLOOM in leaf and _BLOOM_SIZE in leaf:
                    place = (leaf[_BLOOM], leaf[_BLOOM_SIZE])
                    sections.append(Section(f"{name}, bloom filter", "index", *place, number, at))
        offset = min((section.offset for section in data), default=0)
        groups.append(RowGroup(group[_ROWS], offset, sum(s.size for s in data), tuple(chunks)))
        sections += data
    footer_at = size - len(footer) - 2 * _MAGIC_BYTES
    end = max(section.offset + section.size for section in sections)
    sections.append(Section("page indexes", "index", end, max(footer_at - end, 0)))
    sections.append(Section("footer", "metadata", footer_at, size - footer_at))
    return FileLayout(
        format="Parquet",
        size=size,
        codec=", ".join(sorted(codecs)) or "none",
        can_split=True,
        splitting="It can be split between row groups, whatever the codec.",
        writer=metadata.get(_WRITER, b"").decode(errors="replace"),
        group_name="row group",
        columns=tuple(StoredColumn(c.name, str(c), c.scalar) for c in columns),
        groups=tuple(groups),
        sections=tuple(sorted((s for s in sections if s.size), key=lambda s: s.offset)),
    )


def _chunk(leaves: list[Any], column: FileType) -> Chunk:
    statistics = leaves[0].get(_STATISTICS, {}) if column.scalar else {}
    least, most = _bounds(statistics, _NUMBER_FORMS.get(leaves[0][_TYPE]), column)
    names = {_ENCODING_NAMES.get(code, "other") for leaf in leaves for code in leaf[_ENCODINGS]}
    nulls = statistics.get(_NULLS)
    return Chunk(
        size=sum(leaf[_SIZE] for leaf in leaves),
        least=least,
        most=most,
        nulls=nulls if isinstance(nulls, int) else None,
        encodings=tuple(sorted(names)),
        has_bloom_filter=any(_BLOOM in leaf for leaf in leaves),
    )


def _bounds(statistics: dict[int, Any], form: str | None, column: FileType) -> tuple[Any, Any]:
    # The older fields were compared as signed, which is right only for signed numbers.
    takes_old = form and not is_unsigned(column) and _BOUNDS[0] not in statistics
    ends: list[Any] = [statistics.get(field) for field in (_OLD_BOUNDS if takes_old else _BOUNDS)]
    if None in ends or column.kind == INT96 or (column.lack and not form):
        return None, None
    form = form.upper() if form and is_unsigned(column) else form
    least, most = (_bound(struct.unpack(form, e)[0] if form else e, column) for e in ends)
    return (least, most) if least <= most else (None, None)


def _bound(raw: Any, column: FileType) -> Any:
    if column.per_second:
        seconds, ticks = divmod(raw, column.per_second)
        return Instant(seconds, ticks * 10**9 // column.per_second)
    if isinstance(column.scalar, DecimalType):
        scale = column.scalar.scale
        return unscaled(raw, scale) if isinstance(raw, bytes) else Decimal(raw).scaleb(-scale)
    return raw
