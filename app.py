"""SerDe Playground. Run with `streamlit run app.py`, or `serdes ui`."""

from pathlib import Path

import streamlit as st

from pages.runtime import housekeeping
from pages.widgets import browser

PAGES = Path(__file__).parent / "pages"


def main() -> None:
    st.set_page_config(page_title="SerDe Playground", layout="wide", initial_sidebar_state=320)
    pages = [
        st.Page(PAGES / "playground.py", title="Playground", default=True),
        st.Page(PAGES / "ddl.py", title="DDL"),
        st.Page(PAGES / "files.py", title="Files"),
        st.Page(PAGES / "workshop.py", title="Workshop"),
    ]
    # Streamlit's own list of pages would push the settings out of view.
    shown = st.navigation(pages, position="hidden")
    with st.sidebar:
        st.header("SerDe Playground")
        with st.container(horizontal=True, gap="xxsmall", key="navigation"):
            for page in pages:
                st.page_link(page)
    with st.container(key="hidden"):
        browser.redraw_on_reconnecting()
    shown.run()


# With a plain script, a deep link on a fresh server would skip this file.
app = st.App(main, lifespan=housekeeping.lifespan)
