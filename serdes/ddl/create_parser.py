"""Parses CREATE TABLE. Clauses in the wrong order are accepted, and reported as syntax errors."""

from collections.abc import Callable
from typing import Any

from serdes.ddl import data_sources
from serdes.ddl.columns import column
from serdes.ddl.constraints import constraint, is_constraint_next
from serdes.ddl.create_writer import DELIMITED_CLAUSES
from serdes.ddl.metastore import (
    LAST_CHANGE,
    OLD_DELIMITER,
    READ_FORMATS,
    TRANSACTIONAL,
    not_plain_files,
    other_writer,
    serde_under,
    unsupported_storage,
)
from serdes.ddl.tokens import Tokens
from serdes.formats import USUAL_SERDES, with_own_columns
from serdes.formats.avro.serde import LITERAL, AvroSerDe
from serdes.formats.orc.serde import COMPRESS
from serdes.model.clauses import KEYS, Buckets, Constraint, Skew
from serdes.model.table import (
    CONTAINERS,
    HIVE_JSON,
    LAZY_SIMPLE,
    TEXTFILE,
    UNLISTED_COLUMNS,
    Column,
    Table,
)

_ORC_CODECS = (*COMPRESS.choices, "LZO", "BROTLI")


def parse_create_table(tokens: Tokens) -> Table:
    """From the word after CREATE."""
    first, replaces = tokens.current, tokens.take("OR REPLACE")
    if tokens.take("TEMPORARY"):
        tokens.warnings.append("TEMPORARY is left out, so the exported table is a permanent one.")
    external = tokens.take("EXTERNAL")
    _refuse(tokens, "TRANSACTIONAL", "MANAGED")
    tokens.expect("TABLE")
    tokens.take("IF NOT EXISTS")
    if replaces:
        reason = "Hive has no CREATE OR REPLACE TABLE. Remove OR REPLACE."
        tokens.note_fixed_error(reason, first, valid_in="spark")
    name, start, no_columns = tokens.table_name(), tokens.current, tokens.unexpected("(")
    constraints: list[Constraint] = []
    spellings: dict[str, str] = {}
    columns = _columns(tokens, constraints, spellings) if tokens.is_next("(") else ()
    # Spark's own readers ignore NOT NULL.
    is_plain = all(each.kind == "NOT NULL" for each in constraints)
    if columns and is_plain and not tokens.take("USING HIVE") and tokens.take("USING"):
        table = _data_source(tokens, name, columns)
        tokens.allow("spark", first)
        return data_sources.as_data_source(table, spellings)
    parts = _Clauses(tokens, constraints).parse()
    _refuse(tokens, "STORED BY", "LIKE", "AS", "USING", "WITH")
    if parts.get("location", "").startswith("s3://"):
        # Athena takes most of Hive's reserved words as names, and every export quotes them.
        tokens.allow("athena", first)
    if LAST_CHANGE in parts.get("table_properties", {}):
        # An engine has printed this statement, and Spark quotes no reserved word when it does.
        tokens.allow("spark", first)
    if OLD_DELIMITER in parts["serde_properties"]:
        # Impala's SHOW CREATE TABLE prints the SerDe's properties without its class.
        tokens.allow("impala", first)
    given = {**parts["serde_properties"], **parts.get("table_properties", {})}
    if not columns and not (parts["serde"] == AvroSerDe.class_name and LITERAL.key in given):
        raise no_columns
    if given.get(TRANSACTIONAL, "").lower() == "true" and (
        external or parts.get("stored_as") != "ORC"
    ):
        kind = "an ACID table that is external or not ORC"
        raise tokens.error(not_plain_files(kind, TRANSACTIONAL), start)
    for each in (c for c in constraints if external and c.kind not in KEYS):
        tokens.note_fixed_error(
            f"Hive does not allow a {each.kind} constraint in an EXTERNAL table. Remove it.", start
        )
    table = Table(
        name=name,
        columns=columns or UNLISTED_COLUMNS,
        external=external,
        constraints=tuple(sorted(c for c in constraints if not external or c.kind in KEYS)),
        as_typed=dict(tokens.as_typed),
        **parts,
    )
    return with_own_columns(table)


def _data_source(tokens: Tokens, name: str, columns: tuple[Column, ...]) -> Table:
    """From the word after USING. Spark takes the clauses in any order."""
    parts = data_sources.provider(tokens)
    readers: dict[str, tuple[str, Callable[[Tokens], object]]] = {
        "OPTIONS": ("serde_properties", data_sources.options),
        "PARTITIONED BY": ("partition_columns", data_sources.partition_columns),
        "CLUSTERED BY": ("buckets", _buckets),
        "LOCATION": ("location", location),
        "COMMENT": ("comment", Tokens.string),
        "TBLPROPERTIES": ("table_properties", data_sources.options),
    }
    while phrase := next(filter(tokens.take, readers), None):
        part, read = readers.pop(phrase)
        parts[part] = read(tokens)
    _refuse(tokens, "AS")
    if reason := unsupported_storage(parts.get("table_properties", {})):
        raise tokens.error(reason)
    named = {column.name: column for column in columns}
    folders = [named.get(each, each) for each in parts.pop("partition_columns", ())]
    for unknown in (each for each in folders if isinstance(each, str)):
        raise tokens.error(f"PARTITIONED BY names {unknown}, but the table has no such column.")
    own = tuple(column for column in columns if column not in folders)
    return Table(name=name, columns=own, partition_columns=tuple(folders), **parts)


