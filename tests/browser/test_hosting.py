"""What keeps visitors apart, and their text inert."""

import gzip
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pages.state import link
from serdes import SERDES, parse_ddl
from tests.browser.server import server_process
from tests.helpers import REGEX

pytestmark = pytest.mark.browser

# The host is never reached: the page's driver refuses it, and fails the test.
PICTURE = "![x](http://a.invalid/x) <img src=//a.invalid/y>"


def test_markup_stays_text_on_every_page_and_fetches_nothing(open_app, address, expect):
    name = "![x](x) <img src=x> **b**"
    design = parse_ddl(
        f"CREATE EXTERNAL TABLE t (`{name}` INT COMMENT '{PICTURE}', b STRING) COMMENT '{PICTURE}' "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' TBLPROPERTIES ('k' = '{PICTURE}')"
    )
    app = open_app(f"{address}?design={link.encode(design)}")
    page, content = app.page, f"1|=1+1\n{PICTURE}|'); DROP TABLE t; --\n"
    app.upload({f"{name}.txt": content.encode()})
    expect(app.detail).to_contain_text(PICTURE)
    expect(page.locator(".finding").first).to_contain_text(name)

    def assert_inert():
        app.settle()
        assert page.locator("img, a[href*=invalid], strong:text-is('b')").count() == 0

    app.click("Follow line 2")
    expect(page.get_by_role("dialog")).to_contain_text(PICTURE)
    assert_inert()
    page.keyboard.press("Escape")
    for place, tab in (("DDL", "In the metastore"), ("Files", "Convert")):
        page.get_by_role("link", name=place).click()
        assert_inert()
        page.get_by_role("tab", name=tab).click()
        assert_inert()
    app.choose("Format", "spreadsheet")
    app.click("Write the file")
    assert_inert()
    assert b"\n1,'=1+1\n" in app.download("Save it")


def test_visitors_see_only_their_own_and_leave_nothing_behind(tmp_path):
    from benchmarks.visitor import Visitor

    def uploads():
        return list(tmp_path.glob("serde-playground-*/*"))

    with server_process(
        [sys.executable, "-m", "serdes"],
        tmp_path,
        STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="6",
        STREAMLIT_SERVER_MAX_UPLOAD_SIZE="1",
    ) as (url, _):
        visitors = {"apple": Visitor(url), "berry": Visitor(url)}
        for word, visitor in visitors.items():
            visitor.upload("same.txt", f"1|{word}\n2|{word}\n".encode())
        for word, visitor in visitors.items():
            visitor.redraw()
            assert [other for other in visitors if other in visitor.shown] == [word]
        visitors["apple"].upload("bomb.gz", gzip.compress(bytes(10_000_000)) * 40)
        assert "It is over the limit of 256 MB" in visitors["apple"].shown
        with pytest.raises(OSError, match="413"):
            visitors["berry"].upload("large.txt", bytes(1_500_000))
        assert len(uploads()) >= 2
        for visitor in visitors.values():
            visitor.leave()
        deadline = time.monotonic() + 60
        while uploads():
            assert time.monotonic() < deadline, "The uploads outlive their visitors."
            time.sleep(0.5)


def test_uploads_outlive_the_session_that_a_reload_ended(open_app, tmp_path):
    from benchmarks.visitor import Visitor

    command = [sys.executable, "-m", "serdes"]
    with server_process(command, tmp_path, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="9") as (
        url,
        _,
    ):
        app, later = open_app(url), Visitor(url)
        app.upload({"a.txt": b"1|kept\n"})
        later.upload("b.txt", b"2|gone\n")
        app.reload()
        # Once this visitor's file is deleted, the session before the reload has expired too.
        later.leave()
        deadline = time.monotonic() + 60
        while len(left := list(tmp_path.glob("serde-playground-*/*"))) > 1:
            assert time.monotonic() < deadline, "The upload outlives its visitor."
            time.sleep(0.5)
        assert [path.read_bytes() for path in left] == [b"1|kept\n"]
        app.type("Type of column 1", "DOUBLE")
        app.expect_rows([["1", "1.0", "kept"]])


def test_an_endless_regex_ends_in_an_error_for_its_own_visitor_alone(address):
    from benchmarks.visitor import Visitor

    slow, other = Visitor(address), Visitor(address)
    slow.upload("a.txt", b"a" * 60 + b"!\n")
    slow.enter("SerDe", SERDES[REGEX].label)
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(slow.enter, "Regex", r"(?=a)((?:a|aa)+)\b")
        other.enter("Table name", "unhindered")
        assert "`unhindered`" in other.shown
        stuck.result()
    assert "exceeded its time limit" in slow.shown
    slow.leave()
    other.leave()
