"""Runs each call that reads a visitor's files in a separate process.

If a file or regex is slow, needs too much memory or crashes a native reader, only that visitor
gets an error. The server's interpreter also stays free to draw pages. This works only on Linux.
On other systems forking is not safe, so the function is called directly.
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
# Starting a process takes longer than a small job, so a few idle workers are kept. Background
# workers have their own list, because a process cannot raise its priority again.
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

    A job with a time limit above the default runs at the lowest priority.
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
    is_reusable = False
    try:
        failed, outcome, is_reusable = worker.run(
            (function, arguments, named), seconds, on_progress
        )
    except (EOFError, ConnectionError):
        failed, outcome = True, MemoryError()
    finally:
        if is_reusable and len(idle) < _MAX_IDLE:
            idle.append(worker)
        else:
            worker.end()
    if isinstance(outcome, MemoryError):
        raise InputError(
            f"The reader stopped. Either the file is damaged, or it needs more memory than the "
            f"limit of {MEMORY_MB:,} MB. Copy the file again, or use a smaller sample."
        )
    if failed:
        raise outcome
    return cast(T, outcome)


def start() -> None:
    """Starts the fork server early, so that the first visitor does not wait for it."""
    if sys.platform == "linux":
        with _LOCK:
            _fork_server()


def end_idle_workers() -> None:
    for idle in _IDLE.values():
        with contextlib.suppress(IndexError):
            while True:
                idle.pop().end()


class _Worker:
    """A process that runs one job after another, until its lifeline pipe is closed."""

    def __init__(self, *, is_in_the_background: bool) -> None:
        ours, theirs = socket.socketpair()
        far_end, self._lifeline = os.pipe()
        with theirs, os.fdopen(far_end), _LOCK:
            if _fork_server()[0].poll() is not None:
                _fork_server.cache_clear()
            niceness = bytes([19 if is_in_the_background else 0])
            socket.send_fds(_fork_server()[1], [niceness], [theirs.fileno(), far_end])
        self._connection = Connection(ours.detach())

    def run(
        self, call: object, seconds: float, on_progress: Callable[[Any], object] | None
    ) -> tuple[bool, Any, bool]:
        """Returns whether the job failed, its result or error, and whether to reuse the worker."""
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
            f"This was stopped, because it took longer than the limit of {seconds:g} s. Use a "
            "smaller sample, or use the command line, which has no time limit."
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
