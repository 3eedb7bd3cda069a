import gc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import serdes
from pages.runtime import spool
from pages.runtime.background_check import BackgroundCheck
from pages.state import link
from pages.state.column_edits import removed
from pages.state.column_list import ColumnDraft, as_list
from pages.state.escapes import from_typed, to_typed
from pages.state.samples import samples
from pages.state.workspace import Workspace
from serdes import FILE_PROPERTIES, SERDES, File, InputError
from serdes.formats.json.openx.settings import MAPPING
from tests.helpers import HIVE_JSON, OPEN_CSV, OPENX, REGEX, design

LAZY = next(iter(SERDES))
PROPERTIES = {p.key: p for s in SERDES.values() for p in (*s.properties, *FILE_PROPERTIES)}


@pytest.fixture
def workspace():
    opened = Workspace(samples()["orders"])
    opened.add_files([File("a.txt", b"id|name|qty\n1|x|2\n3|y|4\n")])
    return opened


def columns(workspace):
    return [f"{column.name} {column.type}" for column in workspace.state.design.table.columns]


def set_property(workspace, key, value):
    workspace.set_property(PROPERTIES[key], value)


def test_columns_follow_the_settings_and_keep_the_users_edits(workspace):
    workspace.edit_column(1, "name", "customer")
    workspace.edit_column(2, "type", "decimal(5,1)")
    set_property(workspace, "skip.header.line.count", None)
    assert columns(workspace) == ["col1 STRING", "customer STRING", "col3 DECIMAL(5,1)"]
    set_property(workspace, "field.delim", ";")
    set_property(workspace, "skip.header.line.count", "1")
    set_property(workspace, "field.delim", "|")
    assert columns(workspace) == ["id INT", "customer STRING", "qty DECIMAL(5,1)"]


def test_a_removed_column_stays_removed(workspace):
    workspace.set_columns(removed(workspace.state.draft.columns, [2]))
    set_property(workspace, "serialization.null.format", "")
    assert columns(workspace) == ["id INT", "name STRING"]


def test_switching_serde_carries_the_delimiter_and_remembers_the_rest(workspace):
    set_property(workspace, "serialization.null.format", "-")
    before = workspace.state.design
    workspace.set_serde(OPEN_CSV)
    assert workspace.state.design.table.serde_properties == {"separatorChar": "|"}
    workspace.set_serde(REGEX)
    assert [row["qty"] for row in serdes.read(workspace.state.files, workspace.state.design)] == [
        2,
        4,
    ]
    workspace.set_serde(LAZY)
    assert workspace.state.design == before


def test_a_property_is_changed_in_the_clause_where_it_wins(workspace):
    workspace.import_ddl(
        "CREATE TABLE t (a INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' "
        "TBLPROPERTIES ('field.delim' = ';')"
    )
    set_property(workspace, "field.delim", "|")
    assert workspace.state.design.table.properties["field.delim"] == "|"


def test_an_error_keeps_the_last_valid_design_and_the_draft(workspace):
    before = workspace.state.design
    workspace.edit_column(1, "type", "ARRAY<")
    assert (workspace.state.design, list(workspace.state.errors)) == (before, ["column.1"])
    workspace.edit_column(1, "type", "ARRAY<INT>")
    assert (columns(workspace)[1], workspace.state.errors) == ("name ARRAY<INT>", {})


def test_a_mistyped_type_holds_up_no_other_edit(workspace):
    workspace.edit_column(0, "type", "integr")
    workspace.edit_column(2, "name", "count")
    assert columns(workspace) == ["id INT", "name STRING", "count INT"]
    assert list(workspace.state.errors) == ["column.0"]


def test_columns_can_be_fitted_to_a_regex(workspace):
    workspace.paste_columns("a INT, b INT")
    workspace.set_serde(REGEX)
    set_property(workspace, "input.regex", r"(.)\|(.)\|(.)")
    assert "3 capture groups" in workspace.state.errors["input.regex"]
    workspace.fit_columns()
    assert columns(workspace) == ["a INT", "b INT", "col3 INT"]


def test_typing_is_one_step_to_undo_and_an_upload_another(workspace):
    for text in ("k", "ke", "key"):
        workspace.edit_column(0, "name", text)
    workspace.undo()
    assert columns(workspace)[0] == "id INT"
    workspace.undo()
    assert (workspace.state.sample, workspace.can_undo) == (samples()["orders"], False)


def test_new_files_join_the_earlier_ones_and_keep_an_edited_design(workspace):
    workspace.edit_table("name", "mine")
    workspace.add_files([File("b.txt", b"h\n5|z|x\n"), File("empty", b"")])
    assert [file.name for file in workspace.state.files] == ["a.txt", "b.txt"]
    assert (workspace.state.design.table.name, columns(workspace)[2]) == ("mine", "qty INT")
    assert "empty is empty" in workspace.messages["files"]


