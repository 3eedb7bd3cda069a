"""Trino 483, as it was seen to read."""

import re
from dataclasses import replace

from serdes.engines.differences import DAY, FAILS, MOMENT, DifferenceRules, ReadValue
from serdes.formats.delimited import lazy_simple
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.formats.json.strict_parser import Node
from serdes.formats.regex.serde import RegexSerDe
from serdes.model.partitions import partition_folder
from serdes.model.types import INTEGER_BITS, CharType, DecimalType, HiveType, Primitive
from serdes.storage.files import File
from serdes.values.arrays import mask, null_where
from serdes.values.encoding import ENCODING
from serdes.values.rule import Cells

_ROLLS = "rolls an impossible date or time over into a real one"
_FLOATS = (Primitive.FLOAT, Primitive.DOUBLE)


class TrinoDifferences(DifferenceRules):
    rounds = "rounds times to milliseconds, unless hive.timestamp-precision is raised"

    def ignored(self) -> dict[str, str]:
        return {ENCODING.key: "reads every file as UTF-8"}

    def amended(self, cells: Cells) -> Cells:
        if cells.type is Primitive.BOOLEAN and self.table.serde == RegexSerDe.class_name:
            return replace(cells, values=null_where(cells.values, mask(cells.raw.is_null())))
        return cells

    def of_file(self, file: File) -> str | None:
        depth = len(self.table.partition_columns)
        if depth and partition_folder(file.name, depth)[1]:
            return "skips a partition's subfolders, unless hive.recursive-directories is true"
        return None

    def of_field(self, field: ReadValue) -> str | None:
        if field.is_loose_base64:
            return "decodes text as base64 that Hive keeps as it is"
        escape = self.table.properties.get(lazy_simple.ESCAPE.key, "")[:1]
        is_regex = self.table.serde == RegexSerDe.class_name
        is_text = field.type is Primitive.STRING or isinstance(field.type, CharType)
        escaped = re.findall(f"(?s){re.escape(escape)}(.)", field.text) if escape else []
        if is_text and not is_regex and {"n", "r"} & set(escaped):
            return f"reads {escape}n and {escape}r as letters, and not as line ends"
        if self.moves_the_leap_day(field):
            return "keeps 29 February, which Hive 4.1 moves under timestamp.formats"
        return self._of_text(field)

    def _of_text(self, field: ReadValue) -> str | None:
        text = field.text.strip()
        if isinstance(field.type, DecimalType) and field.is_padded and not field.is_null:
            return "gives NULL for a decimal with spaces around it"
        if field.type is Primitive.DATE and field.is_null == bool(
            re.fullmatch(f"{DAY}( .*)?", text)
        ):
            return (
                _ROLLS if field.is_null else "gives NULL for a date with T or other text after it"
            )
        if field.type is Primitive.TIMESTAMP and field.is_null and re.fullmatch(MOMENT, text):
            return _ROLLS
        return self.of_stored(field)

    def of_stored(self, field: ReadValue) -> str | None:
        is_finer = field.type is Primitive.TIMESTAMP and field.fraction_digits > 3
        return self.rounds if is_finer else None

    def of_cast(self, field: ReadValue) -> str | None:
        text = field.text.strip()
        if field.type in INTEGER_BITS and re.fullmatch(r"[+-]?\.\d*", text) and not field.is_null:
            return "gives NULL for a fraction with no digit before its point"
        if field.type is Primitive.DATE and not field.is_null:
            return (
                None
                if re.fullmatch(f"{DAY}([ T].*)?", text)
                else "gives NULL for text after a date"
            )
        if field.type is Primitive.TIMESTAMP and not field.is_null:
            is_plain = re.fullmatch(rf"{DAY}([ T]([01]?\d|2[0-3]):\d+:[\d.]+([+-][\d:]+)?)?", text)
            keeps_the_day = str(field.value).endswith("00:00:00") and not re.search(
                r"[ T]0?0:00", text
            )
            if not is_plain and (keeps_the_day or not re.match(rf"{DAY}[ T]\d", text)):
                return "reads a time of day that Hive's cast drops, or gives NULL for it"
        return None

    @property
    def _is_openx(self) -> bool:
        return self.table.serde == OpenXJsonSerDe.class_name

    def of_json_line(self, line: str, node: Node) -> str | None:
        return (
            f"{FAILS} at a line that is not JSON" if node is None and not self._is_openx else None
        )

    def of_json_value(self, field: ReadValue, node: Node) -> str | None:
        type_, is_number = field.type, isinstance(node, bytes)
        if isinstance(type_, Primitive) and type_ in INTEGER_BITS and is_number:
            if abs(float(node)) >= 1 << INTEGER_BITS[type_] - 1 and str(field.value) != field.text:
                return (
                    "gives NULL for a number too large"
                    if self._is_openx
                    else f"{FAILS} at a number too large"
                )
        elif type_ is Primitive.STRING and field.value != field.text and not isinstance(node, str):
            return "spells numbers or keys otherwise than Hive"
        if self._is_openx:
            return self._of_text(field)
        if (type_ in INTEGER_BITS or type_ in _FLOATS) and not is_number:
            return f"{FAILS} at a number in quotes, or anything else that is no number"
        if type_ is Primitive.BOOLEAN and field.value != (field.text.lower() == "true"):
            return "reads everything but true as false"
        if (
            isinstance(type_, DecimalType)
            and field.is_null
            and re.fullmatch(r"[\d.eE+-]*\d", field.text)
        ):
            return f"{FAILS} at a decimal too large"
        if type_ is Primitive.BINARY:
            return "does not decode base64"
        found = self._of_text(field)
        is_unread = field.is_null and not found if type_ is Primitive.TIMESTAMP else False
        if is_unread or (type_ is Primitive.DATE and found):
            return f"{FAILS} at a date or time that it cannot read"
        return found

    def of_json_shape(self, type_: HiveType) -> str | None:
        return None if self._is_openx else f"{FAILS} at a value of another shape than its type"
