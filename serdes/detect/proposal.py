"""The result of detection: a design, its reasons and the open questions."""

from dataclasses import dataclass, field

from serdes.model.errors import InputError
from serdes.model.finding import Rewrite
from serdes.model.table import Design

HEADER_LINES, FOOTER_LINES = "header_lines", "footer_lines"


@dataclass(frozen=True)
class Question:
    """What the data does not settle. `key` is the argument of `detect` that takes the answer.

    `options` maps each answer to what it means.
    """

    key: str
    text: str
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Proposal:
    """With a `rewrite`, Hive cannot read the files as they are, and the design is for after it."""

    design: Design
    reasons: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    rewrite: Rewrite | None = None

    @property
    def lines_in_doubt(self) -> int:
        """How many of the questions ask whether a line is a row."""
        return sum(question.key in (HEADER_LINES, FOOTER_LINES) for question in self.questions)

    def readable_design(self, file_name: str) -> Design:
        """Raises InputError where Hive could read no row at all without the rewrite."""
        if self.rewrite and (self.rewrite.encoding or self.rewrite.joins == "json"):
            what = (
                "UTF-16" if self.rewrite.encoding else "JSON that does not have one object per line"
            )
            raise InputError(
                f"{file_name} is {what}, which no SerDe can read. Rewrite it with `serdes convert`."
            )
        return self.design
