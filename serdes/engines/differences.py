"""The base class for the rules that say where an engine reads differently from Hive."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from serdes.formats.delimited import lazy_simple
from serdes.formats.json.strict_parser import Node
from serdes.model.partitions import NULL_VALUE
from serdes.model.table import Table
from serdes.model.types import HiveType, Primitive, ScalarType
from serdes.storage.files import File
from serdes.values.rule import Cells

DAY = r"(\d+)-(\d+)-(\d+)"
MOMENT = rf"{DAY} \d+:\d+:\d+(\.\d{{1,9}})?"
FAILS = "fails the query"
MISSES = "does not find the partition in a folder"


@dataclass(frozen=True)
class ReadValue:
    """A scalar's text, and what Hive makes of it, as `serdes.read` gives that."""

    type: ScalarType
    text: str
    value: object

    @property
    def is_null(self) -> bool:
        return self.value is None

    @property
    def is_padded(self) -> bool:
        return self.text != self.text.strip()

    @property
    def is_loose_base64(self) -> bool:
        """Hive 4 keeps such text as it is, where older code decodes what it can."""
        is_kept = self.value == base64.b64encode(self.text.encode(errors="replace")).decode()
        return (
            self.type is Primitive.BINARY
            and is_kept
            and bool(re.fullmatch(r"[\w\s+/=-]+", self.text, re.ASCII))
        )

    @property
    def fraction_digits(self) -> int:
        return len(str(self.value).partition(".")[2])


class DifferenceRules:
    """Each method returns a phrase that follows the engine's name, and may start with FAILS."""

    # Whether it runs Hive's own RegexSerDe, which fails at an absent group for a VARCHAR.
    has_hives_regex: ClassVar[bool] = False

    def __init__(self, table: Table, spellings: Mapping[str, str]) -> None:
        """`spellings` has the names that the export gives to columns, where those differ."""
        self.table, self.spellings = table, spellings

    def ignored(self) -> dict[str, str]:
        """The table's properties that this engine ignores, each with its cause."""
        return {}

    def moves_the_leap_day(self, field: ReadValue) -> bool:
        has_patterns = lazy_simple.TIMESTAMP_FORMATS.key in self.table.properties
        return has_patterns and "-02-28 " in str(field.value) and "28" not in field.text[:10]

    def adjusted(self, cells: Cells) -> Cells:
        """From Hive's reading of the exported table to this engine's, where a rule will not do."""
        return cells

    def of_file(self, file: File) -> str | None:
        return None

    def of_folder(self, name: str, field: ReadValue) -> str | None:
        """For a partition's value, in a folder that spells its column as `name`."""
        is_bad = field.is_null and field.text != NULL_VALUE
        return (
            f"{FAILS} when a partition value is not valid for the type of its column"
            if is_bad
            else None
        )

    def of_field(self, field: ReadValue) -> str | None:
        """For delimited text, and a regex's groups."""
        return None

    def of_stored(self, field: ReadValue) -> str | None:
        return None

    def of_stored_name(self, name: str, stored_name: str) -> str | None:
        """For a column that Hive reads from the file's column `stored_name`."""
        return None

    def of_cast(self, field: ReadValue) -> str | None:
        """For the text that a view's steps hand to its cast."""
        return None

    def of_json_line(self, line: str, node: Node) -> str | None:
        """`node` is None for a line that is not strict JSON."""
        return None

    def of_json_key(self, name: str, key: str, *, is_column: bool) -> str | None:
        """For a key that Hive reads under another spelling."""
        return None

    def of_json_value(self, field: ReadValue, node: Node) -> str | None:
        return None

    def of_json_shape(self, type_: HiveType) -> str | None:
        """For a value that is not the array or object which its type wants."""
        return None
