"""What we say about JSON. Its values are judged by the recorded cases."""

import pytest

import serdes
from serdes import Cause, File, InputError, ReadWarning
from tests.helpers import HIVE_JSON, OPENX, design, shown


def json_design(columns, serde=HIVE_JSON, properties=None):
    return design(columns, properties or {}, serde=serde)


@pytest.mark.parametrize(
    ("serde", "type_", "value", "cell", "cause"),
    [
        (HIVE_JSON, "INT", '"abc"', '0 ← "abc"', Cause.READ_AS_ZERO),
        (HIVE_JSON, "INT", '"12"', "12", Cause.NONE),
        (HIVE_JSON, "INT", "1.9", '1 ← "1.9"', Cause.FRACTION_DROPPED),
        (HIVE_JSON, "TINYINT", "300", '44 ← "300"', Cause.WRAPPED),
        (HIVE_JSON, "INT", "null", "NULL", Cause.STORED_NULL),
        (HIVE_JSON, "BOOLEAN", '"no"', 'true ← "no"', Cause.READ_AS_TRUE),
        (HIVE_JSON, "STRING", "100.0", '1E+2 ← "100.0"', Cause.RESPELT),
        (HIVE_JSON, "STRING", "100", "100", Cause.NONE),
        (HIVE_JSON, "DATE", '"x"', 'FAILS ← "x"', Cause.REFUSED_VALUE),
        (HIVE_JSON, "ARRAY<INT>", "7", 'FAILS ← "7"', Cause.REFUSED_VALUE),
        (
            HIVE_JSON,
            "MAP<INT,INT>",
            '{"1":1,"01":2}',
            """{1: 2} ← '{"1":1,"01":2}'""",
            Cause.REPEATED_KEY,
        ),
        (OPENX, "INT", "010", '8 ← "010"', Cause.READ_AS_OCTAL),
        (OPENX, "INT", '"abc"', 'FAILS ← "abc"', Cause.REFUSED_VALUE),
        (OPENX, "STRUCT<a:INT>", "[1]", '{a: 1} ← "[1]"', Cause.BY_POSITION),
    ],
)
def test_cells_and_their_explanations(serde, type_, value, cell, cause):
    table, record = json_design(f"v {type_}", serde), f'{{"v": {value}}}'.encode()
    assert shown(table, record) == [[cell]]
    explanation = serdes.explain(table, record, 0)
    assert explanation.cause is cause
    assert [s.text for s in explanation.segments if s.column == 0] == [value]


@pytest.mark.parametrize("serde", [HIVE_JSON, OPENX])
def test_keys_that_no_column_reads_are_counted_by_path(serde):
    data = b'{"a":1,"x":1,"s":[{"b":1,"y":2},{"y":3}]}\n{"A":2,"x":null}\n{"a":3}\n'
    report = serdes.check(File("f", data), json_design("a INT, s ARRAY<STRUCT<b:INT>>", serde))
    assert report.unread_keys == {"x": 2, "s.y": 2}
    assert report.problem_rows == 2
    assert report.unread_sentence == 'No column reads "x" (2), "s.y" (2).'


def test_a_column_that_is_not_selected_still_fails_the_row_in_hives_serde_only():
    file = File("f", b'{"a":1,"d":"no date"}\n')
    with pytest.warns(ReadWarning, match="aborts"):
        assert list(serdes.read(file, json_design("a INT, d DATE"), columns=["a"])) == []
    assert list(serdes.read(file, json_design("a INT, d DATE", OPENX), columns=["a"])) == [{"a": 1}]


def test_a_broken_line_is_explained_with_its_place():
    explanation = serdes.explain(json_design("a INT"), '{"é":1,,}'.encode(), 0)
    assert "at character 8" in explanation.sentence
    assert [s.text for s in explanation.segments if s.unread] == [",}"]


def test_an_ignored_line_is_one_problem_and_not_one_for_each_cell():
    table = json_design("a INT, b INT", OPENX, {"ignore.malformed.json": "true"})
    assert serdes.check(File("f", b'{"a":\n'), table).headline == "1 row · 1 lost · 0 altered"


@pytest.mark.parametrize("serde", [HIVE_JSON, OPENX])
def test_nesting_works_up_to_its_limit_and_is_refused_beyond(serde):
    def nested(depth):
        return File("f", b'{"a":"[[["}\n{"a":' + b"[" * depth + b"]" * depth + b"}\n")

    assert len(list(serdes.read(nested(199), json_design("a STRING", serde)))[1]["a"]) == 398
    with pytest.raises(InputError, match=r"line 2: .* more than 200 levels"):
        serdes.check(nested(100_000), json_design("a STRING", serde))


def test_a_property_of_another_class_gets_a_warning():
    table = json_design(
        "a INT", HIVE_JSON, {"ignore.malformed.json": "true", "mapping.a": "b", "x": ""}
    )
    warnings = serdes.ignored_properties(table)
    assert list(warnings) == ["ignore.malformed.json", "mapping.a"]
    assert "JsonSerDe (OpenX)" in warnings["mapping.a"]
    assert serdes.notes(table) == list(warnings.values())
