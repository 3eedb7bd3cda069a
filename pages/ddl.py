"""DDL: import a table, show it as the metastore stores it, and export it for an engine."""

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
export_tab, import_tab, metastore_tab = st.tabs(
    ["Export", "Import", "In the metastore"], key="ddl_tab", on_change="rerun"
)
with export_tab:
    engine_export.panel(workspace)
with import_tab:
    importing.panel(workspace)
with metastore_tab:
    metastore.panel(workspace.state.design)
