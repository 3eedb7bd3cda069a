"""The state of one browser tab, and how the new session takes it over after a reload.

A reload starts a new session, while Streamlit keeps the old one for two minutes. As it unloads, the
old page leaves its tab's secret token in a cookie. The address never holds the token, so a shared
link gives nobody the uploads.
"""

import secrets
import weakref
from collections.abc import Callable
from urllib.parse import unquote

import streamlit as st

from pages.state.course import Course
from pages.state.workspace import Workspace
from pages.widgets import browser
from pages.widgets.controls import Choices

_COOKIE = "serdes_tab"
_COOKIE_SECONDS = 120
# A packed design ends in its checksum, so this much of each parameter tells addresses apart.
_TAIL_LENGTH = 16
_TABS: weakref.WeakValueDictionary[str, "Tab"] = weakref.WeakValueDictionary()


class Tab:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.token = workspace, secrets.token_hex(16)
        self.course: Course | None = None
        self._choices: dict[str, Choices] = {}

    def close(self) -> None:
        """Deletes the uploads. A later reload opens its address, and not this empty workspace."""
        _TABS.pop(self.token, None)
        self.workspace.close()

    def choices(self, scope: str) -> Choices:
        return self._choices.setdefault(scope, Choices(scope))


def current(opened: Callable[[], Workspace]) -> Tab:
    """The session's tab: at first the one that was reloaded, or else one with a new workspace."""
    if "tab" not in st.session_state:
        st.session_state.tab = _reloaded() or Tab(opened())
    tab: Tab = st.session_state.tab
    _TABS[tab.token] = tab
    browser.call("handOver", _COOKIE, tab.token, _TAIL_LENGTH, _COOKIE_SECONDS)
    return tab


def cookie(name: str) -> str:
    """As the browser sent it when it connected."""
    value = st.context.cookies.get(name)
    return value if isinstance(value, str) else ""


def _reloaded() -> Tab | None:
    """Opening another address in the same tab is not a reload, so it gets a new workspace."""
    token, _, address = unquote(cookie(_COOKIE)).partition(" ")
    tails = " ".join(value[-_TAIL_LENGTH:] for value in st.query_params.values())
    tab = _TABS.pop(token, None) if address == tails else None
    if tab:
        tab.token = secrets.token_hex(16)  # So that the cookie hands it to one page only.
    return tab
