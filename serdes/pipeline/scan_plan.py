"""Which parts of a file a query must read, based on its columns and the file's statistics."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, ClassVar

from serdes.formats.binary.readers import bare
from serdes.model.cause import Cause
from serdes.model.errors import InputError
from serdes.model.file_layout import FileLayout, RowGroup, Section, StoredColumn
from serdes.model.types import INTEGER_BITS, CharType, DecimalType, Primitive
from serdes.values.casts import cast_rule

# Whether some value between the least and the most can pass the test against the given one.
_MAY_PASS: dict[str, Callable[[Any, Any, Any], bool]] = {
    "=": lambda least, most, given: least <= given <= most,
    "<": lambda least, most, given: least < given,
    "<=": lambda least, most, given: least <= given,
    ">": lambda least, most, given: most > given,
    ">=": lambda least, most, given: most >= given,
}
_EXAMPLES = {"DATE": "2024-01-31", "TIMESTAMP": "2024-01-31 23:59:00", "BOOLEAN": "true"}


@dataclass(frozen=True)
class Condition:
    """A test of one column. `value` is plain text, with no quotes around it."""

    OPERATORS: ClassVar[tuple[str, ...]] = (*_MAY_PASS, "IS NULL", "IS NOT NULL")

    column: str
    operator: str
    value: str = ""

    def __post_init__(self) -> None:
        if self.operator not in self.OPERATORS:
            raise InputError(f"A condition's operator is one of {', '.join(self.OPERATORS)}.")

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """From text such as `day >= 2024-01-05`, `city = 'New York'` or `note IS NULL`."""
        name = r"(?:`([^`]+)`|([^\s<>=!`]+))"
        value = r"""(?:'([^']*)'|"([^"]*)"|([^\s<>='"]+(?: [\d:.]+)?))"""
        found = re.fullmatch(
            rf"(?i){name}(?:\s+(is\s+(?:not\s+)?null)|\s*([<>]=?|==?)\s*{value})", text.strip()
        )
        if not found:
            raise InputError(
                f"Write the condition as one column, one of {', '.join(cls.OPERATORS)}, and a "
                "value, such as \"city = 'New York'\"."
            )
        operator = " ".join((found[3] or found[4]).upper().replace("==", "=").split())
        return cls(found[1] or found[2], operator, found[5] or found[6] or found[7] or "")


@dataclass(frozen=True)
class ScanPlan:
    """`skipped` holds the positions of the groups that are passed over."""

    skipped: tuple[int, ...]
    sections_read: frozenset[Section]
    bytes_read: int
    share_read: float
    sentence: str


def plan_scan(layout: FileLayout, columns: list[str] | None, where: Condition | None) -> ScanPlan:
    wanted = {_position(layout, name) for name in columns or ()}
    skipped: set[int] = set()
    if where:
        wanted.add(tested := _position(layout, where.column))
        may_match = _test(layout.columns[tested], tested, where)
        skipped = {at for at, group in enumerate(layout.groups) if not may_match(group)}
    read = frozenset(
        section
        for section in layout.sections
        if section.group not in skipped
        and (columns is None or section.column is None or section.column in wanted)
    )
    size = min(sum(section.size for section in read), layout.size)
    share = size / layout.size
    percent = "under 0.1%" if share < 0.001 else f"{share:.1%}"
    sentence = f"The query reads {percent} of the file, {size:,} bytes"
    if where:
        sentence += f", and skips {len(skipped):,} of {len(layout.groups):,} {layout.group_name}s"
    remarks = _remarks(layout, where, skipped)
    return ScanPlan(tuple(sorted(skipped)), read, size, share, f"{sentence}. {remarks}".strip())


def _position(layout: FileLayout, name: str) -> int:
    names = [column.name for column in layout.columns]
    if not names:
        raise InputError("This file is not columnar, so every query reads all of it.")
    for candidates, wanted in ((names, name), (list(map(bare, names)), bare(name))):
        if wanted in candidates:
            return candidates.index(wanted)
    raise InputError(f"The file has no column {name!r}. It has: {', '.join(names[:50])}.")


def _test(column: StoredColumn, position: int, where: Condition) -> Callable[[RowGroup], bool]:
    given = _given(column, where.value) if where.operator in _MAY_PASS else None

    def may_match(group: RowGroup) -> bool:
        if not group.chunks:
            return True
        chunk = group.chunks[position]
        if where.operator == "IS NULL":
            return chunk.nulls != 0
        if chunk.nulls == group.rows:
            return False
        if given is None or chunk.least is None or chunk.most is None:
            return True
        return _MAY_PASS[where.operator](chunk.least, chunk.most, given)

    return may_match


def _given(column: StoredColumn, text: str) -> Any:
    """The value in the form of the column's bounds, or None if it has none."""
    type_, data = column.scalar, text.encode(errors="replace")
    if type_ is None:
        return None
    if isinstance(type_, CharType) and type_.padded:
        return text.ljust(type_.length).encode(errors="replace")
    if isinstance(type_, CharType) or type_ in (Primitive.STRING, Primitive.BINARY):
        return data
    if type_ in INTEGER_BITS or isinstance(type_, DecimalType):
        with contextlib.suppress(InvalidOperation):
            if (number := Decimal(text)).is_finite():
                return number
    elif text.strip().lower() != "nan":
        value, cause = cast_rule(type_).parse(data.strip())
        if value is not None and cause in (Cause.NONE, Cause.ROUNDED):
            return value
    like = _EXAMPLES.get(str(type_), "12")
    raise InputError(
        f"{column.name} has the type {type_}, and {text[:60]!r} is not such a value. Write it "
        f"like {like}."
    )


def _remarks(layout: FileLayout, where: Condition | None, skipped: set[int]) -> str:
    if not any(group.chunks for group in layout.groups):
        remark = f"{layout.format} stores whole rows and has no statistics, so nothing is skipped."
        return remark if layout.groups else ""
    if not where:
        return ""
    whole = layout.whole_column(_position(layout, where.column))
    compares = where.operator in _MAY_PASS
    if where.operator == "=" and whole.has_bloom_filter:
        return "The column has bloom filters, which may let the query skip more."
    if skipped:
        return ""
    if (whole.least if compares else whole.nulls) is None:
        return f"The file has no statistics for {where.column} that would help."
    if compares and len(layout.groups) > 1:
        return (
            f"Nothing is skipped, because each {layout.group_name} has a range of values that "
            f"may hold a match. Sort the rows by {where.column} to let queries skip more."
        )
    return ""
