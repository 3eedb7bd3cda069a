"""Compare engines: a matrix of columns by engines, one entry's details, and a design for all."""

import itertools
from collections.abc import Sequence

import pandas as pd
import streamlit as st

import serdes
from pages.runtime import jobs
from pages.state.workspace import Workspace
from pages.widgets import controls, markup, session
from serdes import ENGINES, EngineComparison, Group, SerdesError

_MAX_CELLS = 100_000
_ROW_HEIGHT = 28
_ROWS_IN_VIEW = 9
_WHOLE_ROWS = "(whole rows)"

_Place = tuple[str | None, str]


def panel(workspace: Workspace, engines: Sequence[str], *, offers_a_design: bool) -> None:
    """The other `engines` are compared with the workspace's own."""
    state, others = workspace.state, [name for name in engines if name != workspace.state.target]
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    bar.caption(f"Compare {ENGINES[state.target].title} with", width="content")
    choice = f"compared.{state.target}"
    chosen = bar.pills(
        "Engines to compare",
        others,
        format_func=lambda name: ENGINES[name].title,
        selection_mode="multi",
        default=controls.choices().get(choice, others),
        label_visibility="collapsed",
        **controls.choices().tracking(choice),
    )
    if not chosen or not state.files:
        markup.message("info", "Choose an engine." if state.files else "Add a file to compare.")
        return
    design = session.shown_design(workspace)
    try:
        with st.spinner("Reading the files as each engine"):
            found = session.remembered(
                "comparison",
                serdes.compare_engines,
                state.files,
                design,
                targets=[state.target, *(name for name in others if name in chosen)],
                limit=max(_MAX_CELLS // len(design.table.columns), 100),
            )
        _verdict(workspace, found, offers_a_design=offers_a_design and design is state.design)
        if set(found.refusals) == set(found.targets) - {found.reference}:
            # The matrix would be all red.
            markup.message("error", "\n".join(dict.fromkeys(found.refusals.values())))
        elif place := _matrix(found) or _first_entry(found):
            _details(found, *place)
    except SerdesError as error:
        markup.message("error", str(error))


def _verdict(workspace: Workspace, found: EngineComparison, *, offers_a_design: bool) -> None:
    caveats = [
        f"{ENGINES[t].title} is {ENGINES[t].caveat}." for t in found.targets if ENGINES[t].caveat
    ]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(
            f'<div class="verdict"><b>{markup.text(found.headline)}</b> '
            f'<span class="note">{markup.text(" ".join(caveats))}</span></div>'
        )
    if not offers_a_design:
        return
    if not found.common:
        markup.message("info", found.advice if found.differs else None)
        return
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.html(
            '<details class="finding"><summary>All these engines read one design alike: '
            f'<span class="where">{markup.text(found.common.label)}</span></summary>'
            f"<pre>{markup.text(found.common.change)}</pre></details>"
        )
        st.button("Use this design", type="primary", on_click=workspace.apply, args=(found.common,))


def _matrix(found: EngineComparison) -> _Place | None:
    """Draws the matrix, and returns the selected entry."""
    texts = pd.DataFrame(
        {"column": [column or _WHOLE_ROWS for column in found.columns]}
        | {t: [found.state(column, t) for column in found.columns] for t in found.targets}
    )
    styles = [["", *(_style(found, c, t) for t in found.targets)] for c in found.columns]
    event = st.dataframe(
        texts.style.apply(lambda _: pd.DataFrame(styles, columns=texts.columns), axis=None),
        key=f"matrix.{hash(tuple(texts.to_numpy().flat))}",
        hide_index=True,
        row_height=_ROW_HEIGHT,
        height=38 + _ROW_HEIGHT * min(len(texts), _ROWS_IN_VIEW),
        column_config={t: st.column_config.TextColumn(ENGINES[t].title) for t in found.targets},
        on_select="rerun",
        selection_mode="single-cell",
    )
    for position, target in event.selection.cells:
        if target in found.targets and position < len(found.columns):
            return found.columns[position], target
    return None


def _style(found: EngineComparison, column: str | None, target: str) -> str:
    entry = found.entries.get((column, target))
    if target in found.refusals or (entry and entry.failing):
        return serdes.GROUP_STYLES[Group.FAILS]
    if entry:
        return serdes.GROUP_STYLES[Group.ALTERED if entry.differing else Group.UNRELIABLE]
    return markup.grid_style(Group.MEANT)


def _first_entry(found: EngineComparison) -> _Place | None:
    refused = ((None, target) for target in (*found.refusals, *found.unknown))
    in_order = itertools.product(found.columns, found.targets)
    return next(
        itertools.chain(refused, (each for each in in_order if each in found.entries)), None
    )


def _details(found: EngineComparison, column: str | None, target: str) -> None:
    title = ENGINES[target].title
    if reason := found.refusals.get(target) or found.unknown.get(target):
        markup.message("error" if target in found.refusals else "info", reason)
        return
    # The reference has no entry of its own for a difference, so show another engine's.
    among = found.targets if target == found.reference else ()
    target = next((t for t in (target, *among) if (column, t) in found.entries), "")
    if not target:
        markup.note(f"{title} has no difference here. Click a coloured entry to see the reason.")
        return
    examples = session.remembered("examples", jobs.compared_lines, found, column, target)
    parts = [
        f"<p><b>{markup.text(column or 'The row')}</b> in {markup.text(each.file)}, "
        f"line {each.line:,}, is written as "
        f'<span class="example">{markup.text(each.text)}</span></p>'
        + markup.table(
            ("Engine", "Returns", "Why"),
            ([ENGINES[a.target].title, a.value, a.reason] for a in each.answers),
        )
        for each in examples
    ]
    more = f"<details><summary>More examples</summary>{''.join(parts[1:])}</details>"
    hint = '<p class="note">Click any entry of the matrix to see its reason.</p>'
    st.html(f'<div class="detail answers">{parts[0]}{more if parts[1:] else ""}{hint}</div>')
