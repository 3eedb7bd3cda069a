import pytest
from hypothesis import given
from hypothesis import strategies as st

import serdes
from pages.parts import link
from pages.parts.samples import samples
from pages.parts.survey import Survey
from pages.parts.typed import from_typed, to_typed
from pages.parts.workspace import Workspace
from serdes import FILE_PROPERTIES, SERDES, File, InputError
from serdes.formats.openx.settings import MAPPING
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
    workspace.remove_column(2)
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


def test_a_cancelled_survey_stops_early():
    survey = Survey((File("f", b"1\n" * 20_000_000),), design("v INT"))
    survey.cancel()
    assert survey.is_done(patience=600)
    assert survey.report.share_read < 1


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
    monkeypatch.setattr("pages.parts.workspace._UNDO_BYTES", 9)
    workspace = Workspace()
    for number in range(5):
        workspace.add_files([File("f", b"%d,a\n" % number)])
    while workspace.can_undo:
        workspace.undo()
    assert workspace.state.files[0].content == b"2,a\n"
