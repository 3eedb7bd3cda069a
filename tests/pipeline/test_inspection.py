import datetime
import gzip
import itertools
import operator
import random
from decimal import Decimal

import pytest

import serdes
from serdes import Condition, File, InputError
from tests.helpers import hives_file, stored

COLUMNS = "id INT, day DATE, at_ TIMESTAMP, tag CHAR(4), cost DECIMAL(7,2), x FLOAT, note STRING"
START = datetime.datetime(2024, 1, 1)
TESTS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def row(at, rng):
    return {
        "id": at,
        "day": (START + datetime.timedelta(days=at // 100)).date(),
        "at_": START + datetime.timedelta(seconds=at, microseconds=at),
        "tag": f"t{at // 1000}",
        "cost": Decimal(at) / 100,
        "x": at / 10,
        "note": rng.randbytes(8).hex() if at >= 3000 else None,
    }


@pytest.fixture(scope="module", params=["orc", "parquet"])
def sorted_file(request):
    rng = random.Random(1)
    rows = [row(at, rng) for at in range(6000)]
    size = 1024 if request.param == "orc" else 50_000
    file, _ = stored(rows, COLUMNS, request.param, group_size=size, bloom_columns=["note"])
    return serdes.inspect(file), rows


def test_the_statistics_are_those_of_the_rows(sorted_file):
    found, _ = sorted_file
    assert [(c.least, c.most, c.nulls) for c in found.columns[:3]] == [
        ("0", "5999", 0),
        ("2024-01-01", "2024-02-29", 0),
        ("2024-01-01 00:00:00", "2024-01-01 01:39:59.005999", 0),
    ]
    assert [(c.name, c.nulls) for c in found.columns if c.has_bloom_filter] == [("note", 3000)]
    assert max(found.columns, key=lambda column: column.size).name == "note"


@pytest.mark.parametrize("column", ["id", "day", "at_", "tag", "cost", "x"])
def test_exactly_the_groups_without_a_match_are_skipped(sorted_file, column):
    found, rows = sorted_file
    ends = [0, *itertools.accumulate(group.rows for group in found.layout.groups)]
    groups = [rows[start:end] for start, end in itertools.pairwise(ends)]
    assert len(groups) > 2
    for at, (symbol, test) in itertools.product([0, ends[1] - 1, ends[1], 5999], TESTS.items()):
        value = rows[at][column]
        idle = [n for n, g in enumerate(groups) if not any(test(r[column], value) for r in g)]
        assert list(found.plan(where=Condition(column, symbol, str(value))).skipped) == idle


def test_null_counts_skip_groups_and_fewer_columns_read_fewer_bytes(sorted_file):
    found, _ = sorted_file
    assert found.plan(where=Condition.parse("note is not null")).skipped[0] == 0
    assert found.plan(where=Condition.parse("NOTE IS NULL")).skipped[-1] > 2
    assert found.plan().bytes_read == found.layout.size
    assert found.plan().bytes_read - found.plan(["id"]).bytes_read == sum(
        section.size for section in found.layout.sections if section.column
    )


@pytest.mark.parametrize(
    "case",
    [
        *(f"{name}: every type" for name in ("orc", "parquet", "avro")),
        *("rcfile: every type in binary", "sequencefile: every type compressed by block"),
    ],
)
def test_the_parts_of_hives_own_files_fill_them_without_overlap(case):
    layout = serdes.inspect(hives_file(case)[0]).layout
    sections = sorted(layout.sections, key=lambda section: section.offset)
    assert [0, *(s.offset + s.size for s in sections)] == [
        *(s.offset for s in sections),
        layout.size,
    ]
    assert (layout.rows, layout.can_split) == (3, True)


def test_text_splits_unless_its_codec_forbids_that():
    assert serdes.inspect(File("a.txt", b"1\n")).layout.can_split
    assert not serdes.inspect(File("a.gz", gzip.compress(b"1\n"))).layout.can_split


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("id>=5", ("id", ">=", "5")),
        ("`a b` == 'New York'", ("a b", "=", "New York")),
        ("at < 2024-01-01 10:00:00", ("at", "<", "2024-01-01 10:00:00")),
    ],
)
def test_conditions_are_parsed(text, parts):
    assert Condition.parse(text) == Condition(*parts)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id = 1 AND id = 2", "one column"),
        ("id <> 1", "one column"),
        ("day > 31.01.2024", "like 2024-01-31"),
        ("id = nan", "id has the type INT"),
        ("nope = 1", "no column 'nope'"),
    ],
)
def test_a_condition_that_we_cannot_use_says_why(sorted_file, text, said):
    with pytest.raises(InputError, match=said):
        sorted_file[0].plan(where=Condition.parse(text))
