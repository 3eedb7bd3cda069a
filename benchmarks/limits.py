"""Input far past each limit must be refused by name, and large sound input read, under a cap."""

import gzip
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.capped import capped

_SECONDS_TO_REFUSE, _SECONDS_TO_READ = 15, 120
_TABLE = "CREATE TABLE t (a STRING)"
_JSON = _TABLE + " STORED AS JSONFILE"
_REGEX = _TABLE + " ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' "
_REGEX += "WITH SERDEPROPERTIES ('input.regex' = '{}')"
_GROK = _TABLE + " ROW FORMAT SERDE 'com.amazonaws.glue.serde.GrokSerDe' "
_GROK += "WITH SERDEPROPERTIES ('input.format' = '{}')"
_TIMES = "CREATE TABLE t (a TIMESTAMP) TBLPROPERTIES ('timestamp.formats' = '{}')"
# As the app takes an upload.
_UPLOAD = (
    "import sys, serdes, pathlib; from pages.runtime.spool import spooled; "
    "print(serdes.content_problem(spooled('f.gz', pathlib.Path(sys.argv[1]).read_bytes()))); "
    "sys.exit(2)"
)


def _columns(count: int) -> str:
    rows = [",".join(str(at * row) for at in range(count)) for row in range(20)]
    return "\n".join([",".join(f"c{at}" for at in range(count)), *rows, ""])


# The table or None to detect one, the file in pieces, and what the refusal must name.
REFUSED = {
    "Record length": (_TABLE, ["x" * 10**6] * 400, "64 MB"),
    "Columns, in a file": (None, [_columns(50_000)], "10,000"),
    "Columns, in SQL": (
        f"CREATE TABLE t ({', '.join(f'c{at} INT' for at in range(50_000))})",
        ["1\n"],
        "10,000",
    ),
    "JSON depth": (_JSON, ['{"a":' * 100_000 + "\n"], "200 levels"),
    "Type depth": (f"CREATE TABLE t (a {'ARRAY<' * 50_000}INT{'>' * 50_000})", ["1\n"], "160"),
    "DDL length": (_TABLE + " " * 20_000_000, ["1\n"], "2,000,000"),
    "Regex length": (_REGEX.format("(a)" + "b?" * 100_000), ["a\n"], "20,000"),
    "Regex, unrolled": (_REGEX.format("((?:(?:a{1000}){1000}){1000})"), ["a\n"], "200,000"),
    "Grok format": (_GROK.format("%{WORD:a}" + " %{WORD}" * 50_000), ["a\n"], "20,000"),
    "Grok, expanded": (_GROK.format("%{WORD:a}" + "%{IPV6}" * 2000), ["a\n"], "100,000"),
    "Time formats": (_TIMES.format("yyyy" * 100_000), ["a\n"], "20,000"),
    "Glue's JSON": ('{"Table": {"Name": "' + "t" * 20_000_000 + '"}}', ["1\n"], "2,000,000"),
    "Regex time": (_REGEX.format("(?=a)((?:a|aa)+)"), ["a" * 80 + "!\n"], "time limit"),
}
_SHEET = "xl/worksheets/sheet1.xml"
# The members in pieces, and what the refusal must name.
ARCHIVES = {
    "Archive size": ({"a.csv": [b"\n" * 10**6] * 500}, "200 MB"),
    "Files in an archive": ({f"{at}.csv": [b"1"] for at in range(50_000)}, "1,000 files"),
    "Cells in a workbook": ({"xl/workbook.xml": [], _SHEET: [b'<c r="XFD999999"/>']}, "5,000,000"),
}
READ = {
    "2,000 columns": (None, [_columns(2000)], "20 rows · 0 lost"),
    "A 10 MB record": (None, ["id,text\n1,", "word " * 2_000_000, "\n2,b\n"], "2 rows · 0 lost"),
    "A 10 MB JSON record": (None, ['{"a":[', "1234," * 2_000_000, "5]}\n"], "1 row · 0 lost"),
}


def main() -> int:
    faults = 0

    def judge(name: str, arguments: list[object], status: int, wanted: str) -> None:
        nonlocal faults
        run = capped(*arguments, seconds=_SECONDS_TO_REFUSE if status else _SECONDS_TO_READ)
        is_right = run.status == status and wanted in run.printed
        faults += not is_right
        print(f"{name}: {run}" + f". FAULT, {run.status}: {run.printed[:300]}" * (not is_right))

    with tempfile.TemporaryDirectory() as folder:
        data, table = Path(folder, "data.txt"), Path(folder, "t.sql")
        data.write_bytes(gzip.compress(b"\n" * 10**7) * 2000)
        judge("Expanded size", ["-c", _UPLOAD, data], 2, "over the limit of")
        for name, (sql, pieces, wanted) in (REFUSED | READ).items():
            with data.open("w") as out:
                out.writelines(pieces)
            table.write_text(sql or "")
            design = ["--table", table] * bool(sql)
            design += ["--target", "athena"] * ("Grok" in name)
            judge(name, ["-m", "serdes", "check", data, *design], 2 * (name in REFUSED), wanted)
        convert = ["-m", "serdes", "convert", data, "--to", "jsonl", "-o", Path(folder, "out")]
        for name, (members, wanted) in ARCHIVES.items():
            with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, pieces in members.items():
                    with archive.open(member, "w") as stored:
                        stored.writelines(pieces)
            judge(name, convert, 2, wanted)
    return faults


if __name__ == "__main__":
    sys.exit(main())
