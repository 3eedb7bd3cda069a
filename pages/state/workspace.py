"""What a visitor can do to the design, besides what can be done to the files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import serdes
from pages.runtime import jobs, spool
from pages.runtime.isolation import LONG_SECONDS, isolated
from pages.state.column_edits import Columns, with_steps
from pages.state.column_list import ColumnDraft, plain_column, with_free_name, with_steps_of
from pages.state.draft import ENCODING_KEY, REGEX_KEY, Draft, declared
from pages.state.file_actions import FileActions
from pages.state.redetection import Detection, redetected
from pages.state.state import Origin
from pages.state.table_edits import with_storage
from serdes import PRESETS, Column, Design, Fix, Property, SerdesError, SqlError, Step

_REGEX_SERDE = PRESETS["syslog"].design.table.serde


class Workspace(FileActions):
    def detect(self) -> None:
        with self._reporting_errors("files"):
            found = Detection(self.state.files, self.state.answers, self.state.target)
            self._replace("Detection", found.draft, origin=Origin.DETECTED, detection=found)

    def set_target(self, target: str) -> None:
        """A table that was detected, and not edited since, is detected again for the engine."""
        state = self.state
        with self._reporting_errors("files"):
            if state.origin is Origin.DETECTED and state.detection:
                found = Detection(state.files, state.answers, target)
                self._commit(found.draft, detection=found, target=target)
            else:
                self._commit(state.draft, target=target)

    def answer(self, key: str, answer: str) -> None:
        state, earlier = self.state, self.state.detection
        asked = {each.key: each for each in earlier.proposal.questions} if earlier else {}
        answers = {**state.answers, key: answer}
        answered = {k: each for k, each in {**asked, **state.answered}.items() if k in answers}
        with self._reporting_errors("files"):
            found = Detection(state.files, answers, state.target)
            draft = found.draft
            if state.origin is not Origin.DETECTED:
                # An answer may change a setting, such as the header count, as well as the types.
                old, new = (earlier or found).draft.properties, found.draft.properties
                changes = {k: new.get(k) for k in {**old, **new} if old.get(k) != new.get(k)}
                draft = redetected(
                    state.draft.with_properties(changes), state.files, answers, found, state.target
                )
            self._commit(draft, detection=found, answers=answers, answered=answered)

    def import_ddl(
        self, sql: str, action: str = "The imported table", *, is_edit: bool = False
    ) -> None:
        """Takes the script's first table, with its syntax errors fixed.

        If the SQL is an edit of the current design, the baseline of the ALTER export is kept.
        """
        with self._reporting_errors("import"):
            script = isolated(serdes.parse_script, sql)
            first, state = script.designs[0], self.state
            if script.foreign and state.uploads and not is_edit:
                first = isolated(serdes.design_for_dump, state.files, first, target=state.target)
                note = "It is read as another database's table, in the format of your files."
                script = serdes.Script((first,), warnings=(f"{script.foreign} {note}",))
            elif script.foreign:
                hint = "If this table is from another database, upload its dump first."
                raise serdes.InputError(f"{script.foreign} {hint}")
            baseline = (self.state.baseline or first) if is_edit else first
            self._adopt(
                action, first, Origin.USER, script=script, imported=first, baseline=baseline
            )

    def pick_table(self, position: int) -> None:
        if script := self.state.script:
            design = script.designs[position]
            was_edited = self.state.errors or self.state.design != self.state.imported
            changes = {"script": script, "imported": design, "baseline": design}
            self._adopt("The other table", design, Origin.USER, **changes)
            if not was_edited:
                self.messages = {}  # The script still holds the table that was replaced.

    def apply(self, fix: Fix) -> None:
        state, design, losses = self.state, fix.design, None
        changes: dict[str, Any] = {}
        with self._reporting_errors("files"):
            if fix.rewrite:
                suffix = "json" if fix.rewrite.joins else "txt"
                file = spool.spooled(f"{state.files[0].name.partition('.')[0]}-rewritten.{suffix}")
                design, written = isolated(
                    jobs.rewrite, state.files, fix, state.target, file.content, seconds=LONG_SECONDS
                )
                losses = written.losses
                changes = {"files": (file,), "sample": None, "is_rewritten": True}
            draft = state.draft.with_fix(design)
            if fix.rewrite and fix.rewrite.encoding and not state.draft.fixed_columns:
                in_utf8 = state.draft.with_properties({ENCODING_KEY: None})
                if in_utf8.settings() == draft.settings():
                    # Detected names came from a header or keys that were garbled.
                    draft = redetected(in_utf8, (file,), state.answers, None, state.target)
                    changes["detection"] = None
            self._edit(draft, **changes)
            # The fix was tried on the last valid design, which lacks what was typed since.
            self._report_replaced("The fix", state, with_design=bool(state.errors))
        if losses:
            self.messages["files"] = (
                f"These were lost when the file was rewritten: {'; '.join(map(str, losses[:5]))}."
            )

    def fix_all(self) -> None:
        """Applies every fix that needs no choice, as one step."""
        state = self.state
        with self._reporting_errors("fix"):
            repair = isolated(
                serdes.fix, state.files, state.design, target=state.target, seconds=LONG_SECONDS
            )
            if repair.applied:
                self.apply(replace(repair.applied[-1][1], design=repair.design))
            labels = "; ".join(dict.fromkeys(fix.label for _, fix in repair.applied))
            self.messages["fixed"] = (
                f"Applied: {labels}." if labels else "No fix helps any further."
            )

    def set_view(self, on: bool) -> None:
        self._edit(replace(self.state.draft, wants_view=on))

    def edit_table(self, part: str, value: Any) -> None:
        """`part` is name, location, external or comment."""
        self._edit(replace(self.state.draft, **{part: value}), control=part)

    def edit_draft(self, edit: Callable[[Draft], Draft], control: str) -> None:
        """An error in the edit changes nothing, and is reported under `control`."""
        before = self.state
        with self._reporting_errors(control):
            self._commit(edit(before.draft), origin=Origin.USER)
            is_repartitioned = len(self.state.draft.partition_columns) != len(
                before.draft.partition_columns
            )
            if is_repartitioned and before.draft.clauses["partitions"]:
                self.messages["replaced"] = "This removed the list of partitions."

    def edit_sql(self, sql: str) -> SerdesError | None:
        """Takes an edit of the design's own SQL. Returns its error, which changes nothing."""
        try:
            design = isolated(serdes.parse_ddl, sql)
            _check_view_sources(self.state.design, design, sql)
            draft = Draft.of(design, fixed_columns=True)
        except SerdesError as error:
            return error
        draft = replace(draft, inactive_properties=self.state.draft.inactive_properties)
        self._commit(draft, "sql", origin=Origin.USER)
        return None

    def set_storage(self, container: str) -> None:
        self._edit(self._redetected(with_storage(self.state.draft, container)))

    def set_serde(self, serde: str) -> None:
        draft = self.state.draft.with_serde(serde)
        if self.state.detection and not draft.fixed_columns:
            draft = draft.with_header_of(self.state.detection.draft)
        self._edit(self._redetected(draft))

    def set_property(self, prop: Property, value: str | None) -> None:
        typed = prop.control in ("marker", "text", "regex")
        self.set_properties({prop.key: value}, control=prop.key if typed else None)

    def set_properties(self, changes: Mapping[str, str | None], control: str | None = None) -> None:
        self._edit(self._redetected(self.state.draft.with_properties(changes)), control)

    def set_pairs(self, prop: Property, text: str) -> None:
        with self._reporting_errors(prop.key):
            self._edit(self._redetected(self.state.draft.with_pairs(prop, text)))

    def use_preset(self, name: str) -> None:
        """Takes a preset's regex and columns, and keeps the table's name and location."""
        table = PRESETS[name].design.table
        draft = self.state.draft.with_serde(table.serde).with_properties(table.serde_properties)
        columns = tuple(map(ColumnDraft.of, table.columns))
        draft = replace(draft, columns=columns, view=None, fixed_columns=True)
        self._replace("The preset", draft, origin=self._origin_after_an_edit())

    def use_regex(self, regex: str, names: Sequence[str]) -> None:
        """Takes a regex with a column for each group, and detects the columns' types."""
        draft = self.state.draft
        if REGEX_KEY not in (prop.key for prop in declared(draft.serde)):
            draft = draft.with_serde(_REGEX_SERDE)
        named = (plain_column(at).with_edit("name", name, at) for at, name in enumerate(names))
        draft = draft.with_properties({REGEX_KEY: regex})
        draft = replace(
            draft, columns=tuple(named), view=None, wants_view=None, fixed_columns=False
        )
        self._replace("The new regex", self._redetected(draft), origin=Origin.USER)

    def use_widths(self, text: str) -> None:
        parts = text.replace(",", " ").split()
        widths = [int(part) if part.isdecimal() and len(part) < 6 else 0 for part in parts]
        with self._reporting_errors("widths"):
            draft = self.state.draft.with_properties({REGEX_KEY: serdes.fixed_width_regex(widths)})
            if len(widths) != len(draft.columns):
                plain = tuple(map(plain_column, range(len(widths))))
                draft = replace(draft, columns=plain, fixed_columns=False)
            self._replace(
                "The widths", self._redetected(draft), origin=self._origin_after_an_edit()
            )

    def edit_column(self, position: int, part: str, text: str) -> None:
        """`part` is name, type or comment."""
        columns = list(self.state.draft.columns)
        if position >= len(columns):
            return  # The column was removed before this edit arrived.
        columns[position] = columns[position].with_edit(part, text, position)
        origin = Origin.USER if part == "name" else self._origin_after_an_edit()
        draft = replace(self.state.draft, columns=tuple(columns))
        self._commit(draft, f"column.{position}.{part}", origin=origin)

    def set_columns(self, columns: Columns) -> None:
        self._commit(self._with_fixed_columns(columns), origin=Origin.USER)

    def set_type(self, position: int, text: str) -> None:
        """Unlike `edit_column`, it refuses an invalid type, and removes line breaks."""
        with self._reporting_errors("type"):
            type_ = ColumnDraft.of(Column("c", serdes.parse_type(text))).type
            self.edit_column(position, "type", type_)

    def set_steps(
        self, position: int, steps: Sequence[Step], type_: str, control: str | None = None
    ) -> None:
        draft = self._with_fixed_columns(
            with_steps(self.state.draft.columns, position, steps, type_)
        )
        self._edit(replace(draft, wants_view=True), control)

    def set_viewed(self, position: int, on: bool) -> None:
        """Whether the view casts a column that has no steps, or the table reads its type."""
        columns = list(self.state.draft.columns)
        if on:
            self.set_steps(position, (), columns[position].type)
        else:
            columns[position] = replace(columns[position], viewed=None)
            self._edit(self._with_fixed_columns(tuple(columns)))

    def paste_columns(self, text: str) -> None:
        like = [Column("c", column.built_type()) for column in self.state.draft.columns]
        with self._reporting_errors("paste"):
            pasted = list(map(ColumnDraft.of, isolated(serdes.parse_columns, text, like=like)))
            columns = with_steps_of(pasted, self.state.draft.columns)
            self._replace("The pasted list", self._with_fixed_columns(columns), origin=Origin.USER)

    def fitted_columns(self) -> tuple[ColumnDraft, ...] | None:
        """The columns, shortened or extended to one for each field. None if they already fit."""
        draft = self.state.draft
        try:
            found = isolated(
                serdes.detect_columns, self.state.files, draft.settings(), target=self.state.target
            )
        except SerdesError:
            return None
        if len(found) == len(draft.columns):
            return None
        columns = draft.columns[: len(found)]
        for column in found[len(columns) :]:
            columns += (with_free_name(ColumnDraft.of(column), columns),)
        return columns

    def fit_columns(self) -> None:
        if columns := self.fitted_columns():
            draft = replace(self.state.draft, columns=columns)
            self._replace(
                "Using one column for each group", draft, origin=self._origin_after_an_edit()
            )

    def _with_fixed_columns(self, columns: tuple[ColumnDraft, ...]) -> Draft:
        return replace(self.state.draft, columns=columns, fixed_columns=True)

    def _redetected(self, draft: Draft) -> Draft:
        state = self.state
        return redetected(draft, state.files, state.answers, state.detection, state.target)


def _check_view_sources(old: Design, new: Design, sql: str) -> None:
    """A view that we cannot read is kept as text, which would hide a column that is gone."""
    query = new.view.sql if new.view else ""
    own = {column.name for column in (*new.table.columns, *new.table.partition_columns)}
    for name in (column.name for column in old.table.columns if column.name not in own):
        if found := re.search(rf"(?i)(?<!AS )`{re.escape(name)}`", query):
            line = sql.count("\n", 0, sql.find(query) + found.start()) + 1
            reason = f"The view reads the column {name}, which the table no longer has."
            raise SqlError(f"{reason} Change it here too.", line, 1)
