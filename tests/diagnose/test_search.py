"""The search for fixes: what it repairs, what it leaves to the user, and what it never does."""

import gzip
import io
import lzma

import cramjam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import serdes
from serdes import File
from serdes.diagnose import column_search
from tests.diagnose import broken_tables, reported
from tests.helpers import HIVE_JSON, OPEN_CSV, OPENX, design

pytestmark = pytest.mark.filterwarnings("ignore::serdes.ReadWarning")

COMMAS = {"field.delim": ","}
HEADER = {"skip.header.line.count": "1"}


def repaired(text, table, target="hive"):
    file = File("f", text if isinstance(text, bytes) else text.encode())
    table = serdes.parse_ddl(table) if isinstance(table, str) else table
    repair = serdes.fix(file, table, target=target)
    return [list(row.values()) for row in serdes.read(file, repair.design, target=target)], repair


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_broken_table_is_repaired_and_a_right_one_is_left_alone(seed):
    assert not broken_tables.unrepaired(seed)
    assert not broken_tables.changed_needlessly(seed)


def test_the_generated_faults_do_break_the_rows():
    cases = [broken_tables.broken_case(seed) for seed in range(40)]
    faults = [broken_tables.fault_in(c, serdes.parse_ddl(c.sql()), c.file()) for c in cases]
    assert sum(map(bool, faults)) >= 36


def test_three_faults_are_repaired_and_the_users_own_parts_stay():
    sql = (
        "CREATE EXTERNAL TABLE shop.sales (n INT COMMENT 'the key', day DATE, price DECIMAL) "
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/data/sales'"
    )
    rows, repair = repaired("n;day;price\n1;14.03.2025;19.99\n2;15.03.2025;5.25\n", sql)
    assert rows == [[1, "2025-03-14", "19.99"], [2, "2025-03-15", "5.25"]]
    table = repair.design.table
    assert (table.name, table.location, table.columns[0].comment) == (
        "shop.sales",
        "/data/sales",
        "the key",
    )
    assert [fix.label for _, fix in repair.applied] == [
        'Use the delimiter ";"',
        "Skip 1 header line",
        "Read day in a view, with day first",
        "Make price DECIMAL(12,2)",
    ]


@pytest.mark.parametrize(
    ("text", "table", "rows"),
    [
        (
            "1,red\n2,blue\n3,7\n",
            design("a INT, b INT", COMMAS),
            [[1, "red"], [2, "blue"], [3, "7"]],
        ),
        (
            '{"b":1}\n{"b":2}\n{"b":[3]}\n',
            design("b INT", {}, serde=OPENX),
            [["1"], ["2"], ["[3]"]],
        ),
        ("1,2024-01-05\n", design("a INT, b INT", COMMAS), [[1, "2024-01-05"]]),
        ("1,45%\n2,7%\n", design("a INT, b INT", COMMAS), [[1, 45], [2, 7]]),
        (
            "1|($45.00)\n2|$1,200.50\n",
            design("a INT, b DECIMAL(8,2)"),
            [[1, "-45.00"], [2, "1200.50"]],
        ),
        (
            "1,x,2024-01-05\n2,y,2024-01-06\n",
            design("a INT, d DATE", COMMAS),
            [[1, "x", "2024-01-05"], [2, "y", "2024-01-06"]],
        ),
        (
            "2024-01-05,1\n2024-01-06,2\n",
            design("a INT, d DATE", COMMAS),
            [["2024-01-05", 1], ["2024-01-06", 2]],
        ),
        ("1,a#2,b#3,c", design("a INT, b STRING", COMMAS), [[1, "a"], [2, "b"], [3, "c"]]),
        (
            "1,Oslo,7\n2,Lima, Peru,8\n",
            design("a INT, b STRING, c INT", COMMAS),
            [[1, "Oslo", 7], [2, "Lima, Peru", 8]],
        ),
        (
            "1|a=1;b=2\n",
            design("a INT, m MAP<STRING,INT>", {"field.delim": "|"}),
            [[1, {"a": 1, "b": 2}]],
        ),
        (
            "1|25/01/2024 10:00:00.123\n",
            design("a INT, t TIMESTAMP"),
            [[1, "2024-01-25 10:00:00.123"]],
        ),
        (
            "1,1704448800123456\n",
            design("a INT, t TIMESTAMP", COMMAS),
            [[1, "2024-01-05 10:00:00.123456"]],
        ),
        (
            "1\ta\\tb\n2\t\\N\n",
            design("a INT, b STRING", {"field.delim": "\t"}),
            [[1, "a\tb"], [2, None]],
        ),
        ('{"userId":1}\n', design("user_id INT", {}, serde=HIVE_JSON), [[1]]),
        (
            '{"s":{"a":3000000000,"b":"x"}}\n',
            design("s STRUCT<a:INT>", {}, serde=HIVE_JSON),
            [[{"a": 3000000000, "b": "x"}]],
        ),
        (
            "a;b\n",
            design("a STRING, b STRING", {"separatorChar": "\\;"}, serde=OPEN_CSV),
            [["a", "b"]],
        ),
        ("1,a\n", "CREATE TABLE t (n INT, s STRING) STORED AS ORC", [[1, "a"]]),
    ],
)
def test_an_edit_from_a_general_source_gives_the_rows(text, table, rows):
    found, repair = repaired(text, table)
    assert (found, repair.report.has_loss) == (rows, False)


