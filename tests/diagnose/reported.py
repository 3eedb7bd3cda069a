"""The reported faults in tests/cases. Their wanted rows are model-labelled."""

import io
import json
from pathlib import Path

import serdes
from serdes import File

FOLDERS = {path.name: path for path in sorted((Path(__file__).parents[1] / "cases").iterdir())}
# No DDL can set a fourth delimiter, and a view's steps do not reach inside a map.
WITHOUT_A_FIX = {"nested-map-of-arrays"}


def opened(name):
    (path,) = FOLDERS[name].glob("data.*")
    sql = (FOLDERS[name] / "table.sql").read_text(encoding="utf-8")
    return File(path.name, path.read_bytes()), serdes.parse_ddl(sql, loose_names=True)


def wanted_rows(name):
    return json.loads((FOLDERS[name] / "case.json").read_text(encoding="utf-8"))["wanted_rows"]


def mended(name):
    """The file and design after every offered fix and rewrite."""
    file, design = opened(name)
    repair = serdes.fix(file, design)
    for fix in (fix for finding in repair.report.findings for fix in finding.fixes if fix.rewrite):
        out = io.BytesIO()
        design, _ = serdes.rewrite(file, fix.design, fix.rewrite, out)
        return File("rewritten", out.getvalue()), design
    return file, repair.design


def as_texts(rows):
    return [[None if value is None else str(value) for value in row] for row in rows]