def _columns(
    tokens: Tokens, constraints: list[Constraint], spellings: dict[str, str]
) -> tuple[Column, ...]:
    """Adds to `spellings` each name as it is written."""

    def item() -> None:
        if tokens.is_next(")") and columns:
            tokens.note_fixed_error("There is an extra comma after the last column. Remove it.")
        elif is_constraint_next(tokens, of_the_table=True):
            constraints.append(constraint(tokens))
        else:
            written = tokens.current.text.removeprefix("`").removesuffix("`").replace("``", "`")
            columns.append(column(tokens, constraints))
            spellings[columns[-1].name] = written

    columns: list[Column] = []
    tokens.bracketed(item)
    return tuple(columns)


def _refuse(tokens: Tokens, *phrases: str) -> None:
    for phrase in filter(tokens.is_next, phrases):
        raise tokens.error(
            f"CREATE TABLE with {phrase} is not supported. We can read only Hive tables that are "
            "stored as plain files and that list their columns."
        )


class _Clauses:
    """What follows the columns, as arguments of Table."""

    def __init__(self, tokens: Tokens, constraints: list[Constraint]) -> None:
        self._tokens, self._constraints = tokens, constraints
        self._parts: dict[str, Any] = {"serde_properties": {}}
        self._implied_serde, self._sorting = LAZY_SIMPLE, dict[str, str]()
        # In the order that Hive's grammar wants.
        self._readers: dict[str, Callable[[], object]] = {
            "COMMENT": lambda: self._parts.update(comment=tokens.string()),
            "PARTITIONED BY": self._partitioned,
            "CLUSTERED BY": lambda: self._parts.update(buckets=_buckets(tokens)),
            "SKEWED BY": self._skewed,
            "ROW FORMAT DELIMITED": bool,
            "ROW FORMAT SERDE": lambda: self._parts.update(serde=tokens.string()),
            "WITH SERDEPROPERTIES": lambda: self._parts["serde_properties"].update(pairs(tokens)),
            **{phrase: self._delimiter(key) for key, phrase in DELIMITED_CLAUSES.items()},
            "STORED AS": self._stored_as,
            "LOCATION": lambda: self._parts.update(location=location(tokens)),
            "TBLPROPERTIES": lambda: self._parts.update(table_properties=table_properties(tokens)),
        }

    def parse(self) -> dict[str, Any]:
        tokens, order, seen = self._tokens, list(self._readers), list[str]()
        while phrase := self._next_phrase():
            start = tokens.current
            if phrase in seen:
                raise tokens.error(f"{phrase} appears twice. Remove one of them.")
            if phrase == "WITH SERDEPROPERTIES" and "ROW FORMAT DELIMITED" in seen:
                tokens.note_fixed_error(
                    "WITH SERDEPROPERTIES needs ROW FORMAT SERDE instead of ROW FORMAT DELIMITED.",
                    valid_in="impala",
                )
            elif later := [each for each in seen if order.index(each) > order.index(phrase)]:
                tokens.note_fixed_error(
                    f"{phrase} is in the wrong position. Put it before {later[0]}."
                )
            elif (needed := self._needs(phrase)) and needed not in seen:
                tokens.note_fixed_error(
                    f"{phrase} is in the wrong position. It must come after {needed}.",
                    valid_in="impala" if phrase == "WITH SERDEPROPERTIES" else "",
                )
            tokens.expect(phrase)
            self._readers[phrase]()
            seen.append(phrase)
            if {"ROW FORMAT DELIMITED", "ROW FORMAT SERDE"} <= set(seen):
                raise tokens.error(
                    "A table can have only one ROW FORMAT clause. Remove one of them.", start
                )
        if self._sorting:
            self._parts.setdefault("table_properties", {}).update(self._sorting)
        parts = {"serde": self._implied_serde, **self._parts}
        return parts | {"serde": serde_under(self._implied_serde, parts["serde"])}

    def _next_phrase(self) -> str | None:
        """One that only starts right is taken too, so that the error names the wrong word."""
        self._impala_clauses()
        is_next, phrases = self._tokens.is_next, self._readers
        if any(map(is_next, ("STORED BY", "WITH ("))):
            return None
        started = (phrase for phrase in phrases if is_next(phrase.split()[0]))
        return next(filter(is_next, phrases), None) or next(started, None)

    def _impala_clauses(self) -> None:
        """They say how Impala writes and caches the files, and change no row that it reads."""
        tokens = self._tokens
        if any(map(tokens.take, ("SORT BY LEXICAL", "SORT BY ZORDER", "SORT BY"))):
            self._sorting = {"sort.columns": ",".join(tokens.names())}
        if tokens.take("CACHED IN"):
            tokens.string()
            if tokens.take("WITH REPLICATION ="):
                tokens.number()
        tokens.take("UNCACHED")

    @staticmethod
    def _needs(phrase: str) -> str | None:
        needs = {"ESCAPED BY": "FIELDS TERMINATED BY", "WITH SERDEPROPERTIES": "ROW FORMAT SERDE"}
        is_delimiter = phrase in DELIMITED_CLAUSES.values()
        return needs.get(phrase, "ROW FORMAT DELIMITED" if is_delimiter else None)

    def _delimiter(self, key: str) -> Callable[[], None]:
        def read() -> None:
            start, value = self._tokens.current, self._tokens.string()
            if key == "line.delim" and value not in ("\n", "10"):
                reason = "Hive allows only '\\n' after LINES TERMINATED BY."
                if value not in ("\r\n", "\r"):
                    raise self._tokens.error(reason, start)
                self._tokens.note_fixed_error(
                    f"{reason} Use that value. Hive still reads files with CRLF line endings "
                    "correctly.",
                    start,
                )
                value = "\n"
            self._parts["serde_properties"][key] = value

        return read

    def _partitioned(self) -> None:
        self._parts["partition_columns"] = _columns(self._tokens, self._constraints, {})

    def _skewed(self) -> None:
        tokens = self._tokens

        def value() -> tuple[str, ...]:
            start = tokens.current
            found = (
                tokens.bracketed(tokens.constant) if tokens.is_next("(") else [tokens.constant()]
            )
            if len(found) != len(columns):
                raise tokens.error("Give one value for each column of SKEWED BY.", start)
            return tuple(found)

        columns = tokens.names()
        tokens.expect("ON")
        values = tuple(tokens.bracketed(value))
        self._parts["skew"] = Skew(columns, values, tokens.take("STORED AS DIRECTORIES"))

    def _stored_as(self) -> None:
        self._parts["stored_as"], implied = file_format(self._tokens)
        self._implied_serde = implied or LAZY_SIMPLE


