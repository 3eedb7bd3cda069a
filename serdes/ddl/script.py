"""Parses a SQL script, or the output of SHOW CREATE TABLE or DESCRIBE FORMATTED, into designs."""

import re
from dataclasses import dataclass, replace

from serdes.ddl.alter_parser import AlteredTable
from serdes.ddl.catalog_entry import designs_in_json
from serdes.ddl.create_parser import parse_create_table
from serdes.ddl.describe_parser import is_description, parse_description
from serdes.ddl.foreign_columns import foreign_table
from serdes.ddl.kept_tables import split_kept_tables
from serdes.ddl.metastore import as_created
from serdes.ddl.pasted_text import plain_sql, without_trinos_output
from serdes.ddl.tokens import MAX_SQL_LENGTH, Token, Tokens
from serdes.ddl.view_parser import parse_view
from serdes.ddl.view_query import table_references
from serdes.formats import check_creatable
from serdes.model.errors import DesignError, SerdesError, SqlError
from serdes.model.table import Design, Table
from serdes.model.view import View

_OTHER_STATEMENTS = (
    "ADD ALTER ANALYZE CREATE DELETE DESC DESCRIBE DROP EXPLAIN FROM GRANT INSERT INVALIDATE LOAD "
    "MERGE REFRESH RESET REVOKE SELECT SET SHOW TRUNCATE UPDATE WITH"
).split()
_TRINO_PROPERTIES = re.compile(r"(?i)\bWITH\s*+\(\s*+(?!PAD_INDEX|OIDS|FILLFACTOR)\w++\s*+=")
_ATHENA_VIEW = re.compile(r'(?im)^CREATE (?:OR REPLACE )?VIEW (?:\w+\.)?"')
_QUOTED_OR_COMMENT = re.compile(r"""(?s)'[^']*+'?|"[^"]*+"?|`[^`]*+`?|--[^\n]*+|/\*.*?(?:\*/|\Z)""")
_HIVE_CLAUSES = re.compile(
    r"(?i)\b(?:EXTERNAL|TEMPORARY|STRING|STORED\s+(?:AS|BY)|ROW\s+FORMAT|PARTITIONED|TBLPROPERTIES"
    r"|CLUSTERED\s+BY|SKEWED|SERDE|TERMINATED)\b|\)\s*(?:USING\s+(?!BTREE|HASH)|LOCATION)|\w\s*<\s*[a-z]"
)
_MAX_FOREIGN_LENGTH = 200_000
_READS_SUBFOLDERS = "SET MAPREDUCE . INPUT . FILEINPUTFORMAT . INPUT . DIR . RECURSIVE = TRUE"


@dataclass(frozen=True)
class Script:
    """The tables as they stand at the script's end.

    `slips` are syntax errors that are fixed in the designs. `errors` are statements that
    could not be applied. `left_out` names the statements that are not part of a design.
    With `foreign`, which is Hive's error for it, the table is from a database such as MySQL. It
    gives only names and types, for `design_for_dump`.
    """

    designs: tuple[Design, ...]
    slips: tuple[SqlError, ...] = ()
    errors: tuple[SerdesError, ...] = ()
    left_out: tuple[SqlError, ...] = ()
    warnings: tuple[str, ...] = ()
    foreign: SerdesError | None = None


def parse_script(text: str, *, loose_names: bool = False) -> Script:
    """Any engine's SQL, Glue's JSON, or the output of SHOW CREATE TABLE or DESCRIBE FORMATTED.

    Raises if it has no table.
    """
    if half := re.search("[\ud800-\udfff]", text):
        line = text.count("\n", 0, half.start()) + 1
        raise SqlError("This line has only half of a Unicode surrogate pair. Remove it.", line, 1)
    if (
        text.lstrip("\ufeff \t\r\n").startswith("{")
        and len(text) <= MAX_SQL_LENGTH
        and not re.match(r"\W*\{[{%#]", text)
    ):
        warnings: list[str] = []
        return Script(designs_in_json(text.lstrip("\ufeff"), warnings), warnings=tuple(warnings))
    if is_description(text):
        design, warnings = parse_description(text)
        return Script((design,), warnings=tuple(warnings))
    sql, unset = plain_sql(text)
    kept, rest = split_kept_tables(sql)
    if kept:
        return _with_kept_tables(rest, tuple(map(Design, kept)), loose_names=loose_names)
    if _is_trinos(text):
        from serdes.ddl.trino.script import TrinoScript  # It imports sqlglot, which is slow.

        trino = TrinoScript(without_trinos_output(text))
        designs, left_out = tuple(trino.designs.values()), tuple(trino.left_out)
        return Script(designs, left_out=left_out, warnings=tuple(trino.warnings))
    if view := _ATHENA_VIEW.search(text):
        return _with_athenas_view(parse_script(text[: view.start()]), text, view.start())
    # Without one of these clauses, a statement that Hive refuses may be another database's.
    is_hives = bool(_HIVE_CLAUSES.search(_QUOTED_OR_COMMENT.sub(" ", sql[:MAX_SQL_LENGTH])))
    try:
        tokens = Tokens(sql, strict_names=not loose_names, any_engine=is_hives)
        script = _ScriptParser(tokens).read()
    except SerdesError as error:
        may_be_foreign = not is_hives and len(sql) <= _MAX_FOREIGN_LENGTH
        if may_be_foreign and (table := foreign_table(sql, knows_all_types=True)):
            return Script((Design(table),), foreign=error)
        is_elsewhere = isinstance(error, SqlError) and all(error.line != v.line for v in unset)
        if not unset or is_elsewhere:
            raise
        raise unset[0] from None
    return replace(script, warnings=(*map(str, unset), *script.warnings))


