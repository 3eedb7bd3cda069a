import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from serdes.cli import main

TABLE = "CREATE TABLE t (id INT, total DECIMAL(5,1)) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.sql").write_text(TABLE)
    (tmp_path / "clean.txt").write_text("1|2.5\n2|3.0\n")
    (tmp_path / "dirty.txt").write_text("1|2.55\n2|abc\n")
    (tmp_path / "open.csv").write_text('1,"a"\n2,"b"\n3,"c, d"\n4,"e\n')
    (tmp_path / "empty.txt").write_text("")
    (tmp_path / "latin.sql").write_bytes(b"\xe9")

    def run_(line):
        return main(line.split()), *capsys.readouterr()

    return run_


def test_ddl_is_detected_named_and_read_back(run, tmp_path):
    status, ddl, _ = run("ddl clean.txt --name shop.order --location /data/o")
    assert status == 0
    assert ddl.startswith("CREATE EXTERNAL TABLE `shop`.`order` (")
    (tmp_path / "out.sql").write_text(ddl)
    assert run("ddl --table out.sql") == (0, ddl, "")
    assert run("read clean.txt --table out.sql --format jsonl --limit 1 --columns col2") == (
        0,
        '{"col2": "2.5"}\n',
        "",
    )


def test_read_marks_losses_in_a_table_and_warns_of_them_in_jsonl(run):
    assert run("read dirty.txt --table t.sql") == (
        0,
        'id  total\n1   2.6 ← "2.55"\n2   NULL ← "abc"\n',
        "",
    )
    status, out, err = run("read dirty.txt --table t.sql --format jsonl")
    assert (status, out) == (0, '{"id": 1, "total": "2.6"}\n{"id": 2, "total": null}\n')
    assert "in 2 rows (first in dirty.txt, line 1: rounded)" in err


@pytest.mark.parametrize("output", ["table", "jsonl"])
def test_read_exits_1_where_hive_fails(run, output):
    status, out, err = run(f"read open.csv --format {output}")
    assert status == 1
    assert "line 4: quote left open" in out + err


def test_check(run):
    assert run("check clean.txt --table t.sql") == (0, "2 rows · 0 lost · 0 altered\n", "")
    status, out, _ = run("check dirty.txt --table t.sql --json")
    assert status == 1
    assert json.loads(out)["problems"][0] == {
        "column": "total",
        "cause": "unparsable",
        "group": "lost",
        "count": 1,
        "file": "dirty.txt",
        "line": 2,
        "example": '"abc"',
    }


def test_a_cut_off_gzip_is_read_as_far_as_it_goes_and_exits_1(run, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"1|2.5\n2|3.0\n")[:-4])
    status, out, err = run("read cut.gz --table t.sql --format jsonl")
    assert (status, out.count("\n")) == (1, 2)
    assert "truncated after line 2" in err
    assert run("check cut.gz --table t.sql")[0] == 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("read missing.txt", "no file or folder missing.txt"),
        ("read empty.txt", "empty.txt is empty"),
        ("read clean.txt --table missing.sql", "Cannot read missing.sql"),
        ("read clean.txt --table clean.txt", "clean.txt: Line 1, column 1"),
        ("read clean.txt --table latin.sql", "not UTF-8"),
        ("read clean.txt --columns z", "no column 'z'"),
        ("read clean.txt --limit -1", "not a whole number"),
        ("ddl", "Name a file"),
        ("ddl clean.txt --name a.b.c", "database.table"),
        ("ui --port 70000", "1 to 65535"),
        ("", "Missing command"),
        ("read", "PATH"),
        ("read clean.txt --limit", "See serdes read --help."),
        ("read clean.txt --format xml", "'xml'"),
        ("read clean.txt --fo 1", "--fo"),
        ("read clean.txt --table t.sql --widths 1,2", "--table and --widths cannot"),
        ("convert clean.txt -o out", "--to or --to-table"),
        ("convert clean.txt -o out --to csv --to-table t.sql", "--to and --to-table cannot"),
        ("convert clean.txt -o out --to orc --group-size big", "not a size"),
    ],
)
def test_unusable_input_is_told_in_one_line(run, line, said):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


