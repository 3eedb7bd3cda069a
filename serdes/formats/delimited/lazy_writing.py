"""Writes fields as LazySimpleSerDe does."""

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from serdes.formats.delimited.lazy_fields import LazyFields
from serdes.model.types import (
    ArrayType,
    CharType,
    HiveType,
    MapType,
    Primitive,
    StructType,
    UnionType,
    children,
)
from serdes.values.calendar import with_year_of_era
from serdes.values.output import to_text

Writer = Callable[[Any], bytes]
_LINE_ENDS = {b"\n": b"n", b"\r": b"r"}


@dataclass(frozen=True)
class LazyWriting:
    fields: LazyFields
    escapes_line_ends: bool

    def writer(self, type_: HiveType, level: int) -> Writer:
        write, null_marker = self._writer_of_values(type_, level), self.fields.null_marker
        return lambda value: null_marker if value is None else write(value)

    def _writer_of_values(self, type_: HiveType, level: int) -> Writer:
        depth = 2 if isinstance(type_, MapType) else 1
        inner = [self.writer(child, level + depth) for child in children(type_)]
        separator, next_one = (self.fields.separators[at : at + 1] for at in (level, level + 1))

        def each(values: Iterable[Any]) -> Iterable[bytes]:
            return (write(value) for write, value in zip(inner, values, strict=True))

        match type_:
            case ArrayType():
                return lambda items: separator.join(map(inner[0], items))
            case MapType():
                return lambda pairs: separator.join(next_one.join(each(pair)) for pair in pairs)
            case StructType():
                return lambda values: separator.join(each(values))
            case UnionType() if self.fields.multi_delimit:
                return _refuse_union
            case UnionType():
                return lambda union: b"%d" % union[0] + separator + inner[union[0]](union[1])
            case Primitive.STRING | CharType():
                return bytes if self.fields.escape is None else self._escaped
            case Primitive.BINARY if self.fields.multi_delimit:
                return bytes
            case Primitive.BINARY:
                return lambda data: base64.b64encode(data).rstrip(b"=")
            case Primitive.TIMESTAMP:
                return _timestamp
        return lambda value: to_text(value, type_).encode()

    def _escaped(self, text: bytes) -> bytes:
        escape = self.fields.escape or b""
        return self._special.sub(lambda found: escape + _LINE_ENDS.get(found[0], found[0]), text)

    @cached_property
    def _special(self) -> re.Pattern[bytes]:
        special = self.fields.separators + (self.fields.escape or b"")
        line_ends = b"\r\n" if self.escapes_line_ends else b""
        return re.compile(b"[%s]" % re.escape(special + line_ends))


def _timestamp(text: str) -> bytes:
    """With whole seconds, Hive garbles a year outside 1 to 9999."""
    return (text if "." in text else with_year_of_era(text) + text[19:]).encode()


def _refuse_union(_: Any) -> bytes:
    raise ValueError("MultiDelimitSerDe cannot write a union.")
