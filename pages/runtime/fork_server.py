"""A process that loads the library once, and forks each worker that `isolation` asks for."""

import fcntl
import gc
import os
import resource
import select
import signal
import socket
import sys
import time
import traceback
from multiprocessing.connection import Connection

import serdes
from pages.runtime import jobs

_SHARE_FOR_REPORTS = 0.02
# A process that has grown beyond this is ended, which gives its memory back.
_MAX_KEPT_KB = 200_000


def main(memory_mb: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the children.
    _warm_up()
    requests = socket.socket(fileno=sys.stdin.fileno())
    while (request := socket.recv_fds(requests, 1, 2))[0]:
        (niceness,), descriptors = request[:2]
        if not os.fork():
            try:
                _end_with(descriptors[1])
                resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20,) * 2)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                os.nice(niceness)
                server = Connection(descriptors[0])
                while True:
                    _work(server)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _warm_up() -> None:
    """Triggers lazy imports and compilation once, so that each worker does not repeat them."""
    for text in (b'a,b,c\n1.5,"x,y",2024-01-05\n', b"a|b\n1|true\n", b'{"a": [1]}\n', b"a\n"):
        files = (serdes.File("t", text * 2),)
        design = serdes.propose(files).design
        serdes.check(files, design)
        jobs.problems(files)
        serdes.explain(design, serdes.preview(files, design).rows[0], 0)
    gc.freeze()


def _end_with(lifeline: int) -> None:
    """The kernel sends SIGIO when the pipe is closed, which ends even a busy native reader."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        os._exit(0)


def _work(server: Connection) -> None:
    due, unsent = 0.0, None

    def report(so_far: object) -> None:
        nonlocal due, unsent
        unsent = so_far
        if (start := time.monotonic()) >= due or getattr(so_far, "is_complete", False):
            server.send((False, so_far))
            unsent, due = None, start + (time.monotonic() - start) / _SHARE_FOR_REPORTS

    try:
        (function, arguments, named), reports = server.recv()
        named |= {"on_progress": report} if reports else {}
        failed, outcome = False, function(*arguments, **named)
    except Exception as error:
        if not isinstance(error, serdes.SerdesError):
            error.add_note(traceback.format_exc())
        failed, outcome = True, error
        if unsent is not None:
            server.send((False, unsent))  # What was counted before the error is still valid.
    is_small = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < _MAX_KEPT_KB
    server.send((True, (failed, outcome, is_small)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
