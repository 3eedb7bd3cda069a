import pytest

import serdes

pytestmark = pytest.mark.browser


def test_a_condition_shows_the_skipped_stripes(open_app, address, expect):
    app = open_app(f"{address}?sample=trips")
    app.go_to("Files", "Look inside")
    expect(app.headline).to_contain_text("12,000 rows in 4 stripes")
    expect(app.page.locator(".bar [title^=postscript]")).to_have_count(2)
    app.choose("WHERE", "day")
    app.type("Value", "2025-03-02")
    expect(app.page.get_by_role("status").first).to_contain_text("skips 3 of 4 stripes")
    expect(app.page.locator(".bar.groups .unread")).to_have_count(3)
    app.type("Value", "soon")
    expect(app.alert("Write it like 2024-01-31")).to_be_visible()


def test_an_upload_is_converted_opened_and_compared(app, expect):
    app.upload({"cups.csv": b"id,<b>size</b>\n1,2.5\n2,3.0\n"})
    app.go_to("Files", "Convert")
    app.choose("Format", "parquet")
    app.click("Write the file")
    file, ddl = serdes.File("f", app.download("Save the file")), app.download("Save its DDL")
    assert [row["id"] for row in serdes.read(file, serdes.parse_ddl(ddl.decode()))] == [1, 2]
    app.click("Open it here")
    expect(app.headline).to_contain_text("Parquet · snappy · 2 rows in 1 row group")
    app.page.get_by_role("tab", name="Compare formats").click()
    app.click("Compare formats")
    expect(app.page.get_by_text("For a table that you will query")).to_be_visible()
    expect(app.page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    app.page.get_by_role("link", name="Playground").click()
    expect(app.ddl).to_contain_text("STORED AS PARQUET")
    app.expect_rows([["1", "1", "2.5"]])


def test_csv_is_exact_and_the_spreadsheets_file_is_guarded_and_has_no_ddl(app, expect):
    app.upload({"calls.csv": b"id,phone\n1,+47 555\n2,=1+1\n"})
    app.go_to("Files", "Convert")
    app.choose("Format", "csv")
    app.click("Write the file")
    assert app.download("Save the file") == b"id,phone\n1,+47 555\n2,=1+1\n"
    assert b"CREATE EXTERNAL TABLE" in app.download("Save its DDL")
    app.choose("Format", "spreadsheet")
    app.go_to("Playground")
    app.click("Convert")
    app.click("Write the file")
    assert app.download("Save the file") == b"id,phone\n1,'+47 555\n2,'=1+1\n"
    expect(app.page.get_by_role("button", name="Save its DDL")).to_have_count(0)
