"""The parts of a page that need the count. They are drawn last, so that the grid never waits."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts.survey import Survey

# Waiting this long for a small file spares drawing the whole page a second time.
_PATIENCE = 1.5

_Part = tuple[DeltaGenerator, Callable[[], object]]


class Later:
    """Until its part is drawn, each place goes on showing what it showed."""

    def __init__(self, survey: Survey) -> None:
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
        survey, is_ready = self.survey, True
        for parts, wait in ((self._counts, survey.is_counted), (self._findings, survey.is_done)):
            is_ready &= wait(_PATIENCE * (survey.is_small and is_ready))
            for place, draw in parts:
                with place:
                    draw()
        if not is_ready:
            _redraw_when_done()


@st.fragment(run_every=1)
def _redraw_when_done() -> None:
    # A fragment's arguments would outlive the session, and with them its files.
    if st.session_state.survey.is_done():
        st.rerun()
