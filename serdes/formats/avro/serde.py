"""AvroSerDe: the table has a schema of its own, and each file is resolved against it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, BinaryIO

import pyarrow as pa

from serdes.formats.avro.file import PACKERS, AvroFile
from serdes.formats.avro.resolution import Resolution
from serdes.formats.avro.schema import NAME, AvroType, hive_type, parse_schema, schema_for
from serdes.formats.avro.writing import avro_writer, blocks_of
from serdes.formats.binary.readers import ColumnReader
from serdes.formats.binary.serde import BinarySerDe
from serdes.model.binary_schema import FileSchema
from serdes.model.errors import DesignError, PreviewError
from serdes.model.property import Property
from serdes.model.table import Column, Table
from serdes.model.types import HiveType

LITERAL = Property(
    key="avro.schema.literal",
    label="Schema",
    help=(
        "The table's Avro schema, as JSON. It replaces the column list, and can contain "
        "upper-case names, default values, aliases and enums."
    ),
    control="document",
)
CODEC = Property(
    key="avro.output.codec",
    label="Codec for writing",
    help=(
        "The compression codec for new files. It does not affect reading, because each file "
        "records its own codec."
    ),
    control="choice",
    default="null",
    choices=tuple(PACKERS),
    rare=True,
)
BLOCK_SIZE = Property(
    key="avro.mapred.sync.interval",
    label="Block size for writing",
    help=(
        "The block size in bytes, before compression. It applies only to files that this tool "
        "writes."
    ),
    control="count",
    default="64000",
    rare=True,
)
_URL = "avro.schema.url"


class AvroSerDe(BinarySerDe):
    class_name = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
    label = "Avro"
    summary = (
        "Matches fields by exact name. A number can be read as a wider numeric type. All other "
        "types must be the same in the file and the table."
    )
    properties = (LITERAL, CODEC, BLOCK_SIZE)
    containers = ("AVRO",)
    unselected = "parsed"
    file_type = AvroFile
    codec, group_size = CODEC, BLOCK_SIZE

    def __init__(self, table: Table) -> None:
        self._root = _literal(table) or _from_columns(table)
        super().__init__(table)

    def describe_row(self, table: Table) -> list[HiveType]:
        return list(map(hive_type, self._root.parts))

    @classmethod
    def own_columns(cls, table: Table) -> tuple[Column, ...]:
        root = _literal(table)
        return tuple(Column(part.name, hive_type(part)) for part in (root.parts if root else ()))

    def match(self, schema: FileSchema) -> list[ColumnReader]:
        assert isinstance(schema.root, AvroType)
        return Resolution(schema).fields(schema.root, self._root)

    def prepare(self, columns: list[pa.Array]) -> Any:
        return blocks_of(columns, self._root, self.chosen_group_size())

    def writer(self, stream: BinaryIO) -> AbstractContextManager[Callable[[Any], None]]:
        return avro_writer(stream, self._root, self.chosen_codec())


def _literal(table: Table) -> AvroType | None:
    if LITERAL.key not in table.properties:
        return None
    try:
        root = parse_schema(table.properties[LITERAL.key])
        for each in root.walk():
            if each.name and not NAME.fullmatch(each.name):
                raise ValueError(f"{each.name!r} is not a valid name")
    except (ValueError, DesignError) as error:
        raise DesignError(f"Hive refuses {LITERAL.key}: {error}.", LITERAL.key) from None
    return root


def _from_columns(table: Table) -> AvroType:
    if _URL in table.properties:
        raise PreviewError(
            f"We cannot preview a table that uses {_URL}, because we do not open URLs. Put the "
            f"schema in {LITERAL.key} instead.",
            LITERAL.key,
        )
    try:
        return schema_for(table.name, {column.name: column.type for column in table.columns})
    except ValueError as error:
        raise DesignError(f"Hive refuses this Avro table: {error}.", "columns") from None