def _with_kept_tables(rest: str, kept: tuple[Design, ...], *, loose_names: bool) -> Script:
    words = re.sub(r"[\s;]+", " ", _QUOTED_OR_COMMENT.sub(" ", rest)).strip()
    if re.search(r"(?i)\bCREATE\b[\w ]{0,30}?\bTABLE\b", words):
        script = parse_script(rest, loose_names=loose_names)
        return replace(script, designs=(*script.designs, *kept))
    others = SqlError("The statements other than CREATE TABLE are left out.", 1, 1)
    return Script(kept, left_out=(others,) if words else ())


def _with_athenas_view(script: Script, text: str, start: int) -> Script:
    """Athena creates tables in Hive's SQL, and views in Trino's."""
    from serdes.ddl.trino.script import TrinoScript

    rest = TrinoScript("\n" * text.count("\n", 0, start) + text[start:], script.designs)
    return replace(
        script,
        designs=tuple(rest.designs.values()),
        left_out=(*script.left_out, *rest.left_out),
        warnings=(*script.warnings, *rest.warnings),
    )


def _is_trinos(text: str) -> bool:
    """Only Trino's CREATE TABLE has WITH (name = ...) after its columns."""
    if len(text) > MAX_SQL_LENGTH or not _TRINO_PROPERTIES.search(text):
        return False
    return bool(_TRINO_PROPERTIES.search(_QUOTED_OR_COMMENT.sub(" ", text)))


def parse_ddl(sql: str, *, loose_names: bool = False) -> Design:
    """The design of one table, with its partitions and perhaps a view.

    Raises SqlError or DesignError for what Hive would refuse, and for anything that would be left
    out. With `loose_names`, a name may omit the backticks that Hive needs.
    """
    script = parse_script(sql, loose_names=loose_names)
    for error in filter(None, (script.foreign, *script.errors, *script.slips, *script.left_out)):
        raise error
    if len(script.designs) > 1:
        raise SqlError("Only one table is supported here. Remove the others.", 1, 1)
    return script.designs[0]


def _storage(table: Table) -> object:
    return table.partition_columns and (table.serde, table.stored_as, table.serde_properties)


