"""STRING, CHAR, VARCHAR and BINARY. The engine holds them all as bytes."""

import base64
import re

import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.cause import Cause
from serdes.model.types import CharType, Primitive
from serdes.values.arrays import Mask, as_string, keep, mask
from serdes.values.encoding import decode, is_utf8, surely_utf8
from serdes.values.rule import Parsed, Rule

# Java's decoder: padding may be left out, but not be half there.
BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?")


def _plain_strings(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
    plain = surely_utf8(raw)
    return plain, keep(raw, plain)


STRING_RULE = Rule(
    Primitive.STRING,
    pa.binary(),
    lambda text: (text, Cause.NONE if is_utf8(text) else Cause.UNDECODABLE),
    _plain_strings,
)


def hive_char(text: bytes, type_: CharType) -> Parsed:
    """Cut by code points, and for CHAR padded with spaces."""
    whole = decode(text)
    value = whole[: type_.length].ljust(type_.length if type_.padded else 0)
    if not is_utf8(text):
        return value.encode(), Cause.UNDECODABLE
    return value.encode(), Cause.TRUNCATED if whole[type_.length :].strip(" ") else Cause.NONE


def char_rule(type_: CharType) -> Rule:
    def shortcut(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
        plain = surely_utf8(raw) & mask(pc.less_equal(pc.utf8_length(as_string(raw)), type_.length))
        text = as_string(keep(raw, plain))
        return plain, (pc.utf8_rpad(text, type_.length) if type_.padded else text).view(pa.binary())

    accepts = f"{type_} keeps the first {type_.length} characters."
    return Rule(type_, pa.binary(), lambda text: hive_char(text, type_), shortcut, accepts)


def without_surrogates(text: bytes) -> bytes:
    """Java writes ? for half of a surrogate pair, which an escape in JSON can give."""
    return re.sub(rb"\xed[\xa0-\xbf].", b"?", text)


def lazy_binary(text: bytes) -> Parsed:
    """Decoded if it can be taken for base64, and otherwise kept as it is."""
    return base64.b64decode(text + b"==") if BASE64.fullmatch(text) else text, Cause.NONE
