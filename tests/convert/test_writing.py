"""The bytes themselves are judged by the recorded and generated cases."""

import datetime
import io
from dataclasses import replace
from decimal import Decimal

import pytest

import serdes
from pages.state.samples import samples
from serdes import WRITTEN_CODECS, DesignError, File, InputError, LossError
from tests.helpers import OPEN_CSV, OPENX, design, regex_design

pytestmark = pytest.mark.filterwarnings("ignore::serdes.ReadWarning")

TEXT_SAMPLES = {key: s for key, s in samples().items() if s.design.table.stored_as == "TEXTFILE"}


def losses(rows, table):
    written = serdes.write(rows, table, io.BytesIO(), allow_loss=True)
    return [str(loss) for loss in written.losses]


@pytest.mark.parametrize("to", ["jsonl", "text", "tsv"])
@pytest.mark.parametrize("sample", TEXT_SAMPLES.values(), ids=TEXT_SAMPLES)
def test_what_is_written_reads_back_as_the_same_rows(sample, to):
    target, out = serdes.converted(sample.design, to), io.BytesIO()
    rows = serdes.read(sample.files, sample.design)
    written = serdes.write(rows, target, out, allow_loss=True)
    assert list(serdes.read(File("f", out.getvalue()), target)) == list(rows)
    assert written.rows == out.getvalue().count(b"\n")
    assert written.raw_bytes == len(out.getvalue()) - written.rows
    assert bool(written.losses) == bool(serdes.check(sample.files, sample.design).problem_rows)


@pytest.mark.parametrize("suffix", WRITTEN_CODECS.values())
def test_the_extension_picks_the_codec(tmp_path, suffix):
    rows, path = [{"a": at} for at in range(25_000)], tmp_path / f"out{suffix}"
    serdes.write(rows, design("a INT"), path)
    assert not path.read_bytes().startswith(b"0\n")
    assert list(serdes.read(path, design("a INT"))) == rows


def test_python_values_are_converted():
    row = {"D": datetime.date(2024, 1, 5), "m": Decimal("1.5"), "l": [1, None], "b": b"\xff"}
    out = io.BytesIO()
    serdes.write([row], design("d DATE, m DECIMAL(5,2), l ARRAY<INT>, b BINARY, x INT"), out)
    assert out.getvalue() == b"2024-01-05|1.50|1,\\N|/w|\\N\n"


@pytest.mark.parametrize(
    ("table", "row", "said"),
    [
        (
            design("a STRING"),
            {"a": "x|y"},
            'a: would be read back as a different value (at row 1: "x|y" becomes "x")',
        ),
        (design("a STRING"), {"a": "\\N"}, "becomes NULL"),
        (design("a STRING"), {"a": "x\ry"}, "a line break inside a value"),
        (design("a STRING"), {"a": "\ufeffx"}, 'becomes "x"'),
        (design("a ARRAY<STRING>"), {"a": [""]}, '[""] becomes []'),
        (design("a STRING", {"serialization.encoding": "latin1"}), {"a": "€"}, 'becomes "?"'),
        (design("a DECIMAL(5,2)", {}, serde=OPENX), {"a": 1}, "1.00 becomes NULL"),
        (design("a DOUBLE", {}, serde=OPENX), {"a": float("nan")}, "Hive cannot write it"),
        (design("a INT"), {"a": "abc"}, 'a: while converting to INT, unparsable (at row 1: "abc")'),
        (design("a INT"), {"b": 1}, "keys that no column reads"),
    ],
)
def test_a_value_that_would_not_survive_is_reported(table, row, said):
    assert said in " ".join(losses([row], table))


def test_csv_writes_null_as_an_empty_field_unless_empty_text_is_there_too():
    table, out = design("a STRING, b STRING", {}, serde=OPEN_CSV), io.BytesIO()
    written = serdes.write([{"a": "x"}, {"a": ""}], table, out)
    assert "each NULL (2 in total) is written as an empty field" in written.notices[0]
    (loss,) = losses([{"a": "x"}, {"a": "y", "b": ""}], table)
    assert loss == "1 value of b: NULL and the empty string would look the same in CSV (at row 1)"


def test_nan_and_escaped_delimiters_survive():
    table = design("a DOUBLE, b STRING", {"field.delim": "|", "escape.delim": "\\"})
    assert losses([{"a": float("nan"), "b": "x|y\\N"}], table) == []


def test_header_and_footer_lines_are_written_so_that_no_row_is_skipped():
    skips = {"skip.header.line.count": "2", "skip.footer.line.count": "1"}
    out = io.BytesIO()
    serdes.write([{"a": 1, "b": 2}], design("a INT, b INT", table_properties=skips), out)
    assert out.getvalue() == b"\na|b\n1|2\n\n"


def test_a_loss_or_an_interruption_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(LossError, match="1 value of a"):
        serdes.write([{"a": "x|y"}], design("a STRING"), path)
    with pytest.raises(KeyboardInterrupt):
        serdes.write([{"a": "x"}], design("a STRING"), path, on_progress=interrupt)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize(
    ("name", "codec", "said"),
    [
        ("in.txt", None, "is one of the input files"),
        ("link", None, "is one of the input files"),
        ("out.txt", "gzip", "End the name with .gz"),
        ("out.gz", "none", "Remove .gz from the name"),
        ("out.snappy", None, "cannot write snappy"),
        ("out.xz", None, "cannot write .xz"),
        ("no/such/folder", None, "Cannot write"),
        (".", None, "not a regular file"),
    ],
)
def test_a_bad_destination_is_refused(tmp_path, name, codec, said):
    (tmp_path / "in.txt").write_text("1\n")
    (tmp_path / "link").symlink_to(tmp_path / "in.txt")
    with pytest.raises(InputError, match=said):
        table = design("a INT")
        serdes.write(serdes.read(tmp_path / "in.txt", table), table, tmp_path / name, codec=codec)
    assert (tmp_path / "in.txt").read_text() == "1\n"


def test_a_serde_that_only_reads_refuses_even_no_rows():
    table = regex_design("a STRING", "(.*)")
    with pytest.raises(DesignError, match="RegexSerDe can read but cannot write"):
        serdes.write([], table, io.BytesIO())
    contrib = replace(table.table, serde="org.apache.hadoop.hive.contrib.serde2.RegexSerDe")
    with pytest.raises(DesignError, match=r"output\.format\.string"):
        serdes.write([], serdes.Design(contrib), io.BytesIO())


def test_for_a_spreadsheet_formulas_stay_text_and_numbers_stay_numbers():
    texts = ["=1+1", "@SUM(A1)", "-1+1", " +cmd", "-1.5", "+1e3", "a=b", None]
    target, out = serdes.converted(design("`=x` STRING"), "csv"), io.BytesIO()
    rows = [{"=x": text} for text in texts]
    written = serdes.write(rows, target, out, allow_loss=True, for_spreadsheet=True)
    assert written.notices[-1].endswith("does not run them as formulas: 5.")
    assert out.getvalue().decode().splitlines() == [
        *("'=x", "'=1+1", "'@SUM(A1)", "'-1+1", "' +cmd"),
        *("-1.5", "+1e3", "a=b", ""),
    ]
