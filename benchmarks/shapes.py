"""Ordinary kinds of file, each as a ratio of the time for a plain file with as many bytes.

Each is read with the table that is detected for it, by each engine. Arguments choose some by name.
"""

import datetime
import json
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import serdes
from benchmarks import inputs
from benchmarks.inputs import moment, nine
from serdes.storage.output import opened

_BYTES = 10_000_000
_ROUNDS = 3
_HEADER = "id,qty,price,score,paid,day,seen,city,note"
Line = Callable[[random.Random, int], str]


def _with(at: int, field: Callable[[random.Random], str], gap: str = ",") -> Line:
    def line(rng: random.Random, number: int) -> str:
        fields = nine(rng, number, False)
        fields[at] = field(rng)
        return gap.join(fields)

    return line


def _fine(rng: random.Random) -> datetime.datetime:
    return moment(rng) + datetime.timedelta(microseconds=rng.randrange(10**6))


def _zulu(rng: random.Random) -> str:
    return f"{_fine(rng).isoformat(timespec='milliseconds')}Z"


def _json(more: Callable[[random.Random], dict[str, object]], **options: bool) -> Line:
    def line(rng: random.Random, number: int) -> str:
        row = inputs.order(rng, number, False) | more(rng)
        return json.dumps(row, **{"ensure_ascii": False} | options)

    return line


_PLAIN = _with(7, lambda _: "Malmö")
_PLAIN_JSON = _json(lambda _: {})
TEXT: dict[str, Line] = {
    "plain": _PLAIN,
    "CRLF": lambda *row: f"{_PLAIN(*row)}\r",
    "windows-1252": _PLAIN,
    "long fields": _with(8, lambda rng: " ".join(rng.choices(inputs.WORDS, k=2000))),
    "quoted": _with(8, lambda rng: f'"{rng.choice(inputs.WORDS)}, 2"" bore"'),
    "quoted, with backslashes": _with(8, lambda rng: f'"C:\\temp\\{rng.randrange(9999)}, old"'),
    "stray quotes": _with(8, lambda rng: rng.choice(['"a, b"', f'{rng.randrange(99)}" by 3" x'])),
    "escaped": _with(8, lambda rng: rng.choice(["\\N", f"a\\\\b\\n{rng.random()}"]), "\t"),
    "two-character delimiter": _with(7, lambda _: "Cork", "||"),
    "lists": _with(8, lambda rng: "|".join(rng.choices(inputs.WORDS, k=3))),
    "padded": lambda *row: ", ".join(nine(*row, False)),
    "NULL words": _with(2, lambda rng: rng.choice(["NA", "n/a", f"{rng.random():.2f}"])),
    "yes and no": _with(4, lambda rng: rng.choice(["Yes", "No"])),
    "decimal commas": _with(2, lambda rng: f"{rng.uniform(0, 5000):.2f}".replace(".", ","), ";"),
    "money": _with(2, lambda rng: f"${rng.uniform(0, 90000):,.2f}", "|"),
    "long doubles": _with(3, lambda rng: repr(rng.random() * 100)),
    "exponents": _with(3, lambda rng: f"{rng.random():.6e}"),
    "day first": _with(6, lambda rng: f"{moment(rng):%d.%m.%Y %H:%M:%S}"),
    "AM and PM": _with(6, lambda rng: f"{moment(rng):%-m/%-d/%Y %-I:%M:%S %p}"),
    "month names": _with(6, lambda rng: f"{moment(rng):%d/%b/%Y:%H:%M:%S} +0200"),
    "microseconds": _with(6, lambda rng: str(_fine(rng))),
    "ISO with Z": _with(6, _zulu),
    "ISO with offsets": _with(6, lambda rng: f"{moment(rng).isoformat()}+0{rng.randrange(3)}:00"),
    "Unix time": _with(6, lambda rng: str(rng.randrange(16 * 10**11, 17 * 10**11))),
}
JSON: dict[str, Line] = {
    "JSON": _PLAIN_JSON,
    "JSON, \\u escapes": _json(lambda rng: {"who": f"Zoë {rng.random()}"}, ensure_ascii=True),
    "JSON, sparse keys": _json(lambda rng: {f"k{rng.randrange(100)}": 1 for _ in range(4)}),
    "JSON, maps": _json(lambda rng: {"m": {f"a-{rng.randrange(999)}": at for at in range(4)}}),
    "JSON, long doubles": _json(lambda rng: {"x": rng.random() * 100, "y": rng.random() / 1e6}),
    "JSON, ISO with Z": _json(lambda rng: {"seen": _zulu(rng)}),
    "JSON, mixed types": _json(lambda rng: {"v": rng.choice([rng.randrange(10**6), "a", 1.5])}),
    "JSON, objects as text": _json(lambda rng: {"v": rng.choice([{"a": rng.random()}, "a"])}),
}
# Athena refuses deflate for text.
_CODECS = [each for each in serdes.WRITTEN_CODECS if each != "deflate"]
STORED = [*(f"csv {each}" for each in _CODECS), "parquet", "orc", "avro"]