def test_spark_reads_line_breaks_in_quotes_without_a_rewrite():
    rows, repair = repaired(
        '1,"a\nb"\n2,c\n', "CREATE TABLE t (n INT, s STRING) USING csv", "spark"
    )
    assert (rows, repair.report.findings) == ([[1, "a\nb"], [2, "c"]], ())


@pytest.mark.parametrize(
    ("text", "table", "target"),
    [
        ("1,7\n2,8\n3,oops\n", design("a INT, b INT", COMMAS), "hive"),
        ('{"a":1}\n{"a":\n{"a":2}\n', design("a INT", {}, serde=OPENX), "hive"),
        ("oops,1\n2,2\n3,3\n4,4\n", design("a INT, b INT", COMMAS), "hive"),
        # The words could be in either of the two text columns.
        ("1,x,y,5\n2,p,q,6\n", design("a INT, b STRING, c INT", COMMAS), "hive"),
        ("ann,1\nbob,2\n", design("id INT, name STRING", COMMAS), "hive"),
    ],
)
def test_nothing_is_applied_that_hides_a_loss_or_guesses(text, table, target):
    _, repair = repaired(text, table, target)
    assert (repair.design, repair.report.has_loss) == (table, True)


def test_a_cast_does_not_cost_a_value_that_was_returned_as_text():
    rows, _ = repaired("1,7\n2,8\n3,oops\n", design("a INT, b INT", {}, serde=OPEN_CSV))
    assert rows == [[1, "7"], [2, "8"], [3, "oops"]]


def test_a_finding_without_a_fix_says_what_was_tried():
    files = [File("a", b"id|v\n1|2\n"), File("b", b"3|4\n5|6\n")]
    (finding,) = serdes.check(files, design("id INT, v INT")).findings
    assert (
        finding.tried_sentence == "These changes were tried, and did not help: skip 1 header line."
    )


def test_no_column_goes_untried_and_the_trials_do_not_grow_with_the_columns(monkeypatch):
    trials, real = [], column_search.Trial
    monkeypatch.setattr(column_search, "Trial", lambda *given: trials.append(1) or real(*given))
    columns = ", ".join([*(f"c{at} INT" for at in range(150)), "price DECIMAL"])
    lines = (",".join([value] * 150) + ",1.25\n" for value in ("1", "2", "x"))
    rows, repair = repaired("".join(lines), design(columns, COMMAS))
    assert rows[0][-1] == "1.25"
    (finding,) = repair.report.findings
    assert finding.title.startswith("Values of 150 columns ")
    assert finding.fixes[0].label.endswith("make c2 STRING; and 147 more")
    assert len(trials) < 12


def test_fix_tells_its_progress_and_can_be_stopped():
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        serdes.fix(File("f", b"1|x\n"), design("a INT, b INT"), on_progress=stop)


def test_a_partition_that_lags_behind_its_table_catches_up():
    table = serdes.parse_ddl(
        "CREATE EXTERNAL TABLE t (a INT, b INT) PARTITIONED BY (d INT) ROW FORMAT DELIMITED FIELDS "
        "TERMINATED BY ','; ALTER TABLE t ADD PARTITION (d=1); ALTER TABLE t CHANGE b b DOUBLE;"
    )
    file = File("d=1/f", b"1,2.5\n")
    repair = serdes.fix(file, table)
    assert [fix.label for _, fix in repair.applied] == [
        "Give the partitions the table's columns and settings"
    ]
    assert list(serdes.read(file, repair.design)) == [{"a": 1, "b": 2.5, "d": 1}]


def test_parquet_is_matched_by_position_only_if_no_name_fits():
    out = io.BytesIO()
    pq.write_table(pa.table({"_col0": [1], "_col1": ["x"]}), out)
    assert repaired(out.getvalue(), "CREATE TABLE t (n BIGINT, s STRING) STORED AS PARQUET")[0] == [
        [1, "x"]
    ]


@pytest.mark.parametrize(
    ("name", "compress", "advice"),
    [
        ("part-0", gzip.compress, "Rename or decompress"),
        ("part-0.snappy", cramjam.snappy.compress, "compress it with gzip"),
        ("part-0.lz4", cramjam.lz4.compress, "compress it with gzip"),
        ("part-0.xz", lzma.compress, "compress it with gzip"),
    ],
)
def test_a_file_that_is_not_decompressed_gets_the_advice_and_a_rewrite(name, compress, advice):
    file, out = File(name, bytes(compress(b"1|a\n2|b\n"))), io.BytesIO()
    (finding,) = serdes.check(file, design("a INT, b STRING")).findings
    serdes.rewrite(file, finding.fixes[0].design, finding.fixes[0].rewrite, out)
    assert (advice in finding.detail, out.getvalue()) == (True, b"1|a\n2|b\n")