class _ScriptParser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._database = tokens, ""
        self._tables: dict[str, AlteredTable] = {}
        self._views: dict[AlteredTable, View] = {}
        self._errors: list[SerdesError] = []
        self._left_out: list[SqlError] = []
        self._warnings: list[str] = []
        self._has_repaired = False

    def read(self) -> Script:
        tokens, nothing = self._tokens, self._tokens.error("Expected one CREATE TABLE statement.")
        while tokens.current.kind != "end":
            if tokens.take(";"):
                continue
            start = tokens.current
            try:
                self._statement(start)
            except SerdesError as error:
                self._errors.append(self._placed(error, start))
                tokens.rest_of_statement()
        designs = []
        for each in self._tables.values():
            try:
                designs.append(Design(each.finished(), self._views.get(each)))
                check_creatable(designs[-1].table)
            except DesignError as error:
                self._errors.append(error)
        if not designs:
            raise next(iter(self._errors), nothing)
        errors, left_out = tuple(self._errors), tuple(self._left_out)
        warnings = (*dict.fromkeys(tokens.warnings), *self._warnings)
        return Script(tuple(designs), tuple(tokens.fixed_errors), errors, left_out, warnings)

    def _placed(self, error: SerdesError, start: Token) -> SerdesError:
        if not isinstance(error, DesignError):
            return error
        return type(error)(f"Line {self._tokens.error('', start).line}: {error}", error.subject)

    def _statement(self, start: Token) -> None:
        tokens = self._tokens
        if tokens.take("USE"):
            self._database = tokens.name()
        elif tokens.take("CREATE VIEW") or tokens.take("CREATE OR REPLACE VIEW"):
            self._view(start)
        elif tokens.is_next("MSCK") or tokens.is_next("SET HIVEVAR"):
            self._has_repaired |= tokens.is_next("MSCK")
            tokens.rest_of_statement()  # The export has the first, and the second was applied.
        elif tokens.take(_READS_SUBFOLDERS):
            pass  # The preview reads subfolders, and the export sets this where they exist.
        elif tokens.is_next("CREATE DATABASE") or tokens.is_next("CREATE SCHEMA"):
            tokens.rest_of_statement()
            self._warnings.append(
                "CREATE DATABASE is left out. The export assumes that the database exists."
            )
        elif tokens.take("ALTER TABLE"):
            self._alter(start)
        elif tokens.take("DROP TABLE"):
            tokens.take("IF EXISTS")
            self._tables.pop(self._qualified(tokens.table_name()).lower(), None)
            self._leave_out(start, "DROP TABLE is left out of the export.")
        elif tokens.is_next("CREATE") and "TABLE" in map(tokens.peek, (1, 2, 3)):
            tokens.advance()
            self._create(start)
        elif (word := start.text.upper()) in _OTHER_STATEMENTS:
            self._leave_out(
                start,
                f"This {word} statement is not part of a table definition, so it is left out.",
            )
        else:
            raise tokens.unexpected("SQL, or the output of SHOW CREATE TABLE or DESCRIBE FORMATTED")
        # SHOW CREATE TABLE puts no ; before the ALTER statements that it adds.
        if not (
            tokens.current.kind == "end" or tokens.is_next(";") or tokens.is_next("ALTER TABLE")
        ):
            if not tokens.is_next("CREATE"):
                raise tokens.unexpected("the end of the statement")
            tokens.note_fixed_error(
                "The previous statement does not end with a semicolon. Add one."
            )

    def _leave_out(self, start: Token, reason: str) -> None:
        self._tokens.rest_of_statement()
        if len(self._left_out) < 100:
            self._left_out.append(self._tokens.error(reason, start))

    def _qualified(self, name: str) -> str:
        return name if "." in name or not self._database else f"{self._database}.{name}"

    def _create(self, start: Token) -> None:
        may_exist = "IF" in (self._tokens.peek(1), self._tokens.peek(2))
        table, warnings = as_created(parse_create_table(self._tokens))
        if not any(map(self._tokens.is_next, (";", "ALTER", "CREATE"))) and self._tokens.peek(0):
            raise self._tokens.unexpected("a clause of CREATE TABLE, or the end of the statement")
        table = replace(table, name=self._qualified(table.name))
        check_creatable(table)
        if table.name.lower() in self._tables and may_exist:
            self._leave_out(start, f"{table.name} already exists, so Hive skips this statement.")
            return
        if table.name.lower() in self._tables:
            raise self._tokens.error(f"The table {table.name} is created twice.", start)
        self._tables[table.name.lower()] = AlteredTable(table)
        self._warnings += warnings

    def _table(self, name: str) -> AlteredTable | None:
        """SHOW CREATE TABLE may name another database in its ALTER statements."""
        bare = name.lower().rpartition(".")[2]
        alike = [each for key, each in self._tables.items() if key.rpartition(".")[2] == bare]
        is_elsewhere = "." in name and name.lower().partition(".")[0] not in ("default", bare)
        found = self._tables.get(self._qualified(name).lower())
        return found or (alike[0] if len(alike) == 1 and not is_elsewhere else None)

    def _alter(self, start: Token) -> None:
        name = self._tokens.table_name()
        if not (altered := self._table(name)):
            self._leave_out(
                start,
                f"The script does not create the table {name}, so this statement is left out.",
            )
            return
        old_name, old_storage = altered.table.name.lower(), _storage(altered.table)
        altered.alter(self._tokens)
        if self._has_repaired and _storage(altered.table) != old_storage:
            altered.warnings.append(
                "In Hive, the partitions that MSCK has already added keep their old SerDe and "
                "file format, but the preview reads them with the new ones. Move this statement "
                "before MSCK, or add the partitions with ADD PARTITION."
            )
        if altered.table.name.lower() != old_name:
            self._tables[altered.table.name.lower()] = self._tables.pop(old_name)
        while altered.warnings:
            line = self._tokens.error("", start).line
            self._warnings.append(f"Line {line}: {altered.warnings.pop()}")

    def _view(self, start: Token) -> None:
        tokens = self._tokens
        tokens.take("IF NOT EXISTS")
        name = self._qualified(tokens.table_name())
        tokens.expect("AS")
        if not tokens.is_next("SELECT") and not tokens.is_next("WITH"):
            raise tokens.unexpected("SELECT")
        sql = tokens.rest_of_statement()
        source = next(filter(None, (self._table(each[0]) for each in table_references(sql))), None)
        if not source or source in self._views:
            self._leave_out(
                start,
                f"The view {name} is left out. A design can have only one view, and that view "
                "must read a table that the script creates.",
            )
        else:
            self._views[source] = parse_view(name, sql, source.table, self._warnings)
