"""RCFile's two SerDes. Both match columns by position, and take every type from the table."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import ClassVar

from serdes.formats.binary.readers import ColumnReader, Reader, absent
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.delimited import lazy_simple as lazy
from serdes.formats.rcfile.lazy_binary import parse_field
from serdes.model.binary_schema import FileSchema
from serdes.model.table import LAZY_SIMPLE, TEXTFILE, Table
from serdes.storage.rcfile import RcFile
from serdes.values.rule import Rule
from serdes.values.scalars import exact_type

NO_TYPES = (
    "An RCFile does not store its column types, so the table must have the same types that the "
    "file was written with."
)


class _RcSerDe(BinarySerDe):
    containers = ("RCFILE",)
    file_type = RcFile
    takes_empty_files = False

    def match(self, schema: FileSchema) -> list[ColumnReader]:
        return [
            ColumnReader(at, self.reader(at))
            if at < len(schema.root.parts)
            else ColumnReader(None, absent(type_))
            for at, type_ in enumerate(self.types)
        ]

    @abstractmethod
    def reader(self, column: int) -> Reader: ...


class ColumnarSerDe(_RcSerDe):
    class_name = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe"
    label = "RCFile (text)"
    summary = (
        "Reads an RCFile whose columns are stored as text, with the same rules as "
        "LazySimpleSerDe. It cannot write."
    )
    properties = (
        *(lazy.COLLECTION_DELIM, lazy.MAPKEY_DELIM, lazy.NULL_FORMAT, lazy.ESCAPE),
        *(lazy.TIMESTAMP_FORMATS, lazy.NESTING_24, lazy.NESTING_154),
    )
    text_serde: ClassVar[type[lazy.LazySimpleSerDe]] = lazy.LazySimpleSerDe

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        as_text = type("Text", (self.text_serde,), {"values": self.values, "starts_buffer": False})
        self._text: lazy.LazySimpleSerDe = as_text(
            replace(table, serde=LAZY_SIMPLE, stored_as=TEXTFILE)
        )

    def reader(self, column: int) -> Reader:
        return self._text.readers[column]


class LazyBinaryColumnarSerDe(_RcSerDe):
    class_name = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"
    label = "RCFile (binary)"
    summary = f"The default SerDe for STORED AS RCFILE. {NO_TYPES} It cannot write."
    parse = staticmethod(parse_field)

    def reader(self, column: int) -> Reader:
        type_ = self.types[column]
        return Rule(
            type_, exact_type(type_), partial(self.parse, type_=type_), accepts=NO_TYPES
        ).read
