"""Rewrites the query of a view that is kept as SQL, for a renamed table or for Trino."""

from collections.abc import Iterator

from serdes.ddl.literals import backticked, qualified
from serdes.ddl.reserved_words import RESERVED
from serdes.ddl.tokens import Tokens
from serdes.model.errors import DesignError
from serdes.model.view import View

_CLAUSES = frozenset(
    "SELECT FROM WHERE GROUP HAVING ORDER SORT CLUSTER DISTRIBUTE LIMIT WINDOW LATERAL".split()
)


def query_over(view: View, table_name: str) -> str:
    """The view's query, reading the table under the name that it has now."""
    if not view.table_name or view.table_name.lower() == table_name.lower():
        return view.sql
    bare = view.table_name.rpartition(".")[2].lower()
    sql = view.sql
    for name, start, end, has_alias in reversed(list(table_references(sql))):
        if name.lower() in (view.table_name.lower(), bare, f"default.{view.table_name.lower()}"):
            # The query may qualify its columns with the old name.
            alias = f" {backticked(bare)}" if not has_alias and _qualifies(sql, bare) else ""
            sql = sql[:start] + qualified(table_name) + alias + sql[end:]
    return sql


def table_references(sql: str) -> Iterator[tuple[str, int, int, bool]]:
    """Each table's name, where that starts and ends, and whether an alias follows."""
    tokens = Tokens(sql, strict_names=False)
    # For each open bracket, the clause of the query in it. A function's brackets have none.
    clauses = [""]
    while tokens.current.kind != "end":
        word = tokens.advance().text.upper()
        if word == "(":
            clauses.append("")
        elif word == ")" and len(clauses) > 1:
            clauses.pop()
        elif word == "SELECT" or (word in _CLAUSES and clauses[-1]):
            clauses[-1] = word
        follows = word == "JOIN" or (word in ("FROM", ",") and clauses[-1] == "FROM")
        if follows and tokens.current.kind in ("word", "quoted"):
            start, name = tokens.current.offset, tokens.table_name()
            after = tokens.current
            is_name = after.kind == "word" and tokens.peek(0) not in {*RESERVED, *_CLAUSES}
            has_alias = is_name or after.kind == "quoted" or tokens.is_next("AS")
            yield name, start, tokens.previous.offset + len(tokens.previous.text), has_alias


def _qualifies(sql: str, name: str) -> bool:
    tokens = Tokens(sql, strict_names=False)
    while tokens.current.kind != "end":
        if tokens.advance().text.strip("`").lower() == name and tokens.is_next("."):
            return True
    return False


def as_trino(query: str) -> str:
    # Importing sqlglot takes longer than most commands do.
    import sqlglot
    from sqlglot.errors import ErrorLevel, SqlglotError

    try:
        return sqlglot.transpile(
            query, "hive", "trino", identify=True, pretty=True, unsupported_level=ErrorLevel.RAISE
        )[0]
    except (SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise DesignError(
            f"The view's query cannot be translated from Hive SQL: {reason} Write this view by "
            "hand.",
            "view",
        ) from None
