"""The findings with their tested fixes, and detection's questions."""

from collections.abc import Callable

import streamlit as st

from pages.runtime.background_check import BackgroundCheck
from pages.state.workspace import Workspace
from pages.widgets import markup, session
from serdes import Finding, Fix

_IN_VIEW = 3
_MAX_FINDINGS = 20


def questions(workspace: Workspace) -> None:
    state = workspace.state
    for question in state.detection.proposal.questions if state.detection else ():
        if question.key in state.answers or not state.takes_answers:
            continue
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            markup.message("warning", question.text)
            for answer, meaning in question.options.items():
                key = f"question.{question.key}.{answer}"
                st.button(meaning, key, on_click=workspace.answer, args=(question.key, answer))


def panel(workspace: Workspace, check: BackgroundCheck) -> None:
    def apply(fix: Fix) -> None:
        # Old findings stay visible until new ones arrive, but their fixes are for the old design.
        if session.background_check(workspace) is check:
            workspace.apply(fix)

    findings = check.report.findings
    shown = _IN_VIEW + 1 if len(findings) == _IN_VIEW + 1 else _IN_VIEW
    with st.container(key="findings", gap=None):
        for number, finding in enumerate(findings[:shown]):
            _finding(finding, number, apply)
        if rest := findings[shown:_MAX_FINDINGS]:
            with st.expander(f"{len(rest)} more findings"):
                for number, finding in enumerate(rest, shown):
                    _finding(finding, number, apply)


def _finding(finding: Finding, number: int, apply: Callable[[Fix], None]) -> None:
    examples = "".join(
        f'<div><span class="where">{markup.text(each.file)}:{each.line}</span> '
        f'<span class="example">{markup.text(each.text)}</span></div>'
        for each in finding.examples
    )
    changes = "".join(
        f"<p>{markup.text(fix.label)}:</p><pre>{markup.text(fix.change)}</pre>"
        for fix in finding.fixes
        if fix.change
    )
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.html(
            f'<details class="finding"><summary>{markup.text(finding.title)} '
            f'<span class="where">· {finding.extent}</span></summary>'
            f"<p>{markup.text(finding.detail)}</p>{examples}{changes}</details>"
        )
        for at, fix in enumerate(finding.fixes):
            # A button's label is Markdown, so text that may quote the user's data goes beside it.
            st.html(f'<div class="fix">{markup.text(fix.label)}</div>', width="content")
            st.button(
                _action(finding, fix),
                key=f"fix.{number}.{at}",
                help="This fix was tested on your file. The numbers show how many rows have the "
                "problem before and after the fix.",
                on_click=apply,
                args=(fix,),
            )


def _action(finding: Finding, fix: Fix) -> str:
    counts = f": {finding.rows:,} → {fix.after:,}" if finding.rows else ""
    return ("Rewrite" if fix.rewrite else "Apply") + counts
