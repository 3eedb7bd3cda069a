"""The findings with their tested fixes, and detection's questions."""

from collections.abc import Callable

import streamlit as st

from pages.runtime.background_check import BackgroundCheck
from pages.state.draft import ENCODING_KEY, declared
from pages.state.editor import BLANK
from pages.state.workspace import Workspace
from pages.widgets import controls, markup, session
from serdes import Finding, Fix

_IN_VIEW = 2
(_ENCODING,) = (p for p in declared(BLANK.table.serde) if p.key == ENCODING_KEY)
_MAX_FINDINGS = 20
_IS_A_CHOICE = "Only you can know whether this is right, so Fix all leaves it out. "
_WAS_TESTED = (
    "This fix was tested on your file. The numbers show how many rows have the problem before and "
    "after the fix."
)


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

    findings, choices = check.report.findings, controls.choices()
    shows_all = choices.get("all_findings", False)
    is_automatic = [
        not (fix.needs_choice or fix.rewrite) for each in findings for fix in each.fixes
    ]
    with st.container(key="findings", gap=None):
        for number, finding in enumerate(findings[: _MAX_FINDINGS if shows_all else _IN_VIEW]):
            _finding(workspace, finding, number, apply)
        more = len(findings) - _IN_VIEW
        if more > 0 or (any(is_automatic) and len(findings) > 1):
            bar = st.container(horizontal=True, vertical_alignment="center")
            if more > 0:
                label = (
                    "Show fewer" if shows_all else f"{more} more finding{'s' if more > 1 else ''}"
                )
                icon = f":material/expand_{'less' if shows_all else 'more'}:"
                arguments = ("all_findings", not shows_all)
                bar.button(label, type="tertiary", icon=icon, on_click=choices.put, args=arguments)
            bar.space("stretch")
            if any(is_automatic):
                help_ = "Applies every fix that needs no choice. One Undo takes them all back."
                bar.button("Fix all", type="primary", help=help_, on_click=workspace.fix_all)


def _finding(
    workspace: Workspace, finding: Finding, number: int, apply: Callable[[Fix], None]
) -> None:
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
    if finding.tried_sentence:
        changes = f"<p>{markup.text(finding.tried_sentence)}</p>"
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
                help=(_IS_A_CHOICE if fix.needs_choice else "") + _WAS_TESTED,
                on_click=apply,
                args=(fix,),
            )
        if finding.kind == "wrong_encoding" and not any(fix.rewrite for fix in finding.fixes):
            _encodings(workspace, number)


def _encodings(workspace: Workspace, number: int) -> None:
    """Also for a SerDe that ignores the encoding, because the file can then be rewritten."""
    key = f"encoding.{number}"
    st.menu_button(
        "Choose the encoding",
        _ENCODING.choices,
        key=key,
        on_click=lambda: workspace.set_properties({ENCODING_KEY: st.session_state[key]}),
    )


def _action(finding: Finding, fix: Fix) -> str:
    counts = f": {finding.rows:,} → {fix.after:,}" if finding.rows else ""
    return ("Rewrite" if fix.rewrite else "Choose" if fix.needs_choice else "Apply") + counts
