"""The serialization.encoding property: a record's bytes to UTF-8."""

import codecs
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.errors import DesignError
from serdes.model.property import Property
from serdes.values.arrays import Mask, bytes_and_offsets, keep, mask, replaced

_CHARSETS = [
    line.split()
    for line in files(__package__).joinpath("charsets.txt").read_text().splitlines()[1:]
]
_CODEC_BY_NAME = {name.lower(): codec for codec, *names in _CHARSETS for name in names}
REPLACEMENT = "\ufffd".encode()

ENCODING = Property(
    key="serialization.encoding",
    label="Encoding",
    help="The character set of the files.",
    control="choice",
    default="UTF-8",
    choices=tuple(charset[1] for charset in _CHARSETS),
    rare=True,
)


def _replace_as_java(error: UnicodeError) -> tuple[str, int]:
    """Java gives one U+FFFD for an encoded surrogate, where Python gives one for each byte."""
    assert isinstance(error, UnicodeDecodeError)
    first, *rest = error.object[error.start : error.start + 3]
    if error.encoding == "utf-8" and first == 0xED and rest and 0xA0 <= rest[0] <= 0xBF:
        return "\ufffd", error.start + 2 + (len(rest) == 2 and 0x80 <= rest[1] <= 0xBF)
    return "\ufffd", error.end


codecs.register_error("serdes.java", _replace_as_java)


def is_known(name: str) -> bool:
    return name.lower() in _CODEC_BY_NAME


def codec_for(name: str) -> str:
    if not is_known(name):
        raise DesignError(
            f"Unknown encoding {name!r}. Use a Java name such as UTF-8, ISO-8859-1 or "
            "windows-1252.",
            ENCODING.key,
        )
    return _CODEC_BY_NAME[name.lower()]


def decode(data: bytes, codec: str = "utf-8") -> str:
    if codec == "utf-16" and not data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        codec = "utf-16-be"  # Java's order when there is no mark.
    return data.decode(codec, "serdes.java")


def encode(utf8: bytes, codec: str) -> bytes:
    """Java writes ? for a character that is not in the encoding, and UTF-16 as big-endian."""
    if codec == "utf-8" or not utf8:
        return utf8
    if codec == "utf-16":
        return codecs.BOM_BE + encode(utf8, "utf-16-be")
    return decode(utf8).encode(codec, "replace")


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="replace").encode() == data


def surely_utf8(text: pa.BinaryArray) -> Mask:
    """True for every item if all are UTF-8; otherwise only for those that are ASCII."""
    return mask(text.is_valid()) if are_all_utf8(text) else _is_ascii(text)


def are_all_utf8(text: pa.BinaryArray) -> bool:
    """One check of all the bytes is much faster than a check of each item."""
    data, offsets = bytes_and_offsets(text)
    if data.max(initial=0) < 0x80:
        return True
    buffers = [None, pa.py_buffer(offsets[[0, -1]]), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.binary(), 1, buffers).cast(pa.string())
    except pa.ArrowInvalid:
        return False
    starts = offsets[: offsets.searchsorted(len(data))]
    return not (data.take(starts) & 0xC0 == 0x80).any()


def _is_ascii(text: pa.BinaryArray) -> Mask:
    return mask(pc.string_is_ascii(text.view(pa.string())))


def transcode(records: pa.BinaryArray, codec: str) -> tuple[pa.BinaryArray, Mask]:
    """The records in UTF-8, and which of them held bytes that do not fit the encoding."""
    damaged = np.zeros(len(records), np.bool_)
    if codec.startswith("utf-16"):
        unchanged = damaged.copy()
    else:
        unchanged = surely_utf8(records) if codec == "utf-8" else _is_ascii(records)
    if unchanged.all():
        return records, damaged
    others = keep(records, ~unchanged).to_pylist()
    decoded = [decode(record, codec).encode() for record in others]
    damaged[~unchanged] = [
        new != old and REPLACEMENT in new for old, new in zip(others, decoded, strict=True)
    ]
    return replaced(records, ~unchanged, pa.array(decoded, pa.binary())), damaged
