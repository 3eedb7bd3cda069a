"""One page of rows. The grid gets text only, because it would round numbers and hide NULLs."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st

import serdes
from pages.parts import convert, detail, following, markup
from pages.parts.survey import Survey
from pages.parts.workspace import State
from serdes import Group, Preview, PreviewRow, SerdesError

_ROWS_PER_PAGE = 100
_CELLS_PER_PAGE = 4000
_ROW_HEIGHT = 28
_ROWS_IN_VIEW = 11
_PIXELS_PER_CHARACTER = 6.7
_WIDEST = 440


def panel(state: State, survey: Survey, *, only_problems: bool, has_tools: bool) -> None:
    report = survey.report
    size = max(5, min(_ROWS_PER_PAGE, _CELLS_PER_PAGE // len(state.design.table.columns)))
    rows: Sequence[int] = report.problem_positions if only_problems else range(report.records)
    pages = max(1, math.ceil(len(rows) / size))
    view = f"{id(state.files)}.{only_problems}"
    number = min(st.session_state.get(f"page.{view}", 1), pages)
    start = (number - 1) * size
    # The plain first page does not wait for the count.
    positions = rows[start : start + size] if only_problems else range(start, start + size)
    try:
        page = serdes.preview(state.files, state.design, positions)
    except SerdesError as error:
        markup.message("error", str(error))
        return
    with st.container():
        markup.message("error", survey.error)
    if not page.rows:
        markup.message("info", _why_empty(survey, only_problems=only_problems))
        return
    unit = "line" if state.design.table.stored_as == "TEXTFILE" else "row"
    selected = _grid(page, f"grid.{view}.{number}", unit, several_files=len(state.files) > 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        total = max(
            start + len(page.rows), report.problem_rows if only_problems else report.records
        )
        caption = f"Rows {start + 1:,} to {min(start + size, total):,} of {total:,}"
        if not only_problems and (dropped := report.records - report.rows):
            caption += f", less {dropped:,} that the view drops"
        st.caption(caption, width="content")
        if pages > 1:
            st.pagination(pages, key=f"page.{view}")
        st.space("stretch")
        row = page.rows[(selected or detail.first_problem(page))[0]]
        if st.button(
            f"Follow {unit} {row.line:,}",
            key="follow",
            icon=":material/route:",
            type="tertiary",
            help="The selected cell's record, step by step from its bytes to its row, and back.",
        ):
            following.dialog(state, row)
        if has_tools:
            _tools(state, unit, has_problems=bool(report.problem_rows))
    detail.panel(state.design, page, selected)


def _tools(state: State, unit: str, *, has_problems: bool) -> None:
    if st.button(
        "Convert",
        icon=":material/swap_horiz:",
        type="tertiary",
        help="Write these rows in another format.",
    ):
        convert.dialog(state)
    st.download_button(
        f"{unit.title()}s with problems",
        lambda: b"".join(serdes.problem_lines(state.files, state.design)),
        file_name="problem-lines.txt",
        mime="text/plain",
        icon=":material/download:",
        type="tertiary",
        help=f"Download every {unit} with a problem, as the file has it.",
        disabled=not has_problems,
        on_click="ignore",
    )


def _why_empty(survey: Survey, *, only_problems: bool) -> str:
    if not only_problems:
        if survey.design.table.stored_as != "TEXTFILE":
            return "The files hold no rows."
        return "No rows are left once the header and footer lines are skipped."
    return "No row has a problem." if survey.is_done() else "No row with a problem so far."


def _grid(page: Preview, key: str, unit: str, *, several_files: bool) -> tuple[int, int] | None:
    """Draws the grid, and returns the selected row and column."""
    labels = {"line": unit}
    for position, (name, type_) in enumerate(zip(page.names, page.types, strict=True)):
        labels[str(position)] = f"{name} · {str(type_).replace('`', '')}"
    labels["row"] = "whole row"
    texts = pd.DataFrame([_texts(row, several_files) for row in page.rows], columns=list(labels))
    styles = pd.DataFrame(map(_styles, page.rows), columns=list(labels))
    if not any(row.cause for row in page.rows):
        del labels["row"]
    event = st.dataframe(
        texts.style.apply(lambda _: styles, axis=None),
        key=key,
        hide_index=True,
        row_height=_ROW_HEIGHT,
        height=38 + _ROW_HEIGHT * min(len(texts), _ROWS_IN_VIEW),
        column_order=list(labels),
        column_config={
            name: st.column_config.TextColumn(
                label, pinned=name == "line", width=_width([label, *texts[name].tolist()])
            )
            for name, label in labels.items()
        },
        on_select="rerun",
        selection_mode="single-cell",
    )
    for position, name in event.selection.cells:
        column = int(name) if name.isdigit() else 0
        if position < len(page.rows) and column < len(page.names):
            return position, column
    return None


def _texts(row: PreviewRow, several_files: bool) -> list[str]:
    line = f"{row.file}:{row.line}" if several_files else str(row.line)
    note = row.cause.label if row.cause else ""
    return [f"{line} !" if note else line, *(cell.text for cell in row.cells), note]


def _styles(row: PreviewRow) -> list[str]:
    # A nested value with a meant NULL inside is not greyed as a whole.
    cells = [
        markup.style_of(cell.cause) if cell.cause.is_problem or cell.text == "NULL" else ""
        for cell in row.cells
    ]
    own = markup.style_of(row.cause)
    return [own or markup.GROUP_STYLES[Group.MEANT], *cells, own]


def _width(texts: list[str]) -> int:
    """The grid's own sizing passes over rare long cells, which here are the ones that matter."""
    return min(round(24 + _PIXELS_PER_CHARACTER * max(map(len, texts))), _WIDEST)
