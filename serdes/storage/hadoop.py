"""Hadoop's ways of writing numbers, text and compressed buffers inside a container."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from serdes.model.errors import InputError
from serdes.storage.codecs import CODECS, Codec
from serdes.storage.containers import MAX_BLOCK_BYTES

SYNC_BYTES = 16
_SUFFIXES = {"Default": ".deflate", "Deflate": ".deflate", "Gzip": ".gz", "BZip2": ".bz2"}
_SUFFIXES |= {"Snappy": ".snappy", "Lz4": ".lz4", "ZStandard": ".zst", "Zstd": ".zst"}
_SUFFIXES |= {"Lzo": ".lzo_deflate", "Lzop": ".lzo"}


class Cursor:
    """Reads on through a stream, and raises EOFError at its end."""

    def __init__(self, stream: BinaryIO | bytes) -> None:
        self.stream = io.BytesIO(stream) if isinstance(stream, bytes) else stream
        self.size = self.stream.seek(0, io.SEEK_END)
        self.at = self.stream.seek(0)

    @property
    def left(self) -> int:
        return self.size - self.at

    def take(self, count: int) -> bytes:
        if count < 0:
            raise ValueError(f"a negative length before byte {self.at:,}")
        if count > self.size - self.at:
            raise EOFError
        self.at += count
        return self.stream.read(count)

    def int32(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def vint(self) -> int:
        """One byte from -112 up is the number. A lower one gives its sign and its length."""
        first = int.from_bytes(self.take(1), signed=True)
        if first >= -112:
            return first
        is_negative = first < -120
        number = int.from_bytes(self.take((-120 if is_negative else -112) - first))
        return ~number if is_negative else number

    def varint(self) -> int:
        """Avro's and Thrift's way: seven bits a byte, the lowest first."""
        number = 0
        for shift in range(0, 70, 7):
            number |= ((byte := self.take(1)[0]) & 0x7F) << shift
            if byte < 0x80:
                return number
        raise ValueError(f"a number that does not end before byte {self.at:,}")

    def sized(self) -> bytes:
        return self.take(self.vint())

    def text(self) -> str:
        return self.sized().decode(errors="replace")

    def metadata(self) -> dict[str, str]:
        return {self.text(): self.text() for _ in range(self.int32())}

    def lengths_between_syncs(self, sync: bytes) -> Iterator[int]:
        """The number that each record starts with."""
        while self.left:
            if (length := self.int32()) != -1:
                yield length
            else:
                self.check_sync(sync)

    def check_sync(self, sync: bytes) -> None:
        if self.take(SYNC_BYTES) != sync:
            raise ValueError(f"a wrong sync marker before byte {self.at:,}")


def codec_named(class_name: str, file_name: str) -> Codec:
    suffix = _SUFFIXES.get(class_name.rpartition(".")[2].removesuffix("Codec"))
    if not suffix:
        raise InputError(
            f"{file_name} is compressed with {class_name[:100]}, which we do not support. Write "
            "it with one of Hadoop's built-in codecs."
        )
    return next(codec for codec in CODECS if codec.suffix == suffix)


def unpacked(data: bytes, codec: Codec | None, most: int = MAX_BLOCK_BYTES) -> bytes:
    if not codec:
        return data
    plain = bytearray()
    try:
        for piece in codec.read(io.BytesIO(data)):
            plain += piece
            if len(plain) > most:
                raise ValueError(f"a buffer decompresses to more than {most:,} bytes")
    except EOFError:
        raise ValueError(f"a {codec.name} buffer ends early") from None
    return bytes(plain)
