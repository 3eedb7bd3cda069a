"""ALTER TABLE, applied as the metastore applies it."""

from collections.abc import Callable
from dataclasses import replace

from serdes.ddl import create_parser
from serdes.ddl.columns import column
from serdes.ddl.constraints import constraint
from serdes.ddl.tokens import Tokens
from serdes.formats import with_own_columns
from serdes.model.clauses import KEYS, Constraint
from serdes.model.partitions import differing, in_full, storage_of
from serdes.model.table import Partition, Storage, Table
from serdes.values.partitions import canonical_value

Change = Callable[[Storage], Storage]
Values = tuple[str, ...]


class AlteredTable:
    """Each partition keeps a whole storage descriptor, copied from the table as it was added."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.warnings: list[str] = []
        self._partitions: dict[Values, Partition] = {}

    def finished(self) -> Table:
        table = with_own_columns(self.table)
        partitions = (
            replace(each, storage=differing(in_full(each.storage, table), table))
            for each in self._partitions.values()
        )
        return replace(table, partitions=tuple(sorted(partitions, key=lambda each: each.values)))

    def alter(self, tokens: Tokens) -> None:
        """From the word after the table's name."""
        table = self.table
        if tokens.take("PARTITION"):
            self._alter_partition(tokens)
        elif tokens.is_next("ADD PARTITION") or tokens.is_next("ADD IF"):
            self._add_partitions(tokens)
        elif tokens.take("DROP PARTITION") or tokens.take("DROP IF EXISTS PARTITION"):
            self._partitions.pop(self._values(tokens), None)
            tokens.take("PURGE")
        elif tokens.is_next("ADD CONSTRAINT"):
            tokens.advance()
            self._constrain(tokens, [constraint(tokens)])
        elif tokens.take("SET TBLPROPERTIES"):
            given = {**table.table_properties, **create_parser.table_properties(tokens)}
            comment = given.pop("comment", table.comment)
            external = given.pop("EXTERNAL", str(table.external)).upper() == "TRUE"
            self.table = replace(table, table_properties=given, comment=comment, external=external)
        elif tokens.take("UNSET TBLPROPERTIES"):
            kept = _without(tokens)(dict(table.table_properties))
            self.table = replace(table, table_properties=kept)
        elif tokens.take("SET LOCATION"):
            self.table = replace(table, location=create_parser.location(tokens))
        elif tokens.take("RENAME TO"):
            self.table = replace(table, name=tokens.table_name())
        else:
            self._alter_storage(tokens)

    def _alter_storage(self, tokens: Tokens) -> None:
        constraints: list[Constraint] = []
        before, change = storage_of(self.table), _change(tokens, constraints)
        cascades = tokens.take("CASCADE")
        tokens.take("RESTRICT")
        after = change(before)
        self.table = replace(self.table, **vars(after), as_typed=dict(tokens.as_typed))
        self._constrain(tokens, constraints)
        if cascades:
            for values, each in self._partitions.items():
                storage = replace(in_full(each.storage, self.table), columns=after.columns)
                self._partitions[values] = replace(each, storage=storage)
        elif self.table.partition_columns and after != before:
            remedy = (
                "Add CASCADE"
                if after.columns != before.columns
                else "Run ALTER TABLE on each partition"
            )
            self.warnings.append(
                "This statement changes only the table and partitions that are added later. "
                f"Existing partitions keep their own storage settings. {remedy} to change them "
                "too."
            )

    def _alter_partition(self, tokens: Tokens) -> None:
        values = self._values(tokens)
        # A script that alters a partition which it did not add takes for granted that it exists.
        partition = self._partitions.get(values) or Partition(values, "", storage_of(self.table))
        if tokens.take("SET LOCATION"):
            partition = replace(partition, location=create_parser.location(tokens))
        else:
            storage = in_full(partition.storage, self.table)
            partition = replace(partition, storage=_change(tokens, [])(storage))
        self._partitions[values] = partition

    def _add_partitions(self, tokens: Tokens) -> None:
        tokens.expect("ADD")
        may_exist = tokens.take("IF NOT EXISTS")
        while tokens.take("PARTITION"):
            start, values = tokens.current, self._values(tokens)
            if values in self._partitions and not may_exist:
                tokens.note_fixed_error(
                    "The partition already exists. Use ADD IF NOT EXISTS.", start
                )
            folder = create_parser.location(tokens) if tokens.take("LOCATION") else ""
            self._partitions.setdefault(values, Partition(values, folder, storage_of(self.table)))

    def _values(self, tokens: Tokens) -> Values:
        def pair() -> tuple[str, str]:
            name = tokens.name().lower()
            tokens.expect("=")
            return name, tokens.constant()

        start, given = tokens.current, dict(tokens.bracketed(pair))
        columns = self.table.partition_columns
        if given.keys() != {each.name for each in columns}:
            wanted = ", ".join(each.name for each in columns)
            reason = (
                f"Give a value for each of {wanted}."
                if columns
                else "The table is not partitioned."
            )
            raise tokens.error(f"These are not the table's partition columns. {reason}", start)
        values = []
        for each in columns:
            if not (value := canonical_value(given[each.name], each.type)):
                raise tokens.error(
                    f"{given[each.name]!r} is not a valid {each.type} value for the partition "
                    f"column {each.name}.",
                    start,
                )
            values.append(value)
        return tuple(values)

    def _constrain(self, tokens: Tokens, constraints: list[Constraint]) -> None:
        table = self.table
        kept = [each for each in constraints if each.kind in KEYS or not table.external]
        if len(kept) < len(constraints):
            tokens.note_fixed_error(
                "Hive does not allow this constraint in an EXTERNAL table. Remove it."
            )
        self.table = replace(table, constraints=tuple(sorted({*table.constraints, *kept})))


