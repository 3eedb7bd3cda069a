"""The Workshop: read, predict, and then repair a table with the Playground's controls."""

import streamlit as st

from pages.widgets import markup, session
from pages.widgets.playground import settings
from pages.widgets.workshop import lesson, lesson_list

course = session.course()
markup.page_style()

step = lesson.panel(course)

with st.sidebar:
    lesson_list.panel(course, in_full=step == lesson.READ)
    if step != lesson.READ:
        settings.panel(course.workspace)

session.save(course)
