"""Detection and findings for files in partition folders, one storage descriptor at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from serdes.advice.diagnosis import ddl_change
from serdes.advice.edits import with_properties
from serdes.advice.proposal import Proposal
from serdes.advice.scalar_types import type_of
from serdes.advice.sniffing import sniff
from serdes.formats import SERDES
from serdes.model.errors import DesignError, InputError
from serdes.model.finding import Finding, Fix
from serdes.model.partitions import (
    NULL_VALUE,
    Partitions,
    differing,
    folder_of,
    folder_values,
    storage_of,
    unpartitioned,
)
from serdes.model.table import TEXTFILE, Column, Design, Partition, Storage, Table
from serdes.model.types import Primitive
from serdes.pipeline.display import visible
from serdes.storage.codecs import Blocks
from serdes.storage.containers import container_of
from serdes.storage.files import File
from serdes.storage.lines import FILE_PROPERTIES

_FOLDER_TYPES = (Primitive.INT, Primitive.BIGINT, Primitive.DATE)
_FOR_LINES = {prop.key for prop in FILE_PROPERTIES}


def propose_partitioned(
    files: Sequence[File], propose: Callable[[Sequence[File]], Proposal]
) -> Proposal:
    """The table takes the format of the last partition, or ORC, which Hive reads under no other."""
    columns, by_format = _partition_columns(files), defaultdict(list)
    for file in files:
        by_format[container_of(file)].append(file)
    binary = [name for name in by_format if name != TEXTFILE]
    main = "ORC" if "ORC" in binary else (binary or [TEXTFILE])[-1]
    proposal, groups = propose(by_format.pop(main)), list(by_format.values())
    if main == TEXTFILE and len(kinds := _by_kind_of_text(files, proposal.design.table)) > 1:
        first, *others = kinds
        proposal, groups = propose(first), others
    design = _without_clashes(proposal.design, {column.name for column in columns})
    table = replace(design.table, partition_columns=columns)
    reasons = [f"The folders give the partition columns {', '.join(c.name for c in columns)}."]
    # MSCK refuses a folder whose name has an escaped character, so those are added by name.
    escaped = (folder_values(f.name) for f in files if "%" in f.name.rpartition("/")[0])
    partitions = {(values := tuple(each.values())): Partition(values) for each in escaped}
    for some in groups:
        own = replace(storage_of(propose(some).design.table), columns=table.columns)
        folder = some[0].name.rpartition("/")[0]
        reasons.append(f"{folder}, and any like it, is of another format and has its own storage.")
        for file in some:
            values = tuple(folder_values(file.name).values())
            partitions[values] = Partition(values, "", differing(own, table))
    table = replace(table, partitions=tuple(partitions[key] for key in sorted(partitions)))
    return replace(
        proposal, design=replace(design, table=table), reasons=(*reasons, *proposal.reasons)
    )


def _by_kind_of_text(files: Sequence[File], table: Table) -> list[list[File]]:
    """JSON apart from the rest, and apart those files that lack the table's delimiter."""
    delimiter = next(filter(None, map(table.properties.get, ("field.delim", "separatorChar"))), "")
    kinds = defaultdict(list)
    for file in files:
        head = next(iter(Blocks(file)), b"")[:4096]
        if head.lstrip().startswith(b"{"):
            kinds["json"].append(file)
        else:
            is_usual = delimiter and delimiter.encode(errors="replace") in head
            kinds[
                (sniff(head).delimiter if not is_usual and delimiter else "") or delimiter
            ].append(file)
    return sorted(kinds.values(), key=len, reverse=True)


def _partition_columns(files: Sequence[File]) -> tuple[Column, ...]:
    found = [folder_values(file.name) for file in files]
    names = max((list(values) for values in found), key=len)
    for file, values in zip(files, found, strict=True):
        if list(values) != names:
            layout = "/".join(f"{name}=…" for name in names)
            raise InputError(
                f"{file.name} is not in folders {layout}, as other files are. Move or remove it."
            )
    columns = []
    for name in names:
        texts = {values[name] for values in found} - {NULL_VALUE}
        type_ = type_of(pa.array([text.encode(errors="replace") for text in texts], pa.binary()))
        columns.append(Column(name, type_ if type_ in _FOLDER_TYPES else Primitive.STRING))
    return tuple(columns)


def _without_clashes(design: Design, names: set[str]) -> Design:
    """A file may repeat a partition's value. A column that goes by its name is left out."""
    table, view = design.table, design.view

    def own(name: str) -> str:
        return f"{name}_in_file" if name in names else name

    by_name = SERDES[table.serde].by_name or table.stored_as in ("PARQUET", "AVRO")
    dropped = names if by_name and {c.name for c in table.columns} - names else set()
    columns = tuple(replace(c, name=own(c.name)) for c in table.columns if c.name not in dropped)
    if view:
        kept = (each for each in view.columns if each.source not in dropped)
        shown = tuple(replace(c, name=own(c.name), source=own(c.source)) for c in kept)
        view = replace(view, columns=shown)
    return Design(replace(table, columns=columns), view)


def by_storage(files: Sequence[File], table: Table) -> list[tuple[Storage | None, list[File]]]:
    partitions, groups = Partitions(table), dict[str, tuple[Storage | None, list[File]]]()
    for file in files:
        storage = found.storage if (found := partitions.of(file.name)) else None
        groups.setdefault(repr(storage), (storage, []))[1].append(file)
    return list(groups.values())


def plain_design(
    design: Design, storage: Storage | None, stored: Collection[Column] = ()
) -> Design:
    """What the findings for the files of one storage descriptor are made on.

    It reads the partition columns that are `stored` in the files, so that they are not unread.
    """
    table = unpartitioned(design.table, storage)
    table = replace(table, columns=(*table.columns, *stored))
    if design.table.stored_as != TEXTFILE:
        table = with_properties(table, dict.fromkeys(_FOR_LINES))
    return Design(table, None if storage else design.view)


def lifted(finding: Finding, design: Design, storage: Storage | None) -> Finding:
    """A finding on the plain design, with the fixes that the partitioned one can take."""
    fixes = tuple(_lifted_fixes(finding.fixes, design, storage))
    if not storage:
        return replace(finding, fixes=fixes)
    first = next(each for each in design.table.partitions if each.storage == storage)
    title = f"{visible(folder_of(design.table, first.values))}: {finding.title}"
    return replace(finding, title=title, fixes=fixes)


def _lifted_fixes(fixes: Sequence[Fix], design: Design, storage: Storage | None) -> Iterator[Fix]:
    table, before = design.table, plain_design(design, storage).table
    for fix in fixes:
        folders = {column.name for column in table.partition_columns}
        columns = tuple(c for c in fix.design.table.columns if c.name not in folders)
        new = replace(fix.design.table, columns=columns or table.columns)
        skips_lines = table.stored_as != TEXTFILE and new.properties.keys() & _FOR_LINES
        changes_the_table = fix.design.view or new.table_properties != before.table_properties
        if fix.rewrite or skips_lines or (storage and changes_the_table):
            continue
        try:
            if storage:
                own = differing(storage_of(new), table)
                partitions = tuple(
                    replace(p, storage=own) if p.storage == storage else p for p in table.partitions
                )
                fixed = replace(design, table=replace(table, partitions=partitions))
            else:
                parts = {**vars(storage_of(new)), "table_properties": new.table_properties}
                fixed = Design(replace(table, **parts), fix.design.view)
            yield replace(fix, design=fixed, change=ddl_change(design, fixed))
        except DesignError:
            continue
