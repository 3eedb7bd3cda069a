"""The controls that only some SerDes have, and writing."""

import gzip

import pytest

import serdes

pytestmark = pytest.mark.browser


def test_a_mapping_reads_the_key_that_was_reported(open_app, address, expect):
    app = open_app(f"{address}?sample=hosts")
    unread = app.page.get_by_text('No column reads the key "mem.free"')
    expect(unread).to_be_visible()
    app.type("Mappings", app.box("Mappings").input_value() + "\nmem_free = mem.free")
    app.box("Mappings").press("Control+Enter")
    expect(unread).to_be_hidden()
    expect(app.ddl).to_contain_text("'mapping.mem_free' = 'mem.free'")


def test_a_property_of_another_class_is_named_and_removed(app, expect):
    app.import_ddl(
        "CREATE TABLE t (a INT) STORED AS JSONFILE TBLPROPERTIES ('dots.in.keys'='true')"
    )
    expect(app.alert("ignores dots.in.keys")).to_be_visible()
    app.click("Remove it")
    expect(app.ddl).not_to_contain_text("dots.in.keys")


def test_widths_and_presets_fill_in_the_regex(app, expect):
    app.upload({"stock.txt": b"A1 hinge 40\nB2 nut    7\n"})
    app.choose("SerDe", "RegexSerDe")
    app.submit("Widths", "Field widths, in characters", "3, 6, 2", "Make the regex")
    app.expect_rows([["1", "A1", "hinge", "40"], ["2", "B2", "nut", "7"]])
    app.click("Presets")
    app.page.get_by_role("menuitem", name="nginx").click()
    expect(app.ddl).to_contain_text("`forwarded_for` STRING")


@pytest.mark.filterwarnings("ignore::serdes.ReadWarning")
def test_converted_rows_come_with_their_losses_and_their_ddl(open_app, address, expect):
    app = open_app(f"{address}?sample=depots")
    app.click("Convert")
    app.choose("Format", "jsonl")
    app.choose("Codec", "gzip")
    app.click("Write the file")
    expect(app.alert("1 value of vans: while reading, unparsable")).to_be_visible()
    packed, ddl = app.download("Save it with these losses"), app.download("Save its DDL")
    assert gzip.decompress(packed).startswith(b'{"id":1,"name":"Harbour","vans":6,')
    assert len(list(serdes.read(serdes.File("a.gz", packed), serdes.parse_ddl(ddl.decode())))) == 5