def test_a_refused_import_changes_nothing(workspace):
    before = workspace.state
    workspace.import_ddl("CREATE TABLE t (a BANANA)")
    assert workspace.state is before
    assert "BANANA" in workspace.messages["import"]


def test_mappings_are_typed_as_lines_and_survive_a_change_of_serde():
    workspace = Workspace(samples()["hosts"])
    workspace.set_pairs(MAPPING, "Host_Name = host-name\n\nmem_free=a=b")
    wanted = {"host_name": "host-name", "mem_free": "a=b"}
    assert MAPPING.pairs(workspace.state.design.table.properties) == wanted
    workspace.set_pairs(MAPPING, "a = b\noops")
    assert "Line 2" in workspace.messages["mapping."]
    workspace.set_serde(HIVE_JSON)
    assert workspace.state.design.table.properties == {}
    workspace.set_serde(OPENX)
    assert MAPPING.pairs(workspace.state.design.table.properties) == wanted


@pytest.mark.parametrize("serde", SERDES)
@pytest.mark.parametrize("data", [b"id,name\n1,a\n2,b\n", b'{"id":1,"name":"a"}\n'])
def test_any_serde_can_be_chosen_for_a_detected_table(serde, data):
    workspace = Workspace()
    workspace.add_files([File("a.txt", data)])
    workspace.set_serde(serde)
    assert workspace.state.errors == {}
    assert workspace.state.design.table.serde == serde


def test_a_cancelled_check_stops_early():
    check = BackgroundCheck((File("f", b"1\n" * 20_000_000),), design("v INT"))
    check.cancel()
    assert check.is_done(timeout=600)
    assert check.report.share_read < 1


@given(st.text("\\tnx01uN \t\0\x85\u200bé"))
def test_any_value_can_be_typed(value):
    assert from_typed(to_typed(value)) == value
    assert to_typed(value).isprintable()


def test_typed_escapes():
    assert [*map(from_typed, ["\\t", "\\001", "\\x1f", "\\u00fe", "\\376", "\\N", "\\"])] == [
        *"\t\x01\x1fþþ",
        "\\N",
        "\\",
    ]


def test_a_version_1_link_opens():
    saved = (
        "1.eNpljUsKwkAQBfdzircbhZxARZhMOqFxPtJpMNmNIIhrs_RCnsOLOVlnWVQ9nhdySqBJSZILUNcGQl"
        "kKdgYor0dBywMnbVZc7s93gRNx82lU4TSc4XOMlBT297VmbyTf0GeJTtFR4MhKXZ32TKEbUV8ip_rYoZ"
        "1hP7Yqn0Mgr5wTahw3UbNG0V1xoXkjD9aMmqWSW92kPQc6mj8ssDf7"
    )
    assert link.decode(saved) == design("id BIGINT, tags ARRAY<STRING> COMMENT 'é'")


@pytest.mark.parametrize("parameter", ["", "2.abc", "1.", "1.é", link.encode(design("a INT"))[:-9]])
def test_a_damaged_link_gets_a_message(parameter):
    with pytest.raises(InputError):
        link.decode(parameter)


def test_a_setting_keeps_the_types_that_were_found_far_into_the_file():
    workspace = Workspace()
    workspace.add_files([File("f", b"n|word\n" + b"1|a\n2|b\n" * 9000 + b"2.5|c\n")])
    detected = workspace.state.design.table.columns
    assert str(detected[0].type).startswith("DECIMAL")
    for delimiter in (",", "|"):
        workspace.set_properties({"field.delim": delimiter, "serialization.null.format": "b"})
    assert workspace.state.design.table.columns == detected


def test_undo_lets_go_of_earlier_files_beyond_its_limit(monkeypatch):
    monkeypatch.setattr("pages.state.history._UNDO_BYTES", 9)
    workspace = Workspace()
    for number in range(5):
        workspace.paste_lines(f"{number},a")
    while workspace.can_undo:
        workspace.undo()
    assert workspace.state.files[0].content == b"2,a\n"


def test_a_name_that_is_taken_gets_a_copy_number_before_its_extension(workspace):
    contents = [b"id|name|qty\n%d|z|1\n" % number for number in (7, 8, 7)]
    workspace.add_files([spool.spooled("a.txt", content) for content in contents])
    gc.collect()
    files = workspace.state.files
    assert [file.name for file in files] == ["a.txt", "a_copy_1.txt", "a_copy_2.txt"]
    assert list(map(spool.content_of, files[1:])) == contents[:2]
    assert "You have already uploaded a_copy_1.txt." in workspace.messages["names"]


