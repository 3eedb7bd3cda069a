"""The top of the Playground: the counts, the main problems, and the grid."""

from collections.abc import Sequence

import streamlit as st

import serdes
from pages.runtime.background_check import BackgroundCheck
from pages.state.workspace import Workspace
from pages.widgets import controls, markup, session
from pages.widgets.deferred import Deferred
from pages.widgets.designer import column_detail
from pages.widgets.playground import (
    comparison,
    file_list,
    findings,
    grid,
    raw_view,
    regex_bar,
    sources,
    toolbar,
)
from serdes import ENGINES, SERDES

_NOTICES_IN_VIEW = 3


def panel(
    workspace: Workspace, engines: Sequence[str] = tuple(ENGINES), *, show_findings: bool = True
) -> Deferred:
    """The user can choose among the `engines`.

    In a lesson, findings would reveal the answer, so `show_findings` is off.
    """
    state, check = workspace.state, session.background_check(workspace)
    deferred = Deferred(check)
    # Each part has a container of its own, so that one which comes and goes does not move the
    # others: a moved text field would lose the cursor.
    top = st.container(horizontal=True, vertical_alignment="center", key="top")
    regex, errors, advice = st.container(), st.container(), st.container()
    compares = len(engines) > 1 and controls.choices().get("compare", False)
    with st.container(key="comparison" if compares else "rows"):
        if compares:
            comparison.panel(workspace, engines, offers_a_design=show_findings)
        else:
            _rows(workspace, deferred, has_tools=show_findings)
    with top:
        line = st.container().empty()
        deferred.after_count(lambda: _headline(check) if check.is_counted() else _progress(), line)
        # A finding can add to the headline.
        deferred.after_findings(lambda: _headline(check) if check.report.findings else None, line)
        if len(engines) > 1:
            _engine_picker(workspace, engines)
        sources.undo_button(workspace)
    with regex:
        markup.message("error", workspace.messages.get("link"))
        regex_bar.panel(workspace)
    with errors:
        if state.errors:
            markup.message("warning", _stale_sentence(state.errors))
        if state.design.view and state.design.view.sql:
            markup.message(
                "info", "The view's query cannot be previewed. It is exported unchanged."
            )
    if show_findings and not compares:
        deferred.after_findings(lambda: _advice(workspace, check), advice)
    check.start()
    return deferred


def _rows(workspace: Workspace, deferred: Deferred, *, has_tools: bool) -> None:
    state = workspace.state
    has_preview = state.design.table.serde in SERDES
    if state.files or not has_preview:
        view = toolbar.panel(workspace) if has_preview else toolbar.RowChoice()
        with st.container(
            key="file_list" if view.lists_files else "raw" if view.is_raw else "grid"
        ):
            if view.lists_files:
                deferred.after_count(lambda: file_list.panel(deferred.check))
            elif view.is_raw:
                raw_view.panel(workspace, view)
            else:
                grid.panel(workspace, deferred, view, has_tools=has_tools)
    else:
        markup.message(
            "info",
            "No file yet. Upload or paste one to see how this table reads it, or design the table "
            "below without a file. A link contains only the design. The server deletes uploads "
            "when it restarts, or two minutes after it loses the connection to this tab.",
        )
        column_detail.panel(workspace)


def _engine_picker(workspace: Workspace, engines: Sequence[str]) -> None:
    st.selectbox(
        "Engine",
        format_func=lambda name: ENGINES[name].title,
        help="The engine that the rows, the findings and the DDL are for.",
        label_visibility="collapsed",
        width=125,
        **controls.bound("target", workspace.state.target, workspace.set_target, engines),
    )
    st.toggle(
        "Compare engines",
        help="Shows where other engines read this table differently.",
        **controls.choices().one("compare", False),
    )


def _advice(workspace: Workspace, check: BackgroundCheck) -> None:
    _ignored_properties(workspace)
    markup.message("error", workspace.messages.get("fix"))
    markup.message("info", workspace.messages.get("fixed"))
    if check.is_counted() and not check.is_done():
        markup.note("Looking for causes, and trying fixes…")
    for notice in check.report.notices[:_NOTICES_IN_VIEW]:
        markup.message("info", notice)
    findings.questions(workspace)
    if check.design.view or not workspace.state.design.view:
        findings.panel(workspace, check)


def _ignored_properties(workspace: Workspace) -> None:
    if ignored := serdes.ignored_properties(workspace.state.design, target=workspace.state.target):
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
        "Until you fix it, the rows and the DDL show the last valid design."
    )


def _headline(check: BackgroundCheck) -> None:
    serde = SERDES.get(check.design.table.serde)
    if not serde:
        st.html('<div class="headline">No preview</div>')
        return
    counts = check.report.headline if check.files else "No rows"
    engine = ENGINES[check.target]
    # Hive 4 gets some SerDes from other projects.
    is_added = check.target == "hive" and serde.read_as != engine.title
    remarks = [
        "counting stopped at an error" if check.error else "",
        f"read as {serde.read_as}" if is_added else engine.caveat,
    ]
    remark = markup.text(" · ".join(filter(None, remarks)))
    st.html(f'<div class="headline">{counts}<span>{remark}</span></div>')


@st.fragment(run_every=0.5)
def _progress() -> None:
    report = st.session_state.background_check.report
    doing = f"in the first {report.share_read:.0%}" if not report.is_complete else "· trying fixes"
    st.progress(report.share_read, f"{report.headline} {doing}")
