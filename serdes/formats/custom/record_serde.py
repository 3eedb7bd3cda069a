"""The easy base for a SerDe of your own: one record at a time, with values by name."""

import base64
import datetime
import json
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from serdes.formats.json.strict_parser import Node, Pairs
from serdes.formats.keyed import BadRecordError, KeyedSerDe
from serdes.formats.serde import Span
from serdes.model.cause import Cause
from serdes.model.errors import DesignError
from serdes.values.output import to_json

Values = Mapping[str, Any] | Iterable[tuple[str | None, Any]]


class RecordSerDe(KeyedSerDe):
    """Override `deserialize`, and as needed `__init__`, `describe_row` and `serialize`."""

    read_as = "its plug-in reads it"

    @abstractmethod
    def deserialize(self, record: str) -> Values | None:
        """The record's values by name, as a mapping or as pairs. None makes a row of NULLs.

        Each value is converted to its column's type, so text will do. A name that no column has
        is reported, and so is a value under the name None. Raising aborts the query, as in Hive.
        """

    def serialize(self, row: dict[str, Any]) -> str:
        """The record for a row, which is given as `serdes.read` gives it."""
        return super().serialize_exact([]).decode()

    def parse(self, record: bytes) -> tuple[Pairs, Cause]:
        try:
            values = self.deserialize(record.decode())
            if values is not None:
                pairs = values.items() if isinstance(values, Mapping) else values
                return tuple((k if k is None else str(k), as_tree(v)) for k, v in pairs), Cause.NONE  # type: ignore[misc]
        except Exception as error:
            note = f"{self.label} raised {type(error).__name__}: {error}"
            raise BadRecordError(Cause.REFUSED_LINE, note) from None
        raise BadRecordError(Cause.NOT_A_RECORD, f"{self.label} found no values in this record.")

    def spans(self, record: bytes, pairs: Pairs) -> tuple[Sequence[Span | None], Span | None]:
        """Looks for each value after its name, which suits most formats."""
        spans: list[Span | None] = []
        at, lowered = 0, record.lower()
        for key, node in pairs:
            text = node.encode(errors="replace") if isinstance(node, str) else node
            name = (key or "").lower().encode(errors="replace")
            named = lowered.find(name, at)
            after = at if named < 0 else named + len(name) + bool(name)
            start = record.find(text, after) if isinstance(text, bytes) else -1
            spans.append(None if start < 0 else (start, at := start + len(text)))
        return spans, None

    def serialize_exact(self, row: Sequence[Any]) -> bytes:
        values = map(to_json, row, self.types)
        try:
            return self.serialize(dict(zip(self.names, values, strict=True))).encode(
                errors="replace"
            )
        except DesignError:
            raise
        except Exception as error:
            raise ValueError(f"{self.label} raised {type(error).__name__}: {error}") from error


def as_tree(value: Any) -> Node:
    """A plain Python value as a node."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return tuple((str(key), as_tree(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return list(map(as_tree, value))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(value, int | float):
        return json.dumps(value).encode()
    return str(value)
