"""One visitor's files, draft, last valid design and undo history. No Streamlit here."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import serdes
from pages.parts import jobs, spool
from pages.parts.draft import REGEX_KEY, ColumnDraft, Draft
from pages.parts.isolation import LONG_SECONDS, isolated
from pages.parts.redetection import deepened, followed, glimpse
from pages.parts.samples import Sample
from serdes import (
    FILE_PROPERTIES,
    PRESETS,
    SERDES,
    Design,
    File,
    Fix,
    Property,
    Proposal,
    Script,
    SerdesError,
)

_UNDO_STEPS = 50
_UNDO_BYTES = 1_000_000_000
# Larger uploads are detected from their start, and the findings cover the rest.
_WHOLE_DETECTION_BYTES = 5 << 20
_SAMPLE_BYTES = 400_000
_NO_DETECTION: dict[str, Any] = {"proposal": None, "answers": {}, "is_rewritten": False}
_NO_IMPORT: dict[str, Any] = {"script": None, "imported": None}
_BLANK = "CREATE EXTERNAL TABLE my_table (id BIGINT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


class Origin(Enum):
    """Whose design it is. New files replace any design but the user's own."""

    SAMPLE = auto()
    DETECTED = auto()
    USER = auto()


@dataclass(frozen=True)
class State:
    """Where the draft has `errors`, `design` holds what was last valid."""

    files: tuple[File, ...]
    sample: Sample | None
    origin: Origin
    draft: Draft
    design: Design
    errors: dict[str, str]
    # What detection said of these files, and the user's answers to its questions.
    proposal: Proposal | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    is_rewritten: bool = False
    # What was last imported, and which of its tables the design started from.
    script: Script | None = None
    imported: Design | None = None


