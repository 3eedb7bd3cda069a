import shutil
import sys

import pytest

from tests.advice.lessons import FOLDER
from tests.browser.server import serving

pytestmark = pytest.mark.browser


def start(app, choice):
    app.click(choice)
    app.click("See the rows")


def test_three_lessons_are_solved_with_the_controls_and_a_reload_loses_nothing(app, expect):
    page, task = app.page, app.page.locator(".st-key-task")
    app.type("Table name", "my_own")
    page.get_by_role("link", name="Workshop").click()

    start(app, "Five rows of NULLs")
    expect(task).to_contain_text("line 1, id is NULL, and should be 101")
    app.choose("Field delimiter", "|")
    app.click("Next lesson")

    start(app, "It refuses")
    app.click("Hint (3 left)")
    app.choose("Field delimiter", "\\001")
    expect(task).to_contain_text("tags is")
    page.reload()
    expect(task).to_contain_text("tags is")
    expect(task).to_contain_text("Hint 1.")
    expect(page.get_by_text("Lessons: 1 of 12 done")).to_be_visible()
    app.choose("Collection delimiter", "Ctrl-B")
    app.click("Next lesson")

    start(app, "6: the names")
    for label, count in (("Header lines", "2"), ("Footer lines", "1")):
        expect(task).to_contain_text("4 are wanted")
        page.get_by_role("spinbutton", name=label).fill(count)
        page.keyboard.press("Enter")
        app.settle()
    app.expect_rows([["3", "Harbour", "310", "1240.50"]])
    expect(page.get_by_text("Lessons: 3 of 12 done")).to_be_visible()

    page.get_by_role("link", name="Playground").click()
    expect(app.ddl).to_contain_text("TABLE `my_own`")
    expect(app.headline).to_contain_text("lost")


def test_a_selected_cells_record_is_followed(app, expect):
    app.select_cell(1, 0)
    app.click("Follow line 3")
    dialog = app.page.get_by_role("dialog")
    for column in ("order_id", "total"):
        dialog.get_by_role("combobox").fill(column)
        app.page.get_by_role("option", name=column, exact=True).click()
        app.settle()
    expect(dialog.locator("tr:not(.faint)", has_text="parsed")).to_have_count(2)
    expect(dialog.locator("tr.faint").first).to_contain_text("not parsed")


def test_a_teams_own_lesson_is_served_from_its_folder(open_app, tmp_path, expect):
    texts = shutil.copytree(FOLDER / "04-nulls", tmp_path / "ours/1-meters") / "lesson.toml"
    texts.write_text(texts.read_text().replace("NULL markers and silent NULLs", "Our meters"))
    with serving([sys.executable, "-m", "serdes"], tmp_path, options=["--lessons", "ours"]) as url:
        app = open_app(url + "workshop?lesson=meters")
        expect(app.headline).to_contain_text("Our meters")
        start(app, "An error")
        app.click("Solution")
        app.click("Use this solution")
        expect(app.page.get_by_text("Lessons: 1 of 13 done")).to_be_visible()