def test_a_second_paste_says_that_it_replaced_the_first(workspace):
    workspace.paste_lines("5|z|6")
    assert workspace.messages == {}
    workspace.paste_lines("7|z|8")
    assert workspace.messages["replaced"].endswith("replaced the file pasted.txt.")


def test_an_untouched_sample_makes_way_without_a_notice(workspace):
    assert (columns(workspace)[0], workspace.messages) == ("id INT", {})


def test_an_edited_column_returns_to_its_field_after_a_json_serde(workspace):
    workspace.edit_column(1, "name", "customer")
    before = workspace.state.design
    workspace.set_serde(HIVE_JSON)
    assert "skip.header.line.count" not in workspace.state.design.table.properties
    workspace.set_serde(LAZY)
    assert workspace.state.design == before


def test_a_setting_that_was_removed_does_not_come_back_with_its_serde(workspace):
    for value in ("-", None):
        set_property(workspace, "serialization.null.format", value)
        workspace.set_serde(OPEN_CSV)
        workspace.set_serde(LAZY)
        assert workspace.state.design.table.properties.get("serialization.null.format") == value


def test_a_preset_and_a_schema_say_which_columns_they_replaced(workspace):
    workspace.edit_column(1, "name", "customer")
    workspace.use_preset(next(iter(serdes.PRESETS)))
    assert "3 columns (id, customer, qty)" in workspace.messages["replaced"]
    workspace.undo()
    workspace.set_serde(next(name for name in SERDES if name.endswith("AvroSerDe")))
    schema = '{"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}'
    workspace.set_properties({"avro.schema.literal": schema})
    assert "customer" in workspace.messages["replaced"]


def test_the_column_list_and_a_fix_keep_the_steps_of_a_view_that_is_off():
    workspace = Workspace()
    workspace.add_files([File("f", b"id;day\n1;21.02.2024\n")])
    detected = workspace.state.design
    workspace.set_view(False)
    workspace.paste_columns(as_list(workspace.state.draft.columns))
    assert workspace.messages == {}
    (fix, *_) = serdes.check(workspace.state.files, workspace.state.design).findings[0].fixes
    workspace.apply(replace(fix, design=workspace.state.design))
    workspace.set_view(True)
    assert workspace.state.design == detected


@given(st.text("a é`-", min_size=1).map(lambda name: f"x{name}x"), st.text("a'\\\n\t\"${}-;"))
def test_the_column_list_reads_back(name, comment):
    column = serdes.Column(name, serdes.parse_type("STRUCT<`from`:INT,`a b`:DATE>"), comment)
    assert serdes.parse_columns(as_list([ColumnDraft.of(column)])) == (column,)


def test_an_edit_that_leaves_the_view_without_its_column_is_an_error():
    workspace = Workspace()
    workspace.add_files([File("a.csv", b"day,note\n14.03.2025,x\n15.03.2025,y\n")])
    before, sql = workspace.state.design, serdes.to_ddl(workspace.state.design, as_designed=True)
    error = workspace.edit_sql(sql.replace("`note`", "`remark`", 1))
    assert "`note`" in sql.splitlines()[error.line - 1]
    assert workspace.state.design == before
    assert workspace.edit_sql(sql.replace("`note`", "`remark`")) is None


@pytest.mark.parametrize("target", ["athena", "trino", "spark"])
@pytest.mark.parametrize(
    "text", ["größe;ort\n1;Köln\n2;Ulm\n", '{"größe":1,"ort":"Köln"}\n{"größe":2,"ort":"Ulm"}\n']
)
def test_a_file_in_an_encoding_that_the_engine_ignores_is_rewritten(target, text):
    def encoding_finding():
        found = serdes.check(workspace.state.files, workspace.state.design, target=target).findings
        return next(each for each in found if each.kind == "wrong_encoding")

    workspace = Workspace(target=target)
    workspace.add_files([File("a.txt", text.encode("cp1252"))])
    assert "Set serialization.encoding" in encoding_finding().detail
    workspace.set_properties({"serialization.encoding": "windows-1252"})
    workspace.apply(encoding_finding().fixes[0])
    rows = serdes.read(workspace.state.files, workspace.state.design, target=target)
    assert list(rows) == [{"größe": 1, "ort": "Köln"}, {"größe": 2, "ort": "Ulm"}]


@pytest.mark.parametrize("target", serdes.ENGINES)
def test_json_keeps_its_types_when_the_columns_are_detected_again(target):
    file = File("a", b'{"userId": 1, "geo": {"zipCode": [5]}, "ok": true}\n')
    design = serdes.detect(file, target=target)
    again = serdes.quick_detect(file, design, target=target)
    assert again.table.columns == design.table.columns
    assert str(again.table.columns[1].type).lower() == "struct<`zipcode`:array<int>>"
