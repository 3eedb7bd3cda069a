"""The selected cell: its raw record with the field marked, and the rule."""

import streamlit as st

import serdes
from pages.parts import markup, session
from pages.parts.jobs import Page
from serdes import Design, SerdesError


def panel(design: Design, page: Page, selected: tuple[int, int] | None) -> None:
    (position, column), names = selected or page.first, page.preview.names
    row, explanation = page.preview.rows[position], page.explanation
    if selected:
        try:
            explanation = session.remembered("cell", serdes.explain, design, row, column)
        except SerdesError as error:
            explanation = str(error)
    if isinstance(explanation, str):
        markup.message("error", explanation)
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
