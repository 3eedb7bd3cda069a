"""The few things that only a script in the browser can do. No script holds a user's text."""

import json
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

_SCRIPT = Path(__file__).with_name("browser.js").read_text(encoding="utf-8")


def call(function: str, *arguments: Any) -> None:
    """Calls a function of browser.js. The browser may do so again whenever it redraws."""
    listed = json.dumps(arguments).replace("<", "\\u003c")
    script = f"<script>{{{_SCRIPT}\n{function}(...{listed})}}</script>"
    st.html(script, unsafe_allow_javascript=True)


def download_button(
    label: str,
    data: str | Callable[[], bytes],
    file_name: str,
    *,
    mime: str = "text/plain",
    disabled: bool = False,
    **style: Any,
) -> None:
    """A button whose file cannot be older than the last edit.

    Streamlit's download button serves the data from before the click, so it misses an edit that has
    not reached the server yet. A normal button's click arrives after that edit. The next redraw
    adds a hidden download button with the current data, and a script clicks it.
    """
    name = f"download.{label}"

    def ask() -> None:
        st.session_state.download = (name, f"download-{uuid.uuid4().hex}")

    st.button(label, key=name, icon=":material/download:", on_click=ask, disabled=disabled, **style)
    asked, key = st.session_state.get("download", (None, None))
    if asked == name and disabled:
        del st.session_state["download"]  # The last edit made an error, which the page shows.
    elif asked == name:
        st.download_button(label, data, file_name, mime, key=key, on_click="ignore")
        call("clickOnce", key)


@st.fragment(run_every="24h")
def redraw_on_reconnecting() -> None:
    """Makes the browser ask for the page as soon as it has reconnected, as it does for any page
    with a timer. After a restart, the server knows no widget until then, and would drop an edit.
    """
