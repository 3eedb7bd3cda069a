"""The Workshop: read, predict, and then repair a table with the Playground's controls."""

import streamlit as st

from pages.parts import lesson, markup, session, settings, syllabus

course = session.course()
markup.page_style()

step = lesson.panel(course)

with st.sidebar:
    syllabus.panel(course, in_full=step == lesson.READ)
    if step != lesson.READ:
        settings.panel(course.workspace)

session.save(course)