class Workspace:
    """`messages` holds refusals that changed nothing, keyed by control, until the next action."""

    def __init__(self, sample: Sample | None = None, design: Design | None = None) -> None:
        self.messages: dict[str, str] = {}
        self._history: deque[State] = deque(maxlen=_UNDO_STEPS)
        self._last_control: str | None = None
        self._first_glimpse: tuple[Proposal | None, Draft | None] = (None, None)
        blank = serdes.parse_ddl(_BLANK)
        draft = Draft.of(blank, fixed_columns=True)
        self.state = State((), None, Origin.DETECTED, draft, blank, {})
        if sample:
            self.open_sample(sample)
        if design:
            self._adopt(design, Origin.SAMPLE if sample else Origin.USER)
        self._history.clear()

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def undo(self) -> None:
        if self._history:
            self.state, self.messages, self._last_control = self._history.pop(), {}, None

    def close(self) -> None:
        """Deletes the uploads, whatever still refers to them."""
        self.start_blank()
        while self._history:
            spool.discard(self._history.pop().files)

    def open_sample(self, sample: Sample) -> None:
        self._adopt(sample.design, Origin.SAMPLE, files=sample.files, sample=sample)

    def start_blank(self) -> None:
        self._adopt(serdes.parse_ddl(_BLANK), Origin.DETECTED, files=(), sample=None)

    def add_files(self, files: Iterable[File]) -> None:
        """Adds the readable files to the user's earlier ones. One of the same name is replaced."""
        try:
            files = list(files)
            checked = list(zip(files, isolated(jobs.problems, files), strict=True))
        except SerdesError as error:
            self.messages = {"files": str(error)}
            return
        if readable := [file for file, problem in checked if not problem]:
            earlier = () if self.state.sample else self.state.files
            self._use_files(tuple({file.name: file for file in (*earlier, *readable)}.values()))
        if problems := [problem for _, problem in checked if problem]:
            self.messages = {"files": " ".join(problems)}

    def add_folder(self, files: Iterable[File]) -> None:
        """Leaves out what Hive passes over in a folder, such as _SUCCESS."""
        found = [
            file
            for file in sorted(files, key=lambda each: each.name)
            if file.size and not any(part[:1] in "_." for part in file.name.split("/")[1:])
        ]
        self.add_files(found)
        if not found:
            self.messages = {"files": "The folder has no file that Hive would read."}

    def open_converted(self, file: File, design: Design) -> None:
        self._adopt(design, Origin.DETECTED, files=(file,), sample=None)

    def remove_file(self, name: str) -> None:
        self._use_files(tuple(file for file in self.state.files if file.name != name))

    def detect(self) -> None:
        self._detect(self.state.files)

    def import_ddl(self, sql: str) -> None:
        """Takes the script's first table, with its slips mended."""
        try:
            script = isolated(serdes.parse_script, sql)
        except SerdesError as error:
            self.messages = {"import": str(error)}
            return
        self._adopt(script.designs[0], Origin.USER, script=script, imported=script.designs[0])

    def pick_table(self, position: int) -> None:
        if script := self.state.script:
            design = script.designs[position]
            self._adopt(design, Origin.USER, script=script, imported=design)

    def answer(self, key: str, answer: str) -> None:
        state = self.state
        answers = {**state.answers, key: answer}
        if state.origin is Origin.DETECTED:
            self._detect(state.files, answers=answers)
        else:
            self._edit(self._following_the_files(state.draft, answers), answers=answers)

    def apply(self, fix: Fix) -> None:
        """The fix may have been tried under an earlier name and place, so those are kept."""
        design = fix.design
        changes: dict[str, Any] = {}
        if fix.rewrite:
            files, suffix = self.state.files, "json" if fix.rewrite.joins else "txt"
            try:
                file = spool.spooled(f"{files[0].name.partition('.')[0]}-rewritten.{suffix}")
                design, written = isolated(
                    jobs.rewrite, files, fix, file.content, seconds=LONG_SECONDS
                )
            except SerdesError as error:
                self.messages = {"files": str(error)}
                return
            changes = {"files": (file,), "sample": None, "is_rewritten": True}
        kept = {part: vars(self.state.draft)[part] for part in ("name", "location", "external")}
        self._edit(replace(Draft.of(design, fixed_columns=True), **kept), **changes)
        if fix.rewrite and written.losses:
            self.messages = {
                "files": f"Lost in rewriting: {'; '.join(map(str, written.losses[:5]))}."
            }

    def set_view(self, on: bool) -> None:
        self._edit(self.state.draft.with_view(on))

    def edit_table(self, part: str, value: Any) -> None:
        """`part` is name, location, external or stored_as."""
        self._edit(replace(self.state.draft, **{part: value}), control=part)

    def set_serde(self, serde: str) -> None:
        draft = self.state.draft.with_serde(serde)
        if serde in SERDES and SERDES[serde].by_name and not draft.fixed_columns:
            # What was taken for a header under another SerDe is a record here.
            draft = draft.with_properties(dict.fromkeys(prop.key for prop in FILE_PROPERTIES))
        self._edit(self._following_the_files(draft))

    def set_property(self, prop: Property, value: str | None) -> None:
        typed = prop.control in ("marker", "text", "regex")
        self.set_properties({prop.key: value}, control=prop.key if typed else None)

    def set_properties(self, changes: Mapping[str, str | None], control: str | None = None) -> None:
        self._edit(self._following_the_files(self.state.draft.with_properties(changes)), control)

    def set_pairs(self, prop: Property, text: str) -> None:
        """Replaces a family of properties with the lines `name = value`."""
        changes: dict[str, str | None] = {
            key: None for key in self.state.draft.properties if prop.covers(key)
        }
        for number, line in enumerate(text.splitlines(), 1):
            name, equals, value = map(str.strip, line.partition("="))
            if line.strip() and not (name and equals):
                self.messages = {prop.key: f"Line {number}: write it as name = value."}
                return
            changes |= {prop.key + name.lower().removeprefix(prop.key): value} if name else {}
        try:
            self.set_properties(changes)
        except SerdesError as error:
            self.messages = {prop.key: str(error)}

    def use_preset(self, name: str) -> None:
        """Takes a preset's regex and columns, and keeps the table's name and place."""
        table = PRESETS[name].design.table
        draft = self.state.draft.with_serde(table.serde).with_properties(table.serde_properties)
        columns = tuple(map(ColumnDraft.of, table.columns))
        self._edit(replace(draft, columns=columns, view=None, fixed_columns=True))

    def use_widths(self, text: str) -> None:
        parts = text.replace(",", " ").split()
        widths = [int(part) if part.isdecimal() and len(part) < 6 else 0 for part in parts]
        try:
            draft = self.state.draft.with_properties({REGEX_KEY: serdes.fixed_width_regex(widths)})
        except SerdesError as error:
            self.messages = {"widths": str(error)}
            return
        plain = [ColumnDraft(f"col{at + 1}", "STRING") for at in range(len(widths))]
        if len(widths) != len(draft.columns) or not draft.fixed_columns:
            draft = replace(draft, columns=tuple(plain), fixed_columns=False)
            draft = self._following_the_files(draft)
        self._edit(draft)

    def edit_column(self, position: int, part: str, text: str) -> None:
        """`part` is name, type or comment."""
        columns = list(self.state.draft.columns)
        if position >= len(columns):
            return  # The edit crossed with the column's removal.
        change: dict[str, Any] = {part: text, "edited": columns[position].edited | {part}}
        columns[position] = replace(columns[position], **change)
        self._edit(replace(self.state.draft, columns=tuple(columns)), f"column.{position}.{part}")

    def add_column(self) -> None:
        columns = self.state.draft.columns
        added = _with_free_name(ColumnDraft(f"col{len(columns) + 1}", "STRING"), columns)
        self._fix_columns((*columns, added))

    def remove_column(self, position: int) -> None:
        columns = self.state.draft.columns
        self._fix_columns(columns[:position] + columns[position + 1 :])

    def paste_columns(self, text: str) -> None:
        try:
            self._fix_columns(tuple(map(ColumnDraft.of, isolated(serdes.parse_columns, text))))
        except SerdesError as error:
            self.messages = {"paste": str(error)}

    def fitted_columns(self) -> tuple[ColumnDraft, ...] | None:
        """The columns cut or extended to one for each field, if that is another number."""
        draft = self.state.draft
        try:
            found = isolated(serdes.detect_columns, self.state.files, draft.settings())
        except SerdesError:
            return None
        detected = list(map(ColumnDraft.of, found))
        if len(detected) == len(draft.columns):
            return None
        columns = draft.columns[: len(detected)]
        for column in detected[len(columns) :]:
            columns += (_with_free_name(column, columns),)
        return columns

    def fit_columns(self) -> None:
        if columns := self.fitted_columns():
            self._edit(replace(self.state.draft, columns=columns))

    def _fix_columns(self, columns: tuple[ColumnDraft, ...]) -> None:
        self._edit(replace(self.state.draft, columns=columns, fixed_columns=True))

    def _use_files(self, files: tuple[File, ...]) -> None:
        if self.state.origin is Origin.USER or not files:
            self._commit(self.state.draft, files=files, sample=None, **_NO_DETECTION)
        else:
            self._detect(files, sample=None, answers={}, is_rewritten=False)

    def _detect(self, files: tuple[File, ...], **changes: Any) -> None:
        whole = sum(file.size for file in files) <= _WHOLE_DETECTION_BYTES
        answers: dict[str, Any] = changes.get("answers", self.state.answers)
        try:
            proposal = isolated(
                serdes.propose, files, whole=whole, sample_bytes=_SAMPLE_BYTES, **answers
            )
        except SerdesError as error:
            self.messages = {"files": str(error)}
            return
        # A regex's columns have their names from the log's format, which no setting gives again.
        # A partitioned table's may come from only some of its files.
        table = proposal.design.table
        is_fixed = REGEX_KEY in table.properties or bool(table.partition_columns)
        draft = Draft.of(proposal.design, fixed_columns=is_fixed)
        self._commit(draft, files=files, origin=Origin.DETECTED, proposal=proposal, **changes)

    def _following_the_files(self, draft: Draft, answers: Mapping[str, Any] | None = None) -> Draft:
        state = self.state
        if draft.fixed_columns or not state.files:
            return draft
        found = glimpse(state.files, draft, answers or state.answers)
        if found and (proposal := state.proposal):
            if self._first_glimpse[0] is not proposal:
                detected = Draft.of(proposal.design, fixed_columns=False)
                self._first_glimpse = proposal, glimpse(state.files, detected, state.answers)
            if first := self._first_glimpse[1]:
                found = deepened(found, first, proposal.design)
        return followed(draft, found) if found else draft

    def _adopt(self, design: Design, origin: Origin, **changes: Any) -> None:
        changes = {**_NO_DETECTION, **_NO_IMPORT, **changes}
        self._commit(Draft.of(design, fixed_columns=True), origin=origin, **changes)

    def _edit(self, draft: Draft, control: str | None = None, **changes: Any) -> None:
        is_sample = changes.get("sample", self.state.sample)
        self._commit(
            draft, control, origin=self.state.origin if is_sample else Origin.USER, **changes
        )

    def _commit(self, draft: Draft, control: str | None = None, **changes: Any) -> None:
        """Edits in a row under the same `control`, as in typing, make one step to undo."""
        if control is None or control != self._last_control:
            self._history.append(self.state)
        draft = replace(draft, columns=draft.own_columns() or draft.columns)
        design, errors = draft.build(self.state.design)
        design = design or self.state.design
        self.state = replace(self.state, draft=draft, design=design, errors=errors, **changes)
        self.messages, self._last_control = {}, control
        while "files" in changes and self._bytes_for_undo() > _UNDO_BYTES:
            self._history.popleft()

    def _bytes_for_undo(self) -> int:
        earlier = {id(file): file for state in self._history for file in state.files}
        return sum(earlier[key].size for key in earlier.keys() - set(map(id, self.state.files)))


def _with_free_name(column: ColumnDraft, others: tuple[ColumnDraft, ...]) -> ColumnDraft:
    while column.name in {other.name for other in others}:
        column = replace(column, name=column.name + "_2")
    return column
