"""Records the values that a write loses, by column and reason."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from serdes.formats.serde import Rows
from serdes.model.cause import FIRST_FAILURE, FIRST_PROBLEM, Cause
from serdes.model.errors import SerdesError
from serdes.model.plural import counted
from serdes.model.types import HiveType
from serdes.pipeline.display import quoted, value_text
from serdes.values.arrays import Causes
from serdes.values.output import exact_values, to_json

# Names the place in the input that the row at a position came from.
Place = Callable[[int], str]


def among(rows: Any, place: Place) -> Place:
    """The places of some of the rows."""
    return lambda at: place(int(rows[at]))


@dataclass(frozen=True)
class Loss:
    """How many of a column's values, or whole rows if `column` is None, met one kind of loss."""

    column: str | None
    reason: str
    count: int
    place: str
    example: str = ""

    def __str__(self) -> str:
        what = (
            f"{counted(self.count, 'value')} of {self.column}"
            if self.column
            else counted(self.count, "row")
        )
        at = "at" if self.count == 1 else "first at"
        where = ": ".join(filter(None, (self.place, self.example)))
        return f"{what}: {self.reason} ({at} {where})"


@dataclass(frozen=True)
class Written:
    """`raw_bytes` counts text records before compression, without their line ends."""

    rows: int = 0
    raw_bytes: int = 0
    losses: tuple[Loss, ...] = ()
    notices: tuple[str, ...] = ()
    share_read: float = 0.0


class LossError(SerdesError):
    """Writing would lose values. `written` lists them."""

    def __init__(self, written: Written) -> None:
        count = sum(loss.count for loss in written.losses)
        super().__init__(
            f"Writing would lose or change values ({count:,} in total). For example, "
            f"{written.losses[0]}."
        )
        self.written = written


class Losses:
    def __init__(self) -> None:
        self._by_kind: dict[tuple[str | None, str], Loss] = {}

    def all(self) -> tuple[Loss, ...]:
        return tuple(self._by_kind.values())

    def note(
        self, column: str | None, reason: str, rows: Sequence[int], place: Place, example: str = ""
    ) -> None:
        if rows:
            first = Loss(column, reason, 0, place(rows[0]), example)
            loss = self._by_kind.get((column, reason), first)
            self._by_kind[column, reason] = replace(loss, count=loss.count + len(rows))

    def note_causes(
        self,
        column: str | None,
        when: str,
        causes: Causes,
        raw: Callable[[int], bytes | None],
        place: Place,
    ) -> None:
        for code in np.unique(causes[causes >= FIRST_PROBLEM]):
            affected = np.flatnonzero(causes == code).tolist()
            example = quoted(text) if (text := raw(affected[0])) else ""
            self.note(column, f"{when}, {Cause(code).label}", affected, place, example)

    def note_read_back(
        self, names: Sequence[str], expected: Sequence[pa.Array], back: Rows, place: Place
    ) -> None:
        fails = np.maximum.reduce([back.causes, *(c.causes for c in back.columns)]) >= FIRST_FAILURE
        self.note(
            None, "would make a query on the new file fail", np.flatnonzero(fails).tolist(), place
        )
        for name, values, cells in zip(names, expected, back.columns, strict=True):
            if values.equals(cells.values):
                continue
            both = [exact_values(each, cells.type) for each in (values, cells.values)]
            pairs = enumerate(zip(*both, strict=True))
            changed = [at for at, (a, b) in pairs if not fails[at] and _differ(a, b, cells.type)]
            for at in changed[:1]:
                texts = [value_text(each[at], cells.type, nested=True) for each in both]
                self.note(
                    name,
                    "would be read back as a different value",
                    changed,
                    place,
                    " becomes ".join(texts),
                )


def _differ(first: Any, second: Any, type_: HiveType) -> bool:
    """NaN equals itself here, and the order of a map's entries does not count."""
    if first == second:
        return False
    texts = {json.dumps(to_json(value, type_), sort_keys=True) for value in (first, second)}
    return len(texts) > 1 or isinstance(first, bytes)
