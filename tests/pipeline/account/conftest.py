import json

import pytest

from serdes.cli import main


class Commands:
    """Runs `serdes` in a scratch folder."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def save(self, **files):
        """`a__b_csv` is the file a/b.csv."""
        for key, content in files.items():
            path = self.folder / ".".join(key.replace("__", "/").rsplit("_", 1))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def table(self, columns, *, header=0, footer=0, delimiter=","):
        self.save(
            t_sql=f"CREATE EXTERNAL TABLE t ({columns}) ROW FORMAT DELIMITED FIELDS TERMINATED BY "
            f"'{delimiter}' TBLPROPERTIES ('skip.header.line.count' = '{header}', "
            f"'skip.footer.line.count' = '{footer}')"
        )

    def __call__(self, line):
        return main(line.split()), *self._capsys.readouterr()

    def rows(self, line):
        lines = self(f"read {line} --format jsonl")[1].splitlines()
        return [list(json.loads(each).values()) for each in lines]

    def report(self, line):
        status, out, _ = self(f"check {line} --json")
        return {"status": status, **json.loads(out)}

    def kinds(self, line):
        return [finding["kind"] for finding in self.report(line)["findings"]]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Commands(tmp_path, capsys)
