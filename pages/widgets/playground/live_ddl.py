"""The live DDL, with the table's name and location."""

from functools import partial
from typing import Any

import streamlit as st

import serdes
from pages.state.state import State
from pages.state.workspace import Workspace
from pages.widgets import browser, controls, markup
from pages.widgets.ddl import importing
from pages.widgets.playground import ddl_editor
from pages.widgets.text_box import TextBox
from serdes import ENGINES, Design, SerdesError

# The browser colours the text again after every change, which would hold up the grid.
_LINES_IN_COLOUR = 150
_LINES_IN_VIEW = 30
_OUR_JAVA_PACKAGE = "serdeplayground."


def panel(workspace: Workspace) -> None:
    state = workspace.state
    ddl, refusal = ddl_of(state)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = "As imported" if state.design.table.kept else f"{ENGINES[state.target].label} DDL"
        st.subheader(title, anchor=False)
        edits = st.toggle(
            "Edit",
            help="Edit the DDL as text. The controls and the rows follow as you type.",
            **controls.choices().one("edits_ddl", False),
        )
        _import(workspace)
        browser.download_button(
            "Download",
            ddl,
            markup.file_name(state.design, ".sql"),
            type="primary",
            disabled=bool(state.errors or refusal or (edits and ddl_editor.error_in(workspace))),
        )
    if not state.design.table.kept:
        name_and_location(workspace)
    with st.container():
        if state.errors:
            markup.message(
                "error", "This DDL is for the last valid design. Fix the error to download it."
            )
        markup.message("warning", workspace.messages.get("export"))
        importing.report(state, in_full=False)
        markup.message("error", refusal)
        _notes(state.design, state.target)
        if not state.draft.external:
            markup.message("warning", "A managed table owns its files: DROP TABLE deletes them.")
        elif state.draft.properties.get("external.table.purge", "").lower() == "true":
            markup.message("warning", "external.table.purge is set: DROP TABLE deletes the files.")
    if edits:
        ddl_editor.panel(workspace)
    else:
        code(ddl)


def ddl_of(state: State) -> tuple[str, str]:
    """The DDL that returns the rows in the grid, or else why the engine has none."""
    try:
        return serdes.to_ddl(state.design, target=state.target), ""
    except SerdesError as error:
        return "", f"There is no DDL for {ENGINES[state.target].label}. {error}"


def code(ddl: str) -> None:
    if not ddl:
        return
    height = 640 if ddl.count("\n") > _LINES_IN_VIEW else None
    language = "sql" if ddl.count("\n") <= _LINES_IN_COLOUR else None
    st.code(ddl, language=language, wrap_lines=True, height=height or "content")


def name_and_location(workspace: Workspace) -> None:
    def binding(part: str) -> dict[str, Any]:
        edit = partial(workspace.edit_table, part)
        return controls.bound(f"table.{part}", getattr(workspace.state.draft, part), edit)

    scheme = "s3" if workspace.state.target in ("athena", "trino") else "s3a"
    name, location = st.columns([2, 3], gap="xsmall")
    name.text_input(
        "Table name",
        live=True,
        help="`name`: write it as table or database.table.",
        **binding("name"),
    )
    location.text_input(
        "LOCATION",
        live=True,
        placeholder=f"{scheme}://bucket/folder/",
        help="`location`: the folder that holds the files. If you leave it empty, the engine "
        "creates a folder in its warehouse.",
        **binding("location"),
    )
    with st.container():
        for part in ("name", "location"):
            markup.message("error", workspace.state.errors.get(part))


def _notes(design: Design, target: str) -> None:
    # The DDL already starts with the SerDe's notes, and ignored properties are above the grid.
    serde = ENGINES[target].serdes.get(design.table.serde)
    shown_elsewhere = [
        *(serde.notes(design.table) if serde else ()),
        *serdes.ignored_properties(design, target=target).values(),
    ]
    for note in serdes.notes(design, target=target):
        markup.message("warning", None if note in shown_elsewhere else note)
    if serde and design.table.serde.startswith(_OUR_JAVA_PACKAGE):
        st.download_button(
            "Java SerDes (Maven project)",
            serdes.java_project,
            file_name="serde-playground-serdes.zip",
            mime="application/zip",
            icon=":material/download:",
            on_click="ignore",
        )


def _import(workspace: Workspace) -> None:
    box = TextBox("imported_ddl")

    def take() -> None:
        workspace.import_ddl(box.text)
        st.session_state.importing = "import" in workspace.messages
        if "import" not in workspace.messages:
            box.clear()

    with st.popover("Import", key="importing", on_change="rerun"), st.container(width=560):
        box.draw(
            "CREATE TABLE statement",
            height=260,
            help="You can also paste a script, or the output of SHOW CREATE TABLE or "
            "DESCRIBE FORMATTED.",
        )
        markup.message("error", workspace.messages.get("import"))
        st.button("Use this table", on_click=take, type="primary")
