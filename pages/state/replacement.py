"""Lists what an action replaced, for the notice that offers Undo."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pages.state.column_list import ColumnDraft
from pages.state.draft import Draft
from serdes import File, ViewColumn

_NAMES_SHOWN = 4
_PARTS = {
    "name": "the table name",
    "location": "LOCATION",
    "comment": "the table's comment",
    "serde": "the SerDe",
    "stored_as": "STORED AS",
    "partition_columns": "the partition columns",
}


def sentence(action: str, parts: Sequence[str]) -> str:
    listed = parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
    return f"{action} replaced {listed}."


def of_files(before: Sequence[File], after: Sequence[File]) -> Iterator[str]:
    kept = set(map(id, after))
    yield from _named("file", [file.name for file in before if id(file) not in kept])


def of_design(before: Draft, after: Draft) -> Iterator[str]:
    for part, words in _PARTS.items():
        if vars(before)[part] and vars(before)[part] != vars(after)[part]:
            yield words
    if before.external != after.external:
        yield "the EXTERNAL setting"
    yield from of_columns(before.columns, after.columns)
    old = {**before.inactive_properties, **before.properties}
    new = {**after.inactive_properties, **after.properties}
    yield from _named("setting", [key for key in {**old, **new} if old.get(key) != new.get(key)])
    for clause, value in before.clauses.items():
        if value and value != after.clauses.get(clause):
            yield f"the {clause}"
    if _lost_its_view(before, after):
        yield "the typed view"


def of_columns(before: Sequence[ColumnDraft], after: Sequence[ColumnDraft]) -> Iterator[str]:
    def texts(column: ColumnDraft) -> tuple[str, ...]:
        return column.name.strip().lower(), "".join(column.type.upper().split()), column.comment

    kept = set(map(texts, after))
    yield from _named("column", [column.name for column in before if texts(column) not in kept])


def _lost_its_view(before: Draft, after: Draft) -> bool:
    def steps(draft: Draft) -> set[ViewColumn]:
        viewed = (column.viewed for column in draft.columns)
        return {replace(each, name="", source="") for each in viewed if each and each.steps}

    if before.wants_view is False and after.has_view:
        return True
    if before.has_view and not after.has_view:
        return True
    return bool(before.view and (before.view != after.view or steps(before) - steps(after)))


def _named(noun: str, names: Sequence[str]) -> Iterator[str]:
    if len(names) == 1:
        yield f"the {noun} {names[0]}"
    elif names:
        more = ", …" if len(names) > _NAMES_SHOWN else ""
        yield f"{len(names):,} {noun}s ({', '.join(names[:_NAMES_SHOWN])}{more})"
