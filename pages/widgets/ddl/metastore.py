"""The table as DESCRIBE FORMATTED lays it out."""

import streamlit as st

import serdes
from pages.widgets import markup
from serdes import Design

_ROWS_SHOWN = 300


def panel(design: Design) -> None:
    body = []
    for heading, rows in serdes.describe(design).items():
        hidden = len(rows) - _ROWS_SHOWN
        more = [(f"and {hidden:,} more", "", "")] if hidden > 0 else []
        body.append(f'<tr><th colspan="3">{heading}</th></tr>')
        for row in (*rows[:_ROWS_SHOWN], *more):
            style = ' class="overruled"' if row[2].startswith("overruled by") else ""
            body.append(
                f"<tr{style}>{''.join(f'<td>{markup.text(cell)}</td>' for cell in row)}</tr>"
            )
    st.html(f'<table class="described">{"".join(body)}</table>')
