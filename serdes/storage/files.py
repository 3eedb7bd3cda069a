"""The files of a table, wherever their bytes are."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from serdes.model.errors import InputError
from serdes.model.finding import Rewrite
from serdes.model.partitions import is_partition_folder

# Detection and findings look at so many files.
SAMPLED_FILES = 64
_START_BYTES, _SAMPLED_BYTES = 1 << 17, 3 << 19


@dataclass(frozen=True)
class File:
    """A named file, held in memory or on disk. The name's extension picks the codec, and the
    folders in it, as in dt=2024-01-05/part-0, give its partition.

    With a `rewrite`, the file is cut into records as Hive cannot cut it. `folder` names the
    table's folder, if the file came in one. A compressed file that holds more than `most_unpacked`
    bytes is refused. `pinned` is the size and time of change that `pin` has noted.
    `start` has the first bytes, once `with_start` has read them.
    """

    name: str
    content: bytes | Path = field(repr=False)
    rewrite: Rewrite | None = field(default=None, repr=False)
    folder: str = field(default="", repr=False, compare=False)
    most_unpacked: int | None = field(default=None, repr=False, compare=False)
    pinned: tuple[int, int] | None = field(default=None, repr=False, compare=False)
    start: bytes | None = field(default=None, repr=False, compare=False)

    @property
    def size(self) -> int:
        return (self.pinned or self._stamp())[0]

    def pin(self) -> "File":
        return self if self.pinned else replace(self, pinned=self._stamp())

    def with_start(self, size: int = _START_BYTES) -> "File":
        """Many steps look at a file's first bytes. After this, they do so without opening it."""
        if self.start is not None or not isinstance(self.content, Path):
            return self
        pinned = self.pin()
        with self._open_on_disk() as stream:
            return replace(pinned, start=stream.read(size))

    @property
    def in_memory(self) -> bytes | None:
        """The whole content, if no file must be opened for it."""
        if isinstance(self.content, Path):
            return self.start if self.start is not None and len(self.start) >= self.size else None
        return self.content

    def check_unchanged(self, *, may_grow: bool = False) -> None:
        """Raises InputError if the file has changed since `pin`. A log `may_grow` at its end."""
        now = self._stamp()
        if self.pinned and now != self.pinned and not (may_grow and now[0] > self.pinned[0]):
            raise InputError(
                f"{self.name}: the file changed while it was read. Wait until it is complete, or "
                "read a copy."
            )

    def _stamp(self) -> tuple[int, int]:
        if not isinstance(self.content, Path):
            return len(self.content), 0
        try:
            found = self.content.stat()
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from error
        return found.st_size, found.st_mtime_ns

    def open(self) -> BinaryIO:
        if (content := self.in_memory) is not None:
            return io.BytesIO(content)
        if self.start:
            return io.BufferedReader(_StartInMemory(self.start, self.size, self._open_on_disk))
        return self._open_on_disk()

    def _open_on_disk(self) -> BinaryIO:
        assert isinstance(self.content, Path)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InputError(f"Cannot open {self.content}: {error.strerror}.") from error


class _StartInMemory(io.RawIOBase):
    """Opens the file only when something is read that lies beyond its start."""

    def __init__(self, start: bytes, size: int, open_file: Callable[[], BinaryIO]) -> None:
        self._start, self._size, self._open_file = memoryview(start), size, open_file
        self._file: BinaryIO | None = None
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        part = self._start[self._position : self._position + len(buffer)]
        buffer[: len(part)], count = part, len(part)
        if not count:
            self._file = self._file or self._open_file()
            self._file.seek(self._position)
            count = self._file.readinto(buffer)  # type: ignore[attr-defined]
        self._position += count
        return count

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()


Source = str | os.PathLike[str] | File
Sources = Source | Iterable[Source]


def list_files(sources: Sources) -> list[File]:
    """The files in the order given, with each folder's in name order."""
    files = []
    for source in [sources] if isinstance(sources, str | os.PathLike | File) else sources:
        files += [source] if isinstance(source, File) else _files_at(Path(source))
    return files


def with_starts(files: Sequence[File]) -> list[File]:
    """Reads the start of the files that a sample is taken from, and pins them all."""
    size = max(_SAMPLED_BYTES // max(len(files), 1), _START_BYTES)
    return [f.with_start(size) if at < SAMPLED_FILES else f.pin() for at, f in enumerate(files)]


def is_hidden(name: str) -> bool:
    """Whether Hadoop skips a file of this name when it lists a folder."""
    return name.startswith(("_", "."))


def _files_at(path: Path) -> list[File]:
    try:
        if path.is_file():
            return [File(path.name, path)]
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if not path.is_dir():
            raise InputError(f"{path} is not a regular file. Save its content to a file first.")
        entries = sorted(entry for entry in path.iterdir() if not is_hidden(entry.name))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    for entry in entries:
        if entry.is_dir() and not is_partition_folder(entry.name):
            raise InputError(
                f"{entry} is a subfolder of the table's folder. Hive fails on a subfolder unless "
                "it is a partition. We recognize partition folders only by names such as "
                "dt=2024-01-05. To read a partition with another name, give the path of the "
                "folder that contains its files."
            )
    folder = path.resolve().name
    return [
        replace(
            file, name=f"{entry.name}/{file.name}" if entry.is_dir() else file.name, folder=folder
        )
        for entry in entries
        for file in _files_at(entry)
    ]
