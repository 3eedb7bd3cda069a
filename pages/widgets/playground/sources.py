"""Where the data comes from: uploads, pasted text or a sample."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from pages.runtime import housekeeping, spool
from pages.state.samples import all_samples
from pages.state.state import Origin
from pages.state.workspace import Workspace
from pages.widgets import controls, markup
from pages.widgets.playground import browse
from pages.widgets.text_box import TextBox
from serdes import File, SerdesError

_FILES_IN_VIEW = 4
_FILES_LISTED = 40


def panel(workspace: Workspace) -> None:
    state = workspace.state
    _uploader(workspace)
    with st.container(horizontal=True, gap="xxsmall", wrap=False, key="source_buttons"):
        _folder(workspace)
        _paste(workspace)
        st.button(
            "New",
            on_click=workspace.start_blank,
            help="Start a new table, with no file and one column.",
            width="stretch",
        )
    browse.button(workspace)
    markup.message("error", workspace.messages.get("files"))
    markup.message("info", workspace.messages.get("names"))
    if added := workspace.just_added:
        st.button(
            "Replace the earlier files",
            help="Several files are read as one table. If the new ones are for another table, "
            "this keeps only them.",
            on_click=workspace.use_only,
            args=(added,),
            width="stretch",
        )
    st.selectbox(
        "Sample",
        format_func=lambda key: all_samples()[key].title,
        placeholder="Or try a sample",
        label_visibility="collapsed",
        **controls.bound(
            "sample_choice",
            state.sample and state.sample.key,
            lambda key: (
                workspace.open_sample(all_samples()[key]) if key else workspace.start_blank()
            ),
            all_samples(),
        ),
    )
    if state.sample:
        markup.note(state.sample.about)
    elif state.files:
        _file_list(workspace)


def undo_button(workspace: Workspace) -> None:
    st.button(
        "Undo",
        "undo",
        icon=":material/undo:",
        on_click=workspace.undo,
        disabled=not workspace.can_undo,
    )


def replaced_notice(workspace: Workspace) -> None:
    """The container is there even without a notice, so that the page does not move."""
    with st.container(key="replaced"):
        if notice := workspace.messages.get("replaced"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                markup.message("warning", notice)
                st.button("Undo", key="undo_replacing", on_click=workspace.undo)


def _take(
    workspace: Workspace, uploads: list[UploadedFile], add: Callable[[Iterable[File]], None]
) -> None:
    try:
        add([spool.spooled(upload.name, upload.getvalue()) for upload in uploads])
    except SerdesError as error:
        workspace.messages = {"files": str(error)}
    for upload in uploads:
        housekeeping.release(upload)


def _uploader(workspace: Workspace) -> None:
    # The workspace keeps the files. A new key empties the uploader, so they are not held twice.
    uploads = st.session_state.setdefault("uploads", 0)

    def take() -> None:
        _take(workspace, st.session_state[f"upload.{uploads}"], workspace.add_files)
        st.session_state.uploads = uploads + 1

    st.file_uploader(
        "Files",
        accept_multiple_files=True,
        key=f"upload.{uploads}",
        on_change=take,
        help="Upload text or JSON lines (plain, or compressed with any Hadoop codec), ORC, "
        "Parquet, Avro, RCFile, SequenceFile, .xlsx or .zip. Several files are read as one table. "
        "For a large text file, the first few MB (`head -c`) are enough.",
    )


def _folder(workspace: Workspace) -> None:
    key = f"folder.{st.session_state.uploads}"

    def take() -> None:
        _take(workspace, st.session_state[key], workspace.add_folder)
        st.session_state.uploads += 1
        st.session_state.picking_folder = False

    with st.popover("Folder", key="picking_folder", on_change="rerun", width="stretch"):
        st.file_uploader(
            "A table's folder, which may hold partitions such as dt=2024-01-05",
            accept_multiple_files="directory",
            key=key,
            on_change=take,
            help="Names that start with _ or a dot are ignored, as they are in Hive.",
            width=380,
        )


def _paste(workspace: Workspace) -> None:
    box = TextBox("pasted_lines")

    def take() -> None:
        workspace.paste_lines(box.text)
        st.session_state.pasting_text = False

    with (
        st.popover("Paste", key="pasting_text", on_change="rerun", width="stretch"),
        st.container(width=480),
    ):
        box.draw(
            "Lines of your file",
            height=200,
            max_chars=1_000_000,
            help="The lines are read as a UTF-8 file.",
        )
        st.button("Use these lines", on_click=take, type="primary")


def _file_list(workspace: Workspace) -> None:
    files, is_rewritten = workspace.state.files, workspace.state.is_rewritten
    _sheets(workspace)
    with st.container(height=170 if len(files) > _FILES_IN_VIEW else "content", gap=None):
        for position, file in enumerate(files[:_FILES_LISTED]):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(
                    f'<div class="file">{markup.text(file.name)} · {markup.size(file.size)}</div>'
                )
                if is_rewritten and len(files) > 1:
                    _save(file, "Save", type="tertiary", key=f"save_file.{position}")
                st.button(
                    "Remove",
                    key=f"remove_file.{position}",
                    type="tertiary",
                    on_click=workspace.remove_file,
                    args=(file.name,),
                )
    if len(files) > _FILES_LISTED:
        markup.note(f"Files not listed here: {len(files) - _FILES_LISTED:,}.")
    if is_rewritten and len(files) == 1:
        _save(files[0], "Save the rewritten file", type="primary", width="stretch")
    _answers(workspace)
    if workspace.state.origin is Origin.DETECTED and (detection := workspace.state.detection):
        reasons = "".join(f"<li>{markup.text(each)}</li>" for each in detection.proposal.reasons)
        st.html(
            f'<details class="note"><summary>Why this table</summary><ul>{reasons}</ul></details>'
        )
    if workspace.state.origin is Origin.USER:
        markup.note("The files are read with your own table definition.")
        st.button(
            "Detect the table again",
            on_click=workspace.detect,
            help="Adding files does not change your design. This button replaces it with a design "
            "that is detected from the files.",
            width="stretch",
        )


def _save(file: File, label: str, **style: Any) -> None:
    name = file.name.rpartition("/")[2]
    st.download_button(label, partial(spool.content_of, file), name, on_click="ignore", **style)


def _sheets(workspace: Workspace) -> None:
    state = workspace.state
    shown = [sheet.name for sheet in state.sheets if sheet in state.files]
    if shown:
        names = [sheet.name for sheet in state.sheets]
        st.selectbox(
            "Sheet",
            format_func=lambda name: name.removesuffix(".csv"),
            help="Each sheet of a workbook is a table of its own.",
            **controls.bound("sheet", shown[0], workspace.choose_sheet, names),
        )


def _answers(workspace: Workspace) -> None:
    """An answer also applies to files that are added later, so it stays visible."""
    state = workspace.state
    for key, question in state.answered.items() if state.takes_answers else ():
        answer = partial(workspace.answer, key)
        st.selectbox(
            f"Your answer: {key.replace('_', ' ')}",
            format_func=question.options.__getitem__,
            help="The files do not show which is right. Your answer also applies to new files.",
            **controls.bound(f"answer.{key}", state.answers[key], answer, question.options),
        )
