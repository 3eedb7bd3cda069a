"""Where Spark 4.3, with the SerDes of Hive 2.3, was observed to read differently from Hive."""

import re

from serdes.ddl.time_formats import time_formats
from serdes.engines.differences import DAY, FAILS, DifferenceRules, ReadValue
from serdes.formats.delimited import lazy_simple
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.formats.json.strict_parser import Node
from serdes.model.file_properties import FOOTER, HEADER
from serdes.model.partitions import NULL_VALUE
from serdes.model.table import LAZY_SIMPLE
from serdes.model.types import INTEGER_BITS, CharType, DecimalType, Primitive
from serdes.storage.codecs import codec_of
from serdes.storage.files import File
from serdes.values.encoding import ENCODING
from serdes.values.times import hive_date

_ROLLS_OVER = "rolls an invalid date or time over to a valid one instead of returning NULL"
_JAVA_DAY = r"\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])"
_CLOCK = r"([01]?\d|2[0-3]):[0-5]?\d(:[0-5]?\d(\.\d*)?)?"
_ZONE = r" ?(Z|UTC|[+-]\d\d:?\d\d)"
MISSING_DAYS = r"1582-10-(0[5-9]|1[0-4])"


class SparkDifferences(DifferenceRules):
    has_hives_regex = True

    def ignored(self) -> dict[str, str]:
        found = {
            HEADER.key: "returns header lines as rows",
            FOOTER.key: "returns footer lines as rows",
        }
        if self.table.serde != LAZY_SIMPLE and "Json" not in self.table.serde:
            found[ENCODING.key] = (
                "ignores the encoding setting with this SerDe and reads the file as UTF-8"
            )
        return found

    def of_file(self, file: File) -> str | None:
        codec = codec_of(file.name)
        return (
            (
                f"{FAILS} or reads the compressed bytes as text, unless a codec for {codec.suffix} "
                "is installed"
            )
            if codec and codec.needs
            else None
        )

    def of_folder(self, name: str, field: ReadValue) -> str | None:
        is_marker = field.text == NULL_VALUE and field.type is Primitive.STRING
        if is_marker and "Json" not in self.table.serde:
            return f"returns the text {NULL_VALUE} instead of NULL"
        return super().of_folder(name, field)

    def of_field(self, field: ReadValue) -> str | None:
        if field.is_loose_base64:
            return "decodes some BINARY values as base64, while Hive keeps them unchanged"
        is_lazy, text = "Regex" not in self.table.serde, field.text
        if (
            isinstance(field.type, DecimalType)
            and is_lazy
            and field.is_padded
            and not field.is_null
        ):
            return "returns NULL for a decimal with spaces around it"
        if field.type is Primitive.DATE and field.is_null == bool(re.fullmatch(_JAVA_DAY, text)):
            return (
                _ROLLS_OVER
                if field.is_null
                else "returns NULL for a date that is not exactly in the form yyyy-MM-dd"
            )
        if field.type is Primitive.TIMESTAMP:
            is_read = re.fullmatch(rf"{_JAVA_DAY} \d+:\d+:\d+(\.\d{{1,9}})?", text.strip())
            has_patterns = lazy_simple.TIMESTAMP_FORMATS.key in self.table.properties
            if self.moves_the_leap_day(field):
                return (
                    "keeps 29 February, while Hive 4.1 changes it to 28 February when "
                    "timestamp.formats is set"
                )
            if is_read and field.is_null:
                return _ROLLS_OVER
            is_local = re.fullmatch(rf"{DAY}T[\d:.]+", text)
            has_t = any("'T'" in each for each in time_formats(self.table))
            if not is_read and not field.is_null and (not has_patterns or (is_local and not has_t)):
                return "returns NULL for a timestamp with a T between the date and the time"
        if field.type in (Primitive.DATE, Primitive.TIMESTAMP) and re.match(MISSING_DAYS, text):
            return "adds ten days to dates from 5 to 14 October 1582"
        return self.of_stored(field)

    def of_stored(self, field: ReadValue) -> str | None:
        is_finer = field.type is Primitive.TIMESTAMP and field.fraction_digits > 6
        return "truncates timestamps to microseconds" if is_finer else None

    def of_cast(self, field: ReadValue) -> str | None:
        text = field.text.strip()
        if field.type in INTEGER_BITS and re.fullmatch(r"[+-]?\.\d*", text) and not field.is_null:
            return (
                "returns NULL when it casts a number with no digit before the decimal point to "
                "an integer"
            )
        if field.type in (Primitive.FLOAT, Primitive.DOUBLE) and field.is_null:
            return (
                "reads inf and nan as numbers, in upper or lower case"
                if re.fullmatch(r"(?i)[+-]?inf(inity)?|nan", text)
                else None
            )
        return self._of_time(field)

    def _of_time(self, field: ReadValue) -> str | None:
        """Spark's own parser, which casts and its JSON reader share."""
        if field.type not in (Primitive.DATE, Primitive.TIMESTAMP):
            return None
        text = field.text.strip()
        if field.is_null and re.fullmatch(r"\d{4}(-(0?[1-9]|1[0-2]))?", text):
            return "reads a year alone, or a year and month, as the first day of that period"
        rest = "[ T].*" if field.type is Primitive.DATE else f"[ T]{_CLOCK}(?P<zone>{_ZONE})?"
        found = re.fullmatch(rf"(?P<day>{_JAVA_DAY})(?P<time>{rest})?", text)
        if not found:
            return None if field.is_null else "returns NULL for a date or timestamp in this format"
        if field.is_null:
            is_real = hive_date(found["day"].encode())[0] is not None
            return "reads a date or timestamp for which Hive returns NULL" if is_real else None
        if field.type is Primitive.TIMESTAMP and found["time"]:
            is_dropped = str(field.value).endswith(" 00:00:00") and not re.match(
                ".0?0:00", found["time"]
            )
            shifts = (
                re.search("[1-9]", found["zone"] or "")
                and self.table.serde != OpenXJsonSerDe.class_name
                and not time_formats(self.table)
            )
            if is_dropped or shifts:
                return "uses a time of day or a time zone offset that Hive ignores"
        return self.of_stored(field)

    def of_json_line(self, line: str, node: Node) -> str | None:
        return None if line.strip() else "skips blank lines, while Hive returns a row for each one"

    def of_json_key(self, name: str, key: str, *, is_column: bool) -> str | None:
        spelling = self.spellings.get(name, name) if is_column else name
        return (
            None
            if key == spelling
            else (
                "matches JSON keys exactly, including letter case, so it does not read the key "
                f'"{key}"'
            )
        )

    def of_json_value(self, field: ReadValue, node: Node) -> str | None:
        type_, is_number = field.type, isinstance(node, bytes)
        if type_ is Primitive.STRING or isinstance(type_, CharType):
            text = str(field.value).rstrip(" ") if isinstance(type_, CharType) else field.value
            return (
                None
                if text in (field.text, field.text.rstrip(" "))
                else (
                    "keeps text and numbers exactly as they are written in the file, while Hive "
                    "changes them"
                )
            )
        if isinstance(type_, DecimalType):
            is_grouped = re.fullmatch(r"-?\d+(,\d+)+(\.\d+)?", field.text)
            differs = is_grouped if field.is_null else field.is_padded
            return (
                "accepts commas in a decimal, but does not accept spaces around it"
                if differs
                else None
            )
        if type_ is Primitive.TIMESTAMP and re.fullmatch(r"\d+", field.text) and is_number:
            is_same = not field.is_null and len(field.text) <= 10
            return None if is_same else "reads a JSON number as seconds since 1970"
        if type_ in (Primitive.DATE, Primitive.TIMESTAMP):
            return self._of_time(field)
        fits = {
            Primitive.BOOLEAN: isinstance(node, bool),
            Primitive.BINARY: bool(re.fullmatch(r"([\w+/=]{4})*", field.text)),
            **dict.fromkeys(INTEGER_BITS, is_number and field.text == str(field.value)),
        }.get(type_, is_number or field.text in ("NaN", "Infinity", "-Infinity"))
        return (
            None
            if fits or field.is_null
            else f"returns NULL for a JSON value that is not a plain {type_} value"
        )
