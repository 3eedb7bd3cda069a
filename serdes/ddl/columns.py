"""Parses types and column lists."""

import contextlib
import difflib
import re

from serdes.ddl.constraints import constraint, is_constraint_next
from serdes.ddl.tokens import Tokens
from serdes.model.clauses import Constraint
from serdes.model.errors import DesignError
from serdes.model.table import Column
from serdes.model.types import (
    ArrayType,
    CharType,
    DecimalType,
    HiveType,
    MapType,
    Primitive,
    ScalarType,
    StructType,
    UnionType,
)

# Beyond the 154 levels that LazySimpleSerDe can be given.
_MAX_DEPTH = 160
_PRIMITIVES = {str(type_): type_ for type_ in Primitive}
_PRIMITIVES |= {"INTEGER": Primitive.INT, "REAL": Primitive.FLOAT}
# Spark has these names for Hive's types.
_SPARK_TYPES = {
    "BYTE": Primitive.TINYINT,
    "SHORT": Primitive.SMALLINT,
    "LONG": Primitive.BIGINT,
    "TIMESTAMP_NTZ": Primitive.TIMESTAMP,
    "TIMESTAMP_LTZ": Primitive.TIMESTAMP,
}
TYPE_NAMES = (
    *map(str, Primitive),
    "DECIMAL",
    "CHAR",
    "VARCHAR",
    "ARRAY",
    "MAP",
    "STRUCT",
    "UNIONTYPE",
)


def parse_type(text: str) -> HiveType:
    """A type such as `map<string,array<int>>`. Struct field names need no backticks."""
    tokens = Tokens(text, strict_names=False)
    type_ = column_type(tokens, 0)
    if tokens.current.kind != "end":
        raise tokens.unexpected("the end of the type")
    return type_


def column(tokens: Tokens, constraints: list[Constraint] | None = None) -> Column:
    """The column's own constraints are added to `constraints`. Without that, they are refused."""
    start = tokens.current
    name, type_ = tokens.name(), column_type(tokens, 0)
    comment = tokens.comment()
    while is_constraint_next(tokens):
        if constraints is None:
            raise tokens.error("A constraint is not allowed here. Remove it.")
        if comment:
            tokens.note_fixed_error(
                "COMMENT is in the wrong position. Put it after the constraint."
            )
        constraints.append(constraint(tokens, name.lower()))
    try:
        return Column(name, type_, comment or tokens.comment())
    except DesignError as error:
        raise tokens.error(str(error), start) from error


def column_type(tokens: Tokens, depth: int) -> HiveType:
    start = tokens.current
    if depth > _MAX_DEPTH:
        raise tokens.error(f"The type is nested more than {_MAX_DEPTH} levels deep.")
    if start.kind != "word":
        raise tokens.unexpected("a type")
    word = tokens.advance().text.upper()
    try:
        if word in ("ARRAY", "MAP", "STRUCT", "UNIONTYPE"):
            tokens.expect("<")
            nested = _nested(tokens, word, depth + 1)
            tokens.expect(">")
            return nested
        if scalar := _scalar(tokens, word):
            # Spark's SHOW CREATE TABLE prints it. It decides how texts compare, not what they are.
            if tokens.any_engine and tokens.take("COLLATE") and tokens.name() != "UTF8_BINARY":
                tokens.warnings.append("COLLATE is left out, because only Spark has it.")
            return scalar
    except DesignError as error:
        raise tokens.error(str(error), start) from error
    raise tokens.error(f"Hive has no type {start.text}. {_suggestion(word)}", start)


def _nested(tokens: Tokens, word: str, depth: int) -> HiveType:
    def field() -> tuple[str, HiveType]:
        start, name = tokens.current, tokens.name()
        if (valid := re.sub(r"[^\w.$ ]", "_", name)) != name:
            reason = f"Hive refuses the struct field name {name!r}. Write {valid!r}."
            tokens.note_fixed_error(reason, start, valid_in="spark")
            name = valid
        if tokens.any_engine and tokens.current.kind == "word":
            tokens.warnings.append(
                "Only Spark accepts a struct's field without a colon. We added it."
            )
        else:
            tokens.expect(":")
        type_ = column_type(tokens, depth)
        tokens.comment()  # Hive parses this comment, and keeps nothing of it.
        return name, type_

    if word == "ARRAY":
        return ArrayType(column_type(tokens, depth))
    if word == "STRUCT":
        return StructType(tuple(tokens.comma_separated(field)))
    if word == "UNIONTYPE":
        return UnionType(tuple(tokens.comma_separated(lambda: column_type(tokens, depth))))
    key = column_type(tokens, depth)
    if not isinstance(key, ScalarType):
        raise DesignError("A map's key cannot be a nested type.")
    tokens.expect(",")
    return MapType(key, column_type(tokens, depth))


def _scalar(tokens: Tokens, word: str) -> ScalarType | None:
    if word in ("DECIMAL", "DEC", "NUMERIC"):
        if not tokens.take("("):
            return DecimalType()
        type_ = DecimalType(tokens.number(), tokens.number() if tokens.take(",") else 0)
        tokens.expect(")")
        return type_
    if tokens.any_engine and word == "VARCHAR" and not tokens.is_next("("):
        tokens.warnings.append("Only Impala accepts VARCHAR without a length. It means STRING.")
        return Primitive.STRING
    if tokens.any_engine and (same := _SPARK_TYPES.get(word)):
        tokens.warnings.append(f"Only Spark has the type {word}. We read it as {same}.")
        return same
    if word in ("CHAR", "VARCHAR"):
        if not tokens.take("("):
            raise DesignError(
                f"{word} needs a length, such as {word}(20). For text of any length, use STRING."
            )
        length = tokens.number()
        tokens.expect(")")
        return CharType(length, padded=word == "CHAR")
    if word == "TIMESTAMPLOCALTZ" or (word == "TIMESTAMP" and tokens.is_next("WITH")):
        raise DesignError("TIMESTAMP WITH LOCAL TIME ZONE is not supported. Use TIMESTAMP.")
    if word == "DOUBLE":
        tokens.take("PRECISION")
    return _PRIMITIVES.get(word)


def _suggestion(word: str) -> str:
    """Hive's name for another database's type, or for a misspelt one."""
    # Imported late, because it is slow to load and needed only for this message.
    from sqlglot import exp
    from sqlglot.errors import SqlglotError

    with contextlib.suppress(SqlglotError, ValueError):
        word = exp.DataType.build(word, dialect="postgres").sql("hive")
    close = difflib.get_close_matches(word, TYPE_NAMES, n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(TYPE_NAMES)}."


def parse_stored_type(text: str) -> HiveType:
    """As a catalog keeps it, with no backticks around the names of fields."""
    return parse_type(re.sub(r"(?<=[<,]) *([^<>,:()`]+):", r"`\1`:", text))
