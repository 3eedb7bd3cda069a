"""Damages sound inputs of the parsers that we wrote. Anything but our own errors is a fault.

`make fuzz` gives each parser five minutes. The everyday tests run the first 150 seeds.
"""

import base64
import contextlib
import functools
import itertools
import random
import re
import resource
import signal
import sys
import time
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import serdes
from serdes import File, SerdesError
from serdes.formats.regex.java_regex import JavaRegex
from serdes.storage.codecs import codec_of
from tests.helpers import design, regex_design
from tests.oracle import recorded

DESCRIBED = [
    path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("ddl/printed/*"))
]
_HANG_SECONDS = 20
_MEMORY = 3 << 30
_WORDS = [
    *"( ) < > , ; : ' \" ` \\ -- /* */ ${ } [ ] { | * + ? ^ $ (? (?< \\p{ \\Q && {2,} # .".split(),
    *("\n", "\t", " ", "\0", "é", "٣", "²", "\ud800", "😀", "0", "-1", "9" * 30, "9" * 5000),
]
_NUMBERS = [b"\0", b"\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\xff", b"\x88\x7f", b"\x8c\x7f\xff"]


def damaged(rng, original, others):
    """Works alike on a list of words and on bytes."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, size = rng.randrange(len(original) + 1), rng.choice([1, 1, 2, 4, 16])
        other = rng.choice(others)
        start = rng.randrange(len(other) + 1)
        odd = [rng.choice(_WORDS)] if isinstance(original, list) else rng.choice(_NUMBERS)
        new = rng.choice(
            [odd, odd, other[start : start + size], original[at : at + size] * 2, odd[:0]]
        )
        new = new * 300 if rng.random() < 0.02 and isinstance(original, list) else new
        if isinstance(original, bytes) and rng.random() < 0.5:
            new = rng.randbytes(1)
        original = original[:at] + new + original[at + rng.choice([0, len(new), size]) :]
    return original[: rng.randrange(len(original) + 1)] if rng.random() < 0.1 else original


def damaged_text(rng, texts):
    words = [re.findall(r"\w+| +|.", rng.choice(texts), re.DOTALL) for _ in range(3)]
    return "".join(damaged(rng, words[0], words))


@functools.cache
def _scripts():
    return [recorded.ddl_of(case) for case in recorded.all_cases().values()]


@functools.cache
def _designs():
    found = []
    for sql in _scripts():
        with contextlib.suppress(SerdesError):
            found.append(serdes.parse_ddl(sql))
    return found


@functools.cache
def _stored(wanted):
    return [
        (name, base64.b64decode(content), recorded.ddl_of(case))
        for title, case in recorded.all_cases().items()
        for name, content in case["files"].items()
        if isinstance(content, str) and (title.startswith(wanted) if wanted else codec_of(name))
    ]


def _use_script(sql):
    for each in serdes.parse_script(sql).designs:
        serdes.notes(each)
        serdes.describe(each)
        serdes.to_ddl(each)
        serdes.preview(File("f", b"1,a\n"), each)


def _use_file(rng, originals):
    name, data, sql = rng.choice(originals)
    file = File(name, damaged(rng, data, [data]))
    with contextlib.suppress(SerdesError):
        serdes.inspect(file)
    list(serdes.read(file, design("a STRING") if codec_of(name) else serdes.parse_ddl(sql)))


def ddl(rng):
    _use_script(damaged_text(rng, _scripts()))


def types(rng):
    columns = [c for _ in range(3) for c in rng.choice(_designs()).table.columns]
    with contextlib.suppress(SerdesError):
        serdes.parse_columns(
            damaged_text(rng, [", ".join(f"`{c.name}` {c.type}" for c in columns)])
        )
    parsed = serdes.parse_type(damaged_text(rng, [str(column.type) for column in columns]))
    assert serdes.parse_type(str(parsed)) == parsed


def described(rng):
    _use_script(damaged_text(rng, DESCRIBED))


def regex(rng):
    patterns = [p for each in _designs() if (p := each.table.properties.get("input.regex"))]
    pattern = damaged_text(rng, patterns)
    groups = JavaRegex(pattern, ignore_case=rng.random() < 0.2).groups
    table = regex_design(", ".join(f"c{at} STRING" for at in range(groups or 1)), pattern)
    for row in serdes.preview(_LINES, table).rows:
        serdes.explain(table, row, 0)


def codecs(rng):
    _use_file(rng, _stored(""))


def rcfile(rng):
    _use_file(rng, _stored("rcfile"))


def sequencefile(rng):
    _use_file(rng, _stored("sequencefile"))


_LINES = File("f", 'ab 12\n\nA-é [x] "y"\n'.encode())
PARSERS = {f.__name__: f for f in (ddl, types, described, regex, codecs, rcfile, sequencefile)}


def is_accepted(name, seed):
    """False if one of our own errors refuses the input."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", serdes.ReadWarning)
            PARSERS[name](random.Random(seed))
    except SerdesError:
        return False
    return True


class _Hang(BaseException):
    pass


def _on_alarm(*_):
    raise _Hang


def fuzz(name, seconds):
    """Tells each kind of fault once, with a seed that gives it."""
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGPROF, _on_alarm)
    faults, accepted = {}, 0
    start = time.process_time()
    for seed in itertools.takewhile(
        lambda _: time.process_time() < start + seconds, itertools.count()
    ):
        signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
        try:
            accepted += is_accepted(name, seed)
        except (Exception, _Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = next(
                (f for f in reversed(frames) if "serdes" in Path(f.filename).parts), frames[-1]
            )
            kind = f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
            if faults.setdefault(kind, seed) == seed:
                print(f"{name}, seed {seed}: {kind}: {error!a:.150}", flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(
        f"{name}: {seed + 1:,} inputs, {accepted:,} read, {len(faults)} kinds of fault", flush=True
    )
    return len(faults)


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        run = functools.partial(fuzz, seconds=int(sys.argv[1]))
        sys.exit(any(list(pool.map(run, sys.argv[2:] or PARSERS))))
