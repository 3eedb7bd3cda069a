"""The work that takes several calls of the library, and is to run as one isolated job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import serdes
from serdes import Design, Explanation, File, Preview, SerdesError, Written

Files = tuple[File, ...]


@dataclass(frozen=True)
class Page:
    """With the row and column of its first problem, which is explained until a cell is clicked."""

    preview: Preview
    first: tuple[int, int]
    explanation: Explanation | str


def page(files: Files, design: Design, positions: Sequence[int]) -> Page:
    preview = serdes.preview(files, design, positions)
    if not preview.rows:
        return Page(preview, (0, 0), "")
    row, column = _first_problem(preview)
    try:
        return Page(preview, (row, column), serdes.explain(design, preview.rows[row], column))
    except SerdesError as error:
        return Page(preview, (row, column), str(error))


def _first_problem(preview: Preview) -> tuple[int, int]:
    for position, row in enumerate(preview.rows):
        causes = [cell.cause for cell in row.cells]
        if max(row.cause, *causes).is_problem:
            return position, causes.index(max(causes))
    return 0, 0


def problems(files: Sequence[File]) -> list[str | None]:
    """For each file, why no table can read it."""

    def problem(file: File) -> str | None:
        try:
            # UTF-16 is such a problem, but one that a rewrite mends.
            found = serdes.content_problem(file)
            return None if found and serdes.propose(file, whole=False).rewrite else found
        except SerdesError as error:
            return str(error)

    return list(map(problem, files))


def problem_lines(files: Files, design: Design) -> bytes:
    return b"".join(serdes.problem_lines(files, design))


def rewrite(files: Files, fix: serdes.Fix, path: Path) -> tuple[Design, Written]:
    assert fix.rewrite
    with path.open("wb") as out:
        return serdes.rewrite(files, fix.design, fix.rewrite, out, allow_loss=True)


def convert(
    files: Files,
    design: Design,
    target: Design,
    path: Path,
    on_progress: Callable[[float], object],
    **options: Any,
) -> Written:
    with path.open("wb") as out:
        return serdes.write(
            serdes.read(files, design),
            target,
            out,
            allow_loss=True,
            on_progress=lambda so_far: on_progress(so_far.share_read),
            **options,
        )
