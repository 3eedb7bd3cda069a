"""Runs exported scripts on a real engine, and holds the rows against the preview.

Run as `python -m tests.oracle.exports ENGINE [--first-seed N] [--files N]` for the long comparison,
or with `--record` to store the answers that `make test` replays.
"""

import argparse
import json
import sys
import warnings
from collections import Counter
from dataclasses import replace

import serdes
from pages.state.samples import samples
from serdes import ENGINES, File, Group
from serdes.model.cause import FIRST_FAILURE, WHOLE_ROW
from serdes.pipeline.parser import RowParser
from serdes.pipeline.scan import Scan
from serdes.values.encoding import decode
from serdes.values.output import exact_values
from tests.oracle import recorded
from tests.oracle.compare import as_text, with_sorted_maps
from tests.oracle.generated import everyday
from tests.oracle.oracles import ORACLES
from tests.oracle.process import EngineError
from tests.pipeline.account import ordinary_files

_RECORDED_SEEDS = range(12)
# A larger sample is run, but its rows are not stored.
_MAX_RECORDED_BYTES = 6000


def case(name):
    """A design in Hive's terms, or None, and the files."""
    if name in samples():
        return samples()[name].design, samples()[name].files
    seed = int(name.removeprefix("seed "))
    if seed % 2:
        return None, [File(*each) for each in ordinary_files.build(seed).files.items()]
    return everyday.generate(seed // 2)


def names(seeds):
    return [*samples(), *(f"seed {seed}" for seed in seeds)]


def recorded_names():
    def is_small(name):
        return sum(file.size for file in case(name)[1]) <= _MAX_RECORDED_BYTES

    return list(filter(is_small, names(_RECORDED_SEEDS)))


def placed(design, oracle):
    return replace(design, table=replace(design.table, location=oracle.location))


def detected_kit(oracle, files):
    target = oracle.engine.name
    design = placed(serdes.propose(files, target=target).design, oracle)
    return design, serdes.export(design, target, sources=files, previewed_as=target)


def run_kit(live, kit, files, *queries):
    """The rows of each statement but the first, and of the `queries` after them."""
    create, *others = (sql for _, sql in kit.statements)
    contents = {file.name: file.content for file in files}
    return live.run(create, contents, [*others, *queries])


def ask(live, kit, files):
    """An export that does not run raises. A query that fails is an answer."""
    query = f"SELECT * FROM {live.engine.sql().table(kit.rows_from)}"
    sql = "".join(statement for _, statement in kit.statements).splitlines()
    try:
        rows = run_kit(live, kit, files, query)[-1]
    except EngineError as error:
        run_kit(live, kit, files, "SELECT 1")
        rows = [{"fails": str(error)}]
    return {"sql": sql, **recorded.stable({"rows": rows})}


def columns_of(rows, types):
    """Each column's values in a fixed order. The last column is the whole row."""
    plain = [list(map(with_sorted_maps, row, types)) for row in rows]
    columns = [*([row[at] for row in plain] for at in range(len(types))), plain]
    # A client shows a byte that is not UTF-8 like the character that replaces it.
    texts = ((json.dumps(value, ensure_ascii=False) for value in column) for column in columns)
    return [
        sorted(decode(text.encode(errors="surrogateescape")) for text in each) for each in texts
    ]


def previewed(target, design, files):
    """The rows that we predict, or None if the query fails."""
    rows = []
    for batch in Scan(files, RowParser(ENGINES[target], design)).batches():
        if (batch.worst_causes() >= FIRST_FAILURE).any():
            return None
        returned = (cells.filter(batch.returned()) for cells in batch.rows.columns)
        rows += zip(*(as_text(exact_values(c.values, c.type)) for c in returned), strict=True)
    return rows


def differing(theirs, target, design, files):
    """The columns in which the engine's rows are not the preview's. None stands for whole rows."""
    ours, parser = previewed(target, design, files), RowParser(ENGINES[target], design)
    fails = any(isinstance(row, dict) for row in theirs)
    if fails or ours is None:
        return set() if fails and ours is None else {None}
    if len(ours) != len(theirs):
        return {None}
    first, second = columns_of(ours, parser.types), columns_of(theirs, parser.types)
    found = {n for n, a, b in zip([*parser.names, None], first, second, strict=True) if a != b}
    return found - {None} or found


def unreported(theirs, kit, design, files):
    """What is wrong with the differences that an export from Hive reports, if anything."""
    found, named = differing(theirs, "hive", design, files), {d.column for d in kit.differences}
    if previewed("hive", design, files) is None:
        return ""
    if found == named or (found and any(d.fails or not d.column for d in kit.differences)):
        return ""
    return f"{found} differ, and the export says: {[each.text for each in kit.differences]}"


def checked_counts(design, files, target="hive"):
    """What `serdes check` says, in the order of the audit's columns."""
    report, parser = serdes.count(files, design, target=target), RowParser(ENGINES[target], design)
    with warnings.catch_warnings(action="ignore"):
        rows = [list(row.values()) for row in serdes.read(files, design, target=target)]
    has_raw_table = design.table.stored_as in ("TEXTFILE", "SEQUENCEFILE")
    # A row that the view drops has its cause only in its columns.
    whole = Counter()
    for tally in report.tallies:
        whole[tally.column] += tally.count * (tally.cause in WHOLE_ROW)
    unmatched = max(whole.values(), default=0)
    counts = [report.rows, *([unmatched] if has_raw_table else [])]
    for at, name in enumerate(parser.names[: -len(design.table.partition_columns) or None]):
        if isinstance(parser.types[at], serdes.ScalarType):
            counts.append(sum(row[at] is None for row in rows))
            counts += [report.count(Group.LOST, name)] if has_raw_table else []
    return counts


def is_unpredictable(target, design, files):
    """Whether the preview itself says that the engine's result for some row is unreliable."""
    return bool(serdes.count(files, design, target=target).count(Group.UNRELIABLE))


def detected_fault(live, files):
    design, kit = detected_kit(live, files)
    rows = ask(live, kit, files)["rows"]
    if is_unpredictable(live.engine.name, design, files):
        return None
    found = differing(rows, live.engine.name, design, files)
    return found and f"{found} differ in\n{kit.sql}{rows[:3]}"


def adapted_fault(live, design, files):
    kit = serdes.export(design, live.engine.name, sources=files)
    return unreported(ask(live, kit, files)["rows"], kit, design, files)


def jobs_fault(live, files):
    """The job must write the previewed rows, and the audit must count as `check` does."""
    target, (design, _) = live.engine.name, detected_kit(live, files)
    parts = ("table", "partitions", "view", "convert", "audit")
    options = {"sources": files, "previewed_as": target, "convert_to": "parquet"}
    kit = serdes.export(design, target, parts=parts, **options)
    if {"convert", "audit"} - dict(kit.statements).keys() or not previewed(target, design, files):
        return None
    if is_unpredictable(target, design, files):
        return None
    table = live.engine.sql().table(f"{design.table.name}_parquet")
    *_, (counts,), rows = run_kit(live, kit, files, f"SELECT * FROM {table}")
    if counts != (wanted := checked_counts(design, files, target)):
        return f"The audit counts {counts}, and check {wanted}:\n{kit.sql}"
    found = differing(rows, target, design, files) - {d.column for d in kit.differences}
    return found and f"The job changes {found}:\n{kit.sql}"


def compare(live, cases, *, jobs=False):
    """Counts the tables by what was tried, and lists the faults."""
    counts, faults = Counter(), []
    for name in cases:
        design, files = case(name)
        checks = {"detected for the engine": (detected_fault, files)}
        if design:
            checks["exported from Hive"] = (adapted_fault, placed(design, live), files)
        if jobs:
            checks = {"converted and audited": (jobs_fault, files)}
        for kind, (check, *arguments) in checks.items():
            try:
                fault = check(live, *arguments)
            except EngineError as error:
                fault = f"The script does not run: {str(error)[:1500]}"
            except serdes.SerdesError as error:
                # A given table may have no form in this engine, but files always have a table.
                fault = None if check is adapted_fault else f"We refuse it: {error}"
            counts[kind if fault is not None else f"{kind}: refused, or marked as unreliable"] += 1
            faults += [f"{name}, {kind}: {fault}"] if fault else []
    return counts, faults


def record(live):
    files = {name: case(name)[1] for name in recorded_names()}
    answers = {name: ask(live, detected_kit(live, each)[1], each) for name, each in files.items()}
    recorded.write_json(live.project / "detected.json", answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ORACLES)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--cases", nargs="+", help="in place of the samples and the seeds")
    parser.add_argument("--jobs", action="store_true", help="run the conversion and the audit")
    parser.add_argument("--record", action="store_true")
    given = parser.parse_args()
    with ORACLES[given.engine]() as live:
        if given.record:
            return record(live)
        seeds = range(given.first_seed, given.first_seed + given.files)
        counts, faults = compare(live, given.cases or names(seeds), jobs=given.jobs)
    print(*faults, *(f"{count:5,}  {kind}" for kind, count in counts.items()), sep="\n")
    return f"{len(faults)} faults" if faults else 0


if __name__ == "__main__":
    sys.exit(main())
