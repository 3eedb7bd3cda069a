"""The contract between a SerDe and the pipeline. `serdes.plugin` makes it public."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.cause import Cause
from serdes.model.errors import DesignError
from serdes.model.property import Property
from serdes.model.table import SEQUENCEFILE, TEXTFILE, Column, Table
from serdes.model.types import HiveType, Primitive
from serdes.values.arrays import Causes, Mask, mask
from serdes.values.encoding import ENCODING, REPLACEMENT, codec_for, encode, transcode
from serdes.values.rule import Cells
from serdes.values.rules import HIVE_VALUES, ValueRules

Span = tuple[int, int]
Unselected = Literal["parsed", "not parsed", "not read"]


@dataclass(frozen=True)
class Rows:
    """The columns that were asked for, and each row's own cause, apart from its cells'.

    `unread_keys` counts the keys that no column reads, by their path, such as `user.name`.
    """

    columns: list[Cells]
    causes: Causes
    unread_keys: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Layout:
    """Where one record's fields lie, in bytes of its UTF-8 form. An absent field is None.

    `rest` is the part that no column reads. For a record that could not be cut at all, `fields`
    is empty and `note` says how far the SerDe got.
    """

    fields: list[Span | None]
    rest: Span | None = None
    note: str = ""


@dataclass
class Stats:
    """What one SerDe object has read and written, not counting line ends."""

    rows: int = 0
    raw_bytes: int = 0


class RecordError(Exception):
    """A SerDe gave up on the record at `index`. The pipeline names its file and line."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


