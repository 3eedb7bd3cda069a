"""The base class of the SerDes that have their own binary file format."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, BinaryIO, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from serdes.formats.binary.readers import ColumnReader, absent, read_fields, unread_values
from serdes.formats.serde import Rows, SerDe, Unselected
from serdes.model.binary_schema import FileSchema
from serdes.model.cause import Cause
from serdes.model.errors import DesignError
from serdes.model.file_layout import FileLayout
from serdes.model.property import Property
from serdes.model.table import Table
from serdes.storage.files import File
from serdes.storage.records import Records

CELLS_PER_BATCH = 200_000
SHOWN_ANYWAY = "Its rows are shown here so that you can convert the file, which fixes the problem."
_SYNONYMS = {"null": "none", "uncompressed": "none", "zstandard": "zstd"}
_SYNONYMS |= {"gzip": "zlib", "deflate": "zlib"}


class BinaryFile(Protocol):
    schema: FileSchema

    def __init__(self, file: File) -> None: ...

    def batches(self, wanted: Collection[int]) -> Iterator[tuple[list[pa.Array], float]]:
        """Every column, with nulls for those not wanted, and the share of the file read."""

    def layout(self) -> FileLayout: ...


class BinarySerDe(SerDe):
    """A subclass opens its files, and says which stored column each of the table's reads."""

    unselected: ClassVar[Unselected] = "not read"
    file_type: ClassVar[type[BinaryFile]]
    # Whether a file of no bytes has no rows. Otherwise Hive fails on it.
    takes_empty_files: ClassVar[bool] = True
    # The settings for writing.
    codec: ClassVar[Property | None] = None
    group_size: ClassVar[Property | None] = None
    bloom_columns: ClassVar[Property | None] = None

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.table = table
        self.names = [column.name for column in self.own_columns(table) or table.columns]
        self._last: tuple[FileSchema | None, list[ColumnReader]] = (None, [])

    @abstractmethod
    def match(self, schema: FileSchema) -> list[ColumnReader]:
        """How each of the table's columns is read from a file of this schema."""

    def obstacle(self, schema: FileSchema) -> str:
        return schema.obstacle

    def refusal(self, records: Records) -> str:
        """Why Hive returns none of these rows, if that is so."""
        obstacle = records.schema and self.obstacle(records.schema)
        return f"{records.file} {obstacle}. {SHOWN_ANYWAY}" if obstacle else ""

    def fields(self, schema: FileSchema) -> list[ColumnReader]:
        if self._last[0] is not schema:
            self._last = (schema, self.match(schema))
        return self._last[1]

    def records(self, file: File, wanted: Sequence[int] | None) -> Iterator[Records]:
        """With `wanted`, only the stored columns behind those columns are read."""
        if not file.size and self.takes_empty_files:
            return
        opened = self.file_type(file)
        schema, count = opened.schema, 0
        positions = set(range(len(schema.root.parts)))
        if wanted is not None:
            positions &= {self.fields(schema)[at].position for at in wanted}
        for columns, share in opened.batches(positions or {0}):
            data = pa.StructArray.from_arrays(columns, map(str, range(len(columns))))
            yield Records(file.name, np.arange(len(data)) + count + 1, data, schema, share)
            count += len(data)

    def read_stored(self, records: Records, wanted: Sequence[int]) -> Rows:
        if not records.schema:
            return self.deserialize_batch(records.data, wanted)
        self.stats.rows += len(records)
        fields, columns = self.fields(records.schema), records.data.flatten()
        unread = unread_values(records.schema.root, fields, columns)
        causes = np.zeros(len(records), np.uint8)
        for has_value in unread.values():
            causes[has_value] = Cause.UNREAD_COLUMN
        counts = Counter({name: int(has_value.sum()) for name, has_value in unread.items()})
        return Rows(read_fields([fields[at] for at in wanted], columns), causes, +counts)

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        """A line of text holds none of the columns."""
        columns = [absent(self.types[at])(records) for at in wanted]
        return Rows(columns, np.zeros(len(records), np.uint8))

    def prepare(self, columns: list[pa.Array]) -> Any:
        """Exact columns in the form that the writer takes."""
        return columns

    def writer(self, stream: BinaryIO) -> AbstractContextManager[Callable[[Any], None]]:
        """A function that takes what `prepare` gives. The file is whole once the context ends."""
        raise DesignError(
            f"We can read {self.containers[0]} but cannot write it. Write ORC, Parquet or Avro "
            "instead.",
            "serde",
        )

    @classmethod
    def codecs(cls) -> dict[str, str]:
        """The format's own word for each codec that is written, by the usual one."""
        return {_usual_name(choice): choice for choice in (cls.codec.choices if cls.codec else ())}

    def with_settings(
        self, *, codec: str | None = None, group_size: int | None = None, blooms: Sequence[str] = ()
    ) -> Table:
        """The table with these settings for writing."""
        changes: dict[str, str] = {}
        for prop, what, value in (
            (self.codec, "codecs", codec and self.codecs().get(_usual_name(codec), codec)),
            (
                self.group_size,
                "a custom stripe, row group or block size",
                "" if group_size is None else str(group_size),
            ),
            (self.bloom_columns, "bloom filters", ",".join(blooms)),
        ):
            if value and not prop:
                raise DesignError(f"We cannot write {self.label} with {what}.", "serde")
            changes |= {prop.key: value} if prop and value else {}
        return replace(self.table, table_properties={**self.table.table_properties, **changes})

    def chosen_codec(self) -> str:
        assert self.codec
        value, codecs = self.codec.value(self.table.properties), self.codecs()
        if _usual_name(value) not in codecs:
            raise DesignError(
                f"We cannot write {self.label} with the codec {value}. Use one of: "
                f"{', '.join(codecs)}.",
                self.codec.key,
            )
        return codecs[_usual_name(value)]

    def chosen_group_size(self) -> int:
        assert self.group_size
        value = self.group_size.value(self.table.properties)
        if not value.isdecimal() or not 1024 <= int(value[:12]) < 2**31:
            raise DesignError(
                f"{self.group_size.key} must be from 1,024 bytes to 2 GB.", self.group_size.key
            )
        return int(value)

    def chosen_bloom_columns(self) -> list[int]:
        assert self.bloom_columns
        listed = self.bloom_columns.value(self.table.properties).lower().split(",")
        names = [name.strip() for name in listed if name.strip()]
        for name in set(names) - set(self.names):
            raise DesignError(
                f"There is no column {name!r} for a bloom filter. The table has: "
                f"{', '.join(self.names)}.",
                self.bloom_columns.key,
            )
        return [self.names.index(name) for name in dict.fromkeys(names)]


def _usual_name(codec: str) -> str:
    return _SYNONYMS.get(codec.lower(), codec.lower())
