"""`serdes check` on 100 MB and on 1 GB, plain and under gzip."""

import gzip
import shutil
import tempfile
from pathlib import Path

import serdes
from benchmarks.capped import Run, capped
from benchmarks.inputs import DELIMITED, FOLDER


def check(small: Path, copies: int, table: Path) -> Run:
    path = table.with_name(f"copies{small.suffix}")
    with path.open("wb") as out:
        for _ in range(copies):
            with small.open("rb") as source:
                shutil.copyfileobj(source, out)
    run = capped("-m", "serdes", "check", path, "--table", table, seconds=600, megabytes=4000)
    path.unlink()
    if run.status != 1 or " rows · " not in run.printed:
        raise SystemExit(run.printed)
    return run


def main() -> None:
    plain = DELIMITED.file()
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        table, packed = Path(folder, "t.sql"), Path(folder, "small.gz")
        table.write_text(serdes.to_ddl(DELIMITED.design))
        # Piece by piece, because a child's peak memory starts from its parent's.
        with plain.open("rb") as source, gzip.open(packed, "wb", 1) as out:
            shutil.copyfileobj(source, out)
        for path in (plain, packed):
            small, large = check(path, 1, table), check(path, 10, table)
            ratio = large.seconds / small.seconds
            print(f"{path.suffix}: 100 MB {small}; 1 GB {large}; {ratio:.1f}× the time", flush=True)


if __name__ == "__main__":
    main()
