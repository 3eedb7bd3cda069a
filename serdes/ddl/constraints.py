"""Parses and writes table constraints."""

import re

from serdes.ddl.literals import backticked, qualified
from serdes.ddl.tokens import Tokens
from serdes.model.clauses import KEYS, Constraint

_STARTS = (
    "CONSTRAINT",
    "NOT NULL",
    "PRIMARY KEY",
    "FOREIGN KEY",
    "UNIQUE",
    "REFERENCES",
    "CHECK (",
)
# What Hive calls a constraint that has no name.
_GENERATED_NAME = re.compile(r"[a-z]{2}_\d+_\d{13}_\d+")


def is_constraint_next(tokens: Tokens, *, of_the_table: bool = False) -> bool:
    if of_the_table:
        return any(map(tokens.is_next, ("CONSTRAINT", *KEYS[::2], "UNIQUE (", "CHECK (")))
    return any(map(tokens.is_next, (*_STARTS, "DEFAULT")))


def own_name(name: str) -> str:
    return "" if _GENERATED_NAME.fullmatch(name) else name.lower()


def reference(table: str, columns: tuple[str, ...]) -> str:
    return f"{qualified(table.lower().removeprefix('default.'))} {name_list(columns)}"


def name_list(names: tuple[str, ...]) -> str:
    return f"({', '.join(map(backticked, names))})"


def constraint(tokens: Tokens, column: str = "") -> Constraint:
    """One of the table's, or of this column."""
    # SHOW CREATE TABLE prints the word with no name after it.
    is_named = tokens.take("CONSTRAINT") and not is_constraint_next(tokens)
    name, start, detail = own_name(tokens.name()) if is_named else "", tokens.current, ""
    kinds = (*KEYS, "NOT NULL", "DEFAULT", "CHECK")
    kind = "FOREIGN KEY" if tokens.is_next("REFERENCES") else next(filter(tokens.take, kinds), "")
    if not kind:
        raise tokens.unexpected("a constraint")
    columns = (column,) if column else tokens.names() if kind != "CHECK" else ()
    if kind == "FOREIGN KEY":
        tokens.expect("REFERENCES")
        detail = reference(tokens.table_name(), tokens.names())
    elif kind in ("DEFAULT", "CHECK"):
        detail = tokens.expression()
    disabled = tokens.take("DISABLE") or tokens.take("NOT ENFORCED")
    for word in ("ENABLE", "ENFORCED", "NOVALIDATE"):
        tokens.take(word)
    if tokens.take("VALIDATE"):
        tokens.note_fixed_error(
            "Hive does not support VALIDATE for a constraint. Use NOVALIDATE.", start
        )
    if kind in KEYS and not disabled:
        tokens.note_fixed_error(f"Hive cannot enforce {kind}. Add DISABLE NOVALIDATE.", start)
    rely = not tokens.take("NORELY")
    tokens.take("RELY")
    columns = () if kind == "CHECK" else columns
    return Constraint(kind, columns, name, detail, not disabled and kind not in KEYS, rely)


def is_of_a_column(each: Constraint) -> bool:
    return each.kind in ("NOT NULL", "DEFAULT")


def constraint_sql(each: Constraint) -> str:
    words = [
        each.name and f"CONSTRAINT {backticked(each.name)}",
        each.kind,
        name_list(each.columns) if each.kind in KEYS else "",
        "REFERENCES" if each.kind == "FOREIGN KEY" else "",
        each.detail,
        "ENABLE NOVALIDATE" if each.enabled else "DISABLE NOVALIDATE",
        "RELY" if each.rely else "NORELY",
    ]
    return " ".join(filter(None, words))
