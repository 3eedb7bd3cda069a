"""The files of a table, wherever their bytes are."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from serdes.model.errors import InputError
from serdes.model.finding import Rewrite
from serdes.model.partitions import is_partition_folder


@dataclass(frozen=True)
class File:
    """A named file, held in memory or on disk. The name's extension picks the codec, and the
    folders in it, as in dt=2024-01-05/part-0, give its partition.

    With a `rewrite`, the file is cut into records as Hive cannot cut it. `folder` names the
    table's folder, if the file came in one. A compressed file that holds more than `most_unpacked`
    bytes is refused. `pinned` is the size and time of change that `pin` has noted.
    """

    name: str
    content: bytes | Path = field(repr=False)
    rewrite: Rewrite | None = field(default=None, repr=False)
    folder: str = field(default="", repr=False, compare=False)
    most_unpacked: int | None = field(default=None, repr=False, compare=False)
    pinned: tuple[int, int] | None = field(default=None, repr=False, compare=False)

    @property
    def size(self) -> int:
        return (self.pinned or self._stamp())[0]

    def pin(self) -> "File":
        return self if self.pinned else replace(self, pinned=self._stamp())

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
        if not isinstance(self.content, Path):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InputError(f"Cannot open {self.content}: {error.strerror}.") from error


Source = str | os.PathLike[str] | File
Sources = Source | Iterable[Source]


def list_files(sources: Sources) -> list[File]:
    """The files in the order given, with each folder's in name order."""
    files = []
    for source in [sources] if isinstance(sources, str | os.PathLike | File) else sources:
        files += [source] if isinstance(source, File) else _files_at(Path(source))
    return files


def is_hidden(name: str) -> bool:
    """Whether Hadoop passes over a file of this name when it lists a folder."""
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
                f"{entry} is a folder inside the table's folder, and Hive fails on that unless "
                "it is a partition's. We know partitions by names such as dt=2024-01-05; for "
                "another, name the folder that holds its files."
            )
    folder = path.resolve().name
    return [
        replace(file, name=f"{entry.name}/" * entry.is_dir() + file.name, folder=folder)
        for entry in entries
        for file in _files_at(entry)
    ]
