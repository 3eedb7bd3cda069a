"""Findings for files that carry a schema, with fixes that were tried on their first rows."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from serdes.detect.detection import propose
from serdes.diagnose.findings import ddl_change
from serdes.diagnose.trial import Candidate
from serdes.formats import open_serde, with_own_columns
from serdes.formats.avro.serde import LITERAL
from serdes.formats.binary.readers import bare
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.orc.serde import CASE_SENSITIVE, GREGORIAN
from serdes.formats.parquet.serde import BY_POSITION
from serdes.model import edits
from serdes.model.cause import FIRST_FAILURE, FIRST_PROBLEM, Cause
from serdes.model.errors import SerdesError
from serdes.model.finding import Example, Finding, Fix
from serdes.model.partitions import unpartitioned
from serdes.model.property import Property
from serdes.model.table import MAX_COLUMNS, Column, Design, Table
from serdes.pipeline.display import as_text, record_text, visible
from serdes.pipeline.explanation import explained
from serdes.pipeline.scan import Scan
from serdes.storage.containers import NAMES, container_of
from serdes.storage.files import File
from serdes.storage.records import Records
from serdes.values.arrays import Causes, Indices, Mask

_MAX_FILES = 64
_MAX_CELLS = 200_000
_MAX_TRIED_FINDINGS = 12
_MAX_FINDINGS = 100
_EXAMPLES = 3
_NAMED = 8
_TITLES = {
    Cause.UNREAD_COLUMN: "The file has values that the table does not read",
    Cause.OTHER_COLUMN: "Columns are read from another place than their names say",
}
_SETTINGS: dict[str, list[tuple[Property, str | None, str]]] = {
    "ORC": [(CASE_SENSITIVE, "false", "Match fields in any letter case")],
    "PARQUET": [(BY_POSITION, None, "Match columns by name")],
}


def wrong_container(files: Sequence[File], design: Design, rows: int) -> Finding | None:
    """For a text table, which takes any bytes for lines. Under the others, Hive fails."""
    found = ((file, container_of(file)) for file in files[:_MAX_FILES])
    for file, container in found:
        if container != design.table.stored_as:
            detected = _detected(files, design.table)
            fixes = [
                Fix(f"Store it as {container}", Design(table), 0, ddl_change(design, Design(table)))
                for table in filter(None, [detected])
            ]
            title = visible(f"{file.name} is {NAMES[container]}, not text")
            detail = f"Hive cuts its bytes into lines. The table needs STORED AS {container}."
            return Finding("wrong_format", title, detail, rows, rows, False, fixes=tuple(fixes))
    return None


def stored_sample(files: Sequence[File], design: Design, far: Sequence[Records]) -> list[Records]:
    """Each file's first rows, and those of the `far` ones that lie beyond them."""
    chosen, sample = files[:_MAX_FILES], []
    count = max(_MAX_CELLS // len(design.table.columns) // max(len(chosen), 1), 10)
    for file in chosen:
        if first := next(Scan([file], design).records(), None):
            sample.append(first.slice(0, count))
    seen = {records.file: len(records) for records in sample}
    beyond = (r.take(np.flatnonzero(r.lines > seen.get(r.file, 0))) for r in far if r.schema)
    return [*sample, *filter(len, beyond)]


class _Trial:
    """The causes in each column over the whole sample. Those of the rows are under None."""

    def __init__(self, sample: Sequence[Records], design: Design) -> None:
        scan = Scan([], design)
        self.names = scan.names
        self.unread: Counter[str] = Counter()
        parts: list[list[Causes]] = [[np.zeros(0, np.uint8)] * (len(scan.names) + 1)]
        for records in sample:
            batch = scan.parse(records)
            self.unread += batch.rows.unread_keys
            whole = np.zeros((len(scan.names) + 1, len(records)), np.uint8)
            whole[:, batch.kept] = [batch.rows.causes, *(c.causes for c in batch.rows.columns)]
            parts.append(list(whole))
        joined = map(np.concatenate, zip(*parts, strict=True))
        self.causes: dict[str | None, Causes] = dict(zip([None, *self.names], joined, strict=True))

    def struck(self, column: str | None, cause: Cause) -> Mask:
        causes = [self.causes[column]] if column else list(self.causes.values())
        struck: Mask = (np.array(causes) == cause).any(axis=0)
        return struck

    def badness(self) -> Indices:
        causes = np.array(list(self.causes.values()))
        fails = (causes >= FIRST_FAILURE).any(axis=0)
        return np.where(fails, MAX_COLUMNS + 2, (causes >= FIRST_PROBLEM).sum(axis=0))


def diagnose_stored(
    files: Sequence[File],
    sample: Sequence[Records],
    design: Design,
    *,
    partial: bool,
    between: Callable[[], object] = bool,
) -> Iterator[Finding]:
    design = replace(design, table=with_own_columns(design.table))
    trial = _Trial(sample, design)
    yield from _refused_files(sample, design, partial)
    problems = dict.fromkeys(
        (None if cause in _TITLES else column, cause)
        for column, causes in trial.causes.items()
        for cause in map(Cause, np.unique(causes[causes >= FIRST_PROBLEM]))
    )
    own = _detected(files, design.table) if problems else None
    places = [(records, at) for records in sample for at in range(len(records))]
    # Columns in the wrong places cause other faults, and unread ones often follow from others.
    ranks = {Cause.OTHER_COLUMN: -1, Cause.UNREAD_COLUMN: 1}
    ordered = sorted(problems, key=lambda problem: ranks.get(problem[1], 0))
    for number, (column, cause) in enumerate(ordered[:_MAX_FINDINGS]):
        struck = trial.struck(column, cause)
        rows = np.flatnonzero(struck)
        examples = [places[at] for at in rows[:_EXAMPLES]]
        (records, at), causes = examples[0], [trial.causes[name][rows[0]] for name in trial.names]
        position = trial.names.index(column) if column else int(np.argmax(np.equal(causes, cause)))
        candidates = _candidates(design, own, column, cause) if own else iter(())
        is_tried = number < _MAX_TRIED_FINDINGS
        detail = explained(design, records.slice(at, at + 1), position).sentence
        if cause is Cause.UNREAD_COLUMN and cause not in causes:
            detail = visible(f"No column reads {', '.join(list(trial.unread)[:_NAMED])}.")
        between()
        yield Finding(
            cause.name.lower(),
            visible(_TITLES.get(cause) or f"{column or 'Rows'}: {cause.label}"),
            detail,
            rows=len(rows),
            sampled=len(places),
            partial=partial,
            column=column,
            examples=tuple(
                Example(each.file, int(each.lines[at]), visible(as_text(record_text(each, at))))
                for each, at in examples
            ),
            fixes=_first_fix(sample, design, trial, (column, cause), candidates) * is_tried,
        )


def _refused_files(sample: Sequence[Records], design: Design, partial: bool) -> Iterator[Finding]:
    serde = open_serde(design.table)
    assert isinstance(serde, BinarySerDe)
    if refused := [records for records in sample if serde.refusal(records)]:
        rows, sampled = sum(map(len, refused)), sum(map(len, sample))
        title, detail = "Hive cannot read this file", visible(serde.refusal(refused[0]))
        yield Finding("unreadable_file", title, detail, rows, sampled, partial)


def _first_fix(
    sample: Sequence[Records],
    design: Design,
    old: _Trial,
    problem: tuple[str | None, Cause],
    candidates: Iterator[Candidate],
) -> tuple[Fix, ...]:
    """It must mend rows, and make none worse."""
    struck = old.struck(*problem)
    for candidate in candidates:
        try:
            new = _Trial(sample, candidate.design)
            change = ddl_change(design, candidate.design)
        except SerdesError:
            continue
        column = problem[0] if problem[0] in new.causes else None
        left = new.struck(column, problem[1])
        if column:
            left |= np.isin(new.causes[column], Cause.ABSENT_COLUMN)
            left |= new.causes[column] >= FIRST_PROBLEM
        after = int((struck & left).sum())
        if after < struck.sum() and not (new.badness() > old.badness()).any():
            label = visible(candidate.label)
            return (Fix(label, candidate.design, after, change, candidate.needs_choice),)
    return ()


def _detected(files: Sequence[File], table: Table) -> Table | None:
    """The files' own table, under this one's name and place."""
    try:
        own = unpartitioned(propose(files, whole=False).design.table)
    except SerdesError:
        return None
    kept = {part: vars(table)[part] for part in ("name", "location", "external", "comment")}
    return replace(own, **kept)


def _candidates(
    design: Design, own: Table, column: str | None, cause: Cause
) -> Iterator[Candidate]:
    """From the smallest change to the largest. A view's columns are the user's to change."""
    table = design.table
    if cause is Cause.JULIAN and table.stored_as == "ORC":
        gregorian = edits.set_properties(design, {GREGORIAN.key: "true"})
        yield Candidate("Take early dates for Gregorian", gregorian, needs_choice=True)
    for prop, value, label in _SETTINGS.get(table.stored_as, ()):
        yield Candidate(label, edits.set_properties(design, {prop.key: value}))
    if design.view:
        return
    if LITERAL.key not in table.properties and own.serde == table.serde:
        for label, columns in _column_changes(table, own, column):
            if len({each.name for each in columns}) == len(columns):
                yield Candidate(label, Design(replace(table, columns=tuple(columns))))
    settings = edits.with_properties(table, own.properties)
    whole = replace(settings, columns=own.columns, serde=own.serde)
    yield Candidate("Use the files' own schema", Design(whole))


def _column_changes(
    table: Table, own: Table, name: str | None
) -> Iterator[tuple[str, list[Column]]]:
    columns, by_name = list(table.columns), {bare(c.name): c for c in own.columns}
    by_position = table.stored_as in ("ORC", "RCFILE") or BY_POSITION.is_on(table.properties)
    for at, column in enumerate(columns):
        stored = own.columns[at : at + 1] if by_position else [by_name.get(bare(column.name))]
        for each in filter(None, stored if column.name == name else ()):
            changed = replace(
                column, type=each.type, name=column.name if by_position else each.name
            )
            label = f"Make it {each.type}" if changed.name == name else f"Name it {each.name}"
            yield label.replace("`", ""), [*columns[:at], changed, *columns[at + 1 :]]
    given = {column.name: column for column in columns}
    if not name:
        unread = [column for column in own.columns if column.name not in given]
        absent = [] if by_position else sorted(given.keys() - {c.name for c in own.columns})
        for each in unread:
            for slip in difflib.get_close_matches(each.name, absent, 1, 0.75):
                renamed = [replace(c, name=each.name) if c.name == slip else c for c in columns]
                yield f"Rename {slip} to {each.name}", renamed
        added = own.columns[len(columns) :] if by_position else unread
        yield f"Add {len(added)} column{'s' * (len(added) != 1)}", [*columns, *added]
        ordered = [given.pop(column.name, column) for column in own.columns]
        yield "Put the columns in the file's order", [*ordered, *given.values()]
