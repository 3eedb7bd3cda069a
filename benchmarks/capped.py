"""Runs a Python command under a cap on memory and time, and measures it."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    status: int
    printed: str
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def capped(*arguments: object, seconds: int, megabytes: int = 2000) -> Run:
    """The cap on time is in processor seconds. That on memory counts what is reserved too."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    with tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=out, stderr=out, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        taken, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        return Run(process.returncode, out.read(2000), taken, usage.ru_maxrss / 1000)
