"""The vector path must give what the scalar rule gives, value and cause."""

import random
import re
from dataclasses import replace
from unittest import mock

import pyarrow as pa
import pytest

from serdes import ENGINES, parse_type
from serdes.formats.keyed import JsonLinesSerDe
from serdes.model.types import Primitive
from serdes.values import rule as rules
from serdes.values import time_shapes
from serdes.values.json_scalars import hive_json_rule
from serdes.values.openx_scalars import openx_rule
from serdes.values.output import exact_values
from serdes.values.scalars import java_rule, lazy_rule
from tests.helpers import design
from tests.oracle.generated.values import field

TYPES = (
    "TINYINT SMALLINT INT BIGINT FLOAT DOUBLE DECIMAL DECIMAL(5,2) DECIMAL(38,38) DECIMAL(38,0) "
    "STRING CHAR(3) VARCHAR(3) DATE TIMESTAMP"
).split()
RULES = {"java": java_rule, "lazy": lambda type_: lazy_rule(type_, b"\\", [])}


@pytest.mark.parametrize("kind", RULES)
@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("errors", ["surrogateescape", "ignore"])
def test_shortcut_equals_rule(name, kind, errors):
    rule, rng = RULES[kind](parse_type(name)), random.Random(name)
    texts = [field(rng, rule.type).encode("utf-8", errors) for _ in range(2000)]
    raw = pa.array([b"sliced off", None, *texts], pa.binary())[1:]
    assert rule.shortcut(raw)[0].any()
    assert_same_without_shortcut(rule, raw)


def openx_in_hive(type_, kind, patterns):
    return openx_rule(java_rule(type_), kind, patterns)


@pytest.mark.parametrize("make_rule", [hive_json_rule, openx_in_hive])
@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("kind", [str, bytes])
def test_json_shortcut_equals_rule(name, kind, make_rule):
    rule, rng = make_rule(parse_type(name), kind, []), random.Random(name)
    source = rule.type if kind is str else parse_type("DECIMAL(5,2)")
    texts = [field(rng, source).encode("utf-8", "ignore") for _ in range(1000)]
    if kind is bytes:
        texts = [text for text in texts if re.fullmatch(rb"-?\d+(\.\d+)?(e-?\d\d?)?", text)]
        texts = [
            text for text in texts if make_rule is openx_in_hive or not re.match(rb"-?0\d", text)
        ]
    assert_same_without_shortcut(rule, pa.array(texts, pa.binary()))


def assert_same_without_shortcut(rule, raw):
    quick = rule.read(raw)
    with mock.patch.object(rules, "MIN_FOR_SHAPES", 10**9):
        slow = replace(rule, shortcut=None).read(raw)
    assert repr(exact_values(quick.values, rule.type)) == repr(exact_values(slow.values, rule.type))
    assert quick.causes.tolist() == slow.causes.tolist()


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("TINYINT", "-099"),
        ("BIGINT", "8223372036854775807"),
        ("FLOAT", "-16777.21"),
        ("DOUBLE", "0.30000000000000004"),
        ("DOUBLE", "-1.2345678901234566e-07"),
        ("DOUBLE", "0.000000302"),
        ("DECIMAL(15,2)", "-9999999999999.99"),
        ("DECIMAL(18,3)", "999999999999999.999"),
        ("DATE", "2024-02-29"),
        ("TIMESTAMP", "1900-02-28 23:59:59.123456789"),
    ],
)
def test_shortcut_equals_rule_one_byte_away_from_a_plain_value(name, sound):
    texts = [
        sound[:at] + new + sound[at + gone :]
        for at in range(len(sound) + 1)
        for new in ("", *"01239-+.:/ Te")
        for gone in (0, 1, 99)
    ]
    rule = java_rule(parse_type(name))
    assert rule.shortcut(pa.array([sound], pa.binary()))[0].all()
    assert_same_without_shortcut(rule, pa.array(texts, pa.binary()))


TIMES = {
    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX": ("2024-02-19T13:09:50.120+01:30", "1999-12-31T00:00:00.000Z"),
    "yyyy-MM-dd HH:mm:ssX": ("2024-10-31 23:59:59-03", "2024-10-01 12:00:00+00"),
    "M/d/yyyy h:mm:ss a": ("2/19/2024 12:09:50 AM", "11/3/2001 1:00:00 PM"),
    "dd/MMM/yyyy:HH:mm:ss XX": ("19/Feb/2024:04:09:50 -0930",),
    "d.M.yyyy[ H:mm[:ss]]": ("19.2.2024 4:09", "1.12.1900"),
    "EEE MMM dd HH:mm:ss yyyy": ("Mon Feb 19 23:09:50 2024",),
    "yyyyMMddHHmmss": ("20240219230950",),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("pattern", TIMES)
def test_times_by_shape_equal_the_rule_near_a_plain_value(pattern, engine):
    rng, values, texts = random.Random(pattern), ENGINES[engine].values, []
    for _ in range(1200):
        text = list(rng.choice(TIMES[pattern]))
        for at in rng.sample(range(len(text)), rng.randrange(4)):
            text[at] = rng.choice(
                "00011223456789" if text[at].isdigit() else [*text[at] * 6, *"+ Z0", ""]
            )
        texts.append("".join(text))
    raw, time = pa.array([*texts, None], pa.binary()), Primitive.TIMESTAMP
    joda = re.sub(r"[][]", "", pattern.replace("X", "Z"))
    lists = [[], [joda], [joda.translate(str.maketrans("Md", "dM")).replace("ddd", "dd"), joda]]
    fields = [values.delimited_field(time, None, each) for each in lists]
    for rule in (values.parse_time(pattern), values.cast(time), *fields):
        assert_same_without_shortcut(rule, raw)
    assert values.parse_time(pattern)._ordinary_times(raw.drop_null())[0].sum() > 150


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
def test_doubles_with_an_exponent_equal_the_rule(engine):
    rng, double = random.Random(0), Primitive.DOUBLE
    numbers = [rng.uniform(-9, 9) * 10 ** rng.randint(-30, 30) for _ in range(300)]
    texts = [form % each for each in numbers for form in ("%r", "%.3e", "%.16E", "%.20f")]
    found = [engine.values.delimited_field(double, None, []), engine.values.cast(double)]
    for name in (
        name for name, serde in engine.serdes.items() if issubclass(serde, JsonLinesSerDe)
    ):
        trees = engine.open_serde(design("a DOUBLE", {}, serde=name).table).trees()
        found += [trees.rule(double, kind) for kind in (str, bytes)]
    for rule in found:
        assert_same_without_shortcut(rule, pa.array(texts, pa.binary()))


def test_many_optional_sections_do_not_backtrack():
    raw = pa.array([b"-" * 30 + b"x", b"--2024-01-05"])
    plain, *_ = time_shapes.ordinary_times(raw, ["[-]" * 60 + "yyyy-MM-dd"], lambda *_: True)
    assert plain.tolist() == [False, True]
