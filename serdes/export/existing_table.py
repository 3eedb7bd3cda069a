"""Adapts a design to replace another one, under a new name or as a change to an existing table."""

from dataclasses import replace

from serdes.formats import SERDES
from serdes.model.edits import VIEW_SUFFIX
from serdes.model.file_properties import FILE_PROPERTIES
from serdes.model.table import Column, Design


def renamed(design: Design, name: str) -> Design:
    """The view is named after the table too, so that it does not collide with the old one."""
    view = design.view
    if view and name != design.table.name:
        view = replace(view, name=name + VIEW_SUFFIX)
    return Design(replace(design.table, name=name), view)


def applied_to(detected: Design, existing: Design) -> Design:
    """The existing table, reading as `detected` does.

    Files show the columns and the format. They do not show a table's name, place, comments or
    other properties, so those stay.
    """
    old, new = existing.table, renamed(detected, existing.table.name)
    comments = {column.name: column.comment for column in old.columns}
    serdes = [SERDES[each] for each in (old.serde, new.table.serde) if each in SERDES]
    for_reading = [*FILE_PROPERTIES, *(prop for serde in serdes for prop in serde.properties)]
    if old.stored_as == new.table.stored_as and old.stored_as in ("ORC", "PARQUET"):
        for_reading = []  # Detection does not choose how these are matched or written.
    serde_properties, table_properties = (
        {key: value for key, value in own.items() if not any(p.covers(key) for p in for_reading)}
        for own in (old.serde_properties, old.table_properties)
    )
    partition_names = {column.name for column in old.partition_columns}
    table = replace(
        old,
        columns=tuple(
            Column(column.name, column.type, comments.get(column.name, ""))
            for column in new.table.columns
        ),
        serde=new.table.serde,
        stored_as=new.table.stored_as,
        serde_properties={**serde_properties, **new.table.serde_properties},
        table_properties={**table_properties, **new.table.table_properties},
    )
    if not {column.name for column in new.table.partition_columns} <= partition_names:
        table = replace(table, partition_columns=new.table.partition_columns, partitions=())
    return Design(table, new.view)