def written(name: str, line: Line) -> Path:
    encoding = name if name.startswith("windows") else "utf-8"
    path = inputs.FOLDER / f"shape-{name.replace(' ', '-')}.txt"
    if not path.exists():
        rng, lines, size = random.Random(name), [], 0
        while size < _BYTES:
            lines.append(line(rng, len(lines)))
            size += len(lines[-1]) + 1
        if name in TEXT:
            gap = lines[0].lstrip("0")[: 2 if name in ("padded", "two-character delimiter") else 1]
            lines.insert(0, _HEADER.replace(",", gap))
        inputs.FOLDER.mkdir(exist_ok=True)
        path.write_text("\n".join([*lines, ""]), encoding, newline="")
    return path


def seconds(path: Path, target: str) -> float:
    encoding = "windows-1252" if "windows" in path.name else None
    design = serdes.propose(path, encoding=encoding, whole=False, target=target).design
    taken = []
    for _ in range(_ROUNDS):
        start = time.perf_counter()
        rows = serdes.read(path, design, target=target).to_arrow()
        taken.append(time.perf_counter() - start)
        assert rows.num_rows > 500 and rows.num_columns > 5, path
        if taken[-1] > 1:
            break
    return min(taken)


def ratio(path: Path, target: str, base: float) -> str:
    if (target, path.suffix) == ("athena", ".deflate"):
        return "not supported"
    return f"{seconds(path, target) / base:.1f}×"


def stored(kind: str, folder: str) -> Path:
    plain, (to, _, codec) = written("plain", _PLAIN), kind.partition(" ")
    path = Path(folder, f"rows.{to}{serdes.WRITTEN_CODECS[codec] if codec else ''}")
    if codec:
        with opened(path, codec, []) as put:
            put(plain.read_bytes())
    else:
        # Hive 3 cannot read Parquet's timestamps, so this file has numbers in their place.
        plain = written("Unix time", TEXT["Unix time"])
        design = serdes.detect(plain).landing
        serdes.write(serdes.read(plain, design), serdes.converted(design, to), path)
    return path


def main() -> None:
    warnings.simplefilter("ignore", serdes.ReadWarning)
    plain, plain_json = written("plain", _PLAIN), written("JSON", _PLAIN_JSON)
    print(f"| 10 MB, beside a plain file as Hive | {' | '.join(serdes.ENGINES)} |")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or [*TEXT, *JSON, *STORED]:
            path = stored(name, folder) if name in STORED else written(name, (TEXT | JSON)[name])
            # Again for each row, so that a busy spell strikes both alike.
            base = seconds(plain_json if name in JSON else plain, "hive")
            ratios = (ratio(path, target, base) for target in serdes.ENGINES)
            print(f"| {name} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
