import gzip

import pytest

from pages.state.samples import samples
from serdes import File, InputError, follow, parse_ddl, preview
from tests.helpers import OPEN_CSV, design, regex_design
from tests.lessons.bundled import LESSONS


def flat(node):
    return [(node.name, node.category, node.value), *(n for c in node.children for n in flat(c))]


def test_a_record_goes_from_bytes_to_a_row_and_back():
    lesson = LESSONS["bytes-to-rows"]
    journey = follow(lesson.files, lesson.solution, 2)
    content, size = lesson.files[0].content, len(journey.data)
    assert content[journey.offset :][: size + 1] == journey.data + journey.end
    assert [journey.data[slice(*f.span)] for f in journey.fields] == journey.data.split(b"|")
    assert flat(journey.inspector)[-9:] == [
        *(("value", "primitive", "1"), ("key", "primitive", '"card"'), ("value", "primitive", "1")),
        *(("ship", "struct", ""), ("city", "primitive", '"Hull"'), ("zip", "primitive", '"HU1"')),
        *(("voucher", "union", ""), ("tag 0", "primitive", ""), ("tag 1", "primitive", '"SPRING"')),
    ]
    assert journey.written == journey.data.decode()


@pytest.mark.parametrize(
    ("table", "state"),
    [
        (design("a INT, b INT, c INT", {"field.delim": ","}), "not parsed"),
        (design("a STRING, b STRING, c STRING", {}, serde=OPEN_CSV), "parsed"),
        (regex_design("a INT, b INT, c INT", "(.),(.),(.)"), "parsed"),
    ],
)
def test_only_a_lazy_serde_leaves_fields_unparsed(table, state):
    fields = follow(File("f", b"1,x,3\n"), table, 1, ["A", "c"]).fields
    assert [field.state for field in fields] == ["parsed", state, "parsed"]
    assert [field.cell and field.cell.text for field in fields] == ["1", None, "3"]


def test_a_field_that_is_absent_or_fails_is_not_called_parsed():
    short = follow(File("f", b"1\n"), design("a INT, b INT"), 1)
    broken = follow(File("f", b'"a\n'), design("a STRING", {}, serde=OPEN_CSV), 1)
    assert [field.state for field in (*short.fields, *broken.fields)] == [
        "parsed",
        "absent",
        "fails",
    ]


def test_a_lost_value_is_explained_and_written_back_as_the_null_marker():
    journey = follow(File("f", b"1|x\n"), design("a INT, b INT"), 1)
    assert journey.written == "1|\\N"
    assert journey.sentences["row"].startswith('In b: Hive cannot read "x"')
    assert "bytes that differ" in journey.sentences["serialize"]


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_the_offset_holds_across_blocks_and_codecs(end):
    lines = [b"x" * 65535, b"second", b"third"]
    file = File("f.gz", gzip.compress(end.join(lines)))
    found = [follow(file, design("a STRING"), line) for line in (1, 2, 3)]
    assert [(each.offset, each.end) for each in found] == [
        (0, end),
        (65535 + len(end), end),
        (65541 + 2 * len(end), b""),
    ]


def test_a_header_line_is_no_record():
    with pytest.raises(InputError, match="no record 1"):
        follow(File("f", b"a\n1\n"), design("a INT", {"skip.header.line.count": "1"}), 1)


@pytest.mark.parametrize("sample", samples().values(), ids=samples())
def test_any_samples_record_can_be_followed_to_its_previewed_row(sample):
    for row in preview(sample.files[0], sample.design.landing, range(0, 12, 2)).rows:
        journey = follow(sample.files[0], sample.design, row.line)
        assert tuple(field.cell for field in journey.fields) == row.cells


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("ISO-8859-1", ["été", "", "à"]),
        ("Shift_JIS", ["αβ", "x", "日本"]),
        ("UTF-8", ["é", "", "b"]),
    ],
)
def test_offsets_count_the_files_own_bytes(encoding, words):
    table = design(
        "a STRING, b STRING, c STRING", {"field.delim": "|", "serialization.encoding": encoding}
    )
    journey = follow(File("f", "|".join(words).encode(encoding)), table, 1)
    assert [journey.data[slice(*f.span)].decode(encoding) for f in journey.fields] == words


def test_offsets_hold_after_bytes_that_do_not_fit_the_encoding():
    journey = follow(File("f", b"a\xe9|\xff\xff|c"), design("a STRING, b STRING, c STRING"), 1)
    assert [field.span for field in journey.fields] == [(0, 2), (3, 5), (6, 7)]


def test_the_first_record_starts_after_a_byte_order_mark():
    file = File("f", b"\xef\xbb\xbfa\nb\n")
    assert [follow(file, design("a STRING"), line).offset for line in (1, 2)] == [3, 5]


def test_a_value_that_the_view_loses_is_explained_if_it_is_selected():
    viewed = parse_ddl(
        "CREATE TABLE t (a STRING, n STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'; "
        "CREATE VIEW v AS SELECT a, CAST(n AS INT) AS count FROM t"
    )
    whole, part = (follow(File("f", b"x|many\n"), viewed, 1, names) for names in (None, ["a"]))
    assert whole.sentences["row"].startswith("In count: In the view (cast to INT)")
    assert [(name, cell.text) for name, cell in whole.viewed][1] == ("count", 'NULL ← "many"')
    assert part.sentences["row"].startswith("Each selected field fits")
