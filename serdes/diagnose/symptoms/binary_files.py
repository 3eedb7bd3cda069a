"""Faults in how a table reads ORC, Parquet, Avro and RCFile files."""

import contextlib
import difflib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from serdes.detect.detection import propose
from serdes.diagnose.trial import Candidate, Symptom, Trial
from serdes.formats.avro.serde import LITERAL
from serdes.formats.binary.readers import bare
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.orc.serde import CASE_SENSITIVE, GREGORIAN
from serdes.formats.parquet.serde import BY_POSITION
from serdes.model import edits
from serdes.model.cause import FIRST_PROBLEM, Cause
from serdes.model.errors import SerdesError
from serdes.model.partitions import unpartitioned
from serdes.model.plural import counted
from serdes.model.property import Property
from serdes.model.table import TEXTFILE, Column, Design, Table
from serdes.storage.containers import NAMES, container_of
from serdes.values.arrays import Mask

_NAMED = 8
_TITLES = {
    Cause.UNREAD_COLUMN: "The file has values that the table does not read",
    Cause.OTHER_COLUMN: "Columns get the values of columns with other names",
}
_SETTINGS: dict[str, list[tuple[Property, str | None, str]]] = {
    "ORC": [(CASE_SENSITIVE, "false", "Match fields in any letter case")],
    "PARQUET": [(BY_POSITION, None, "Match columns by name")],
}


def binary_file_under_a_text_table(trial: Trial) -> Iterator[Symptom]:
    """A text table takes any bytes for lines. Under the other formats, the query fails."""
    files = trial.sample.files if trial.table.stored_as == TEXTFILE else ()
    for file in files:
        if (container := container_of(file)) != TEXTFILE:
            yield Symptom(
                "wrong_format",
                f"{file.name} is {NAMES[container]}, not text",
                f"{trial.engine.label} splits its bytes into lines as if they were text. The "
                f"table needs STORED AS {container}.",
                np.ones(len(trial.sample), np.bool_),
                (Candidate(f"Store it as {container}", Design(own)) for own in _detected(trial)),
            )
            return


def refused_files(trial: Trial) -> Iterator[Symptom]:
    assert isinstance(trial.serde, BinarySerDe)
    refusals = [trial.serde.refusal(records) for records in trial.sample.binary]
    rows = np.repeat(list(map(bool, refusals)), list(map(len, trial.sample.binary)))
    title, detail = f"{trial.engine.label} cannot read this file", next(filter(None, refusals), "")
    yield Symptom("unreadable_file", title, detail, rows.astype(np.bool_), explains=False)


def misread_values(trial: Trial) -> Iterator[Symptom]:
    every = dict([(None, trial.row_causes), *trial.causes.items()])
    problems = dict.fromkeys(
        (None if cause in _TITLES else column, cause)
        for column, causes in every.items()
        for cause in map(Cause, np.unique(causes[causes >= FIRST_PROBLEM]))
    )
    # Detection runs only if a fix is tried, and then once.
    detected = functools.cache(lambda: list(_detected(trial)))
    # Columns in the wrong places cause other faults, and unread ones often follow from others.
    ranks = {Cause.OTHER_COLUMN: -1, Cause.UNREAD_COLUMN: 1}
    for column, cause in sorted(problems, key=lambda problem: ranks.get(problem[1], 0)):
        rows = every[column] == cause if column else trial.with_cause(cause)
        causes = [each[rows.argmax()] for each in trial.causes.values()]
        position = (
            list(trial.causes).index(column) if column else int(np.equal(causes, cause).argmax())
        )
        detail: str | Callable[[Mask], str]
        if cause is Cause.UNREAD_COLUMN and cause not in causes:
            detail = f"No column reads {', '.join(list(trial.unread_keys)[:_NAMED])}."
        else:
            detail = functools.partial(trial.explain, column=position)
        yield Symptom(
            cause.name.lower(),
            _TITLES.get(cause) or f"{column or 'Rows'}: {cause.label}",
            detail,
            rows,
            _candidates(trial.design, detected, column, cause),
            column,
            explains=False,
            related=trial.body,
        )


def _detected(trial: Trial) -> Iterator[Table]:
    """The files' own table, with this one's name and location. There may be none."""
    with contextlib.suppress(SerdesError):
        own = unpartitioned(propose(trial.engine, trial.sample.files, whole=False).design.table)
        kept = ("name", "location", "external", "comment")
        yield replace(own, **{part: vars(trial.table)[part] for part in kept})


def _candidates(
    design: Design, detected: Callable[[], list[Table]], column: str | None, cause: Cause
) -> Iterator[Candidate]:
    """From the smallest change to the largest. A view's columns are the user's to change."""
    if not detected():
        return
    table, (own,) = design.table, detected()
    if cause is Cause.JULIAN and table.stored_as == "ORC":
        gregorian = edits.set_properties(design, {GREGORIAN.key: "true"})
        yield Candidate("Read early dates as Gregorian", gregorian, needs_choice=True)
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
            if by_name.get(bare(column.name), each) is not each:
                continue  # The file has this column in another place, which a type would only hide.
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
            for typo in difflib.get_close_matches(each.name, absent, 1, 0.75):
                renamed = [replace(c, name=each.name) if c.name == typo else c for c in columns]
                yield f"Rename {typo} to {each.name}", renamed
        added = own.columns[len(columns) :] if by_position else unread
        yield f"Add {counted(len(added), 'column')}", [*columns, *added]
        ordered = [given.pop(column.name, column) for column in own.columns]
        yield "Put the columns in the file's order", [*ordered, *given.values()]
