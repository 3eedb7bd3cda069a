"""The files in tests/oracle/cases/codecs.json were written by the Java codecs."""

import gzip
import lzma
import random

import cramjam
import pytest

import serdes
from serdes import File, InputError, content_problem
from serdes.storage.codecs import CODECS, Blocks
from tests.helpers import design
from tests.oracle import recorded

SUFFIXES = [codec.suffix for codec in CODECS]


def java_written(suffix):
    """A file of several blocks."""
    return recorded.files_of(recorded.all_cases()[f"codecs: several blocks of {suffix}"])[
        f"a{suffix}"
    ]


def plain(name, data):
    return b"".join(Blocks(File(name, data)))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_cut_file_gives_a_true_start_and_says_so(suffix):
    packed = java_written(suffix)
    blocks = Blocks(File(f"a{suffix}", packed[: len(packed) * 9 // 10]))
    assert plain(f"a{suffix}", packed).startswith(b"".join(blocks))
    assert blocks.cut


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_is_an_input_error_or_other_bytes_and_never_a_crash(suffix):
    rng, refused = random.Random(suffix), 0
    for _ in range(60):
        packed = bytearray(java_written(suffix))
        packed[rng.randrange(rng.choice([60, len(packed)]))] ^= rng.randrange(1, 256)
        try:
            plain(f"a{suffix}", bytes(packed))
        except InputError as error:
            refused += f"a{suffix}" in str(error)
    assert refused


@pytest.mark.parametrize("codec", CODECS, ids=SUFFIXES)
@pytest.mark.parametrize("suffix", [*SUFFIXES, ".txt"])
def test_content_that_contradicts_the_extension_is_named(codec, suffix):
    file = File(f"a{suffix}", java_written(codec.suffix))
    try:
        problem = content_problem(file)
    except InputError as error:
        problem = str(error)
    assert problem is None if suffix == codec.suffix else f"contains {codec.name} data" in problem


@pytest.mark.parametrize(
    ("name", "compress", "said"),
    [
        ("a.snappy", cramjam.snappy.compress, "not in Hadoop's Snappy format"),
        ("a.lz4", cramjam.lz4.compress, "frame format of the lz4 program"),
        ("a.gz", lzma.compress, "xz data"),
        ("a.gz", lambda data: gzip.compress(data) + bytes(20), "is corrupt"),
    ],
)
def test_what_hadoop_cannot_read_is_named(name, compress, said):
    with pytest.raises(InputError, match=said):
        plain(name, bytes(compress(b"a\n")))


@pytest.mark.parametrize(
    "data", [b"x,y\n1,2\n", b"h", b"x^2,y\n", b"8\n", b"(a)\n", b"\x01a\x01b\0"]
)
def test_text_that_starts_like_a_codec_is_text(data):
    assert content_problem(File("a", data)) is None


def test_a_vast_declared_length_allocates_nothing():
    with pytest.raises(InputError, match="larger than the limit of 4 MB"):
        plain("a.lz4", b"\x08\0\0\0\0\xff\xff\xff")


def test_a_file_that_unpacks_to_more_than_its_limit_is_refused():
    packed, table = gzip.compress(b"1\n" * 500), design("a INT")
    assert serdes.check(File("f.gz", packed, most_unpacked=1000), table).rows == 500
    with pytest.raises(InputError, match=r"f\.gz is too large after decompression.*over the limit"):
        serdes.check(File("f.gz", packed, most_unpacked=999), table)
