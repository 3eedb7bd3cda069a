"""Files: inspect a file, convert the rows, and compare formats."""

import streamlit as st

from pages.widgets import markup, session
from pages.widgets.files import convert, format_comparison, inspector
from pages.widgets.playground import sources

workspace = session.workspace()
markup.page_style()

with st.sidebar:
    sources.panel(workspace)
    sources.undo_button(workspace)

sources.replaced_notice(workspace)
if not workspace.state.files:
    markup.message("info", "No file yet. Upload a file or choose a sample in the sidebar.")
    st.stop()

inspect_tab, convert_tab, compare_tab = st.tabs(
    ["Look inside", "Convert", "Compare formats"], key="files_tab", on_change="rerun"
)
with inspect_tab:
    inspector.panel(workspace.state.files)
with convert_tab, st.container(width=820):
    convert.panel(workspace.state, on_open=workspace.open_converted)
with compare_tab:
    format_comparison.panel(workspace.state)
