import threading

import pytest

import serdes
from serdes import File, InputError
from serdes.formats.regex.java_regex import linear
from serdes.pipeline import scan
from serdes.pipeline.prefetch import prefetched
from tests.helpers import design, regex_design


def test_results_keep_their_order_and_come_before_a_later_error():
    def items():
        yield from range(20)
        raise InputError("cut")

    def work(item):
        return item, threading.current_thread().name.startswith("serdes")

    found = []
    with pytest.raises(InputError, match="cut"):
        found.extend(prefetched(work, items(), lambda item: item % 7 > 0))
    assert found == [(item, item % 7 > 0) for item in range(20)]


def test_threads_change_no_count_and_no_position(monkeypatch):
    lines = (b"%d|%s\n" % (at, b"x" if at % 9973 == 0 else b"2.5") for at in range(400_000))
    file, table = File("f", b"".join(lines)), design("a INT, b DOUBLE")
    reports = []
    threaded = serdes.check(file, table, on_progress=reports.append)
    assert [r for r in reports if abs(r.share_read - r.rows / 400_000) > 0.05] == []
    monkeypatch.setattr(scan, "_THREAD_BYTES", 10**9)
    assert threaded == serdes.check(file, table)
    assert threaded.problem_positions == tuple(range(0, 400_000, 9973))


@pytest.mark.parametrize("columns", [None, ["f", "a"]])
def test_a_regex_gives_the_same_groups_in_several_passes(monkeypatch, columns):
    table = regex_design(", ".join(f"{n} STRING" for n in "abcdef"), r"(\d+) ((a)|(b)) (é*)(x)?")
    file = File("f", "1 a éé\n22 b x\n".encode() * 20_000)
    results = []
    for sign in (1, -1):
        monkeypatch.setattr(
            linear, "_seconds", lambda _, passes, sign=sign: sign * len(str(passes))
        )
        results.append(serdes.read(file, table, columns=columns).to_arrow())
    assert results[0].equals(results[1])
    assert results[0]["f"][-2:].to_pylist() == [None, "x"]
