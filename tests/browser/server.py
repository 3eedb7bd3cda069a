"""Starts `serdes ui` on a free loopback port."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


@contextlib.contextmanager
def serving(command, folder, python_path=CHECKOUT, options=()):
    with server_process(command, folder, python_path, options) as (url, _):
        yield url


@contextlib.contextmanager
def server_process(command, folder, python_path=CHECKOUT, options=(), port=0, **variables):
    """Runs in `folder`, away from the checkout's own settings, and keeps its uploads there."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "PYTHONPATH": str(python_path)}
    environment |= {"TMPDIR": str(folder), **variables}
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "ui", "--port", str(port), *options],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
        )
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/", server.pid
    finally:
        server.kill()
        server.wait()
    assert "Traceback" not in log.read_text(), log.read_text()
