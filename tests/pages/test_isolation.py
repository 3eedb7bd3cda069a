import gc
import os
import sys
import time
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

import serdes
from pages.runtime import spool
from pages.runtime.isolation import MEMORY_MB, end_idle_workers, isolated
from serdes import InputError, SqlError

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Jobs are isolated only there.")


def report_for_ever(on_progress):
    on_progress(os.getpid())
    while True:
        pass


def count_and_fail(on_progress):
    for number in range(1000):
        on_progress(number)
    raise InputError("cut")


def test_the_last_progress_before_an_error_arrives():
    seen = []
    with pytest.raises(InputError):
        isolated(count_and_fail, on_progress=seen.append)
    assert seen[-1] == 999


@only_on_linux
def test_a_worker_is_kept_until_the_idle_ones_are_ended():
    kept = isolated(os.getpid)
    assert isolated(os.getpid) == kept
    end_idle_workers()
    assert isolated(os.getpid) != kept


def test_our_errors_arrive_whole():
    with pytest.raises(SqlError, match=r"^Line 2") as caught:
        isolated(serdes.parse_ddl, "CREATE TABLE t\n(a NUMBER)")
    assert (caught.value.line, caught.value.column) == (2, 4)


def test_a_bug_is_not_passed_off_as_bad_input():
    with pytest.raises(ZeroDivisionError):
        isolated(divmod, 1, 0)


@only_on_linux
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ((os.abort,), "The reader stopped"),
        ((bytearray, (MEMORY_MB + 1) << 20), "limit of 3,000 MB"),
        ((time.sleep, 3600), "limit of 3 s"),
    ],
)
def test_a_job_that_crashes_or_overreaches_costs_only_an_error(call, message):
    assert isolated(len, "ab") == 2
    with pytest.raises(InputError, match=message):
        isolated(*call, seconds=3)
    assert isolated(len, "abc") == 3


@only_on_linux
def test_a_cancelled_job_is_ended_in_the_midst_of_its_work():
    def cancel(pid):
        raise CancelledError(pid)

    with pytest.raises(CancelledError) as caught:
        isolated(report_for_ever, on_progress=cancel)
    deadline = time.monotonic() + 60
    while Path(f"/proc/{caught.value.args[0]}").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_spooled_file_keeps_its_name_out_of_the_path_and_goes_with_its_last_user():
    file = spool.spooled("../../x", b"1\n")
    path = file.content
    assert (path.read_bytes(), path.parent.name[:17]) == (b"1\n", "serde-playground-")
    del file
    gc.collect()
    assert not path.exists()
