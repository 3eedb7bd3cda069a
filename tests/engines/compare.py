"""Holds an engine's rows against the preview, and both against the export's differences."""

import hashlib
import re
import warnings
from dataclasses import replace
from decimal import Decimal

import numpy as np

import serdes
from pages.state.samples import samples
from serdes import Group
from serdes.engines.hive.reader import HIVE
from serdes.model.cause import FIRST_FAILURE, WHOLE_ROW
from serdes.model.types import ArrayType, DecimalType, MapType, Primitive, StructType
from serdes.pipeline.parser import RowParser
from serdes.pipeline.scan import Scan
from tests.engines.clients import FOLDER, EngineError
from tests.engines.generated import generate

SEEDS = range(150)
KIT_SEEDS = 60
CASES = [*samples(), *(f"seed {seed}" for seed in SEEDS)]


def case(name):
    if name in samples():
        design, files = samples()[name].design, samples()[name].files
    else:
        design, files = generate(int(name.removeprefix("seed ")))
    return replace(design, table=replace(design.table, location=f"{FOLDER}/t")), files


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def comparable(value, type_):
    """The same form for our JSON and for each engine's."""
    if value is None:
        return None
    match type_:
        case ArrayType(element) if isinstance(value, list):
            return [comparable(item, element) for item in value]
        case MapType(_, inner) if isinstance(value, dict):
            return sorted((key, repr(comparable(item, inner))) for key, item in value.items())
        case StructType(fields) if isinstance(value, dict | list):
            parts = value.values() if isinstance(value, dict) else value
            return list(map(comparable, parts, dict(fields).values()))
        case DecimalType():
            return f"{Decimal(value).normalize():f}"
        case Primitive.FLOAT | Primitive.DOUBLE:
            return str((np.float32 if type_ is Primitive.FLOAT else float)(value))
        case Primitive.TIMESTAMP:
            return re.sub(r"\.0*$|(\.\d*[1-9])0*$", r"\1", value)
    return value


def summary(rows, design):
    """The number of rows, and for each column a digest of its values in any order."""
    scan = RowParser(HIVE, design)
    columns = zip(scan.names, scan.types, zip(*rows, strict=True), strict=False)
    digests = {
        n: digest(sorted(repr(comparable(v, t)) for v in values)) for n, t, values in columns
    }
    return {"rows": len(rows), "columns": digests}


def previewed(design, files):
    with warnings.catch_warnings(action="ignore"):
        return [list(row.values()) for row in serdes.read(files, design)]


def ask(engine, target, design, files):
    """The engine's answer. An export that does not run raises; a query that fails is an answer."""
    kit = serdes.export(design, target, sources=files)
    engine.begin({f"t/{file.name}": file.content for file in files})
    engine.run(*(sql for _, sql in kit.statements))
    try:
        rows = engine.run(f"SELECT * FROM {serdes.TARGETS[target]().table(kit.rows_from)}")
    except EngineError as error:
        return {"sql": digest(kit.statements), "fails": str(error)[:400]}, []
    return {"sql": digest(kit.statements), **summary(rows, design)}, rows


def whole_kit(target, design, files):
    parts = ("table", "partitions", "view", "convert", "audit")
    return serdes.export(design, target, sources=files, parts=parts, convert_to="parquet")


def ask_kit(engine, target, design, files):
    """Runs the whole kit. The answer has the converted table's rows, and the audit's counts."""
    kit = whole_kit(target, design, files)
    engine.begin({f"t/{file.name}": file.content for file in files})
    (counts,) = engine.run(*(sql for _, sql in kit.statements))
    rows = engine.run(f"SELECT * FROM {design.table.name}_parquet")
    return {"sql": digest(kit.statements), "audit": counts, **summary(rows, design)}


def kit_cases(target):
    """Those that the engine reads as Hive does, so that its counts must be ours."""
    names = [name for name in CASES if name in samples() or int(name.split()[1]) < KIT_SEEDS]
    return [
        n for n in names if not serdes.export(case(n)[0], target, sources=case(n)[1]).differences
    ]


def checked_counts(design, files):
    """What `serdes check` says, in the order of the audit's columns."""
    report, rows, scan = (
        serdes.check(files, design),
        previewed(design, files),
        RowParser(HIVE, design),
    )
    has_twin = design.table.stored_as in ("TEXTFILE", "SEQUENCEFILE")
    unmatched = sum(t.count for t in report.tallies if t.cause in WHOLE_ROW and not t.column)
    counts = [report.rows, *[unmatched] * has_twin]
    for at, name in enumerate(scan.names[: len(scan.names) - len(design.table.partition_columns)]):
        if isinstance(scan.types[at], serdes.ScalarType):
            counts.append(sum(row[at] is None for row in rows))
            counts += [report.count(Group.LOST, name)] * has_twin
    return counts


def fault(answer, kit, design, files):
    """What is wrong with the export's differences, if anything."""
    ours, noted = summary(previewed(design, files), design), kit.differences
    is_whole = any(each.fails or not each.column for each in noted)
    hive_aborts = any(
        (b.worst_causes() >= FIRST_FAILURE).any()
        for b in Scan(files, RowParser(HIVE, design)).batches()
    )
    if "fails" in answer or answer["rows"] != ours["rows"] or hive_aborts:
        return "" if is_whole else f"No note tells of this: {answer.get('fails', 'other rows')}"
    differing = {name for name, its in ours["columns"].items() if answer["columns"][name] != its}
    named = {each.column for each in noted}
    if differing == named or (differing and None in named):
        return ""
    return f"{sorted(differing)} differ, and the notes say: {[each.text for each in noted]}"