def test_a_stray_file_is_to_be_moved_out():
    files = [File("a", b"1|a\n2|b\n"), File("manifest", b"s3://bucket/a\n")]
    repair = serdes.fix(files, design("a INT, b STRING"))
    (finding,) = [each for each in repair.report.findings if each.kind == "stray_file"]
    assert ("manifest" in finding.title, "move it out" in finding.detail, repair.applied) == (
        True,
        True,
        (),
    )


def test_a_map_that_is_sometimes_an_array_is_named_and_kept_as_text():
    files, table = reported.opened("json-empty-array-for-map")
    details = [finding.detail for finding in serdes.check(files, table).findings]
    assert "visits is an object in some records, and an array in others." in details
    assert [row["visits"] for row in serdes.read(files, serdes.fix(files, table).design)][:2] == [
        '{"FR":12,"JP":3}',
        "[]",
    ]


@pytest.mark.parametrize("target", ["hive", "trino"])
def test_seconds_beside_milliseconds_do_not_become_times_in_1970(target):
    table = design("a TIMESTAMP, b TIMESTAMP", COMMAS)
    rows, repair = repaired("1704448800,1704448801000\n1704448802,1704448803000\n", table, target)
    assert rows[0] == ["2024-01-05 10:00:00", "2024-01-05 10:00:01"]
    assert not repair.report.has_loss


def test_compact_dates_beside_milliseconds_stay_dates():
    text = "".join(f"{day},1704448801000\n" for day in ("20240105", "20240106", "00000000"))
    rows, _ = repaired(text, design("day DATE, b TIMESTAMP", COMMAS))
    assert rows[0] == ["2024-01-05", "2024-01-05 10:00:01"]


def test_a_null_word_of_one_column_stays_a_value_in_a_text_column():
    rows, repair = repaired("NO,1\nNA,2\nSE,NA\n", design("country STRING, n INT", COMMAS))
    assert (rows, repair.report.has_loss) == ([["NO", 1], ["NA", 2], ["SE", None]], False)


def test_account_names_are_not_taken_for_escapes():
    text = "1\tCORP\\tom\n2\tCORP\\nancy\n3\t\\N\n"
    rows, _ = repaired(text, design("n INT, who STRING", {"field.delim": "\t"}))
    assert rows == [[1, "CORP\\tom"], [2, "CORP\\nancy"], [3, None]]


@pytest.mark.parametrize(
    ("text", "table", "value"),
    [
        ('{"zip":"01234"}', design("zip INT", {}, serde=OPENX), "01234"),
        ('{"a":{"zip":"01234"}}', design("a STRUCT<zip:INT>", {}, serde=OPENX), {"zip": "01234"}),
        ("7\x0201234", design("a STRUCT<n:STRING,zip:INT>", {}), {"n": "7", "zip": "01234"}),
    ],
)
def test_a_code_keeps_its_zeros_inside_quotes_and_nested_values(text, table, value):
    assert repaired(text, table)[0] == [[value]]


def test_a_total_and_decimal_commas_do_not_hide_the_delimiter():
    table = design("item STRING, n INT, price DECIMAL(8,2)", COMMAS | HEADER)
    rows, _ = repaired("item;n;price\npen;1;19,99\nink;2;19,75\nTotal;;39,74\n", table)
    assert rows == [["pen", 1, "19.99"], ["ink", 2, "19.75"]]


def test_the_fixed_script_for_athena_is_read_back():
    _, repair = repaired("1,14.03.2025\n", design("n INT, day DATE", COMMAS), "athena")
    again = serdes.parse_ddl(serdes.to_ddl(repair.design, target="athena"))
    assert again.view.columns == repair.design.view.columns


def test_an_empty_field_of_a_bcp_dump_is_null_in_every_column():
    table = design("a STRING, b STRING", {"field.delim": "\t"})
    assert repaired("x\t\0\n\ty\n", table)[0] == [["x", ""], [None, "y"]]


def test_a_wider_type_keeps_the_steps_of_its_column():
    file = File("f", b'"1,204.50"\n"7.25"\n"19.99"\n')
    table = serdes.parse_ddl(
        f"CREATE TABLE t (a STRING) ROW FORMAT SERDE '{OPEN_CSV}'; "
        "CREATE VIEW v AS SELECT CAST(translate(a, ',', '') AS INT) AS a FROM t"
    )
    (finding,) = serdes.check(file, table).findings
    rows = serdes.read(file, finding.fixes[0].design)
    assert [row["a"] for row in rows] == ["1204.50", "7.25", "19.99"]


def test_a_number_that_has_quotes_only_for_its_thousands_separator_keeps_its_type():
    table = design("item STRING, price DECIMAL(8,2)", {}, serde=OPEN_CSV)
    rows, _ = repaired('a,"8,415.05"\nb,237.44\nc,"1,007.72"\n', table)
    assert [str(price) for _, price in rows] == ["8415.05", "237.44", "1007.72"]
