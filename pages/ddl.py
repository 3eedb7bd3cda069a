"""DDL: bring a table in, see it as the metastore does, and export it for an engine."""

import streamlit as st

from pages.widgets import markup, session
from pages.widgets.ddl import engine_export, importing, metastore
from pages.widgets.playground import sources

workspace = session.workspace()
markup.page_style()

with st.sidebar:
    sources.panel(workspace)
    sources.undo_button(workspace)

sources.replaced_notice(workspace)
exporting, bringing, stored = st.tabs(
    ["Export", "Import", "In the metastore"], key="ddl_tab", on_change="rerun"
)
with exporting:
    engine_export.panel(workspace)
with bringing:
    importing.panel(workspace)
with stored:
    metastore.panel(workspace.state.design)