class SerDe(ABC):
    """Built from a table. Bad settings raise DesignError; bad data never raises."""

    class_name: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]
    properties: ClassVar[tuple[Property, ...]] = ()
    # For a format with fixed fields, the columns to propose.
    usual_columns: ClassVar[tuple[Column, ...]] = ()
    # What a cluster needs before it knows the class, and the name of that jar.
    setup: ClassVar[str] = ""
    jar: ClassVar[str] = ""
    # How text becomes values. The engine that opens the SerDe sets them.
    values: ClassVar[ValueRules] = HIVE_VALUES
    # Whose reading the preview shows.
    read_as: ClassVar[str] = "Hive 4.1"
    # Whether the SerDe works on bytes, so that invalid UTF-8 reaches its values untouched.
    keeps_bytes: ClassVar[bool] = False
    # Whether the engine reads UTF-8, whatever serialization.encoding says.
    ignores_encoding: ClassVar[bool] = False
    # False where every column comes back as STRING, whatever was declared.
    reads_types: ClassVar[bool] = True
    # Whether values find their columns by name, and not by position.
    by_name: ClassVar[bool] = False
    # What Hive's class does with the columns that a query leaves out.
    unselected: ClassVar[Unselected] = "parsed"
    # Whether several batches may be read at once.
    reads_in_threads: ClassVar[bool] = False
    # What its tables can be stored as, with the usual first.
    containers: ClassVar[tuple[str, ...]] = (TEXTFILE, SEQUENCEFILE)

    def __init__(self, table: Table) -> None:
        self.types = self.describe_row(table)
        self.stats = Stats()
        self.uses_encoding = ENCODING in self.properties and not self.ignores_encoding
        self._codec = codec_for(ENCODING.value(table.properties if self.uses_encoding else {}))
        self._expects_utf16 = ENCODING.value(table.properties).lower().startswith("utf-16")

    def describe_row(self, table: Table) -> list[HiveType]:
        """The type that each column comes back as. Raises DesignError for a type it refuses."""
        return [column.type if self.reads_types else Primitive.STRING for column in table.columns]

    @classmethod
    def own_columns(cls, table: Table) -> tuple[Column, ...]:
        """The columns that a property puts in place of the declared ones, if one does."""
        return ()

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        """The table to export. A SerDe that is not in Hive returns an equivalent that is."""
        return table

    @classmethod
    def notes(cls, table: Table) -> list[str]:
        """What its user should know before running this table on a cluster."""
        return [cls.setup] if cls.setup else []

    def read(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        """Parses only the columns at the positions in `wanted`."""
        self.stats.rows += len(records)
        self.stats.raw_bytes += pc.sum(pc.binary_length(records), min_count=0).as_py()
        rows = self._decoded_rows(records, wanted)
        if self.ignores_encoding:
            for cells in rows.columns:
                _blame_the_encoding(cells)
                if self._expects_utf16:
                    # Latin letters in UTF-16 are valid UTF-8 too, with a NUL beside each.
                    hit = mask(pc.match_substring(cells.raw, "\0"))
                    cells.causes[hit] = np.maximum(cells.causes[hit], Cause.ENCODING_IGNORED.value)
        return rows

    def _decoded_rows(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        if self._takes_records_as_they_are:
            return self.deserialize_batch(records, wanted)
        text, damaged = transcode(records, self._codec)
        rows = self.deserialize_batch(text, wanted)
        if damaged.any():
            for cells in rows.columns:
                hit = damaged & mask(pc.match_substring(cells.raw, REPLACEMENT))
                cells.causes[hit] = np.maximum(cells.causes[hit], Cause.UNDECODABLE.value)
        return rows

    def misfits(self, records: pa.BinaryArray) -> Mask:
        """The records that have bytes which are not valid in the encoding that is used."""
        return transcode(records, self._codec)[1]

    def utf8(self, record: bytes) -> bytes:
        """The record as `count_fields` and `locate` must be given it."""
        if self._takes_records_as_they_are:
            return record
        return bytes(transcode(pa.array([record]), self._codec)[0][0].as_py())

    @property
    def _takes_records_as_they_are(self) -> bool:
        return self.keeps_bytes and self._codec == "utf-8"

    @abstractmethod
    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        """The records are UTF-8, whatever the table's encoding."""

    def count_fields(self, record: bytes) -> int:
        """How many columns it would take to keep all of the record."""
        return len(self.types)

    def locate(self, record: bytes) -> Layout:
        return Layout([None] * len(self.types))

    def write(self, row: Sequence[Any]) -> bytes:
        """The record for a row of exact values. Raises ValueError where Hive fails on the row."""
        record = encode(self.serialize_exact(row), self._codec)
        self.stats.rows += 1
        self.stats.raw_bytes += len(record)
        return record

    def write_batch(self, columns: Sequence[pa.Array]) -> pa.BinaryArray:
        """The records that `write` would give. It is null for the rows that are left to that."""
        is_utf8 = self._codec == "utf-8"
        records = self.serialize_batch(columns) if is_utf8 else SerDe.serialize_batch(self, columns)
        self.stats.rows += len(records) - records.null_count
        self.stats.raw_bytes += pc.sum(pc.binary_length(records), min_count=0).as_py()
        return records

    def serialize_batch(self, columns: Sequence[pa.Array]) -> pa.BinaryArray:
        """An optional, faster form of `serialize_exact`, which may give null for any row."""
        return pa.nulls(len(columns[0]), pa.binary())

    def serialize_exact(self, row: Sequence[Any]) -> bytes:
        """The record in UTF-8. Raises DesignError if the table cannot be written at all."""
        raise DesignError(
            f"{self.label} can read but cannot write. Use another SerDe to write.", "serde"
        )


def _blame_the_encoding(cells: Cells) -> None:
    """UNDECODABLE tells the user to set an encoding, which does not help with this SerDe."""
    garbled = cells.causes == Cause.UNDECODABLE
    if garbled.any():
        cells.causes[garbled] = Cause.ENCODING_IGNORED
        for part in cells.parts:
            _blame_the_encoding(part)


def strings_only(table: Table, label: str) -> list[HiveType]:
    for column in table.columns:
        if column.type is not Primitive.STRING:
            raise DesignError(
                f"{label} supports only STRING columns, but {column.name!r} is {column.type}. "
                "Change the column to STRING.",
                "columns",
            )
    return [column.type for column in table.columns]
