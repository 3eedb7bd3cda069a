"""Which partition a file is in, and the table through which Hive reads that partition."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from serdes.model.table import Partition, Storage, Table

NULL_VALUE = "__HIVE_DEFAULT_PARTITION__"
_ESCAPED = re.compile(r"""[\x00-\x1f"#%'*/:=?\\\x7f{\[\]^]""")


def is_partition_folder(name: str) -> bool:
    return bool(re.fullmatch(r"[^=]+=[^=]+", name))


def folder_values(file_name: str) -> dict[str, str]:
    """`dt=2024-01-05/part-0` has the value 2024-01-05 for dt."""
    pairs = (part.split("=") for part in file_name.split("/")[:-1] if is_partition_folder(part))
    return {unquote(key).lower(): unquote(value) for key, value in pairs}


def partition_folder(file_name: str, depth: int) -> tuple[str, str]:
    """The `depth` folders that name a file's partition, and the subfolders below those."""
    folders = file_name.split("/")[:-1]
    named = [at for at, name in enumerate(folders) if is_partition_folder(name)][-depth:]
    start, end = (named[0], named[-1] + 1) if named else (0, len(folders))
    return "/".join(folders[start:end]), "/".join(folders[end:])


def folder_of(table: Table, values: Sequence[str]) -> str:
    """The folder that Hive gives a partition, below the table's."""

    def escaped(text: str) -> str:
        return _ESCAPED.sub(lambda found: f"%{ord(found[0]):02X}", text)

    pairs = zip(table.partition_columns, values, strict=True)
    return "/".join(f"{escaped(column.name)}={escaped(value)}" for column, value in pairs)


class Partitions:
    def __init__(self, table: Table) -> None:
        self._names = [column.name for column in table.partition_columns]
        self._by_values = {each.values: each for each in table.partitions}
        self._by_place: dict[str, Partition | None] = {}
        for each in filter(lambda partition: partition.location, table.partitions):
            parts = each.location.rstrip("/").split("/")
            for tail in ("/".join(parts[at:]) for at in range(len(parts))):
                self._by_place[tail] = None if tail in self._by_place else each

    def of(self, file_name: str) -> Partition | None:
        """By the end of a partition's LOCATION, or else by the names of the file's folders."""
        folders = file_name.split("/")[:-1]
        tails = ("/".join(folders[at:]) for at in range(len(folders)))
        if found := next(filter(None, map(self._by_place.get, tails)), None):
            return found
        named = folder_values(file_name)
        if not self._names or list(named)[-len(self._names) :] != self._names:
            return None
        values = tuple(named[name] for name in self._names)
        return self._by_values.get(values) or Partition(values)


def storage_of(table: Table) -> Storage:
    """What a partition that is added now copies from the table."""
    parts = ("serde", "stored_as", "serde_properties", "columns")
    return Storage(**{part: vars(table)[part] for part in parts})


def in_full(storage: Storage | None, table: Table) -> Storage:
    if not storage:
        return storage_of(table)
    settings = {**table.serde_properties, **storage.serde_properties}
    return replace(storage, serde_properties=settings, columns=storage.columns or table.columns)


def differing(storage: Storage, table: Table) -> Storage | None:
    """The reverse of `in_full`. A property that a partition omits comes from the table."""
    own = storage.serde_properties.items()
    settings = {key: value for key, value in own if table.serde_properties.get(key) != value}
    shapes = [[(c.name, c.type) for c in each] for each in (storage.columns, table.columns)]
    # ORC evolves a file's schema to the table's, and ignores the partition's.
    columns = () if shapes[0] == shapes[1] or storage.stored_as == "ORC" else storage.columns
    is_same = (storage.serde, storage.stored_as) == (table.serde, table.stored_as)
    if is_same and not settings and not columns:
        return None
    return replace(storage, serde_properties=settings, columns=columns)


def unpartitioned(table: Table, storage: Storage | None = None) -> Table:
    """The plain table that reads a partition's files as Hive does."""
    if not table.partition_columns:
        return table
    full = in_full(storage, table)
    # In a partition, unlike a table, SERDEPROPERTIES win over TBLPROPERTIES.
    own = {k: v for k, v in table.table_properties.items() if k not in full.serde_properties}
    return replace(
        table,
        serde=full.serde,
        stored_as=full.stored_as,
        serde_properties=full.serde_properties,
        table_properties=own,
        columns=full.columns,
        partition_columns=(),
        partitions=(),
        buckets=None,
        skew=None,
        constraints=(),
    )
