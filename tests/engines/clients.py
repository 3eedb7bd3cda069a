"""Trino and Spark, started on loopback and stopped again. `make engines` installs them."""

import contextlib
import json
import os
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

HOME = Path(__file__).parents[2] / ".engines"
# Designs name this folder, and each run puts its own scratch folder in its place.
FOLDER = "file:///data"
_ENVIRONMENT = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "TZ": "UTC",
    "LC_ALL": "C.UTF-8",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Engine:
    """A worker process that answers each line of SQL with a line of JSON.

    `run` gives the last statement's rows as lists, and raises EngineError.
    """

    _scheme = "file"

    def __enter__(self):
        self._stack = contextlib.ExitStack()
        self.scratch = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self._count = 0
        self._process = subprocess.Popen(
            self._command(),
            cwd=self.scratch,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stack.enter_context((self.scratch / "log").open("w")),
            text=True,
        )
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
        self._stack.close()

    def begin(self, files):
        """A new database and a new folder, with these files below it."""
        self._count += 1
        self._folder = self.scratch / f"data{self._count}"
        for name, content in files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        self.run(f"CREATE SCHEMA db{self._count}", f"USE db{self._count}")

    def run(self, *statements):
        for sql in statements:
            folder = f"{self._scheme}://{self._folder}"
            rows = self._execute(sql.strip().removesuffix(";").replace(FOLDER, folder))
        return rows

    def _execute(self, sql):
        print(json.dumps(sql), file=self._process.stdin, flush=True)
        line = next((each for each in self._process.stdout if each.startswith('{"')), None)
        assert line, (self.scratch / "log").read_text()[-3000:]
        answer = json.loads(line)
        if "error" in answer:
            raise EngineError(answer["error"])
        rows = (json.loads(row, parse_float=Decimal) for row in answer["rows"])
        return [list(row.values()) if isinstance(row, dict) else row for row in rows]


class EngineError(Exception):
    pass


class Trino(Engine):
    target = "trino"
    _scheme = "local"

    def _command(self):
        built = Path(__file__).with_name("trino") / "target"
        classpath = os.pathsep.join([str(built / "classes"), (built / "classpath.txt").read_text()])
        return [
            str(HOME / "java/lib/jvm/bin/java"),
            *("-Xmx2G", "-XX:TieredStopAtLevel=1", "--add-modules=jdk.incubator.vector"),
            *("-cp", classpath, "engines.TrinoWorker", str(self.scratch)),
        ]


class Spark(Engine):
    target = "spark"

    def _command(self):
        return [str(HOME / "spark/bin/python"), str(Path(__file__).with_name("spark_worker.py"))]


ENGINES = {each.target: each for each in (Trino, Spark)}
