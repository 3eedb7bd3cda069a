"""One learner's way through the workshop. No Streamlit here."""

import contextlib
import functools
import json
import os
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path

import serdes
from pages.parts import link
from pages.parts.isolation import isolated
from pages.parts.samples import Sample
from pages.parts.workspace import Workspace
from serdes import Design, Lesson, SerdesError

_FOLDER = Path(__file__).parent.parent / "lessons" / "workshop"


@functools.cache
def lessons() -> dict[str, Lesson]:
    """Ours, and then the team's. One of theirs takes the place of ours of the same name."""
    own = os.environ.get("SERDES_LESSONS")
    return serdes.load_lessons(_FOLDER) | (serdes.load_lessons(own) if own else {})


@dataclass
class Progress:
    """`prediction` counts the choices from 1, and is 0 until one is made."""

    prediction: int = 0
    hints: int = 0
    done: bool = False


class Course:
    """Each lesson has a workspace of its own, apart from the Playground's."""

    def __init__(self, lessons: Mapping[str, Lesson], saved: str = "") -> None:
        self.lessons = lessons
        self._progress = _restored(saved)
        self._workspaces: dict[str, Workspace] = {}
        self._verdict: tuple[Design | None, str | None] = (None, None)
        self.lesson = self.next_lesson(after=None) or next(iter(lessons.values()))

    @property
    def progress(self) -> Progress:
        return self._progress.setdefault(self.lesson.key, Progress())

    @property
    def workspace(self) -> Workspace:
        return self._workspaces.get(self.lesson.key) or self.resume(None)

    def open(self, key: str) -> None:
        self.lesson = self.lessons[key]

    def resume(self, design: Design | None) -> Workspace:
        lesson = self.lesson
        sample = Sample(lesson.key, 0, lesson.title, "", lesson.files, lesson.start)
        workspace = self._workspaces[lesson.key] = Workspace(sample, design)
        return workspace

    def predict(self, choice: int) -> None:
        self.progress.prediction = self.progress.prediction or choice

    def take_hint(self) -> None:
        self.progress.hints = min(self.progress.hints + 1, len(self.lesson.hints))

    def use_sql(self, sql: str) -> str | None:
        """Returns why it is not taken. The Playground would mend some of that by itself."""
        try:
            script = isolated(serdes.parse_script, sql)
        except SerdesError as error:
            return str(error)
        # A design does not remember what came after its MSCK, and would be graded too kindly.
        late = [warning for warning in script.warnings if "MSCK" in warning]
        for problem in (*script.errors, *script.slips, *script.left_out, *late):
            return str(problem)
        self.workspace.import_ddl(sql)
        return None

    def check(self) -> str | None:
        """What is still wrong. A lesson that has once passed stays done."""
        design = self.workspace.state.design
        if self.workspace.state.errors:
            return "A control holds an error."
        if self._verdict[0] is not design:
            self._verdict = (design, self._difference(design))
        self.progress.done |= self._verdict[1] is None
        return self._verdict[1]

    def _difference(self, design: Design) -> str | None:
        try:
            return isolated(self.lesson.difference, design)
        except SerdesError as error:
            return str(error)

    def is_done(self, key: str) -> bool:
        return self._progress.get(key, Progress()).done

    def next_lesson(self, after: str | None) -> Lesson | None:
        """The next one that is not done, going round to the start."""
        keys = list(self.lessons)
        start = keys.index(after) + 1 if after else 0
        left = (key for key in keys[start:] + keys[:start] if not self.is_done(key))
        return next(map(self.lessons.get, left), None)

    def start_again(self) -> None:
        self._progress, self._workspaces = {}, {}
        self.open(next(iter(self.lessons)))

    def saved(self) -> str:
        """The progress, for a cookie. Later versions must go on reading it."""
        made = {key: astuple(each) for key, each in self._progress.items() if each != Progress()}
        return link.pack(json.dumps(made))


def _restored(saved: str) -> dict[str, Progress]:
    with contextlib.suppress(SerdesError, ValueError, TypeError, AttributeError, OverflowError):
        return {
            key: Progress(int(prediction), max(int(hints), 0), bool(done))
            for key, (prediction, hints, done) in json.loads(link.unpack(saved)).items()
        }
    return {}
