"""The selected cell: its raw record with the field marked, and the rule."""

import streamlit as st

import serdes
from pages.parts import markup, session
from serdes import Design, Preview, SerdesError


def panel(design: Design, page: Preview, selected: tuple[int, int] | None) -> None:
    position, column = selected or first_problem(page)
    row, names = page.rows[position], page.names
    try:
        explanation = session.remembered("cell", serdes.explain, design, row, column)
    except SerdesError as error:
        markup.message("error", str(error))
        return
    cause = explanation.cause
    chip = markup.chip(cause.group, cause.group.value) if cause.is_problem else ""
    hint = "" if selected else '<span class="note"> Click any cell to see how it was read.</span>'
    unit = "Line" if design.table.stored_as == "TEXTFILE" else "Row"
    style = markup.style_of(cause) if cause.is_problem else ""
    st.html(
        f'<div class="detail"><p><b>{unit} {row.line:,}, {markup.text(names[column])}</b> '
        f"{chip}{hint}</p>{markup.record(explanation.segments, names, column, style)}"
        f"<p>{markup.text(explanation.sentence)}</p></div>"
    )


def first_problem(page: Preview) -> tuple[int, int]:
    for position, row in enumerate(page.rows):
        causes = [cell.cause for cell in row.cells]
        if max(row.cause, *causes).is_problem:
            return position, causes.index(max(causes))
    return 0, 0
