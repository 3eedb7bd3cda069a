"""Takes the files out of a zip archive, and the sheets out of a workbook as CSV."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable

from serdes.model.errors import InputError
from serdes.storage import workbooks
from serdes.storage.files import File

MAX_UNPACKED_BYTES, MAX_MEMBERS = 200_000_000, 1000
# What macOS and Hadoop add. A name that starts with _ may be data, which must not be left out.
_NOT_DATA = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|\.[^/]*\.crc$)")
# zipfile and openpyxl raise each of these for some damaged file. Bad XML is a SyntaxError.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


def is_archive(file: File) -> bool:
    with file.open() as stream:
        return stream.read(4) == b"PK\x03\x04"


def unpacked(file: File) -> list[File]:
    """The files of a zip, or one CSV file for each sheet of an .xlsx workbook that has cells."""
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            size = sum(each.file_size for each in members)
            if size > MAX_UNPACKED_BYTES or len(members) > MAX_MEMBERS:
                raise InputError(
                    f"{file.name} holds more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB or "
                    f"{MAX_MEMBERS:,} files. Unpack it, or save the sheet as CSV."
                )
            if "xl/workbook.xml" in archive.namelist():
                _check_cells(file, map(archive.read, members))
                found = [_csv(name, rows) for name, rows in workbooks.sheets(stream)]
            else:
                shown = (m for m in members if m.file_size and not _NOT_DATA.search(m.filename))
                found = [File(each.filename, archive.read(each)) for each in shown]
    except _DAMAGE as error:
        raise InputError(
            f"{file.name} is a workbook or zip archive that we cannot open: {error}. Unpack it, "
            "or save the sheet as CSV."
        ) from None
    if not found:
        raise InputError(f"{file.name} is a workbook or zip archive with no data in it.")
    return found


def _check_cells(file: File, parts: Iterable[bytes]) -> None:
    cells = 0
    for xml in parts:
        if (cells := cells + workbooks.extent(xml)) > workbooks.MAX_CELLS:
            raise InputError(
                f"The sheets of {file.name} span more than the limit of {workbooks.MAX_CELLS:,} "
                "cells. Save the sheet as CSV."
            )
        if cell := workbooks.formula_without_result(xml):
            raise InputError(
                f"In {file.name}, the formula in cell {cell} has no saved result. Open the file in "
                "a spreadsheet program, which calculates it, and save it again."
            )


def _csv(sheet: str, rows: list[list[str]]) -> File:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return File(f"{sheet.lstrip('_.') or 'sheet'}.csv", out.getvalue().encode())
