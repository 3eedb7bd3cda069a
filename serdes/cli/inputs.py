"""The tables and the files that the options name."""

import atexit
import fnmatch
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import serdes
from serdes import Design, File, InputError
from serdes.catalogs import Catalog, CatalogTable, is_catalog
from serdes.cli.messages import tell, warn
from serdes.cli.options import ConvertOptions, TableOptions
from serdes.pipeline.file_choice import named_files
from serdes.pipeline.table_files import in_partitions, named_from_location, table_files
from serdes.storage.archives import is_archive, unpacked
from serdes.storage.files import with_starts
from serdes.storage.listing import Listing, listing, sampled


def load_design(
    path: str,
    *,
    engine: str = "hive",
    pick: str | None = None,
    repairs: bool = False,
    for_dump: Callable[[Design], Design] | None = None,
) -> Design:
    """Without `repairs`, SQL that Hive would refuse is an error, even if we could fix it.

    `for_dump` completes a table from another database, which says nothing about the files.
    """
    if is_catalog(path):
        catalog = Catalog(path)
        if not catalog.database or not (name := catalog.table or pick):
            raise InputError(f"Add the names of a database and a table to {path}.")
        return catalog.load(catalog.database, name.lower().rpartition(".")[2])
    # With --pick, a statement that failed may belong to another table.
    script = _script(path, engine, repairs=repairs, goes_on=bool(pick))
    if script.foreign and for_dump:
        tell(f"Hive refuses {path}: {script.foreign}")
        tell("It is read as another database's table. The format is detected from the files.")
        return for_dump(script.designs[0])
    if script.foreign:
        raise InputError(
            f"{path}: {script.foreign} If this table is from another database, also name the "
            "files of its dump."
        )
    names = [design.table.name for design in script.designs]
    picked = [
        design
        for design, name in zip(script.designs, names, strict=True)
        if pick is None or pick.lower() in (name.lower(), name.lower().rpartition(".")[2])
    ]
    if len(picked) != 1:
        raise InputError(f"{path} has the tables {', '.join(names)}. Choose one with --pick.")
    return picked[0]


def _parsed(path: str, engine: str) -> serdes.Script:
    try:
        text = Path(path).read_text(encoding="utf-8")
        return serdes.parse_script(text, loose_names=not serdes.ENGINES[engine].is_hive)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except serdes.SerdesError as error:
        raise InputError(f"{path}: {error}") from error


def _script(path: str, engine: str, *, repairs: bool, goes_on: bool) -> serdes.Script:
    script = _parsed(path, engine)
    for error in () if goes_on else script.errors:
        raise InputError(f"{path}: {error}")
    for mistake in () if repairs else script.slips:
        raise InputError(f"{path}: {mistake} Run `serdes ddl` to print the corrected SQL.")
    for failure in script.errors:
        warn(f"{path}: a statement was not applied. {failure}")
    for mistake in script.slips:
        tell(f"fixed: {mistake}")
    for warning in (*script.left_out, *script.warnings):
        warn(f"{path}: {warning}")
    return script


def all_tables(options: TableOptions) -> Iterator[CatalogTable] | None:
    """Those of a database or a script, each at its own LOCATION. None if one table is meant."""
    if options.table is None or options.pick or options.paths:
        return None
    if is_catalog(options.table):
        catalog = Catalog(options.table)
        return None if catalog.table else catalog.tables()
    script = _parsed(options.table, options.engine)
    if len(script.designs) + len(script.errors) < 2:
        return None
    for warning in (*script.slips, *script.left_out, *script.warnings):
        warn(f"{options.table}: {warning}")
    lines = Path(options.table).read_text(encoding="utf-8").splitlines()
    failed = [CatalogTable(_name_above(lines, str(e)), error=str(e)) for e in script.errors]
    return iter([*(CatalogTable(each.table.name, each) for each in script.designs), *failed])


def _name_above(lines: list[str], error: str) -> str:
    """That of the last table that starts before the line of the error."""
    line = re.match(r"Line (\d+)", error)
    names = re.findall(
        r"(?i)\bTABLE\s+(?:IF NOT EXISTS\s+)?([\w.`]+)",
        "\n".join(lines[: int(line[1]) if line else 0]),
    )
    return names[-1].replace("`", "") if names else "(a statement)"


def _members(archive: File, pattern: str | None) -> list[File]:
    """The sheets of a workbook are different tables, so one of them must be chosen."""
    every = unpacked(archive)
    names = (pattern, f"{pattern}.csv") if pattern else ("*",)
    found = [file for file in every if any(fnmatch.fnmatch(file.name, each) for each in names)]
    if not found or (len(found) > 1 and not archive.name.lower().endswith(".zip")):
        listed = ", ".join(file.name for file in every[:20])
        raise InputError(f"{archive.name} holds {listed}. Choose one with --member.")
    tell(f"reading {', '.join(file.name for file in found[:5])} from {archive.name}.")
    return found


def input_files(options: TableOptions, design: Design | None) -> list[File]:
    """Those at the paths, or else at the design's LOCATION.

    Reads the start of each file once, so that detection and the check can share it. It also
    records each file's size and time, so that a change between two reads is noticed.
    """
    engine = serdes.ENGINES[options.engine]
    if options.paths:
        found = listing(
            [_piped() if path == "-" else path for path in options.paths], options.exclude
        )
        if design:
            named = named_from_location(design.table, found.files)
            found.files = in_partitions(engine, design.table, named, options.partitions or "")
    elif design and options.table:
        found = table_files(
            engine,
            design.table,
            is_from_catalog=is_catalog(options.table),
            partitions=options.partitions or "",
            exclude=options.exclude,
        )
    else:
        raise InputError("Give a PATH to read, or use --table with a table that has a LOCATION.")
    _warn_of_hidden_files(found, engine.label)
    if isinstance(options, ConvertOptions) and len(found.files) == 1 and is_archive(found.files[0]):
        return _members(found.files[0], options.member)
    if options.partitions and not found.files:
        warn(f"No file is in a partition with {options.partitions}.")
    files = sampled(found.files, options.sample) if options.sample else found.files
    # From a server, each step fetches only the files that it needs.
    return files if files and files[0].is_remote else with_starts(files)


def _warn_of_hidden_files(found: Listing, engine: str) -> None:
    if found.hidden:
        warn(f"{named_files(found.hidden)} hidden from {engine}: the name starts with _ or a dot.")


def _piped() -> File:
    """Standard input is copied, because it is read more than once."""
    with tempfile.NamedTemporaryFile(prefix="serdes-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return File("stdin", Path(copy.name))
