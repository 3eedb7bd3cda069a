"""Splits SQL into Hive's tokens, and provides a cursor over them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from serdes.ddl.literals import STRING, decode_literal, with_backslashes
from serdes.ddl.reserved_words import RESERVED
from serdes.model.errors import SqlError
from serdes.model.placeholders import PLACEHOLDER, masked

MAX_SQL_LENGTH = 2_000_000

_TOKEN = re.compile(
    r"(?P<skip>[\s\ufeff]+|--[^\n\r]*|/\*.*?\*/)"
    rf"|(?P<string>(?:{STRING})+)|(?P<quoted>`(?:[^`]|``)*+`)|(?P<word>\w+)"
    r"""|(?P<open>['"`]|/\*)|(?P<sign>.)""",
    re.DOTALL,
)
_INVALID_BLANK = re.compile(r"[ \t\r\n\ufeff]*+([^/-]|/(?=\*\+))")
# Hive lets a name start with a digit, unless the whole can be taken for a number.
_PLAIN_NAME = re.compile(r"(?!\d+(?:e\d+)?(?:bd|[bkmglsydf])?\Z)[a-z\d]\w*", re.ASCII | re.I)

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?\b|(?i:true|false)\b")
_TEMPLATE = re.compile(rf"(?:\w|{PLACEHOLDER})+", re.ASCII)
_MAX_FIXED_ERRORS = 50

T = TypeVar("T")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    offset: int


class Tokens:
    """`fixed_errors` collects the syntax errors that Hive would refuse and that we can fix.

    With `strict_names`, a name without the backticks that Hive needs is one of them.
    With `any_engine`, the forms of Spark and Impala are accepted, and `warnings` tells of each.
    """

    def __init__(self, sql: str, *, strict_names: bool, any_engine: bool = False) -> None:
        if len(sql) > MAX_SQL_LENGTH:
            raise SqlError(
                f"The SQL is longer than the limit of {MAX_SQL_LENGTH:,} characters.", 1, 1
            )
        self._sql = sql
        self._strict_names = strict_names
        self._tokens = []
        self._at = 0
        self._errors: list[tuple[SqlError, str]] = []
        self.any_engine = any_engine
        self.warnings: list[str] = []
        self.as_typed: dict[str, str] = {}
        for found in _TOKEN.finditer(sql):
            token = Token(found.lastgroup or "", found[0], found.start())
            if token.kind == "open":
                raise self._never_closed(token)
            if strict_names and token.kind == "skip" and (odd := _INVALID_BLANK.match(token.text)):
                what = (
                    "reads /*+ as the start of a query hint"
                    if odd[1] == "/"
                    else f"does not accept U+{ord(odd[1]):04X} as white space"
                )
                self.note_fixed_error(f"Hive {what}. Type a normal space there.", token)
            if token.kind != "skip":
                self._tokens.append(token)
        self._tokens.append(Token("end", "", len(sql.rstrip())))

    def _never_closed(self, token: Token) -> SqlError:
        """One stray quote pairs all the later ones wrongly, and those span lines."""
        for each in self._tokens:
            if each.kind == "string" and "\n" in each.text:
                return self.error(
                    "This line has a quote without a matching closing quote. To put a quote "
                    "inside a string, write \\'.",
                    each,
                )
        return self.error(f"This {token.text} is never closed.", token)

    @property
    def fixed_errors(self) -> list[SqlError]:
        return [error for error, _ in self._errors]

    def allow(self, engine: str, start: Token) -> None:
        """Forgets the errors from `start` on that are no errors for this engine."""
        if not self._errors:
            return
        first = self.error("", start)
        self._errors = [
            (error, valid_in)
            for error, valid_in in self._errors
            if engine not in valid_in.split()
            or (error.line, error.column) < (first.line, first.column)
        ]

    @property
    def current(self) -> Token:
        return self._tokens[self._at]

    @property
    def previous(self) -> Token:
        return self._tokens[self._at - 1]

    def advance(self) -> Token:
        token = self.current
        self._at += token.kind != "end"
        return token

    def peek(self, count: int) -> str:
        """A later token's text, or an earlier one's, in capitals."""
        return self._tokens[min(self._at + count, len(self._tokens) - 1)].text.upper()

    def is_next(self, phrase: str) -> bool:
        words = phrase.split()
        return [t.text.upper() for t in self._tokens[self._at : self._at + len(words)]] == words

    def take(self, phrase: str) -> bool:
        if seen := self.is_next(phrase):
            self._at += len(phrase.split())
        return seen

    def expect(self, phrase: str) -> None:
        for word in phrase.split():
            if not self.take(word):
                raise self.unexpected(word)

    def string(self) -> str:
        if self.current.kind != "string":
            raise self.unexpected("text in quotes")
        text = decode_literal(self.current.text)
        if re.search("[\ud800-\udfff]", text):
            raise self.error(
                "This string contains only half of a Unicode surrogate pair. Add the other half."
            )
        if (typed := with_backslashes(self.advance().text)) != text:
            self.as_typed[text] = typed
        return text

    def rest_of_statement(self) -> str:
        """The SQL up to the next ; or the end, as it was written."""
        start = end = self.current.offset
        while self.current.kind != "end" and not self.is_next(";"):
            token = self.advance()
            end = token.offset + len(token.text)
        return self._sql[start:end]

    def table_name(self) -> str:
        """A catalog's name before the database's is left out, because Hive has none."""
        start = self.current
        parts = [self.template() or self.name()]
        while len(parts) < 3 and self.take("."):
            parts.append(self.template() or self.name())
        parts = parts[-2:]
        if any("." in masked(part) for part in parts):
            self.note_fixed_error(
                "Put separate backticks around the database name and the table name: `db`.`table`.",
                start,
            )
        return ".".join(parts)

    def template(self) -> str:
        """The word that comes next, if it has a placeholder."""
        found = _TEMPLATE.match(self._sql, self.current.offset)
        if not found or masked(found[0]) == found[0]:
            return ""
        while self.current.offset < found.end() and self.current.kind != "end":
            self.advance()
        return found[0]

    def string_after(self, phrase: str) -> str | None:
        """The literal after `phrase`, if its first word comes next."""
        if not self.is_next(phrase.split()[0]):
            return None
        self.expect(phrase)
        return self.string()

    def comment(self) -> str:
        """A COMMENT clause's text. With no literal after it, the word is a column's name."""
        if self.is_next("COMMENT") and self._tokens[self._at + 1].kind == "string":
            self.advance()
            return self.string()
        return ""

    def number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", self.current.text):
            raise self.unexpected("a number")
        return int(self.advance().text)

    def name(self) -> str:
        token = self.current
        if token.kind == "quoted":
            return self.advance().text[1:-1].replace("``", "`")
        if token.kind != "word":
            raise self.unexpected("a name")
        plain = _PLAIN_NAME.fullmatch(token.text) and token.text.upper() not in RESERVED
        if self._strict_names and not plain:
            reason = f"Hive accepts {token.text} as a name only in backticks: `{token.text}`."
            self.note_fixed_error(reason, valid_in="athena spark")
        return self.advance().text

    def comma_separated(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def bracketed(self, item: Callable[[], T]) -> list[T]:
        self.expect("(")
        items = self.comma_separated(item)
        if not self.take(")"):
            raise self.unexpected("a comma or )")
        return items

    def names(self) -> tuple[str, ...]:
        return tuple(name.lower() for name in self.bracketed(self.name))

    def constant(self) -> str:
        """The text of a literal, in quotes or not."""
        if self.is_next("DATE") or self.is_next("TIMESTAMP"):
            self.advance()
        if self.current.kind == "string":
            return self.string()
        found = _NUMBER.match(self._sql, self.current.offset)
        if not found:
            raise self.unexpected("a value")
        while self.current.offset < found.end() and self.current.kind != "end":
            self.advance()
        return found[0].lower()

    def expression(self) -> str:
        """The SQL of one literal, name or call, or of anything in brackets."""
        start, depth = self.current.offset, 0
        while self.current.kind != "end":
            token = self.advance()
            depth += (token.text == "(") - (token.text == ")")
            follows = self.current.text in ("(", ".") or token.text in ("-", "+", ".")
            is_typed = token.text.upper() in ("DATE", "TIMESTAMP")
            if depth <= 0 and not follows and not is_typed:
                return self._sql[start : token.offset + len(token.text)]
        raise self.unexpected(")")

    def note_fixed_error(
        self, reason: str, token: Token | None = None, *, valid_in: str = ""
    ) -> None:
        """`valid_in` names the engines whose own statements may have this form."""
        if len(self._errors) < _MAX_FIXED_ERRORS:
            self._errors.append((self.error(reason, token), valid_in))

    def unexpected(self, wanted: str) -> SqlError:
        found = self.current.text[:40] or "the end"
        has_curly_quote = {self.peek(0), self.peek(1)} & set("‘’“”")
        hint = " Use straight quotes instead of curly quotes." if has_curly_quote else ""
        return self.error(f"Expected {wanted}, but found {found}.{hint}")

    def error(self, reason: str, token: Token | None = None) -> SqlError:
        offset = (token or self.current).offset
        line_start = self._sql.rfind("\n", 0, offset) + 1
        return SqlError(reason, self._sql.count("\n", 0, offset) + 1, offset - line_start + 1)
