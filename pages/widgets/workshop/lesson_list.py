"""The list of lessons, and how many are done."""

from typing import Any

import streamlit as st

from pages.state.course import Course, lesson_problems
from pages.widgets import controls, markup


def panel(course: Course, *, in_full: bool) -> None:
    keys = list(course.lessons)
    done = sum(map(course.is_done, keys))
    titles = {
        key: ("✓ " if course.is_done(key) else "") + f"{number} · {course.lessons[key].title}"
        for number, key in enumerate(keys, 1)
    }
    widget: Any = st.radio if in_full else st.selectbox
    widget(
        f"Lessons: {done} of {len(keys)} done",
        format_func=titles.__getitem__,
        help="You can take the lessons in any order. This browser remembers which are done.",
        # A widget knows its choice by the label, so a new tick needs a new widget.
        **controls.bound(f"lesson.{in_full}.{done}", course.lesson.key, course.open, keys),
    )
    for problem in lesson_problems() if in_full else ():
        markup.message("error", f"A lesson could not be loaded. {problem}")
    if in_full and done:
        with st.popover("Start the workshop again", type="tertiary"):
            st.button("Forget my progress", on_click=course.start_again)
