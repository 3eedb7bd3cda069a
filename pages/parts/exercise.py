"""A lesson's repair: the task, the verdict and the hints, over the Playground's own parts."""

import streamlit as st

import serdes
from pages.parts import columns, export, markup, results, session
from pages.parts.course import Course
from pages.parts.workspace import Workspace

_WANTED_ROWS = 12


def panel(course: Course) -> None:
    lesson, workspace, wrong = course.lesson, course.workspace, course.check()
    with st.container(border=True, key="task"):
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", wrap=False):
            st.markdown(f"**Task.** {lesson.task}", width="stretch")
            _help(course, is_solved=not wrong)
        with st.container():
            if wrong:
                markup.message("warning", f"Not yet. {wrong}")
                for number, hint in enumerate(lesson.hints[: course.progress.hints], 1):
                    st.markdown(f"**Hint {number}.** {hint}")
            else:
                _solved(course)
    results.panel(workspace, advises=False)
    left, right = st.columns([7, 5], gap="medium")
    with left:
        columns.panel(workspace)
    with right:
        _ddl(course, workspace)


def _help(course: Course, *, is_solved: bool) -> None:
    lesson, left = course.lesson, len(course.lesson.hints) - course.progress.hints
    with st.popover("Wanted rows"):
        markup.note("Any table that gives these rows passes.")
        page = serdes.preview(lesson.files, lesson.solution, range(_WANTED_ROWS))
        rows = [[cell.text for cell in row.cells] for row in page.rows]
        st.html(markup.table(page.names, rows), width="content")
    st.button(
        f"Hint ({max(left, 0)} left)",
        key="hint",
        on_click=course.take_hint,
        disabled=left <= 0 or is_solved,
    )

    def use() -> None:
        course.workspace.import_ddl(lesson.solution_sql)
        st.session_state.showing_solution = False

    with st.popover("Solution", key="showing_solution", on_change="rerun"):
        if st.session_state.showing_solution:
            st.code(lesson.solution_sql, language="sql", wrap_lines=True, width=620)
            st.button("Use this solution", on_click=use)


def _solved(course: Course) -> None:
    following = course.next_lesson(after=course.lesson.key)
    end = "" if following else " That was the last lesson: now try the Playground on your own file."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.success(f"**Solved.** {course.lesson.takeaway}{end}")
        if following:
            st.button("Next lesson", type="primary", on_click=course.open, args=(following.key,))


def _ddl(course: Course, workspace: Workspace) -> None:
    def take() -> None:
        workspace.import_ddl(session.entered("lesson_sql"))
        st.session_state.editing_sql = "import" in workspace.messages

    ddl = serdes.to_ddl(workspace.state.design)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader("DDL", anchor=False)
        with st.popover("Edit as SQL", key="editing_sql", on_change="rerun"):
            typed = session.entered("lesson_sql") if "import" in workspace.messages else ddl
            with st.form("lesson_sql", border=False, width=560):
                key = session.bound("lesson_sql", typed, lambda _: None)["key"]
                st.text_area(
                    "The table's SQL", typed, height=280, key=key, help="Hive SQL, with any view."
                )
                markup.message("error", workspace.messages.get("import"))
                st.form_submit_button("Use this table", on_click=take, type="primary")
        st.button(
            "Start over",
            help="Brings back the broken table.",
            on_click=workspace.import_ddl,
            args=(course.lesson.start_sql,),
        )
    export.code(ddl)
