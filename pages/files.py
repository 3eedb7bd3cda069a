"""Files: look inside one, convert the rows, and compare formats."""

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
    markup.message("info", "No file yet. Upload one at the side, or pick a sample.")
    st.stop()

looking, converting, comparing = st.tabs(
    ["Look inside", "Convert", "Compare formats"], key="files_tab", on_change="rerun"
)
with looking:
    inspector.panel(workspace.state.files)
with converting, st.container(width=820):
    convert.panel(workspace.state, on_open=workspace.open_converted)
with comparing:
    format_comparison.panel(workspace.state)