def _without(tokens: Tokens) -> Callable[[dict[str, str]], dict[str, str]]:
    tokens.take("IF EXISTS")
    keys = create_parser.pairs(tokens)
    return lambda properties: {key: value for key, value in properties.items() if key not in keys}


def _change(tokens: Tokens, constraints: list[Constraint]) -> Change:
    """Parses the changes that apply to both a table and a partition."""
    if tokens.is_next("SET SERDE") or tokens.is_next("SET SERDEPROPERTIES"):
        tokens.advance()
        serde = tokens.string_after("SERDE")
        has_more = tokens.take("WITH SERDEPROPERTIES" if serde else "SERDEPROPERTIES")
        more = create_parser.pairs(tokens) if has_more else {}
        return lambda old: replace(
            old, serde=serde or old.serde, serde_properties={**old.serde_properties, **more}
        )
    if tokens.take("UNSET SERDEPROPERTIES"):
        without = _without(tokens)
        return lambda old: replace(old, serde_properties=without(dict(old.serde_properties)))
    if tokens.take("SET FILEFORMAT"):
        return _file_format(tokens)
    if tokens.take("CHANGE"):
        return _changed_column(tokens, constraints)
    if (adds := tokens.take("ADD COLUMNS")) or tokens.take("REPLACE COLUMNS"):
        columns = tuple(tokens.bracketed(lambda: column(tokens)))
        return lambda old: replace(old, columns=old.columns + columns if adds else columns)
    raise tokens.error(
        "This kind of ALTER TABLE is not supported. The supported kinds are SET SERDE, SET "
        "SERDEPROPERTIES, SET TBLPROPERTIES, SET FILEFORMAT, SET LOCATION, ADD and DROP "
        "PARTITION, and ADD, CHANGE and REPLACE COLUMNS."
    )


def _file_format(tokens: Tokens) -> Change:
    start, (container, serde) = tokens.current, create_parser.file_format(tokens)

    def change(old: Storage) -> Storage:
        if old.stored_as == "ORC" != container:
            raise tokens.error(
                "Hive refuses SET FILEFORMAT from ORC to another format. Create a new table "
                "instead.",
                start,
            )
        return replace(old, stored_as=container, serde=serde or old.serde)

    return change


def _changed_column(tokens: Tokens, constraints: list[Constraint]) -> Change:
    tokens.take("COLUMN")
    start, name, new = tokens.current, tokens.name().lower(), column(tokens, constraints)
    keeps_comment = tokens.peek(-2) != "COMMENT"
    is_first = tokens.take("FIRST")
    follows = tokens.name().lower() if tokens.take("AFTER") else None

    def change(old: Storage) -> Storage:
        names = [each.name for each in old.columns]
        for missing in {name, follows or name} - set(names):
            raise tokens.error(f"The table has no column {missing}.", start)
        at = names.index(name)
        changed = replace(new, comment=old.columns[at].comment) if keeps_comment else new
        columns = [each for each in old.columns if each.name != name]
        if follows and follows != name:
            at = [each.name for each in columns].index(follows) + 1
        columns.insert(0 if is_first else at, changed)
        return replace(old, columns=tuple(columns))

    return change
