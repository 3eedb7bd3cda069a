"""The finding on what a job reads differently. Hive judges it in tests/oracle/test_jobs.py."""

import pytest

import serdes
from serdes import File
from tests.helpers import PIPES, design

LATIN_1 = {**PIPES, "serialization.encoding": "ISO-8859-1"}


@pytest.mark.parametrize(
    ("columns", "settings", "harmed", "harmless", "said"),
    [
        ("a STRING", LATIN_1, b"Caf\xe9", b"Cafe", "garbled text"),
        ("a BINARY", PIPES, b"a.b", b"aGk=", "a is NULL where it is not base64"),
        ("a ARRAY<INT>", PIPES, b"1,,", b"1,2", "a may get different items"),
        ("a ARRAY<STRING>, b MAP<INT,INT>", PIPES, b"|1:2", b"x|", "a may get different items"),
    ],
)
def test_the_finding_needs_a_value_that_a_job_misreads(columns, settings, harmed, harmless, said):
    def details(data):
        findings = serdes.check(File("f", data), design(columns, settings)).findings
        return [each.detail for each in findings if (each.kind, each.rows) == ("job_differs", 0)]

    assert [said in detail for detail in details(harmed)] == [True]
    assert details(harmless) == []


def test_the_exported_jobs_are_not_vectorized():
    for part in ("convert", "audit"):
        kit = serdes.export(design("a STRING", LATIN_1, location="/d"), parts=[part])
        assert kit.statements[0][1] == "SET hive.vectorized.execution.enabled=false;\n"
