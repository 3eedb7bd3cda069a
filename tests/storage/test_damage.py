"""Cut and damaged containers. Anything but one of our own errors fails these tests."""

import contextlib
import io
import os
import random
import re

import pytest

import serdes
from serdes import File, InputError, SerdesError
from tests.helpers import hives_file, stored
from tests.oracle import recorded

pytestmark = pytest.mark.filterwarnings("ignore::serdes.ReadWarning")

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "15"))
EVERY_TYPE = "(orc|parquet|avro|rcfile|sequencefile): every type"
HIVES = [name for name in recorded.all_cases() if re.match(EVERY_TYPE, name)]
OURS = [("orc", "none"), ("orc", "zstd"), ("parquet", "snappy"), ("avro", "snappy")]


def whole_file(source):
    if source in HIVES:
        return hives_file(source)
    rows = [{"a": at, "b": f"v{at % 7}", "c": [at] * (at % 3)} for at in range(300)]
    return stored(rows, "a INT, b STRING, c ARRAY<INT>", source[0], codec=source[1])


def damaged(data, rng):
    at, count = rng.randrange(len(data)), rng.choice([1, 1, 1, 4, 30])
    patch = rng.choice([rng.randbytes(count), b"\xff" * count, bytes(count), b""])
    return data[:at] + patch + data[at + count :]


@pytest.mark.parametrize("source", [*HIVES, *OURS], ids=str)
def test_a_cut_file_is_named_as_such_and_never_read_as_whole(source):
    (file, design), rng = whole_file(source), random.Random(str(source))
    for size in [file.size - 1, *rng.sample(range(20, file.size), ROUNDS)]:
        cut = File("cut", file.content[:size])
        try:
            count = len(list(serdes.read(cut, design)))
        except InputError as error:
            assert re.match(r"cut is (truncated|corrupt).* again\.$", str(error))
        else:
            # Nothing tells a cut that falls exactly between two records from the file's end.
            assert design.table.stored_as not in ("ORC", "PARQUET")
            assert count < len(list(serdes.read(file, design)))


@pytest.mark.parametrize("source", [*HIVES, *OURS], ids=str)
def test_a_damaged_file_gives_rows_or_an_error_that_names_it(source):
    (file, design), rng, refused = whole_file(source), random.Random(str(source)), 0
    for _ in range(ROUNDS):
        harmed = File("harmed", damaged(file.content, rng))
        for use in (serdes.inspect, lambda each: serdes.preview(each, serdes.detect(each))):
            with contextlib.suppress(SerdesError):
                use(harmed)
        try:
            list(serdes.read(harmed, design))
        except InputError as error:
            assert "harmed" in str(error)
            refused += 1
    assert refused or design.table.stored_as == "SEQUENCEFILE"


def test_the_rows_before_a_cut_are_previewed_and_never_converted():
    file, design = stored([{"a": at} for at in range(3000)], "a INT", "avro", group_size=1024)
    cut = File("cut.avro", file.content[: file.size // 2])
    assert serdes.detect(cut).table.columns == design.table.columns
    assert len(serdes.preview(cut, design).rows) == 100
    with pytest.raises(InputError, match="truncated"):
        serdes.write(serdes.read(cut, design), design, io.BytesIO(), allow_loss=True)


@pytest.mark.parametrize("source", [("orc", "none"), ("parquet", "snappy")], ids=str)
def test_no_byte_of_the_metadata_crashes_the_process(source):
    file, design = whole_file(source)
    sections = serdes.inspect(file).layout.sections
    for section in (each for each in sections if each.label.endswith("footer")):
        for at in range(section.offset, section.offset + section.size, 3 if ROUNDS < 100 else 1):
            harmed = File("harmed", file.content[:at] + b"3" + file.content[at + 1 :])
            with contextlib.suppress(SerdesError):
                assert serdes.inspect(harmed).layout.size == file.size
            with contextlib.suppress(SerdesError):
                serdes.preview(harmed, design, [0])
