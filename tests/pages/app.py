"""The app without a browser."""

from streamlit.testing.v1 import AppTest

from tests.browser.server import CHECKOUT


def opened(name=None, **query):
    page = AppTest.from_string("import app; app.main()", default_timeout=60)
    page.query_params.update(query)
    if name:
        page.run().switch_page(str(CHECKOUT / "pages" / f"{name}.py"))
    page.query_params.clear()
    page.query_params.update(query)
    assert not page.run().exception
    return page


def labelled(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def text_of(page):
    kinds = (page.markdown, page.success, page.warning)
    return " ".join(
        [*(each.proto.body for each in page.get("html")), *(e.value for k in kinds for e in k)]
    )
