"""The physical layout of a binary file, and the column statistics in its metadata."""

from dataclasses import dataclass
from typing import Any, Literal

from serdes.model.types import ScalarType


@dataclass(frozen=True)
class Section:
    """A stretch of the file. `group` and `column` are positions, where it belongs to one."""

    label: str
    kind: Literal["data", "index", "metadata"]
    offset: int
    size: int
    group: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class Chunk:
    """One column in one group. What the file does not record is None.

    `least` and `most` are bounds: days for a DATE, seconds and nanoseconds for a TIMESTAMP.
    """

    size: int | None = None
    least: Any = None
    most: Any = None
    nulls: int | None = None
    encodings: tuple[str, ...] = ()
    has_bloom_filter: bool = False


@dataclass(frozen=True)
class RowGroup:
    """A stripe, row group or block. It has a chunk for each column, or none."""

    rows: int
    offset: int
    size: int
    chunks: tuple[Chunk, ...] = ()


@dataclass(frozen=True)
class StoredColumn:
    """`type` is the file's own spelling. `scalar` is the Hive type of its bounds."""

    name: str
    type: str
    scalar: ScalarType | None = None


@dataclass(frozen=True, kw_only=True)
class FileLayout:
    """`group_name` is the format's word for its groups, if any. `splitting` is a sentence."""

    format: str
    size: int
    codec: str
    can_split: bool
    splitting: str
    writer: str = ""
    group_name: str = "block"
    columns: tuple[StoredColumn, ...] = ()
    groups: tuple[RowGroup, ...] = ()
    sections: tuple[Section, ...] = ()

    @property
    def rows(self) -> int:
        return sum(group.rows for group in self.groups)

    def whole_column(self, position: int) -> Chunk:
        """The column over all groups."""
        pairs = [(group.rows, group.chunks[position]) for group in self.groups if group.chunks]
        chunks = [chunk for _, chunk in pairs]
        filled = [chunk for rows, chunk in pairs if chunk.nulls != rows]
        bounded = filled and all(None not in (chunk.least, chunk.most) for chunk in filled)

        def total(counts: list[int | None]) -> int | None:
            return None if None in counts or not counts else sum(filter(None, counts))

        return Chunk(
            size=total([chunk.size for chunk in chunks]),
            least=min(chunk.least for chunk in filled) if bounded else None,
            most=max(chunk.most for chunk in filled) if bounded else None,
            nulls=total([chunk.nulls for chunk in chunks]),
            encodings=tuple(sorted({name for chunk in chunks for name in chunk.encodings})),
            has_bloom_filter=any(chunk.has_bloom_filter for chunk in chunks),
        )
