"""A design as a URL parameter: a version mark, a dot, and its Hive SQL, as zlib and base64url.

People keep these links. Every version that was ever written must still open.
"""

import base64
import zlib

from serdes import Design, InputError, parse_ddl, to_ddl

# The server refuses a longer address, and a reload would then open nothing at all.
MAX_LENGTH = 30_000
_VERSION = "1"
_MAX_SQL_BYTES = 2_000_000


def encode(design: Design) -> str:
    return pack(to_ddl(design, as_designed=True))


def decode(parameter: str) -> Design:
    return parse_ddl(unpack(parameter))


def pack(text: str) -> str:
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9))
    return f"{_VERSION}.{packed.decode().rstrip('=')}"


def unpack(parameter: str) -> str:
    version, _, packed = parameter.partition(".")
    if version != _VERSION:
        raise InputError("The link has an unknown version. Upgrade the app, or ask for the DDL.")
    damaged = InputError("The link is damaged or incomplete. Copy the whole address again.")
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(base64.urlsafe_b64decode(packed + "=="), _MAX_SQL_BYTES).decode()
    except (ValueError, zlib.error):
        raise damaged from None
    if not inflater.eof:
        raise damaged
    return text
