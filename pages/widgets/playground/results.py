"""The top of the Playground: the counts, the main problems, and the grid."""

from dataclasses import replace

import streamlit as st

import serdes
from pages.runtime.background_check import BackgroundCheck
from pages.state.workspace import Workspace
from pages.widgets import controls, markup, session
from pages.widgets.deferred import Deferred
from pages.widgets.playground import findings, grid, regex_bar, sources
from serdes import SERDES

_NOTICES_IN_VIEW = 3


def panel(workspace: Workspace, *, advises: bool = True) -> Deferred:
    """In a lesson, findings would give the answer away, and so `advises` is off."""
    state, survey = workspace.state, session.survey(workspace)
    later = Deferred(survey)
    # Each part has a container of its own, so that one which comes and goes does not move the
    # others: a moved text field would lose the cursor.
    top = st.container(horizontal=True, vertical_alignment="center")
    regex, errors, advice = st.container(), st.container(), st.container()
    with st.container():
        _rows(workspace, later, has_tools=advises)
    with top:
        line = st.container().empty()
        later.with_the_count(
            lambda: _headline(survey) if survey.is_counted() else _progress(), line
        )
        # A finding can add to the headline.
        later.with_the_findings(lambda: _headline(survey) if survey.report.findings else None, line)
        _switches(workspace)
    with regex:
        markup.message("error", workspace.messages.get("link"))
        regex_bar.panel(workspace)
    with errors:
        if state.errors:
            markup.message("warning", _stale_sentence(state.errors))
        if state.design.view and state.design.view.sql:
            markup.message(
                "info", "The view is exported unchanged, but we cannot preview its query."
            )
    if advises:
        later.with_the_findings(lambda: _advice(workspace, survey), advice)
    survey.start()
    return later


def _rows(workspace: Workspace, later: Deferred, *, has_tools: bool) -> None:
    state = workspace.state
    if state.files or state.design.table.serde not in SERDES:
        grid.panel(
            replace(state, design=session.shown_design(workspace)),
            later,
            only_problems=controls.choices().get("only_problems", False),
            has_tools=has_tools,
        )
    else:
        markup.message(
            "info",
            "No file yet. Upload or paste one to see its rows under this table, or design the "
            "table below without one. A link holds only the design, and the server drops uploads "
            "when it restarts, or two minutes after it loses the connection to this tab.",
        )


def _switches(workspace: Workspace) -> None:
    if view := workspace.state.design.view:
        st.toggle(
            "Landing table",
            help="Shows the table's own rows, in place of the typed view's.",
            disabled=bool(view.sql),
            **controls.choices().one("landing", False),
        )
    st.toggle(
        "Only rows with problems",
        help="Leaves out the rows in which nothing is lost or altered.",
        disabled=not workspace.state.files,
        **controls.choices().one("only_problems", False),
    )
    sources.undo_button(workspace)


def _advice(workspace: Workspace, survey: BackgroundCheck) -> None:
    _ignored_properties(workspace)
    if survey.is_counted() and not survey.is_done():
        markup.note("Looking for causes, and trying fixes…")
    for notice in survey.report.notices[:_NOTICES_IN_VIEW]:
        markup.message("info", notice)
    findings.questions(workspace)
    if survey.design.view or not workspace.state.design.view:
        findings.panel(workspace, survey)


def _ignored_properties(workspace: Workspace) -> None:
    if ignored := serdes.ignored_properties(workspace.state.design):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            markup.message("warning", " ".join(ignored.values()))
            st.button(
                "Remove it" if len(ignored) == 1 else "Remove them",
                on_click=workspace.set_properties,
                args=(dict.fromkeys(ignored),),
            )


def _stale_sentence(errors: dict[str, str]) -> str:
    places = {"name": "the table name", "location": "LOCATION", "columns": "the columns"}
    subject = next(iter(errors))
    if subject.startswith("column."):
        places[subject] = f"column {int(subject.removeprefix('column.')) + 1}"
    return (
        f"There is an error in {places.get(subject, subject)}. "
        "Until it is mended, the rows and the DDL show what last worked."
    )


def _headline(survey: BackgroundCheck) -> None:
    serde = SERDES.get(survey.design.table.serde)
    if not serde:
        st.html('<div class="headline">No preview</div>')
        return
    counts = survey.report.headline if survey.files else "No rows"
    coverage = "counted up to an error · " if survey.error else ""
    reader = markup.text(serde.read_as)
    st.html(f'<div class="headline">{counts}<span>{coverage}read as {reader}</span></div>')


@st.fragment(run_every=0.5)
def _progress() -> None:
    report = st.session_state.survey.report
    doing = f"in the first {report.share_read:.0%}" if not report.is_complete else "· trying fixes"
    st.progress(report.share_read, f"{report.headline} {doing}")
