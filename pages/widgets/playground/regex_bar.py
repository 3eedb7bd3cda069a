"""A regex is too long for the sidebar, so it is above the grid, with presets and widths."""

import streamlit as st

from pages.state.draft import REGEX_KEY, declared
from pages.state.workspace import Workspace
from pages.widgets import markup
from pages.widgets.playground import settings
from serdes import PRESETS


def panel(workspace: Workspace) -> None:
    for prop in declared(workspace.state.draft.serde):
        if prop.control != "regex":
            continue
        box, helpers = st.columns([4, 1.5], gap="xsmall")
        with box, st.container(key="regex"):
            settings.control(workspace, prop)
        if prop.key == REGEX_KEY:
            with helpers, st.container(horizontal=True, gap="xsmall", key="regex_helpers"):
                _presets(workspace)
                _widths(workspace)
        if prop.key in workspace.state.errors and (columns := workspace.fitted_columns()):
            st.button(
                f"Use one column for each group ({len(columns)})", on_click=workspace.fit_columns
            )


def _presets(workspace: Workspace) -> None:
    st.menu_button(
        "Presets",
        list(PRESETS),
        format_func=lambda name: PRESETS[name].title,
        key="preset",
        help="Use a ready-made regex for a common log format. This also replaces the columns.",
        on_click=lambda: workspace.use_preset(st.session_state.preset),
        width="stretch",
    )


def _widths(workspace: Workspace) -> None:
    def take() -> None:
        workspace.use_widths(st.session_state.typed_widths)
        st.session_state.typing_widths = "widths" in workspace.messages

    with (
        st.popover("Widths", key="typing_widths", on_change="rerun", width="stretch"),
        st.form("widths", border=False, width=320),
    ):
        st.text_input(
            "Field widths, in characters",
            key="typed_widths",
            persist_state="session",
            placeholder="5, 10, 3",
            help="The widths are turned into an `input.regex` with one group for each field.",
        )
        markup.message("error", workspace.messages.get("widths"))
        st.form_submit_button("Make the regex", on_click=take, type="primary")
