"""The parts of a page that need the background check. They are drawn after the grid."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.runtime.background_check import BackgroundCheck

# Waiting this long for a small file avoids drawing the whole page a second time.
_WAIT_SECONDS = 1.5

_Part = tuple[DeltaGenerator, Callable[[], object]]


class Deferred:
    """Until its part is drawn, each container keeps its previous content."""

    def __init__(self, check: BackgroundCheck) -> None:
        self.check = check
        self._counts: list[_Part] = []
        self._findings: list[_Part] = []

    def after_count(self, draw: Callable[[], object], place: DeltaGenerator | None = None) -> None:
        self._counts.append((place or st.container(), draw))

    def after_findings(self, draw: Callable[[], object], place: DeltaGenerator) -> None:
        self._findings.append((place, draw))

    def draw(self) -> None:
        check = self.check
        timeout = _WAIT_SECONDS if check.is_small else 0
        was_counted = check.is_counted(timeout)
        _draw(self._counts)
        is_ready = was_counted and check.is_done(timeout)
        _draw(self._findings)
        if not is_ready:
            _redraw_when_done(was_counted)


def _draw(parts: list[_Part]) -> None:
    for place, draw in parts:
        with place:
            draw()


@st.fragment(run_every=1)
def _redraw_when_done(was_counted: bool) -> None:
    # A fragment's arguments would outlive the session, and with them its files.
    check = st.session_state.background_check
    if check.is_done() or (check.is_counted() and not was_counted):
        st.rerun()
