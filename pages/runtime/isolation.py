"""Runs what touches a visitor's files in a process of its own.

A file or regex that is slow, greedy, or crashes a native reader then costs only its own visitor
an error. It also leaves the server's interpreter free to draw pages. Only on Linux: elsewhere,
forking is not safe, and the function is simply called.
"""

import atexit
import contextlib
import functools
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar, cast

import serdes
from serdes import InputError

T = TypeVar("T")

SECONDS = 60
# For a count or a conversion of whole files.
LONG_SECONDS = 1800
MEMORY_MB = int(os.environ.get("SERDES_JOB_MEMORY_MB", "3000"))
_HEARTBEAT = 0.2
_LOCK = threading.Lock()
# A new process spends longer on copying pages than on a small job, so a few are kept: those in the
# background apart, since a process cannot get its priority back.
_IDLE: dict[bool, list["_Worker"]] = {False: [], True: []}
_MAX_IDLE = 4


def isolated(
    function: Callable[..., T],
    *arguments: Any,
    seconds: float = SECONDS,
    on_progress: Callable[[Any], object] | None = None,
    **named: Any,
) -> T:
    """The function's result, or its error. The function and its arguments are pickled.

    A job that is given over the usual seconds runs at the lowest priority.
    `on_progress` is passed on. It is called a few times a second, and stops the job by raising.
    """
    if sys.platform != "linux":
        return function(
            *arguments, **named, **({"on_progress": on_progress} if on_progress else {})
        )
    idle = _IDLE[seconds > SECONDS]
    try:
        worker = idle.pop()
    except IndexError:
        worker = _Worker(is_in_the_background=seconds > SECONDS)
    may_stay = False
    try:
        failed, outcome, may_stay = worker.run((function, arguments, named), seconds, on_progress)
    except (EOFError, ConnectionError):
        failed, outcome = True, MemoryError()
    finally:
        if may_stay and len(idle) < _MAX_IDLE:
            idle.append(worker)
        else:
            worker.end()
    if isinstance(outcome, MemoryError):
        raise InputError(
            f"The reader stopped. The file is damaged, or needs over the limit of {MEMORY_MB:,} MB "
            "of memory. Copy it again, or use a smaller sample."
        )
    if failed:
        raise outcome
    return cast(T, outcome)


def start() -> None:
    """Optional. It spares the first visitor the wait."""
    if sys.platform == "linux":
        with _LOCK:
            _fork_server()


def end_idle_workers() -> None:
    for idle in _IDLE.values():
        with contextlib.suppress(IndexError):
            while True:
                idle.pop().end()


class _Worker:
    """A process that takes one job after another, until its lifeline is closed."""

    def __init__(self, *, is_in_the_background: bool) -> None:
        ours, theirs = socket.socketpair()
        far_end, self._lifeline = os.pipe()
        with theirs, os.fdopen(far_end), _LOCK:
            if _fork_server()[0].poll() is not None:
                _fork_server.cache_clear()
            niceness = bytes([19 * is_in_the_background])
            socket.send_fds(_fork_server()[1], [niceness], [theirs.fileno(), far_end])
        self._connection = Connection(ours.detach())

    def run(
        self, call: object, seconds: float, on_progress: Callable[[Any], object] | None
    ) -> tuple[bool, Any, bool]:
        """Whether it failed, the result or error, and whether the process is fit for another."""
        self._connection.send((call, bool(on_progress)))
        deadline, so_far = time.monotonic() + seconds, None
        while time.monotonic() < deadline:
            if self._connection.poll(_HEARTBEAT):
                is_final, so_far = self._connection.recv()
                if is_final:
                    return cast(tuple[bool, Any, bool], so_far)
            if on_progress and so_far is not None:
                on_progress(so_far)
        raise InputError(
            f"This took over the limit of {seconds:g} s, and was stopped. Use a smaller sample, "
            "or the command line, which has no such limit."
        )

    def end(self) -> None:
        self._connection.close()
        os.close(self._lifeline)


@functools.cache
def _fork_server() -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Not multiprocessing's fork server, whose children would run Streamlit's __main__ again."""
    ours, theirs = socket.socketpair()
    homes = [str(Path(each).parents[up]) for each, up in ((__file__, 2), (serdes.__file__, 1))]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([*homes, *filter(None, [os.environ.get("PYTHONPATH")])]),
        # The other allocators reserve far more than they use, which the memory limit would count.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "OPENBLAS_NUM_THREADS": "1",
    }
    with theirs:
        command = [sys.executable, "-P", "-m", "pages.runtime.fork_server", str(MEMORY_MB)]
        process = subprocess.Popen(command, stdin=theirs.fileno(), env=environment)
    for step in (process.wait, process.kill, ours.close):
        atexit.register(step)
    return process, ours
