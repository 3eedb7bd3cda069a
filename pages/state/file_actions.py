"""What a visitor can do to the files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import serdes
from pages.runtime import jobs, remote_access, spool
from pages.runtime.isolation import LONG_SECONDS, isolated
from pages.state import uploads
from pages.state.draft import Draft
from pages.state.editor import BLANK, Editor
from pages.state.redetection import Detection
from pages.state.samples import BundledSample
from pages.state.state import Origin, State
from serdes import Catalog, Design, File, Roots

_OTHER_FILES: dict[str, Any] = {"detection": None, "answers": {}, "answered": {}}
_OTHER_FILES |= {"sample": None, "is_rewritten": False, "sheets": ()}
_PASTED = "pasted.txt"


def _unpacked(files: list[File]) -> tuple[list[File], tuple[File, ...], str]:
    """The files with each archive replaced, the sheets of the last workbook, and a message."""
    if not (archives := list(filter(serdes.is_archive, files))):
        return files, (), ""
    inside, sheets = {}, tuple[File, ...]()
    note = (
        f"No engine reads {', '.join(each.name for each in archives)}, so we unpacked it. Save "
        "each file below, and put it in the table's folder."
    )
    for name, members in isolated(jobs.unpacked, archives, seconds=LONG_SECONDS).items():
        inside[name] = [spool.spooled(each.name, spool.content_of(each)) for each in members]
        if not name.lower().endswith(".zip") and len(members) > 1:
            sheets, inside[name] = tuple(inside[name]), inside[name][:1]
            note += f" Only the first of the {len(sheets)} sheets of {name} is read."
    return [each for file in files for each in inside.get(file.name, [file])], sheets, note


class FileActions(Editor):
    _added: tuple[State | None, tuple[File, ...]] = (None, ())

    @property
    def just_added(self) -> tuple[File, ...]:
        """The files that the last action added to earlier ones, or could not add to them."""
        state, files = self._added
        return files if state is self.state else ()

    def close(self) -> None:
        """Deletes the uploads, even if something still refers to them."""
        self.start_blank()
        self._added = (None, ())
        self._history.discard()

    def open_sample(self, sample: BundledSample) -> None:
        changes = _OTHER_FILES | {"files": sample.files, "sample": sample}
        changes["target"] = sample.target or self.state.target
        self._adopt("The sample", sample.design, Origin.SAMPLE, **changes)

    def start_blank(self) -> None:
        self._adopt("The new table", BLANK, Origin.DETECTED, files=(), **_OTHER_FILES)

    def open_converted(self, file: File, design: Design) -> None:
        origin = Origin.USER if self.state.is_edited else Origin.DETECTED
        self._adopt("The converted file", design, origin, files=(file,), **_OTHER_FILES)

    def add_files(self, files: Iterable[File]) -> None:
        """Adds the readable files to the user's earlier ones."""
        self._add(list(files), self.state.uploads)

    def add_folder(self, files: Iterable[File]) -> None:
        if found := uploads.visible_to_hive(files):
            self.add_files(found)
        else:
            self.messages = {"files": "The folder has no file that a table would read."}

    def open_folder(self, roots: Roots, path: str) -> None:
        """Takes the files at a path on the server, in place of all the others."""
        with self._reporting_errors("browse"):
            self._use_files(isolated(remote_access.folder_files, roots, path))

    def open_table(
        self, catalog: Catalog, roots: Roots, names: tuple[str, str], partitions: str
    ) -> None:
        with self._reporting_errors("browse"):
            arguments = (catalog, roots, names, partitions, self.state.target)
            design, files, problem = isolated(remote_access.table_and_files, *arguments)
            changes = _OTHER_FILES | {"files": files, "baseline": design}
            self._adopt("The catalog's table", design, Origin.USER, **changes)
            self.messages |= {"files": problem} if problem else {}

    def paste_lines(self, text: str) -> None:
        """The box keeps its text, so a second paste is an edit of the first, and replaces it."""
        ended = text if text.endswith("\n") or not text else text + "\n"
        others = tuple(file for file in self.state.uploads if file.name != _PASTED)
        self._add([File(_PASTED, ended.encode(errors="replace"))], others)

    def use_only(self, files: Sequence[File]) -> None:
        """Takes these files in place of all the others."""
        self._add(list(files), ())

    def choose_sheet(self, name: str) -> None:
        state = self.state
        others = (file for file in state.files if file not in state.sheets)
        chosen = (sheet for sheet in state.sheets if sheet.name == name)
        with self._reporting_errors("files"):
            self._use_files((*others, *chosen), is_rewritten=True)
            self.messages = {}

    def remove_file(self, name: str) -> None:
        with self._reporting_errors("files"):
            self._use_files(tuple(file for file in self.state.files if file.name != name))
            self.messages = {}

    def _add(self, files: list[File], earlier: tuple[File, ...]) -> None:
        self.messages, readable = {}, []
        with self._reporting_errors("files"):
            files, sheets, unpacking = _unpacked(files)
            checked = list(zip(files, isolated(jobs.problems, files), strict=True))
            readable = [file for file, problem in checked if not problem]
            joined, note = uploads.joined(earlier, readable)
            if len(joined) > len(earlier):
                self._use_files(joined, is_rewritten=bool(unpacking), sheets=sheets)
            note = "\n".join(filter(None, [unpacking, note]))
            problems = " ".join(problem for _, problem in checked if problem)
            self.messages |= {k: v for k, v in {"files": problems, "names": note}.items() if v}
        # They may be for another table. A copy that got a new name stands for its upload.
        added = [file for file in self.state.files[len(earlier) :] if earlier] or readable
        is_new = earlier and (self.state.uploads != earlier or "files" in self.messages)
        self._added = (self.state, tuple(added) if is_new else ())

    def _use_files(
        self, files: tuple[File, ...], *, is_rewritten: bool = False, sheets: tuple[File, ...] = ()
    ) -> None:
        state = self.state
        changes: dict[str, Any] = {"files": files, "sample": None}
        if not files or not state.files or files[0] is not state.files[0]:
            changes["detection"] = None
        keeps_one = bool(set(map(id, files)) & set(map(id, state.files)))
        if state.origin is not Origin.USER and not keeps_one:
            changes |= _OTHER_FILES  # Their questions are asked again.
        changes["is_rewritten"] = bool(files) and (
            is_rewritten or (state.is_rewritten and keeps_one)
        )
        sheets = sheets or state.sheets
        changes["sheets"] = sheets if any(sheet in files for sheet in sheets) else ()
        if state.origin is Origin.USER or not files:
            self._replace("The new file", state.draft, **changes)
            return
        found = Detection(files, changes.get("answers", state.answers), state.target)
        # If the user changed a sample's name or location, keep it for the user's own table.
        own: dict[str, Any] = {}
        if state.sample:
            samples = Draft.of(state.sample.design, fixed_columns=True).identity
            own = {part: v for part, v in state.draft.identity.items() if v != samples[part]}
        changes |= {"detection": found, "origin": Origin.USER if own else Origin.DETECTED}
        self._replace("The table detected in your file", replace(found.draft, **own), **changes)
