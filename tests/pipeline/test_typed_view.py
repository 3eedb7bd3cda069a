"""What we say about a view. Its values are judged by the recorded and generated cases."""

import pytest

import serdes
from serdes import Cause, File, PreviewError, ReadWarning
from tests.helpers import shown

TABLE = "CREATE TABLE t (a STRING, n INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|';\n"
FILTER = "WHERE trim(concat_ws('', `a`, CAST(`n` AS STRING))) <> ''"


def viewed(select, where=""):
    return serdes.parse_ddl(f"{TABLE}CREATE VIEW v AS SELECT {select} FROM t {where}")


@pytest.mark.parametrize(
    ("expression", "text", "cell", "cause"),
    [
        ("CAST(a AS INT)", "abc", 'NULL ← "abc"', Cause.UNPARSABLE),
        ("CAST(a AS INT)", "", "NULL", Cause.EMPTY_FIELD),
        ("CAST(nullif(a, 'NA') AS INT)", "NA", "NULL", Cause.NULL_MARKER),
        ("CAST(translate(a, ',.', '.') AS INT)", "1.5", '15 ← "1.5"', Cause.MARK_DROPPED),
        ("CAST(translate(a, '$', '') AS INT)", "$", 'NULL ← "$"', Cause.UNPARSABLE),
        (
            "to_date(from_unixtime(unix_timestamp(a, 'd.M.yyyy')))",
            "x",
            'NULL ← "x"',
            Cause.UNPARSABLE,
        ),
    ],
)
def test_a_value_lost_in_the_view_is_marked_like_any_other(expression, text, cell, cause):
    design, record = viewed(f"n, {expression} AS x"), f"{text}|1".encode()
    assert shown(design, record) == [["1", cell]]
    explanation = serdes.explain(design, record, 1)
    assert explanation.cause is cause
    assert [segment.text for segment in explanation.segments if segment.column == 1] == [text]


def test_the_filter_drops_empty_rows_and_reports_any_other():
    file, design = File("f", b"x|1\n\n|\n|abc\ny|2\n"), viewed("a, n", FILTER)
    report = serdes.check(file, design)
    assert (report.rows, report.records, report.problem_positions) == (2, 5, (3,))
    with pytest.warns(ReadWarning, match="line 4"):
        assert [row["a"] for row in serdes.read(file, design)] == ["x", "y"]


def test_a_query_that_is_more_than_steps_is_exported_unchanged_and_not_previewed():
    design = viewed("upper(a)  AS b", "WHERE n > 1")
    assert serdes.to_ddl(design).endswith("SELECT upper(a)  AS b FROM t WHERE n > 1;\n")
    with pytest.raises(PreviewError, match="exported unchanged"):
        serdes.preview([], design)
    assert shown(design.landing, b"x|1") == [["x", "1"]]
