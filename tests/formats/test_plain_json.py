"""The column-wise reader must give what the parser gives: values, raw text, causes and keys."""

import json
import random

import pyarrow as pa
import pytest

from serdes import SERDES, File, InputError, check
from serdes.formats import keyed, open_serde
from serdes.formats.json.vectorized import VectorizedJson, well_formed
from serdes.values.output import exact_values
from tests.helpers import HIVE_JSON, OPENX, design, readable_tables

COLUMNS = (
    "a INT, b STRING, c ARRAY<DOUBLE>, d STRUCT<a:DATE,b:ARRAY<STRUCT<a:BOOLEAN>>>, "
    "e MAP<STRING,DECIMAL(4,1)>, f MAP<INT,STRING>"
)
LEAVES = [1, -0.0, 2.55, 10**12, True, None, "7", "x", "2024-01-05", 'é"\\\n,:}', "\ud800", ""]
KEYS = [*"aabbcdef", "A", "zz", "ZZ", "1", "01", "_col0", "a.b", "é"]


def outcome(monkeypatch, table, lines, fewest, wanted):
    monkeypatch.setattr(keyed, "MIN_FOR_COLUMNS", fewest)
    rows = open_serde(table).read(pa.array(lines, pa.binary()), wanted)
    cells = [
        (repr(exact_values(each.values, each.type)), each.raw.to_pylist(), each.causes.tolist())
        for each in rows.columns
    ]
    return cells, rows.causes.tolist(), dict(rows.unread_keys)


def assert_both_ways_agree(monkeypatch, table, lines):
    for wanted in (range(len(table.columns)), [len(table.columns) - 1]):
        quick, slow = (outcome(monkeypatch, table, lines, n, wanted) for n in (1, 10**9))
        assert quick == slow


def value(rng, depth, shape=None):
    shape = shape if shape and rng.random() < 0.9 else rng.choice("sss[{"[: 3 + 2 * bool(depth)])
    if shape == "s" or depth < 0:
        long = rng.random() < 0.003
        return (
            "9" * 1001 if long else json.dumps(rng.choice(LEAVES), ensure_ascii=rng.random() < 0.5)
        )
    space = " " * (rng.random() < 0.3)
    if shape == "[":
        return f"[{f',{space}'.join(value(rng, depth - 1) for _ in range(rng.randrange(3)))}]"
    keys = rng.choices(KEYS, k=rng.randrange(4))
    shapes = {"a": "s", "b": "s["[depth < 3], "c": "[", "d": "{", "e": "{", "f": "{"}
    members = (f'"{key}":{space}{value(rng, depth - 1, shapes.get(key))}' for key in keys)
    return f"{{{f',{space}'.join(members)}}}"


@pytest.mark.parametrize("serde", [HIVE_JSON, OPENX])
@pytest.mark.parametrize("seed", range(4))
def test_random_records(monkeypatch, serde, seed):
    rng, settings = (
        random.Random(seed),
        [{}, {"mapping.b": "a", "text.ignore.extra.fields": "false"}],
    )
    lines = [value(rng, 3, "{").encode(errors="ignore") for _ in range(1500)]
    table = design(COLUMNS, settings[seed % 2], serde=serde).table
    assert_both_ways_agree(monkeypatch, table, lines)
    opened, records = open_serde(table), pa.array(lines)
    reader = VectorizedJson(records.filter(well_formed(records, opened.types)), opened.trees())
    reader.read(opened.row_fields, range(6))
    assert 300 < (~reader.odd).sum() < 1400


def test_the_tables_that_are_generated_for_hive(monkeypatch):
    tables = [each for each in readable_tables(150) if "Json" in SERDES[each[0].table.serde].label]
    assert len(tables) > 10
    for a_design, files in tables:
        lines = [line for file in files for line in file.content.split(b"\n")]
        assert_both_ways_agree(
            monkeypatch, a_design.table, [n for n in lines if n.count(b"[") < 150]
        )


def test_a_refused_record_is_named_by_its_own_line():
    lines = [b'{"a": 1}'] * 400 + [b'{"a": ' + b"[" * 300]
    with pytest.raises(InputError, match=r"line 401: .*200 levels"):
        check(File("f", b"\n".join([*lines, b""])), design("a INT", {}, serde=HIVE_JSON))
