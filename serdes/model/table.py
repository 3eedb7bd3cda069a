"""A table as the metastore holds it, and the design around it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from serdes.model.clauses import KEYS, Buckets, Constraint, Skew
from serdes.model.errors import DesignError
from serdes.model.placeholders import masked
from serdes.model.types import HiveType, Primitive, ScalarType
from serdes.model.view import View

LAZY_SIMPLE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
HIVE_JSON = "org.apache.hadoop.hive.serde2.JsonSerDe"
MAX_COLUMNS = 10_000
TEXTFILE, SEQUENCEFILE = "TEXTFILE", "SEQUENCEFILE"
CONTAINERS = (TEXTFILE, SEQUENCEFILE, "RCFILE", "ORC", "PARQUET", "AVRO")

# The widths of the metastore's own columns.
MAX_COLUMN_NAME = 767
MAX_COLUMN_COMMENT = 256
_MAX_TABLE_NAME = 256
_MAX_PROPERTY_KEY = 256

VIRTUAL_COLUMNS = frozenset(
    "input__file__name block__offset__inside__file raw__data__size grouping__id row__id "
    "row__is__deleted partition__spec__id partition__hash partition__projection file__path "
    "row__position".split()
)


@dataclass(frozen=True)
class Column:
    """The name is lower-cased, as Hive does."""

    name: str
    type: HiveType
    comment: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.type, HiveType):
            raise TypeError(f"A column's type comes from parse_type({self.type!r}).")
        object.__setattr__(self, "name", self.name.lower())
        if problem := _column_name_problem(self.name):
            raise DesignError(problem, "columns")
        if _java_length(self.comment) > MAX_COLUMN_COMMENT:
            raise DesignError(
                f"Hive's metastore refuses a column comment longer than {MAX_COLUMN_COMMENT} "
                f"characters. Shorten the comment of {self.name!r}.",
                "columns",
            )


@dataclass(frozen=True, kw_only=True)
class Storage:
    """A partition's own storage descriptor.

    `serde_properties` are those that differ from the table's. No `columns` means the table's.
    """

    serde: str
    stored_as: str
    serde_properties: Mapping[str, str] = field(default_factory=dict)
    columns: tuple[Column, ...] = ()

    def __hash__(self) -> int:
        # The columns are left out, because a wide table would make this slow.
        return hash((self.serde, self.stored_as, frozenset(self.serde_properties.items())))


@dataclass(frozen=True)
class Partition:
    """With no `storage`, it is stored as the table is."""

    values: tuple[str, ...]
    location: str = ""
    storage: Storage | None = None


@dataclass(frozen=True)
class KeptSql:
    """The statement or Glue JSON of a table that we cannot read, and the `table` in its place."""

    sql: str
    table: "Table"

    @property
    def is_json(self) -> bool:
        return self.sql.startswith("{")


@dataclass(frozen=True, kw_only=True)
class Table:
    """`name` may be `database.table`; `serde` is a Java class name.

    `stored_as` names the InputFormat, as one of the CONTAINERS. `partitions` are those that are
    added by name; any other partition folder is stored as the table is.
    `as_typed` maps a property's value to the SQL text it came from, where Hive dropped a backslash.
    A table that is `kept` is exported as written, and `serde` names its class or table format.
    """

    name: str
    columns: tuple[Column, ...]
    serde: str = LAZY_SIMPLE
    stored_as: str = TEXTFILE
    serde_properties: Mapping[str, str] = field(default_factory=dict)
    table_properties: Mapping[str, str] = field(default_factory=dict)
    external: bool = True
    location: str = ""
    comment: str = ""
    partition_columns: tuple[Column, ...] = ()
    partitions: tuple[Partition, ...] = ()
    buckets: Buckets | None = None
    skew: Skew | None = None
    constraints: tuple[Constraint, ...] = ()
    as_typed: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    kept: KeptSql | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        if self.kept and replace(self, kept=None) != self.kept.table:
            raise DesignError(
                f"This table uses {self.kept.table.serde}, so it is exported as it was written. "
                "To change it, edit its SQL."
            )
        _check_table_name(self.name)
        _check_columns(self.columns)
        _check_columns((*self.columns, *self.partition_columns))
        _check_clauses(self)
        _check_location(self.location)
        if self.stored_as not in CONTAINERS:
            raise DesignError(f"STORED AS must be one of {', '.join(CONTAINERS)}.", "serde")
        for key in self.properties:
            if _java_length(key) > _MAX_PROPERTY_KEY:
                raise DesignError(
                    f"A property key can have at most {_MAX_PROPERTY_KEY} characters."
                )

    @property
    def properties(self) -> dict[str, str]:
        """What the SerDe sees: TBLPROPERTIES win over SERDEPROPERTIES."""
        return {**self.serde_properties, **self.table_properties}


@dataclass(frozen=True)
class Design:
    """What the controls edit, the preview reads through, and the DDL spells."""

    table: Table
    view: View | None = None

    def __post_init__(self) -> None:
        if self.view:
            _check_view(self.view, self.table)

    @property
    def landing(self) -> "Design":
        """The table without its view."""
        return Design(self.table)


def _check_view(view: View, table: Table) -> None:
    _check_table_name(view.name)
    if view.name.lower() == table.name.lower():
        raise DesignError("The view and the table must have different names.", "name")
    if view.sql:
        return
    shown = (Column(column.name, Primitive.STRING) for column in view.columns)
    _check_columns((*shown, *table.partition_columns))
    sources = {column.name: column.type for column in table.columns}
    for column in view.columns:
        if column.source not in sources:
            raise DesignError(
                f"The view reads the column {column.source!r}, but the table has no such column.",
                "columns",
            )
        column.fields(sources[column.source])


def _java_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _column_name_problem(name: str) -> str | None:
    if not name:
        return "A column needs a name."
    if _java_length(name) > MAX_COLUMN_NAME:
        return f"Hive's metastore refuses a column name longer than {MAX_COLUMN_NAME} characters."
    if name in VIRTUAL_COLUMNS:
        return f"Hive reserves the name {name!r} for a virtual column. Choose another name."
    # Hive substitutes ${...} before it parses, and a backticked name has no escape for it.
    if found := re.search(r"[.:\0\n\r\x85\u2028\u2029]|\$\{|^`|`$", name):
        return f"Hive does not allow {found[0]!r} in the column name {name!r}. Use _ instead."
    return None


# Stands in for columns that only a schema names, because a table must have at least one.
UNLISTED_COLUMNS = (Column("from_the_schema", Primitive.STRING),)


def kept_table(name: str, columns: Sequence[Column], kind: str, text: str) -> Table:
    """`kind` is the class or table format that we cannot read."""
    shown = tuple(columns) or UNLISTED_COLUMNS
    table = Table(name=name, columns=shown, serde=kind)
    return replace(table, kept=KeptSql(text, table))


def _check_table_name(name: str) -> None:
    name = masked(name)
    parts = name.split(".")
    if not all(parts) or len(parts) > 2:
        raise DesignError("Write the table name in the form table or database.table.", "name")
    if found := re.search(r"[^ -~]|\\|\$\{|(?<![^.])`|`(?![^.])", name):
        raise DesignError(
            f"Hive does not allow {found[0]!r} in a table name. Use ASCII letters, digits and _.",
            "name",
        )
    if any(len(part) > _MAX_TABLE_NAME for part in parts):
        raise DesignError(f"A table name can have at most {_MAX_TABLE_NAME} characters.", "name")


def _check_columns(columns: tuple[Column, ...]) -> None:
    if not 1 <= len(columns) <= MAX_COLUMNS:
        raise DesignError(f"A table needs 1 to {MAX_COLUMNS:,} columns.", "columns")
    name, count = Counter(column.name for column in columns).most_common(1)[0]
    if count > 1:
        raise DesignError(f"Two columns are named {name!r}. Rename one.", "columns")


def _check_clauses(table: Table) -> None:
    for column in table.partition_columns:
        if not isinstance(column.type, ScalarType):
            raise DesignError(
                f"The partition column {column.name!r} cannot have a nested type.", "columns"
            )
    if any(len(each.values) != len(table.partition_columns) for each in table.partitions):
        raise DesignError("Each partition needs a value for every partition column.", "columns")
    names, buckets = {column.name for column in table.columns}, table.buckets
    used = [
        ("CLUSTERED BY", (*buckets.columns, *dict(buckets.sorted_by)) if buckets else ()),
        ("SKEWED BY", table.skew.columns if table.skew else ()),
        *((f"A {each.kind} constraint", each.columns) for each in table.constraints),
    ]
    for clause, columns in used:
        may_use = names | {c.name for c in table.partition_columns if "constraint" in clause}
        for name in set(columns) - may_use:
            raise DesignError(
                f"{clause} refers to {name!r}, but the table has no such column. Keep a column "
                "with that name, or change that clause.",
                "columns",
            )
    for constraint in table.constraints:
        if table.external and constraint.kind not in KEYS:
            raise DesignError(
                f"Hive does not allow a {constraint.kind} constraint in an EXTERNAL table. "
                "Remove it from the SQL.",
                "columns",
            )


def _check_location(location: str) -> None:
    path = re.sub(r"^[A-Za-z][\w+.-]*:(//[^/]*|(?=/))", "", masked(location))
    if ":" in path:
        raise DesignError(
            "Hadoop cannot use a colon in a folder name. Write /path or scheme://host/path.",
            "location",
        )
