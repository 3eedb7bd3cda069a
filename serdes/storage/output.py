"""Opens the output for written records. A file is either written completely or not created."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from serdes.model.errors import InputError
from serdes.storage.codecs import CODECS, Codec, codec_of
from serdes.storage.files import File

Destination = str | os.PathLike[str] | BinaryIO
# The codecs that are written, by name, with their extensions.
WRITTEN_CODECS = {codec.name: codec.suffix for codec in CODECS if codec.compressor}


@contextlib.contextmanager
def opened(
    out: Destination, codec_name: str | None, inputs: Sequence[File]
) -> Iterator[Callable[[bytes], object]]:
    """A function that takes plain bytes. Without `codec_name`, a path's extension decides."""
    codec = _codec(codec_name, Path(out) if isinstance(out, str | os.PathLike) else None)
    with stream_to(out, inputs) as stream:
        if codec and codec.compressor:
            compressor = codec.compressor()
            yield lambda data: stream.write(compressor.compress(data))
            stream.write(compressor.flush())
        else:
            yield stream.write


def stream_to(
    out: Destination, inputs: Sequence[File]
) -> contextlib.AbstractContextManager[BinaryIO]:
    if isinstance(out, str) and (out == "-" or out.endswith(os.sep)):
        raise InputError(f"{out} is not a file name. Give the name of the file to write.")
    if isinstance(out, str | os.PathLike):
        return _replacing(Path(out), inputs)
    return contextlib.nullcontext(out)


def _codec(name: str | None, path: Path | None) -> Codec | None:
    implied = codec_of(path.name) if path else None
    if path and not name and path.suffix.lower() in (".xz", ".zip", ".7z", ".br", ".gzip", ".zstd"):
        name = path.suffix
    name = (name or (implied.name if implied else "none")).lower()
    if name not in ("none", *WRITTEN_CODECS):
        raise InputError(
            f"We cannot write {name} compression. Use {', '.join(WRITTEN_CODECS)} or none."
        )
    codec = codec_of(f"file{WRITTEN_CODECS.get(name, '')}")
    if path and codec != implied:
        ending = (
            f"End the name with {codec.suffix}" if codec else f"Remove {path.suffix} from the name"
        )
        raise InputError(
            f"Hive chooses the codec by the file extension, so it would misread {path.name}. "
            f"{ending}."
        )
    return codec


@contextlib.contextmanager
def _replacing(path: Path, inputs: Sequence[File]) -> Iterator[BinaryIO]:
    # Hive skips a name that starts with a dot, so a half-written file is never read.
    path = path.resolve()
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        if path.exists():
            if not path.is_file():
                raise InputError(
                    f"{path} is not a regular file. Give the name of the file to write."
                )
            if any(isinstance(f.content, Path) and path.samefile(f.content) for f in inputs):
                raise InputError(f"{path} is one of the input files. Write to another file.")
        with partial.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
