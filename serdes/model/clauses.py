"""The clauses of a table that do not affect how a file is read."""

from dataclasses import dataclass

KEYS = ("PRIMARY KEY", "UNIQUE", "FOREIGN KEY")


@dataclass(frozen=True)
class Buckets:
    """`sorted_by` pairs each column with ASC or DESC."""

    columns: tuple[str, ...]
    count: int
    sorted_by: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Skew:
    columns: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    as_directories: bool = False


@dataclass(frozen=True, order=True)
class Constraint:
    """`kind` is one of KEYS, NOT NULL, DEFAULT or CHECK.

    `detail` is SQL: what a foreign key references, a default, or a check's condition.
    """

    kind: str
    columns: tuple[str, ...]
    name: str = ""
    detail: str = ""
    enabled: bool = False
    rely: bool = True