@pytest.mark.parametrize(
    "line",
    [
        "read --table t.sql clean.txt dirty.txt",
        "read clean.txt --table=t.sql dirty.txt",
        "read clean.txt dirty.txt --tab t.sql --form=table",
        "read --table missing.sql --table t.sql -- clean.txt dirty.txt",
    ],
)
def test_options_may_stand_anywhere_and_be_abbreviated(run, line):
    assert run(line) == run("read clean.txt dirty.txt --table t.sql")


@pytest.mark.parametrize("option", ["-o out.csv", "-oout.csv", "-o=out.csv"])
def test_the_forms_of_the_output_option(run, tmp_path, option):
    assert run(f"convert clean.txt --to csv {option}")[0] == 0
    assert (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("command", ["check", "fix", "convert --to orc -o out.orc"])
def test_a_small_file_is_opened_at_most_twice(tmp_path, command):
    (tmp_path / "small.csv").write_text("id,name\n1,Ann\n2,Bob\n")
    # An audit hook cannot be removed, so it runs in another process.
    code = """
import sys
from serdes.cli import main
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
print(main(sys.argv[1:]), sum(path.endswith("small.csv") for path in opened))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", code, *command.split(), "small.csv"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
    )
    assert printed.splitlines()[-1] in (b"0 1", b"0 2")


def test_the_engine_and_command_line_do_not_load_streamlit():
    code = "import sys, serdes.api, serdes.cli.ui; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_convert_writes_the_file_and_prints_ddl_that_reads_it(run, tmp_path):
    status, ddl, _ = run("convert clean.txt --table t.sql --to jsonl -o out.json.gz")
    assert status == 0
    written = gzip.decompress((tmp_path / "out.json.gz").read_bytes())
    assert written == b'{"id":1,"total":2.5}\n{"id":2,"total":3}\n'
    (tmp_path / "out.sql").write_text(ddl)
    assert run("read out.json.gz --table out.sql") == run("read clean.txt --table t.sql")


def test_convert_loses_nothing_without_the_flag(run, tmp_path):
    status, out, err = run("convert dirty.txt --table t.sql --to-table t.sql -o out")
    assert (status, out, (tmp_path / "out").exists()) == (1, "", False)
    assert "NULL: unparsable (1 of 2 rows, first at dirty.txt, line 2)" in err
    status, _, err = run("convert dirty.txt --table t.sql --to-table t.sql -o out --allow-loss")
    assert status == 0
    assert "1 value of total: while reading, unparsable (at dirty.txt, line 2: " in err
    assert (tmp_path / "out").read_text() == "1|2.6\n2|\\N\n"


def test_presets_and_widths_stand_in_for_a_table(run, tmp_path):
    assert "`elb_status_code` INT" in run("ddl --preset alb")[1]
    (tmp_path / "fixed.txt").write_text("A1   12\nB22   7\n")
    rows = run("read fixed.txt --widths 3,4 --format jsonl")[1].splitlines()
    assert list(map(json.loads, rows)) == [{"col1": "A1", "col2": 12}, {"col1": "B22", "col2": 7}]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("clean.txt --table t.sql --to csv -o t.sql", "is an input"),
        (". --table t.sql --to csv -o out.csv", "a part of the table"),
        ("clean.txt --table t.sql --to csv -o -", "not a file name"),
        ("clean.txt --table t.sql --to-table swapped.sql -o out", "in a different order"),
    ],
)
def test_convert_refuses_what_would_do_harm(run, tmp_path, line, said):
    (tmp_path / "swapped.sql").write_text("CREATE TABLE t (total STRING, id STRING)")
    status, _, err = run(f"convert {line}")
    assert (status, (tmp_path / "t.sql").read_text()) == (2, TABLE)
    assert said in err


def test_check_shows_a_finding_and_fix_applies_it(run, tmp_path):
    (tmp_path / "commas.txt").write_text("1|2,5\n2|3,0\n")
    status, out, _ = run("check commas.txt --table t.sql")
    assert status == 1
    assert "Fix: Read total in a view, with a decimal comma (2 → 0 rows affected)" in out
    assert json.loads(run("check commas.txt --table t.sql --json")[1])["findings"][0]["rows"] == 2
    status, ddl, _ = run("fix commas.txt --table t.sql")
    (tmp_path / "fixed.sql").write_text(ddl)
    read = "read commas.txt --table fixed.sql --format jsonl --limit 1"
    assert (status, json.loads(run(read)[1])["total"]) == (0, "2.5")
    assert json.loads(run(f"{read} --landing")[1])["total"] == "2,5"
    assert run("fix dirty.txt --table t.sql")[0] == 1


@pytest.mark.parametrize(
    "data",
    [
        b'id,note\n1,"a"\n2,"b\nc"\n',
        b'[\n {"id": 1,\n  "note": "a"},\n {"id": 2, "note": "b\\nc"}\n]\n',
        'id\tnote\r\n1\t"a"\r\n2\t"b\r\nc"\r\n'.encode("utf-16"),
    ],
)
def test_convert_rewrites_what_no_serde_can_read(run, tmp_path, data):
    (tmp_path / "in.txt").write_bytes(data)
    assert run("convert in.txt --to jsonl -o out.json")[0] == 0
    assert (tmp_path / "out.json").read_text() == '{"id":1,"note":"a"}\n{"id":2,"note":"b\\nc"}\n'


def test_a_question_names_the_flag_that_answers_it(run, tmp_path):
    (tmp_path / "days.csv").write_text("id,day\n1,01/02/2024\n")
    assert "--date-order dmy or --date-order mdy" in run("ddl days.csv")[2]
    assert "2024-02-01" in run("read days.csv --date-order dmy")[1]


def test_convert_to_orc_refuses_loss_and_inspect_looks_inside(run, tmp_path):
    assert run("convert dirty.txt --table t.sql --to orc -o d.orc")[0] == 1
    assert not (tmp_path / "d.orc").exists()
    status, ddl, _ = run(
        "convert clean.txt --table t.sql --to orc --codec zstd --group-size 1M --bloom id -o c.orc"
    )
    assert (status, "'orc.stripe.size' = '1048576'" in ddl) == (0, True)
    assert "ORC · zstd · 2 rows in 1 stripe" in run("inspect c.orc")[1]
    found = json.loads(run("inspect c.orc --where id>2 --json")[1])
    assert found["query"]["skipped"] == [0]
    assert [(c["most"], c["has_bloom_filter"]) for c in found["columns"]] == [
        ("2", True),
        ("3.0", False),
    ]
    assert run("inspect c.orc --columns x")[0] == 2


def test_ddl_picks_a_table_and_writes_the_kit_for_a_target(run, tmp_path):
    (tmp_path / "two.sql").write_text(f"{TABLE} LOCATION '/d'; CREATE TABLE u (a INT); SELECT 1")
    status, _, told = run("ddl --table two.sql")
    assert (
        status,
        "SELECT statement is not part" in told,
        "t, u. Choose one with --pick" in told,
    ) == (
        2,
        True,
        True,
    )
    status, sql, _ = run("ddl --table two.sql --pick t --target trino --parts table,audit")
    assert (status, "external_location = '/d'" in sql, '"total_lost"' in sql) == (0, True, True)
    assert run("ddl --table two.sql --pick t --alter-from t.sql")[1].endswith(
        "SET LOCATION '/d';\n"
    )
    assert "TextInputFormat" in run("ddl --table t.sql --describe")[1]


@pytest.mark.parametrize("target", ["athena", "trino", "hive3"])
def test_convert_uses_an_encoding_that_the_engine_ignores(serdes_command, tmp_path, target):
    (tmp_path / "a.csv").write_bytes('id,city\n1,"Köln, Mitte"\n2,Ulm\n'.encode("cp1252"))
    line = f"convert a.csv --encoding windows-1252 --target {target} --to parquet -o a.parquet"
    assert serdes_command(line)[0] == 0
    assert serdes_command("read a.parquet --format jsonl --limit 1")[1].count("Köln, Mitte") == 1
