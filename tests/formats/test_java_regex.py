import contextlib
import itertools
import random

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serdes import DesignError, File, InputError, PreviewError, check
from serdes.formats.regex.java_regex import JavaRegex, linear, matching
from serdes.formats.regex.serde import INPUT_REGEX
from tests.helpers import regex_design, shown
from tests.oracle.generated.regexes import regex

PIECES = [
    *"()[]{}|?*+^$.\\-&,#<>=!:aQEipkux019 ²é\ud800",
    "(?",
    "(?x)",
    "\\p{",
    "\\N{",
    "{2",
    "(a)",
]


def test_re2_and_backtracking_agree():
    compared = 0
    for seed in range(400):
        rng = random.Random(seed)
        pattern, groups, write = regex(rng)
        with contextlib.suppress(DesignError):
            compiled = JavaRegex(pattern, ignore_case=False)
            if compiled._re2:
                lines = pa.array([write(rng) for _ in range(20)], pa.binary())
                quick = compiled.extract(lines, range(groups))
                slow = compiled._extract_by_backtracking(lines, range(groups))
                assert (quick[0].tolist(), quick[1]) == (slow[0].tolist(), slow[1]), pattern
                compared += 1
    assert compared > 50


@pytest.mark.parametrize("groups_a_pass", [1, 2])
def test_passes_that_hand_over_agree_with_backtracking(monkeypatch, groups_a_pass):
    monkeypatch.setattr(linear, "_QUICK_GROUPS", groups_a_pass)
    parts = r"(a*) (a*?) (a|ab) (b?) (é+) (.*) (a)? ((a)|b) (?:(b)) (\A) ^ a* b \z |".split()
    texts = ["".join(each) for n in range(5) for each in itertools.product("abé", repeat=n)]
    lines, rng, handed_over = pa.array(texts, pa.binary()), random.Random(0), 0
    for _ in range(500):
        pattern = "(a?)" + "".join(rng.choices(parts, k=rng.randint(2, 5)))
        with contextlib.suppress(DesignError):
            compiled = JavaRegex(pattern, ignore_case=False)
            wanted = rng.sample(range(compiled.groups), rng.randint(1, compiled.groups))
            passes = linear._quick_passes(compiled._translation, wanted)
            matched, groups = linear._run(lines, passes)
            slow = compiled._extract_by_backtracking(lines, wanted)
            assert matched.tolist() == slow[0].tolist(), pattern
            assert [groups[group] for group in wanted] == slow[1], pattern
            handed_over += matched.any() and any(each.hands_over for each in passes)
    assert handed_over > 30


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_pattern_gives_rows_or_our_own_error(pattern):
    try:
        rows = shown(regex_design("v STRING", f"({pattern})"), b"a\n")
    except DesignError as error:
        assert error.subject == "input.regex"
    else:
        assert len(rows) == 1


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        (r"(\X)", "grapheme"),
        (r"(?U)(\w)", r"\(\?U\)"),
        ("((?:a{1000}){1000})", "more than 200,000 parts"),
        ("(" * 200 + ")" * 200, "nested more than 100"),
        ("(a)" + "b" * 30_000, "longer than 20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_we_cannot_honour_is_refused_by_name(pattern, said):
    with pytest.raises(PreviewError, match=said):
        JavaRegex(pattern, ignore_case=False)


def test_an_error_names_the_character():
    with pytest.raises(DesignError, match=r"character 7: this \[ is never closed"):
        JavaRegex(r"(\d+) [a-z", ignore_case=False)


def test_a_runaway_match_is_stopped_and_its_line_named(monkeypatch):
    monkeypatch.setattr(matching, "SECONDS_PER_BATCH", 0.3)
    runaway = regex_design("v STRING", r"((?:a|aa)+)\1\d")
    with pytest.raises(InputError, match="f, line 2: the regex exceeded its time limit"):
        check(File("f", b"b\n" + b"a" * 80 + b"\n"), runaway)


@pytest.mark.parametrize(("pattern", "warned"), [(r"(\\d+) \\S", True), (r"(\d+)\\s", False)])
def test_backslashes_doubled_as_in_sql_are_pointed_out(pattern, warned):
    assert bool(INPUT_REGEX.describe(pattern)) is warned
