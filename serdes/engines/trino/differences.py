"""Where Trino 483 was observed to read differently from Hive."""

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

_ROLLS_OVER = "rolls an invalid date or time over to a valid one instead of returning NULL"
_FLOATS = (Primitive.FLOAT, Primitive.DOUBLE)


class TrinoDifferences(DifferenceRules):
    rounds = "rounds timestamps to milliseconds, unless you increase hive.timestamp-precision"

    def ignored(self) -> dict[str, str]:
        return {ENCODING.key: "ignores the encoding setting and reads every file as UTF-8"}

    def adjusted(self, cells: Cells) -> Cells:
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
            return "decodes some BINARY values as base64, while Hive keeps them unchanged"
        escape = self.table.properties.get(lazy_simple.ESCAPE.key, "")[:1]
        is_regex = self.table.serde == RegexSerDe.class_name
        is_text = field.type is Primitive.STRING or isinstance(field.type, CharType)
        escaped = re.findall(f"(?s){re.escape(escape)}(.)", field.text) if escape else []
        if is_text and not is_regex and {"n", "r"} & set(escaped):
            return f"reads {escape}n and {escape}r as the letters n and r instead of as line breaks"
        if self.moves_the_leap_day(field):
            return (
                "keeps 29 February, while Hive 4.1 changes it to 28 February when "
                "timestamp.formats is set"
            )
        return self._of_text(field)

    def _of_text(self, field: ReadValue) -> str | None:
        text = field.text.strip()
        if isinstance(field.type, DecimalType) and field.is_padded and not field.is_null:
            return "returns NULL for a decimal with spaces around it"
        if field.type is Primitive.DATE and field.is_null == bool(
            re.fullmatch(f"{DAY}( .*)?", text)
        ):
            return (
                _ROLLS_OVER
                if field.is_null
                else "returns NULL for a date that is followed by T or other text"
            )
        if field.type is Primitive.TIMESTAMP and field.is_null and re.fullmatch(MOMENT, text):
            return _ROLLS_OVER
        return self.of_stored(field)

    def of_stored(self, field: ReadValue) -> str | None:
        is_finer = field.type is Primitive.TIMESTAMP and field.fraction_digits > 3
        return self.rounds if is_finer else None

    def of_cast(self, field: ReadValue) -> str | None:
        text = field.text.strip()
        if field.type in INTEGER_BITS and re.fullmatch(r"[+-]?\.\d*", text) and not field.is_null:
            return (
                "returns NULL when it casts a number with no digit before the decimal point to "
                "an integer"
            )
        if field.type is Primitive.DATE and not field.is_null:
            return (
                None
                if re.fullmatch(f"{DAY}([ T].*)?", text)
                else "returns NULL for a date that is followed by other text"
            )
        if field.type is Primitive.TIMESTAMP and not field.is_null:
            is_plain = re.fullmatch(rf"{DAY}([ T]([01]?\d|2[0-3]):\d+:[\d.]+([+-][\d:]+)?)?", text)
            keeps_the_day = str(field.value).endswith("00:00:00") and not re.search(
                r"[ T]0?0:00", text
            )
            if not is_plain and (keeps_the_day or not re.match(rf"{DAY}[ T]\d", text)):
                return (
                    "either keeps a time of day that Hive's CAST drops, or returns NULL for the "
                    "value"
                )
        return None

    @property
    def _is_openx(self) -> bool:
        return self.table.serde == OpenXJsonSerDe.class_name

    def of_json_line(self, line: str, node: Node) -> str | None:
        return (
            f"{FAILS} on a line that is not valid JSON"
            if node is None and not self._is_openx
            else None
        )

    def of_json_value(self, field: ReadValue, node: Node) -> str | None:
        type_, is_number = field.type, isinstance(node, bytes)
        if isinstance(type_, Primitive) and type_ in INTEGER_BITS and is_number:
            if abs(float(node)) >= 1 << INTEGER_BITS[type_] - 1 and str(field.value) != field.text:
                return (
                    "returns NULL for a number that is too large for the column type"
                    if self._is_openx
                    else f"{FAILS} on a number that is too large for the column type"
                )
        elif type_ is Primitive.STRING and field.value != field.text and not isinstance(node, str):
            return "formats JSON numbers or keys differently from Hive when it reads them as text"
        if self._is_openx:
            return self._of_text(field)
        if (type_ in INTEGER_BITS or type_ in _FLOATS) and not is_number:
            return (
                f"{FAILS} when a numeric column gets a number in quotes, or any other value that "
                "is not a JSON number"
            )
        if type_ is Primitive.BOOLEAN and field.value != (field.text.lower() == "true"):
            return "reads every BOOLEAN value other than true as false"
        if (
            isinstance(type_, DecimalType)
            and field.is_null
            and re.fullmatch(r"[\d.eE+-]*\d", field.text)
        ):
            return f"{FAILS} on a decimal that is too large for the column type"
        if type_ is Primitive.BINARY:
            return "does not decode base64 in a BINARY column"
        found = self._of_text(field)
        is_unread = field.is_null and not found if type_ is Primitive.TIMESTAMP else False
        if is_unread or (type_ is Primitive.DATE and found):
            return f"{FAILS} on a date or timestamp that it cannot parse"
        return found

    def of_json_shape(self, type_: HiveType) -> str | None:
        return (
            None
            if self._is_openx
            else f"{FAILS} on a JSON value whose structure does not match the column type"
        )
