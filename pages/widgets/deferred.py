"""The parts of a page that need the count. They are drawn last, so that the grid never waits."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.runtime.background_check import BackgroundCheck

# Waiting this long for a small file spares drawing the whole page a second time.
_PATIENCE = 1.5

_Part = tuple[DeltaGenerator, Callable[[], object]]


class Deferred:
    """Until its part is drawn, each place goes on showing what it showed."""

    def __init__(self, survey: BackgroundCheck) -> None:
        self.survey = survey
        self._counts: list[_Part] = []
        self._findings: list[_Part] = []

    def with_the_count(
        self, draw: Callable[[], object], place: DeltaGenerator | None = None
    ) -> None:
        self._counts.append((place or st.container(), draw))

    def with_the_findings(self, draw: Callable[[], object], place: DeltaGenerator) -> None:
        self._findings.append((place, draw))

    def draw(self) -> None:
        survey = self.survey
        was_counted = survey.is_counted(_PATIENCE * survey.is_small)
        _draw(self._counts)
        is_ready = was_counted and survey.is_done(_PATIENCE * survey.is_small)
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
    survey = st.session_state.survey
    if survey.is_done() or (survey.is_counted() and not was_counted):
        st.rerun()
