"""A table as the metastore holds it, laid out as DESCRIBE FORMATTED does."""

from collections.abc import Mapping

from serdes.ddl.constraints import constraint_sql
from serdes.ddl.literals import literal
from serdes.ddl.metastore import classes_of
from serdes.formats import SERDES
from serdes.model.partitions import folder_of
from serdes.model.table import Column, Design, Partition, Table

Row = tuple[str, str, str]


def describe(design: Design) -> dict[str, list[Row]]:
    """By heading, rows of a name, a value and a remark. Headings without rows are left out."""
    table, serde = design.table, SERDES.get(design.table.serde)
    table = serde.for_hive(table) if serde else table
    database, _, name = table.name.lower().rpartition(".")
    own, settings = table.table_properties, table.serde_properties
    if table.kept:  # Nothing else of its statement was read.
        named = [("Database", database or "default", ""), ("Table", name, "")]
        return {
            "Columns": list(map(_column, table.columns)),
            "Detailed Table Information": [*named, ("Uses", table.serde, "")],
        }
    # Each partition has a copy of the SerDe's properties, which is laid over the table's.
    own_win = not table.partition_columns
    sections = {
        "Columns": list(map(_column, table.columns)),
        "Partition Information": list(map(_column, table.partition_columns)),
        "Detailed Table Information": [
            ("Database", database or "default", ""),
            ("Table", name, table.comment),
            ("Location", table.location, "" if table.location else "a folder in the warehouse"),
            ("Table Type", "EXTERNAL_TABLE" if table.external else "MANAGED_TABLE", ""),
        ],
        "Storage Information": _storage(table),
        "Storage Desc Params (SERDEPROPERTIES)": _properties(settings, own, wins=not own_win),
        "Table Parameters (TBLPROPERTIES)": _properties(own, settings, wins=own_win),
        "Constraints": [
            (c.kind, ", ".join(c.columns), constraint_sql(c)) for c in table.constraints
        ],
        "Partitions": [_partition(table, each) for each in table.partitions],
    }
    return {heading: rows for heading, rows in sections.items() if rows}


def _column(column: Column) -> Row:
    return column.name, str(column.type).replace("`", "").lower(), column.comment


def _storage(table: Table) -> list[Row]:
    serde, reads, writes = classes_of(table.serde, table.stored_as)
    rows = [
        ("SerDe Library", serde, "turns a record into a row"),
        ("InputFormat", reads, "splits a file into records"),
        ("OutputFormat", writes, "writes new files"),
    ]
    if buckets := table.buckets:
        rows.append(("Bucket Columns", ", ".join(buckets.columns), f"{buckets.count} buckets"))
        rows += [("Sort Column", name, order) for name, order in buckets.sorted_by]
    if skew := table.skew:
        values = ", ".join(f"({', '.join(each)})" for each in skew.values)
        rows.append(("Skewed Columns", ", ".join(skew.columns), values))
    return rows


def _properties(given: Mapping[str, str], other: Mapping[str, str], *, wins: bool) -> list[Row]:
    def remark(key: str) -> str:
        if other.get(key, given[key]) == given[key]:
            return ""
        return f"{'overrides' if wins else 'overruled by'} {literal(other[key])}"

    return [(key, literal(value), remark(key)) for key, value in sorted(given.items())]


def _partition(table: Table, partition: Partition) -> Row:
    storage, stored = partition.storage, "same as the table"
    if storage:
        parts = [storage.stored_as, storage.serde.rpartition(".")[2]]
        parts += [f"{key} = {literal(value)}" for key, value in storage.serde_properties.items()]
        if storage.columns:
            parts.append(f"columns {', '.join(c.name for c in storage.columns)}")
        stored = ", ".join(parts)
    return folder_of(table, partition.values), stored, partition.location
