"""Two SerDes on the public base. Their Java versions are in `java`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from serdes.formats.custom.record_serde import RecordSerDe, Values
from serdes.formats.serde import strings_only
from serdes.model.table import Table
from serdes.model.types import HiveType
from serdes.values.encoding import ENCODING

EXAMPLES_JAR = "serde-playground-serdes.jar"


class _JavaBackedSerDe(RecordSerDe):
    properties = (ENCODING,)
    jar = EXAMPLES_JAR
    setup = (
        "This class is not part of Hive. Get the Maven project that implements it from the "
        "app or with `serdes java-project`. Build it, and install the jar as its README "
        "describes."
    )
    read_as = "its Java implementation on Hive 4.1"

    def describe_row(self, table: Table) -> list[HiveType]:
        return strings_only(table, self.label)


def _named(entries: Iterable[str], separator: str) -> Iterator[tuple[str | None, str]]:
    for entry in filter(None, entries):
        name, found, value = entry.partition(separator)
        yield (name.lower(), value) if found else (None, entry)


class KeyValueSerDe(_JavaBackedSerDe):
    class_name = "serdeplayground.KeyValueSerDe"
    label = "KeyValueSerDe"
    summary = (
        "Reads key=value pairs that are separated by spaces, with no quoting. It supports only "
        "STRING columns and cannot write."
    )

    def deserialize(self, record: str) -> Values:
        return _named(re.split(r"\s+", record, flags=re.ASCII), "=")


class ColumnarMapSerDe(_JavaBackedSerDe):
    class_name = "serdeplayground.ColumnarMapSerDe"
    label = "ColumnarMapSerDe"
    summary = (
        "Each entry is a name, Ctrl-B and a value, and entries are separated by Ctrl-A. It "
        "supports only STRING columns."
    )

    def deserialize(self, record: str) -> Values:
        return _named(record.split("\x01"), "\x02")

    def serialize(self, row: dict[str, Any]) -> str:
        return "\x01".join(f"{name}\x02{value}" for name, value in row.items() if value is not None)
