"""The jobs in the Hive export, on live Hive."""

import pytest

import serdes
from serdes import File
from serdes.model import edits
from tests.helpers import OPEN_CSV, OPENX, REGEX, design
from tests.oracle.exports import checked_counts
from tests.oracle.generated import run_jobs

pytestmark = [pytest.mark.hive, pytest.mark.filterwarnings("ignore::serdes.ReadWarning")]

LATIN_1 = {"field.delim": ",", "serialization.encoding": "ISO-8859-1"}


def test_the_jobs_of_generated_tables_give_the_previewed_rows(hive):
    outcomes, faults = run_jobs.run(hive, range(10))
    assert (faults, outcomes[run_jobs.FAILED]) == ([], 0)
    assert outcomes[run_jobs.WRITTEN] >= 5
    assert outcomes[run_jobs.COUNTED] >= 1


@pytest.mark.parametrize("to", ["orc", "parquet"])
def test_a_conversion_decodes_the_text_and_skips_the_header(hive, to):
    table = design("a STRING", LATIN_1, table_properties={"skip.header.line.count": "1"})
    files = [File("f", "name\nCafé\n".encode("latin-1"))]
    rows = run_jobs.run_kit(hive, table, files, ["convert"], f"SELECT * FROM t_{to}", convert_to=to)
    assert rows == [["Café"]]


def test_a_job_with_default_settings_garbles_that_text_and_has_a_finding(hive):
    files = [File("f", "Café\n".encode("latin-1"))]
    assert run_jobs.judge_vectorized(hive, design("a STRING", LATIN_1), files)[0] == run_jobs.FOUND


@pytest.mark.parametrize(
    ("serde", "line"), [(OPEN_CSV, b"1,"), (OPENX, b'{"a": 1, "b": 999}')], ids=["empty", "large"]
)
def test_the_audit_counts_what_the_serde_returns_for_a_decimal(hive, serde, line):
    table = design("a INT, b DECIMAL(3,1)", {}, serde=serde, location="/data/t")
    assert run_jobs.judge_audit(hive, table, [File("f", line)]) == (run_jobs.COUNTED, "")


def test_a_conversion_reads_the_subfolders_of_partitions(hive):
    table = design("a INT", partition_columns=serdes.parse_columns("dt INT"))
    files = [File("dt=1/b1/f", b"1\n"), File("dt=1/b2/f", b"2\n"), File("dt=2/b1/f", b"3\n")]
    for parts, name in ((["partitions"], "t"), (["partitions", "convert"], "t_orc")):
        rows = run_jobs.run_kit(hive, table, files, parts, f"SELECT * FROM {name}")
        assert sorted(rows) == [[1, 1], [2, 1], [3, 2]]


def test_impalas_view_subtracts_the_offset_of_an_iso_time(hive):
    """Hive stands in for Impala here, with a macro for the one function that it lacks."""
    table = design("a TIMESTAMP", {"timestamp.formats": "iso8601"})
    texts = ["2024-01-05T10:00:01Z", "2024-02-29T23:30:00-00:30", "2024-01-05T00:10:00+02:00"]
    file = File("f", "\n".join([*texts, "2024-01-05 10:00:00", "soon"]).encode())
    create, view = (sql for _, sql in serdes.export(table, "impala").statements)
    macro = (
        "CREATE TEMPORARY MACRO minutes_sub(t TIMESTAMP, m INT) "
        "CAST(from_unixtime(unix_timestamp(t) - m * 60) AS TIMESTAMP)"
    )
    rows = hive.run(create, {"f": file.content}, [macro, view.partition("AS\n")[2]])[-1]
    assert rows == [[row["a"]] for row in serdes.read(file, table)]


def test_the_audit_counts_an_unmatched_line_that_the_view_drops_with_the_blank_ones(hive):
    settings = {"input.regex": r"(\d+) (\w+)"}
    table = design("a INT, b STRING", settings, serde=REGEX, location="/data/t")
    table, files = edits.without_empty_rows(table), [File("f", b"1 x\n\nother text\n2 y\n")]
    assert run_jobs.run_kit(hive, table, files, ["audit"]) == [[2, 1, 0, 1, 0, 1]]
    assert checked_counts(table, files) == [2, 1, 0, 1, 0, 1]
