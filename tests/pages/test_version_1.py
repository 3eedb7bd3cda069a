"""What release 0.1.0 wrote, or told people to write, still opens whole."""

import serdes
from pages.state.course import Course
from tests.lessons.bundled import LESSONS
from tests.pages import version_1
from tests.pages.app import opened


def test_a_design_link_opens():
    state = opened(design=version_1.DESIGN).session_state.tab.workspace.state
    assert (state.design, state.errors) == (serdes.parse_ddl(version_1.DESIGN_SQL), {})


def test_a_link_to_a_lesson_opens_with_its_work_and_the_playgrounds_design():
    page = opened("workshop", lesson="ctrl-a", work=version_1.WORK, design=version_1.DESIGN)
    tab, start = page.session_state.tab, LESSONS["ctrl-a"].start.table
    repaired = serdes.with_properties(start, {"field.delim": "\x01"})
    assert tab.course.workspace.state.design.table == repaired
    assert tab.workspace.state.design == serdes.parse_ddl(version_1.DESIGN_SQL)


def test_the_cookie_opens():
    made = Course(LESSONS, version_1.COOKIE).progress_for_cookie()
    assert made == {"bytes-to-rows": [2, 0, 1], "json": [2, 0, 1], "ctrl-a": [3, 2, 0]}


def test_a_lesson_folder_opens(tmp_path):
    for name, text in version_1.LESSON.items():
        (tmp_path / "1-prices" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "1-prices" / name).write_text(text)
    lesson = serdes.load_lessons(tmp_path)["prices"]
    assert (lesson.answer, lesson.hints, lesson.extras) == (2, ["Give it a scale."], ["follow"])
    renamed = serdes.parse_ddl(lesson.solution_sql.replace("item", "article"))
    assert (bool(lesson.difference(lesson.start)), lesson.difference(renamed)) == (True, None)
