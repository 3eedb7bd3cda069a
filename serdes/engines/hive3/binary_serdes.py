"""ORC, Parquet and Avro, as the libraries in Hive 3.1 read them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from serdes.engines.hive3 import orc_conversions
from serdes.engines.hive3.calendars import as_printed, as_stored
from serdes.engines.hive3.values import of_era
from serdes.formats.avro import serde as avro
from serdes.formats.avro.file import AvroFile
from serdes.formats.avro.resolution import Resolution
from serdes.formats.avro.schema import AvroType
from serdes.formats.binary import readers
from serdes.formats.binary.conversions import FLOATS, Conversion, chain, is_text, printed
from serdes.formats.binary.readers import ColumnReader, Reader
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.orc import serde as orc
from serdes.formats.orc.file import OrcFile
from serdes.formats.orc.tail import INSTANT
from serdes.formats.parquet import serde as parquet
from serdes.formats.parquet.matching import Matching
from serdes.formats.parquet.schema import INT96
from serdes.formats.rcfile import serde as rcfile
from serdes.formats.rcfile.lazy_binary import parse_field
from serdes.model.binary_schema import Calendar, FileSchema, FileType
from serdes.model.cause import Cause
from serdes.model.property import Property
from serdes.model.table import Table
from serdes.model.types import (
    ArrayType,
    DecimalType,
    HiveType,
    MapType,
    Primitive,
    ScalarType,
    UnionType,
    children,
    walk,
)
from serdes.storage.files import File
from serdes.values.calendar import format_timestamp
from serdes.values.java_numbers import wrapped
from serdes.values.nested import as_struct
from serdes.values.rule import Parsed

POSITIONAL = Property(
    key="orc.force.positional.evolution",
    label="Match columns by position",
    help="Matches columns by position instead of by name.",
    control="flag",
    default="false",
)
_TIMES = (Primitive.DATE, Primitive.TIMESTAMP)
_ZSTD = "is compressed with Zstandard, which Hive 3 cannot read in this format"


def _only_gregorian(schema: FileSchema) -> FileSchema:
    return replace(schema, calendar=Calendar.GREGORIAN, old_times=False)


class _OrcFile(OrcFile):
    def _schema(self) -> FileSchema:
        schema = super()._schema()
        if any(each.kind == INSTANT for each in schema.root.walk()):
            return replace(schema, obstacle=f"has the type {INSTANT}, so Hive 3 fails on it")
        return replace(schema, obstacle=_ZSTD) if self._tail.codec == "zstd" else schema


class OrcSerde(orc.OrcSerde):
    summary = "Matches columns and struct fields by name. Most types are converted."
    properties = (
        *(POSITIONAL, orc.CASE_SENSITIVE, orc.COMPRESS, orc.STRIPE_SIZE, orc.BLOOM_COLUMNS),
    )
    file_type = _OrcFile
    conversion = staticmethod(orc_conversions.conversion)

    def __init__(self, table: Table) -> None:
        BinarySerDe.__init__(self, table)

    def match(self, schema: FileSchema) -> list[ColumnReader]:
        def column(type_: HiveType, stored: FileType) -> Reader:
            return readers.or_failing(
                stored, type_, lambda: self._reader(schema.calendar, 0, type_, stored)
            )

        columns = dict(zip(self.names, self.types, strict=True))
        if POSITIONAL.is_on(self.table.properties):
            rule = f"With {POSITIONAL.key}, Hive 3 matches ORC columns by position."
        elif all(re.fullmatch(r"_col\d+", part.name) for part in schema.root.parts):
            rule = "The file has no column names, so Hive 3 matches them by position."
        else:
            fold: Callable[[str], str] = (
                str if orc.CASE_SENSITIVE.is_on(self.table.properties) else str.lower
            )
            rule = (
                "Hive 3 matches ORC columns by name, and turns the table's names to lower case. "
                f"To ignore the letter case, set {orc.CASE_SENSITIVE.key} to false."
            )
            return readers.by_name(schema.root, columns, fold, column, rule)
        return readers.by_position(schema.root, columns, column, rule)


class _Matching(Matching):
    refuses_bare_times = False

    def conversion(self, stored: FileType, type_: ScalarType) -> Conversion | None:
        """Only integers and FLOAT are converted to another kind of number."""
        source = stored.scalar
        if isinstance(source, DecimalType):
            is_kept = "as int" not in stored.kind and isinstance(type_, DecimalType)
        elif source in FLOATS:
            is_kept = type_ in (source, Primitive.DOUBLE)
        else:
            is_kept = (type_ is Primitive.TIMESTAMP) == (stored.kind == INT96)
        if not is_kept and not is_text(type_):
            return None
        if stored.kind == INT96:
            # Hive 4 writes an INT96 as Julian, even where the file's dates are not.
            is_hives = self._schema.calendar is not Calendar.UNNAMED
            times = as_stored(Calendar.JULIAN if is_hives else Calendar.UNNAMED)
            as_text = printed(type_, lambda time: format_timestamp(*time))
            return chain(times, as_text) if is_text(type_) else times
        if source is Primitive.DATE:
            return as_stored(self._schema.calendar) if type_ is source else None
        return super().conversion(stored, type_)


class ParquetHiveSerDe(parquet.ParquetHiveSerDe):
    matching = _Matching


class _AvroFile(AvroFile):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        if self._codec == "zstandard":
            self.schema = replace(self.schema, obstacle=_ZSTD)


class _Resolution(Resolution):
    def __init__(self, schema: FileSchema) -> None:
        super().__init__(_only_gregorian(schema))
        self._calendar = schema.calendar

    def conversion(
        self, stored: AvroType, wanted: AvroType, *, described: bool
    ) -> Conversion | None:
        if wanted.base == "float" != stored.base and wanted.takes_null:
            return None  # Avro 1.8 promotes a whole number to a float only outside a union.
        # Avro 1.8 does not know an enum's default.
        own = {key: value for key, value in wanted.own.items() if key != "default"}
        found = super().conversion(stored, replace(wanted, own=own), described=described)
        return (
            found and chain(found, as_stored(self._calendar)) if wanted.scalar in _TIMES else found
        )


class AvroSerDe(avro.AvroSerDe):
    file_type = _AvroFile

    def match(self, schema: FileSchema) -> list[ColumnReader]:
        assert isinstance(schema.root, AvroType)
        return _Resolution(schema).fields(schema.root, self._root)


class LazyBinaryColumnarSerDe(rcfile.LazyBinaryColumnarSerDe):
    @staticmethod
    def parse(data: bytes, type_: HiveType) -> Parsed:
        value, cause = parse_field(data, type_)
        shown = _without_eras(value, type_)
        return shown, cause if shown is value or shown == value else max(cause, Cause.REINTERPRETED)


def _without_eras(value: Any, type_: HiveType) -> Any:
    """Bytes of another type often come out as a date before the year 1."""
    if value is None or not any(part in _TIMES for part in walk(type_)):
        return value
    match type_:
        case Primitive.DATE:
            return wrapped(as_printed(value), 32)
        case Primitive.TIMESTAMP:
            return of_era((value, Cause.NONE))[0]
        case ArrayType(element):
            return [_without_eras(item, element) for item in value]
        case MapType():
            return [tuple(map(_without_eras, pair, children(type_))) for pair in value]
    fields = as_struct(type_) if isinstance(type_, UnionType) else type_
    return tuple(map(_without_eras, value, children(fields)))
