"""The Playground: files and settings in the sidebar, rows on top, columns and DDL below."""

import streamlit as st

from pages.widgets import markup, session
from pages.widgets.playground import columns, live_ddl, results, settings, sources

workspace = session.workspace()
markup.page_style()

sources.replaced_notice(workspace)
deferred = results.panel(workspace)

with st.sidebar:
    sources.panel(workspace)
    settings.panel(workspace)

left, right = st.columns([7, 5], gap="medium")
with left:
    columns.panel(workspace, deferred)
with right:
    live_ddl.panel(workspace)

deferred.draw()
