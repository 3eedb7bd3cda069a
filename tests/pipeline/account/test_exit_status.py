"""A command that did not get to its end says so."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from serdes.cli import convert
from serdes.pipeline.parser import RowParser

ROWS = "".join(f"{at},abc\n" for at in range(200_000))


def in_a_process(folder, line, stdout):
    command = [sys.executable, "-m", "serdes", *line.split()]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    return subprocess.run(
        command, cwd=folder, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGPIPE.")
def test_a_closed_pipe_does_not_turn_a_loss_into_success(run):
    run.save(f_csv="1,abc\n")
    run.table("id INT, v INT")
    reading, writing = os.pipe()
    os.close(reading)
    done = in_a_process(run.folder, "check f.csv --table t.sql", writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /dev/full.")
def test_a_full_disk_is_told_in_one_line(run):
    run.save(f_csv="1,2\n")
    with Path("/dev/full").open("w") as full:
        done = in_a_process(run.folder, "read f.csv", full)
    assert done.returncode == 2
    assert done.stderr == "serdes: standard output: No space left on device.\n"


@pytest.mark.parametrize("size", [0, 100_000, 5_000_000])
@pytest.mark.parametrize("moment", ["between readings", "during the last reading"])
def test_an_input_that_changes_during_convert_is_an_error(run, monkeypatch, moment, size):
    run.save(f_csv=ROWS)
    choose_target, parse = convert._target, RowParser.parse

    def parse_and_change(self, records):
        if len(records):
            os.truncate("f.csv", size)
        return parse(self, records)

    def after_the_check(*arguments):
        if moment == "between readings":
            os.truncate("f.csv", size)
        else:
            monkeypatch.setattr(RowParser, "parse", parse_and_change)
        return choose_target(*arguments)

    monkeypatch.setattr(convert, "_target", after_the_check)
    status, _, told = run("convert f.csv --to jsonl -o out --allow-loss")
    assert (status, (run.folder / "out").exists()) == (2, False)
    assert "f.csv: the file changed while it was read" in told


@pytest.mark.parametrize("output", ["table", "jsonl"])
def test_reading_a_cut_gzip_exits_1(run, output):
    run.save(f_gz=gzip.compress(b"1,2\n3,4\n")[:-4])
    assert run(f"read f.gz --format {output}")[0] == 1
    assert "· cut off" in run("check f.gz")[1]


def test_csv_is_written_with_its_convention_for_null(run):
    run.save(f_csv="id,v\n1,\n2,3\n")
    status, _, told = run("convert f.csv --to csv -o out.csv")
    assert (status, (run.folder / "out.csv").read_text()) == (0, "id,v\n1,\n2,3\n")
    assert "written as an empty field" in told


def test_bytes_of_another_encoding_get_the_advice_that_helps(run):
    run.save(f_csv="id,name\n1,Café\n".encode("latin-1"))
    status, _, told = run("convert f.csv --to parquet -o out.parquet")
    assert (status, "--encoding" in told, "--nanoseconds" in told) == (1, True, False)
    assert run("convert f.csv --encoding latin1 --to parquet -o out.parquet")[0] == 0