def _buckets(tokens: Tokens) -> Buckets:
    def ordered() -> tuple[str, str]:
        return tokens.name().lower(), next(filter(tokens.take, ("ASC", "DESC")), "ASC")

    columns = tokens.names()
    order = tokens.bracketed(ordered) if tokens.take("SORTED BY") else []
    tokens.expect("INTO")
    start, count = tokens.current, tokens.number()
    if not count:
        raise tokens.error("A table needs at least one bucket.", start)
    buckets = Buckets(columns, count, tuple(order))
    tokens.expect("BUCKETS")
    return buckets


def file_format(tokens: Tokens) -> tuple[str, str | None]:
    """The container, and the SerDe that its name implies."""
    start = tokens.current
    if tokens.take("JSONFILE"):
        return TEXTFILE, HIVE_JSON
    for name in CONTAINERS:
        if tokens.take(name) or ("FILE" not in name and tokens.take(f"{name}FILE")):
            return name, USUAL_SERDES[name]
    classes = [tokens.string_after(word) or "" for word in ("INPUTFORMAT", "OUTPUTFORMAT")]
    if not (container := READ_FORMATS.get(classes[0])):
        raise tokens.error(
            f"Only tables STORED AS {', '.join(CONTAINERS)} or JSONFILE are supported.", start
        )
    tokens.warnings += other_writer(container, classes[1])
    return container, serde_under(classes[0], tokens.string_after("SERDE") or "")


def location(tokens: Tokens) -> str:
    start = tokens.current
    if not (folder := tokens.template() or tokens.string()):
        raise tokens.error(
            "Hive does not allow an empty LOCATION. Give a folder, or remove the clause.", start
        )
    return folder


def pairs(tokens: Tokens) -> dict[str, str]:
    return dict(
        tokens.bracketed(lambda: (tokens.string(), tokens.string() if tokens.take("=") else ""))
    )


def table_properties(tokens: Tokens) -> dict[str, str]:
    start, found = tokens.current, pairs(tokens)
    if reason := unsupported_storage(found):
        raise tokens.error(reason, start)
    if (codec := found.get(COMPRESS.key, "NONE")).upper() not in _ORC_CODECS:
        reason = (
            f"ORC has no compression codec named {codec[:40]}, so Hive would fail at the first "
            "INSERT"
        )
        tokens.note_fixed_error(f"{reason}. Set {COMPRESS.key} to ZLIB.", start)
        found[COMPRESS.key] = "ZLIB"
    return found
