"""The Playground: files and settings at the side, rows on top, columns and DDL below."""

import streamlit as st

from pages.widgets import markup, session
from pages.widgets.playground import columns, live_ddl, results, settings, sources

workspace = session.workspace()
markup.page_style()

sources.replaced_notice(workspace)
later = results.panel(workspace)

with st.sidebar:
    sources.panel(workspace)
    settings.panel(workspace)

left, right = st.columns([7, 5], gap="medium")
with left:
    columns.panel(workspace, later)
with right:
    live_ddl.panel(workspace)

later.draw()
