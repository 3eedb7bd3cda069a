from serdes import load_lessons
from tests.browser.server import CHECKOUT

FOLDER = CHECKOUT / "pages" / "lessons" / "workshop"
LESSONS = load_lessons(FOLDER)
