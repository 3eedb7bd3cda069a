"""Talks to the Java program in hive/, which runs tables on real Hive."""

import base64
import json
import os
import re
import select
import subprocess
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parent / "hive"
CLASSPATH_FILE = PROJECT / "target" / "classpath.txt"
TWINS_JAR = PROJECT / "target/serde-playground-serdes/target/serde-playground-serdes.jar"
_PATIENCE_SECONDS = 120


class HiveError(Exception):
    pass


class Hive:
    """One JVM, good for many tables. Use it as a context manager."""

    def __enter__(self):
        if not CLASSPATH_FILE.exists():
            raise RuntimeError("The oracle is not built. Run `make oracle`.")
        self._scratch = tempfile.TemporaryDirectory(prefix="hive-oracle-")
        scratch = Path(self._scratch.name)
        (scratch / "root").mkdir()
        self._has_twins = False
        self._log = scratch / "oracle.log"
        classpath = os.pathsep.join([str(PROJECT / "target/classes"), CLASSPATH_FILE.read_text()])
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Duser.timezone=UTC",
            "-Duser.language=en",
            "-Duser.country=US",
            "-Dfile.encoding=UTF-8",
            f"-Dlog4j.configurationFile={PROJECT / 'log4j2.properties'}",
            "--add-opens=java.base/java.net=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED",
            "--add-opens=java.base/java.util.regex=ALL-UNNAMED",
            *("-cp", classpath, "oracle.Oracle", str(scratch)),
        ]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=scratch
            )
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
        self._scratch.cleanup()

    def ask(self, ddl, files, query=None, write=None):
        """Create the table, put `files` (name: bytes) in its folder, and run `query` or SELECT *.

        The answer has "rows", in which a record that aborts the query is {"fails": error}.
        If Hive refuses the table or a file, it also has "error" and "stage". For rows to `write`,
        it has "written". If `ddl` also creates a view, that is what is read. An MSCK, and
        what follows it, runs once the files are there.
        """
        statements = re.split(r"(?<=;)\s+(?=CREATE VIEW|ALTER |MSCK )", ddl)
        statements = [statement.rstrip().removesuffix(";") for statement in statements]
        late = next((at for at, s in enumerate(statements) if s.startswith("MSCK ")), None)
        statements, after_files = statements[:late], statements[late:] if late else []
        answer = self._exchange(
            query=query,
            statements=self._with_jar(statements),
            afterFiles=after_files,
            files=_as_base64(files),
            write=_encoded(write),
        )
        for key in answer.keys() & {"rows", "written"}:
            answer[key] = _rows(answer[key])
        return answer

    def run(self, create, files, statements):
        """Runs `create`, adds the files, and gives the rows of each of the later `statements`.

        They may start jobs, and a SET lasts until the last of them. Raises HiveError.
        """
        first, *others = (sql.rstrip().removesuffix(";") for sql in (create, *statements))
        answer = self._exchange(
            statements=self._with_jar([first]),
            files=_as_base64(files),
            query="SHOW DATABASES",
            moreQueries=others,
        )
        if "error" in answer:
            failed = others[len(answer.get("moreRows", ()))] if answer["rows"] else first
            raise HiveError(f"{answer['error']}\nin {failed}")
        return [_rows(rows) for rows in answer["moreRows"]]

    def _with_jar(self, statements):
        if "'serdeplayground." not in statements[0] or self._has_twins:
            return statements
        self._has_twins = True
        return [f"ADD JAR {TWINS_JAR.as_uri()}", *statements]

    def store(self, ddl, rows, settings=None):
        """The file that Hive's own writer makes of the rows, under these session settings."""
        answer = self._exchange(
            statements=[ddl.rstrip().removesuffix(";")],
            files={},
            write=_encoded(rows),
            store=settings or {},
        )
        if "error" in answer:
            raise ValueError(answer["error"])
        return base64.b64decode(answer["files"]["file"])

    def compress(self, name, data):
        """The bytes that the Java codec for this file name writes."""
        answer = self._exchange(compress=True, files=_as_base64({name: data}))
        return base64.b64decode(answer["files"][name])

    def _exchange(self, **request):
        given = {key: value for key, value in request.items() if value is not None}
        self._process.stdin.write(json.dumps(given).encode() + b"\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], _PATIENCE_SECONDS)[0]:
            self._process.kill()
            raise TimeoutError(f"Hive did not answer for:\n{request.get('statements')}")
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"The oracle died:\n{self._log.read_text()[-3000:]}")
        return {key: value for key, value in json.loads(line).items() if value is not None}


def _rows(rows):
    return [each if isinstance(each, dict) else _decoded(each) for each in rows]


def _as_base64(files):
    return {name: base64.b64encode(data).decode() for name, data in files.items()}


def _encoded(value):
    if isinstance(value, list):
        return [_encoded(part) for part in value]
    if isinstance(value, float):
        return json.dumps(value)
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape").decode("latin-1")
    return value


def _decoded(value):
    if isinstance(value, list):
        return [_decoded(part) for part in value]
    if isinstance(value, dict):
        return float.fromhex(value["float"])
    if isinstance(value, str):
        return value.encode("latin-1").decode("utf-8", "surrogateescape")
    return value
