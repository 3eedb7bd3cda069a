"""One visitor's files and design at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from pages.state.draft import Draft
from pages.state.redetection import Detection
from pages.state.samples import BundledSample
from serdes import Design, File, Question, Script


class Origin(Enum):
    """Where the design came from. New files replace any design except the user's own.

    The origin stays SAMPLE while the user only tries settings, types and fixes on a sample.
    """

    SAMPLE = auto()
    DETECTED = auto()
    USER = auto()


@dataclass(frozen=True)
class State:
    """If the draft has `errors`, `design` is the last valid design."""

    files: tuple[File, ...]
    sample: BundledSample | None
    origin: Origin
    draft: Draft
    design: Design
    errors: dict[str, str]
    # The engine that the files are read as.
    target: str = "hive"
    detection: Detection | None = None
    # The user's answers to detection's questions, and those questions, both by key.
    answers: Mapping[str, str] = field(default_factory=dict)
    answered: Mapping[str, Question] = field(default_factory=dict)
    is_rewritten: bool = False
    # Those of the last workbook. They are different tables, so only one is among the files.
    sheets: tuple[File, ...] = ()
    # What was last imported, and which of its tables the design started from.
    script: Script | None = None
    imported: Design | None = None
    # The table as it is on the cluster, where the ALTER export starts. An edit as SQL keeps it.
    baseline: Design | None = None

    @property
    def is_edited(self) -> bool:
        """Whether the draft holds anything that the user typed or chose."""
        if self.origin is Origin.SAMPLE and self.sample:
            return self.draft != Draft.of(self.sample.design, fixed_columns=True)
        return self.origin is Origin.USER

    @property
    def uploads(self) -> tuple[File, ...]:
        return () if self.sample else self.files

    @property
    def takes_answers(self) -> bool:
        """Whether an answer to a question can change the columns."""
        return self.origin is Origin.DETECTED or not self.draft.fixed_columns
