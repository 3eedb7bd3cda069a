import pytest

from serdes import Cause, File, explain, preview
from serdes.pipeline.display import as_text, visible
from tests.helpers import OPEN_CSV, design, readable_tables, regex_design, shown


def test_no_two_values_look_alike():
    data = b'\\N\nNULL\n\n""\n a\na\tb\na\\tb\nNULL \xe2\x86\x90 "x"\n\xe2\x80\x8b\ncaf\xe9\n'
    assert [row[0] for row in shown(design("v STRING"), data)] == [
        "NULL",
        '"NULL"',
        '""',
        "'\"\"'",
        '"␣a"',
        '"a\\tb"',
        "a\\tb",
        "'NULL ← \"x\"'",
        '"\\u200B"',
        '"caf\\xE9" ← bytes that do not fit the encoding',
    ]


def test_values_are_exact():
    columns = "a ARRAY<BIGINT>, b DECIMAL(38,9), c TIMESTAMP, d FLOAT, e DECIMAL, f INT"
    data = b"9007199254740993,|0|9999-12-31 23:59:59.999999999|74.72|19.99\n"
    assert shown(design(columns), data) == [
        [
            "[9007199254740993, NULL]",
            "0.000000000",
            "9999-12-31 23:59:59.999999999",
            "74.72",
            '20 ← "19.99"',
            "NULL ← no field",
        ]
    ]


def test_positions_run_through_all_files():
    files = [File(name, b"h\n" + b"1\n" * 50_000) for name in "ab"]
    with_header = design("v INT", table_properties={"skip.header.line.count": "1"})
    rows = preview(files, with_header, [0, 49_999, 50_000, 99_999, 100_000]).rows
    assert [(row.file, row.line) for row in rows] == [
        ("a", 2),
        ("a", 50_001),
        ("b", 2),
        ("b", 50_001),
    ]


def marked(explanation):
    return "".join(
        f"<{s.text}>" if s.unread else s.text if s.column is None else f"[{s.text}]"
        for s in explanation.segments
    )


@pytest.mark.parametrize(
    ("a_design", "record", "column", "record_shown", "said"),
    [
        (design("a INT, b INT"), b"1|x|3", 1, "[1]|[x]|<3>", 'cannot read "x" as INT'),
        (design("a INT, b INT"), b"1", 1, "[1]", "only 1 field and this is column 2"),
        (design("a INT, b INT"), b"", 1, "[]", "The line is blank"),
        (design("m MAP<STRING,INT>"), b"a:1,b:2.5", 0, "[a:1,b:2.5]", 'cuts "2.5" to 2'),
        (design("a INT, b INT", {}, serde=OPEN_CSV), 'é,"b'.encode(), 0, 'é,<"b>', "still open"),
        (regex_design("a INT, b INT", r"(\d) ((?:\d))"), b"1 2", 1, "[1] [2]", "Nothing is lost"),
        (regex_design("a INT, b INT", r"((\d)\d)"), b"12", 1, "[1]2", "as the INT 1"),
        (
            regex_design("a INT, b INT", r"(\d) (\d)"),
            b"1 x",
            0,
            "1 <x>",
            r"character 6 of the pattern. The rest of the pattern is: (\d)",
        ),
        (regex_design("a INT", r"é(\d)"), "é1 x".encode(), 0, "é1< x>", "the line has more text"),
    ],
)
def test_explanations(a_design, record, column, record_shown, said):
    explanation = explain(a_design, record, column)
    assert marked(explanation) == record_shown
    assert said in explanation.sentence


@pytest.mark.parametrize(("a_design", "files"), list(readable_tables(150)))
def test_any_cell_is_explained_by_the_cause_that_the_grid_shows(a_design, files):
    for number, row in enumerate(preview(files, a_design, range(6)).rows):
        column = number % len(row.cells)
        explanation = explain(a_design, row.record, column)
        if explanation.sentence.startswith("The row fails in"):
            assert explanation.cause is max(cell.cause for cell in row.cells)
        elif row.cause is Cause.FILTERED:
            assert explanation.cause is Cause.FILTERED
        else:
            assert explanation.cause is row.cells[column].cause
        if row.record.isascii() and "serialization.encoding" not in a_design.table.properties:
            whole = "".join(segment.text for segment in explanation.segments)
            assert "…" in whole or whole == visible(as_text(row.record, len(row.record)))
