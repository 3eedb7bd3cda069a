"""One page of rows. The grid gets text only, because it would round numbers and hide NULLs."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st
from pandas.io.formats.style import Styler

import serdes
from pages.runtime import jobs
from pages.runtime.background_check import BackgroundCheck
from pages.runtime.isolation import LONG_SECONDS, isolated
from pages.state.state import State
from pages.state.workspace import Workspace
from pages.widgets import browser, controls, markup, session
from pages.widgets.deferred import Deferred
from pages.widgets.designer import column_detail
from pages.widgets.files import convert
from pages.widgets.playground import cell_detail, trace
from pages.widgets.playground.cell_detail import Line
from pages.widgets.playground.toolbar import ChosenRows, RowChoice
from serdes import Group, Preview, PreviewRow, SerdesError, SkippedLine

_ROWS_PER_PAGE = 100
_CELLS_PER_PAGE = 2400
# Streamlit takes a millisecond for each column that it styles.
_COLUMNS_PER_PAGE = 60
_MAX_SKIPPED_IN_A_ROW = 20
_WAIT_SECONDS = 1.5
# The browser paints nothing until it has laid out all that has come, so new rows get a head start.
_HEAD_START = 0.3
_ROW_HEIGHT = 28
_ROWS_IN_VIEW = 8
_PIXELS_PER_CHARACTER = 6.7
_WIDE = 300
_LIMITS = (440, _WIDE, 220, 180, 150, 125, 110)
# The grid's width in a window of 1,280 pixels.
_NARROW_GRID = 890


def panel(workspace: Workspace, deferred: Deferred, choice: RowChoice, *, has_tools: bool) -> None:
    state = replace(workspace.state, design=session.shown_design(workspace))
    check, only_problems = deferred.check, choice.only_problems
    view = f"{id(state.files)}.{hash((only_problems, choice.text, choice.line, id(choice.file)))}"
    size = max(5, min(_ROWS_PER_PAGE, _CELLS_PER_PAGE // len(state.design.table.columns)))
    number = st.session_state.get(f"page.{view}", 1)
    try:
        chosen = ChosenRows(state, choice)
        # The first page of all rows does not wait for the count.
        positions: Sequence[int] = range(chosen.start, chosen.start + size)
        if chosen.is_filtered or number > 1:
            check.is_counted(_WAIT_SECONDS)
            rows = chosen.among(check.report)
            number = min(number, max(1, math.ceil(len(rows) / size)))
            fallback = () if chosen.is_filtered else positions
            positions = rows[(number - 1) * size : number * size] or fallback
        page = session.remembered(
            "page", serdes.preview, state.files, state.design, positions, target=state.target
        )
    except SerdesError as error:
        markup.message("info" if state.design.table.kept else "error", str(error))
        if not state.design.table.kept:
            column_detail.panel(workspace)
        return
    deferred.after_count(lambda: markup.message("error", check.error))
    skipped = () if choice.text else page.skipped
    if only_problems and not choice.text:
        skipped = check.report.skipped_lines if number == 1 else ()
        skipped = tuple(line for line in skipped if line.is_lost)
    lines = _in_order(page.rows, skipped)
    if not lines:
        deferred.after_count(lambda: markup.message("info", _why_empty(check, choice)))
        return
    unit = "line" if state.design.table.stored_as == "TEXTFILE" else "row"
    # A selection is a position, so it must not outlive the order of the columns.
    groups = range(0, len(page.names), _COLUMNS_PER_PAGE)
    first = min(int(controls.choices().get("first_column", 0)), groups[-1])
    shown = range(len(page.names))[first : first + _COLUMNS_PER_PAGE]
    key, several = f"grid.{view}.{number}.{first}.{hash(page.names)}", len(state.files) > 1
    clicked = _grid(page, lines, shown, key, unit, several_files=several)
    if st.session_state.get("drawn_page") is not page:
        st.session_state.drawn_page = page
        time.sleep(_HEAD_START)
    row, column = clicked or cell_detail.first_problem(lines)

    def footer() -> None:
        report, start = check.report, (number - 1) * size
        rows = chosen.among(report)
        counted = (
            report.problem_rows if only_problems and not (choice.text or choice.line) else len(rows)
        )
        total = max(start + len(page.rows), counted)
        caption = f"Rows {start + 1:,} to {min(start + size, total):,} of {total:,}"
        caption = caption if total else "No rows"
        caption += " that contain the text" if choice.text else ""
        caption += f", from {unit} {choice.line:,} on" if choice.line else ""
        if not (chosen.is_filtered or choice.line) and (dropped := report.records - report.rows):
            caption += f", including {dropped:,} that the view drops"
        st.caption(caption, width="content")
        if (pages := math.ceil(len(rows) / size)) > 1:
            st.pagination(pages, key=f"page.{view}")
        if len(groups) > 1:
            _column_pager(page.names, groups)
        st.space("stretch")
        st.button(
            "Column profile",
            icon=":material/bar_chart:",
            type="tertiary",
            help="Shows the values of the selected cell's column. You can also click its heading.",
            on_click=column_detail.show,
            args=(page.names[column],),
        )
        if isinstance(row, PreviewRow) and st.button(
            f"Follow {unit} {row.line:,}",
            key="follow",
            icon=":material/route:",
            type="tertiary",
            help="Shows step by step how the selected record becomes a row, and back.",
        ):
            trace.dialog(state, row)
        if has_tools:
            _tools(state, unit, has_problems=bool(report.problems))

    deferred.after_count(footer, st.container(horizontal=True, vertical_alignment="center"))
    if not column_detail.panel(workspace):
        cell_detail.panel(state, page.names, row, column, is_selected=bool(clicked))


def _column_pager(names: Sequence[str], starts: range) -> None:
    def label(start: int) -> str:
        return f"Columns {start + 1} to {min(start + starts.step, len(names))} of {len(names)}"

    st.selectbox(
        "Columns in the grid",
        format_func=label,
        label_visibility="collapsed",
        width=230,
        **controls.choices().one("first_column", 0, list(starts)),
    )


def _in_order(rows: Sequence[PreviewRow], skipped: Sequence[SkippedLine]) -> list[Line]:
    """A long run of skipped lines is shortened, so that it leaves room for the rows."""
    runs = itertools.groupby(skipped, key=lambda line: (line.file, line.position, line.kind))
    shown = [line for _, run in runs for line in list(run)[:_MAX_SKIPPED_IN_A_ROW]]
    return sorted([*shown, *rows], key=lambda line: (line.position, isinstance(line, PreviewRow)))


def _tools(state: State, unit: str, *, has_problems: bool) -> None:
    if st.button(
        "Convert",
        icon=":material/swap_horiz:",
        type="tertiary",
        help="Write these rows in another format.",
    ):
        convert.dialog(state)
    browser.download_button(
        f"{unit.title()}s with problems",
        lambda: isolated(
            jobs.problem_lines, state.files, state.design, state.target, seconds=LONG_SECONDS
        ),
        "problem-lines.txt",
        type="tertiary",
        help=f"Download every {unit} with a problem, exactly as it is in the file.",
        disabled=not has_problems,
    )


def _why_empty(check: BackgroundCheck, choice: RowChoice) -> str:
    if choice.text:
        return f"No row {'with a problem ' if choice.only_problems else ''}contains this text."
    if choice.line and not choice.only_problems:
        return f"The file has no row at or after line {choice.line:,}."
    if not choice.only_problems:
        if check.design.table.stored_as != "TEXTFILE":
            return "The files contain no rows."
        return "No rows are left once the header and footer lines are skipped."
    return (
        "No row has a problem."
        if check.is_counted()
        else "No row with a problem has been found so far."
    )


def _grid(
    page: Preview, lines: list[Line], shown: range, key: str, unit: str, *, several_files: bool
) -> tuple[Line, int] | None:
    """Draws the columns that are `shown`, and returns the selected line and column."""
    labels = {"line": unit}
    for position, (name, type_) in enumerate(zip(page.names, page.types, strict=True)):
        labels[str(position)] = f"{name} · {str(type_).replace('`', '')}"
    labels["row"] = "whole row"
    rows = [_texts(line, len(page.names), several_files) for line in lines]
    texts = dict(zip(labels, zip(*rows, strict=True), strict=True))
    kept = ["line", *map(str, shown), *["row"] * any(texts["row"])]
    labels = {name: labels[name] for name in kept}
    widths = _widths({name: [label, *texts[name]] for name, label in labels.items()}, page)

    def open_column() -> None:
        selected = [name for name in st.session_state[key].selection.columns if name.isdigit()]
        column_detail.show(page.names[int(selected[0])] if selected else None)

    event = st.dataframe(
        _styled(pd.DataFrame({name: texts[name] for name in kept}), lines, shown),
        key=key,
        hide_index=True,
        row_height=_ROW_HEIGHT,
        height=37 + _ROW_HEIGHT * min(len(rows), _ROWS_IN_VIEW),
        column_order=list(labels),
        column_config={
            name: st.column_config.TextColumn(
                label, help=markup.code(label), pinned=name == "line", width=widths[name]
            )
            for name, label in labels.items()
        },
        on_select=open_column,
        selection_mode=["single-cell", "single-column"],
    )
    for position, name in event.selection.cells:
        column = int(name) if name.isdigit() else shown.start
        if position < len(lines) and column < len(page.names):
            return lines[position], column
    return None


def _styled(texts: pd.DataFrame, lines: list[Line], shown: range) -> Styler:
    styles = [_styles(line, shown)[: texts.shape[1]] for line in lines]
    # The grid fades its first column, so that needs the strongest colour to stay readable.
    strongest = f"color: {'#fff' if st.context.theme.type == 'dark' else '#000'}"
    styles = [[f"{first}; {strongest}".lstrip("; "), *others] for first, *others in styles]
    return texts.style.apply(lambda _: pd.DataFrame(styles, columns=texts.columns), axis=None)


def _texts(row: Line, width: int, several_files: bool) -> list[str]:
    line = f"{row.file}:{row.line}" if several_files else str(row.line)
    if isinstance(row, SkippedLine):
        # The reason stands beside the number, which stays in view while the grid scrolls.
        label = f"{line} ! lost row" if row.is_lost else f"{line} · {row.kind.value}"
        return [label, *row.fields[:width], *[""] * (width - len(row.fields)), ""]
    note = row.cause.label if row.cause else ""
    return [f"{line} !" if note else line, *(cell.text for cell in row.cells), note]


def _styles(row: Line, shown: range) -> list[str]:
    if isinstance(row, SkippedLine):
        style = markup.grid_style(Group.LOST if row.is_lost else Group.MEANT)
        return [style] * (len(shown) + 2)
    # A nested value with an intended NULL inside is not greyed as a whole.
    cells = [
        markup.grid_style(cell.cause.group)
        if cell.cause and (cell.cause.is_problem or cell.text == "NULL")
        else ""
        for cell in row.cells[shown.start : shown.stop]
    ]
    own = markup.style_of(row.cause)
    return [own, *cells, own]


def _widths(columns: dict[str, list[str]], page: Preview) -> dict[str, int]:
    """The grid's own sizing ignores rare long cells, which here are the ones that matter."""
    needed = {name: max(map(_pixels, texts)) for name, texts in columns.items()}
    kept: dict[str, int] = defaultdict(int)
    for row in page.rows:
        for column, cell in enumerate(row.cells):
            if cell.cause.is_problem:
                kept[str(column)] = max(kept[str(column)], min(_pixels(cell.text), _WIDE))

    def at_most(limit: int) -> dict[str, int]:
        return {name: max(min(width, limit), kept[name]) for name, width in needed.items()}

    # The widest columns shrink if that makes all columns visible, but never so much that the text
    # of a problem is cut off. The grid distributes any remaining space.
    fitting = (each for each in map(at_most, _LIMITS) if sum(each.values()) <= _NARROW_GRID)
    return next(fitting, at_most(_WIDE))


def _pixels(text: str) -> int:
    return round(24 + _PIXELS_PER_CHARACTER * len(text))
