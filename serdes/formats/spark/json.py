"""USING json: keys match columns in exact case, and a value that does not fit is NULL."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from serdes.formats.json.hive_json import HCatalogJsonSerDe, jackson_string
from serdes.formats.json.strict_parser import (
    Node,
    NotJsonError,
    Pairs,
    is_too_deep,
    parse_strictly,
    spell,
)
from serdes.formats.keyed import BadRecordError, JsonLinesSerDe, KeyedSerDe
from serdes.formats.serde import RecordError, Rows
from serdes.formats.spark import source
from serdes.formats.spark.json_record import JsonRecord
from serdes.formats.spark.nested import check_field_names, with_padded_maps
from serdes.formats.trees import Fields, Match, Trees, cause_of_rest
from serdes.model.cause import Cause
from serdes.model.errors import InputError, PreviewError
from serdes.model.property import Property
from serdes.model.table import HIVE_JSON, TEXTFILE, Table
from serdes.model.types import ArrayType, CharType, MapType, Primitive, ScalarType, walk
from serdes.storage.lines import Framing, check_record_size
from serdes.storage.records import Records
from serdes.values.arrays import Indices, matches
from serdes.values.encoding import ENCODING, REPLACEMENT, encode
from serdes.values.rule import Cells, Rule
from serdes.values.spark.scalars import json_rule, reprinted

# Not an option of Spark. The DDL has the key as the column's name, which we keep in lower case.
KEYS = Property(
    key="key.",
    label="Keys with capital letters",
    help=(
        "Spark matches keys in exact case. For a column whose key has capital letters, give the "
        "key. The exported DDL then spells the column that way."
    ),
    control="pairs",
)
MULTI_LINE = Property(
    key="multiLine",
    label="One JSON value in each file",
    help="Reads each file as one object or one array of objects, over any number of lines.",
    control="flag",
    default="false",
)
_SWITCHES = (
    "allowComments allowUnquotedFieldNames allowNumericLeadingZeros allowUnquotedControlChars "
    "allowBackslashEscapingAnyCharacter"
).split()
_NO_UTF16 = "We cannot preview JSON in UTF-16 with Spark's reader. Convert the files to UTF-8."
_WIDE_START = r"(?s)(?:\xff\xfe|\xfe\xff|\x00)?[\[{]\x00.*|\xfe\xff\x00[\[{].*"
_CHARACTER = {"ascii": r"[\x00-\x7f]"}
_CHARACTER["utf-8"] = r"(?:[\x00-\x7f]|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2,3})"
_BOM = "\ufeff".encode()


class _SparkTrees(Trees):
    def __init__(
        self,
        rule: Callable[[ScalarType, type], Rule],
        *,
        spell_all: bool,
        is_permissive: bool,
        reprints: bool,
    ) -> None:
        super().__init__(spell_all=spell_all)
        self._rule, self._reprints = rule, reprints
        self.spoiled_by_a_null = (ArrayType, MapType) if is_permissive else (object,)

    def rule(self, type_: ScalarType, kind: type) -> Rule:
        return self._rule(type_, kind)

    def in_a_string(self, text: bytes) -> Node:
        if not self._reprints:
            return text.decode()
        return spell(super().in_a_string(text), reprinted, jackson_string)

    def match(self, fields: Fields, keys: Sequence[Any]) -> Match:
        last = {key: at for at, key in enumerate(keys)}
        chosen = [last.pop(name, -1) for name, _ in fields]
        return Match(chosen, list(last), cause=cause_of_rest(keys, chosen, list(last)))

    def entries(self, pairs: Pairs) -> Pairs:
        """A map keeps a repeated key."""
        return pairs

    def merge_keys(self, keys: Cells, owners: Indices) -> Indices:
        return np.arange(len(owners))


class JsonFileFormat(source.TextSource, JsonLinesSerDe):
    class_name = source.PACKAGE + "json.JsonFileFormat"
    provider = "json"
    label = "Spark JSON"
    summary = (
        "Spark's own JSON reader (USING json). Keys must match columns in exact case, and a "
        "value of the wrong type is NULL. Only Spark has it."
    )
    properties = (
        *(KEYS, MULTI_LINE, source.MODE, source.CHARSET, source.LINE_SEP),
        *(source.DATE_FORMAT, source.TIMESTAMP_FORMAT),
    )
    has_exact_fields = True
    declined = {  # noqa: RUF012
        **source.TEXT_OPTIONS,
        **dict.fromkeys(_SWITCHES, "false"),
        **dict.fromkeys(("allowSingleQuotes", "allowNonNumericNumbers"), "true"),
        **dict.fromkeys(("maxNestingDepth", "maxNumLen", "maxStringLen"), ""),
    }
    containers = (TEXTFILE,)
    keeps_bytes = True

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        check_field_names(table)
        self.row_fields = list(zip(self.column_names(table), self.types, strict=True))
        self._multiline = self._is_on(MULTI_LINE)
        # With an encoding, Spark decodes the line first, and no longer has a value's own bytes.
        self._is_decoded = any(map(source.CHARSET.covers, self._options))
        self._rule = functools.cache(
            functools.partial(json_rule, formats=self._formats, reprints=self._is_decoded)
        )
        if self._codec.startswith("utf-16"):
            raise PreviewError(_NO_UTF16, source.CHARSET.key)
        if self._codec != "utf-8" and not (self._multiline or self._line_sep):
            raise source.unreadable(source.LINE_SEP, f"is missing, which {self._charset} needs")
        for column in table.columns:
            for type_ in walk(column.type):
                if isinstance(type_, MapType) and not has_text_keys(type_):
                    raise PreviewError(
                        f"We cannot preview the column {column.name!r}, because Spark's JSON "
                        "reader works only with text keys in a map. Change the key to STRING.",
                        "columns",
                    )
                if type_ in (Primitive.DATE, Primitive.TIMESTAMP):
                    self._rule(type_, str)

    @classmethod
    def column_names(cls, table: Table) -> list[str]:
        keys = KEYS.pairs(table.properties)
        spelt = {key.lower(): key for name, key in keys.items() if name.lower() == key.lower()}
        return [spelt.get(column.name, column.name) for column in table.columns]

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        if (charset := source.CHARSET.value(cls.options(table))).upper() == "UTF-8":
            return replace(table, serde=HIVE_JSON, serde_properties={})
        settings = {ENCODING.key: charset}
        return replace(table, serde=HCatalogJsonSerDe.class_name, serde_properties=settings)

    def framing(self) -> Framing:
        """A blank line gives no row, and an array gives a row for each of its objects."""
        is_split = self._line_sep and not self._multiline
        delimiter = encode((self._line_sep or "").encode(), self._codec) if is_split else None
        mark = "" if self._is_decoded else r"(?:\xef\xbb\xbf)?"
        rest = _CHARACTER.get(self._codec, ".") if self._is_decoded else "."
        ignored = rf"{mark}[ \t\r\n]*(?s:\[[ \t\r\n]*\]{rest}*)?"
        delimiter = b"\n" if self._multiline else delimiter
        keeps_bom = self._multiline and self._is_decoded
        return Framing(0, 0, delimiter, ignored, self._regroup, keeps_bom, source.codec_of)

    def _regroup(self, batches: Iterator[Records]) -> Iterator[Records]:
        for records in _whole_file(batches) if self._multiline else batches:
            # Without the option, Spark guesses the encoding of each line by itself.
            if not self._is_decoded and matches(records.data, _WIDE_START).any():
                raise InputError(f"{records.file}: {_NO_UTF16}")
            if matches(records.data, r"(?s)[ \t\r\n]*\[.*").any():
                lines = zip(records.lines.tolist(), records.data.to_pylist(), strict=True)
                records = records.holding([pair for each in lines for pair in self._objects(*each)])
            yield records

    def _objects(self, line: int, record: bytes) -> Iterator[tuple[int, bytes]]:
        """An array stays whole if Spark rejects all of it."""
        text, spans = self.utf8(record), None
        with contextlib.suppress(BadRecordError, RecordError):
            found = JsonRecord(text, self._rule, reprints=self._is_decoded).objects(self.row_fields)
            for start, end in found or ():
                self.parse(text[start:end])
            spans = found
        done = 0
        for start, end in spans or ():
            line, done = line + self._multiline * text.count(b"\n", done, start), start
            yield line, text[start:end] if text is record else encode(text[start:end], self._codec)
        if not spans:
            yield line, record

    def trees(self, *, spell_all: bool = False) -> Trees:
        return _SparkTrees(
            self._rule,
            spell_all=spell_all,
            is_permissive=not self._malformed,
            reprints=self._is_decoded,
        )

    def parse(self, record: bytes) -> tuple[Pairs, Cause]:
        whole = self._malformed or Cause.NOT_A_RECORD
        if self._is_decoded and not self._multiline and not self._is_valid(record):
            raise BadRecordError(whole, f"It has bytes that are not valid {self._charset}.")
        text = record if self._is_decoded else record.removeprefix(_BOM)
        reader = JsonRecord(text, self._rule, reprints=self._is_decoded)
        try:
            pairs = reader.row(self.row_fields)
        except NotJsonError as error:
            note = f"The line is not one complete JSON object: {error}"
            raise BadRecordError(whole, note, error.position) from None
        if reader.is_malformed and self._malformed:
            raise BadRecordError(whole, source.BAD_VALUE, 0)
        is_followed = text[reader.tokens.at :].strip(b" \t\r\n,")
        return pairs, Cause.TRAILING_TEXT if is_followed else Cause.NONE

    def all_pairs(self, record: bytes) -> Pairs:
        text = record.removeprefix(_BOM).decode(errors="replace")
        with contextlib.suppress(NotJsonError):
            if not is_too_deep(text) and isinstance(pairs := parse_strictly(text)[0], tuple):
                return pairs
        return super().all_pairs(record)

    def _is_valid(self, record: bytes) -> bool:
        if self._codec == "utf-8":
            return record.decode(errors="replace").encode() == record
        return REPLACEMENT not in record

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        read = range(len(self.types)) if self._malformed else wanted
        # Bad base64 can spoil the rest of its line, which only the full parser follows.
        has_binary = any(Primitive.BINARY in walk(type_) for type_ in self.types)
        parser: Any = KeyedSerDe if has_binary else JsonLinesSerDe
        rows = self._in_mode(
            parser.deserialize_batch(self, records, read), np.zeros(len(records), np.bool_)
        )
        columns = dict(zip(read, rows.columns, strict=True))
        return replace(rows, columns=[with_padded_maps(columns[at]) for at in wanted])


def has_text_keys(type_: MapType) -> bool:
    return type_.key is Primitive.STRING or isinstance(type_.key, CharType)


def _whole_file(batches: Iterator[Records]) -> Iterator[Records]:
    lines: list[bytes] = []
    size = 0
    for records in batches:
        lines += records.data.to_pylist()
        check_record_size(records.file, 1, size := size + records.data.nbytes)
    if lines:
        yield records.holding([(1, b"\n".join(lines))])
