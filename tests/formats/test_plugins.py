import io
from importlib.metadata import EntryPoint

import pyarrow as pa
import pytest

import serdes
from serdes import Cause, DesignError, File, formats
from serdes.plugin import RecordSerDe
from tests.helpers import design, shown


class Pairs(RecordSerDe):
    class_name, label, summary = "example.Pairs", "Pairs", "A number, a colon and words."

    def deserialize(self, record):
        if record.startswith("#"):
            return None
        number, words = record.split(":")
        return {"N": number, "words": words.split(), "size": len(record)}


class Nameless(RecordSerDe):
    pass


class Impostor(Pairs):
    class_name = "org.apache.hadoop.hive.serde2.RegexSerDe"


def registry(monkeypatch, *targets):
    points = [EntryPoint("any", target, formats.ENTRY_POINT_GROUP) for target in targets]
    monkeypatch.setattr(formats, "entry_points", lambda group: points)
    monkeypatch.setitem(vars(formats.SERDES), "_serdes", formats.Registry()._serdes)
    return formats.SERDES


@pytest.fixture
def table(monkeypatch):
    registry(monkeypatch, f"{__name__}:Pairs")
    return design("n INT, words ARRAY<STRING>, size BIGINT", {}, serde=Pairs.class_name)


def test_values_get_their_types_and_causes(table):
    assert shown(table, b"1:a b\nx:\n# note\nno colon\n") == [
        ["1", '["a", "b"]', "5"],
        ['NULL ← "x"', "[]", "2"],
        ["NULL ← bad line"] * 3,
        ["FAILS"] * 3,
    ]
    explanation = serdes.explain(table, b"no colon", 0)
    assert explanation.cause is Cause.REFUSED_LINE
    assert "Pairs raised ValueError: not enough values" in explanation.sentence


def test_statistics_count_rows_and_raw_bytes(table):
    serde = Pairs(table.table)
    serde.read(pa.array([b"1:a", b"22:bb"]), [0])
    assert (serde.stats.rows, serde.stats.raw_bytes) == (2, 8)


def test_without_serialize_it_refuses_to_write(table, tmp_path):
    with pytest.raises(DesignError, match="Pairs can read but cannot write"):
        serdes.write(serdes.read(File("f", b"1:a\n"), table), table, tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("no_such_module:X", "No module named"),
        ("json:loads", "must be a subclass"),
        (f"{__name__}:Nameless", "does not define class_name, label, summary, deserialize"),
        (f"{__name__}:Impostor", "another SerDe has the class name"),
    ],
)
def test_a_broken_plugin_is_named_and_harms_no_other(monkeypatch, target, said):
    with pytest.warns(UserWarning, match=said):
        found = dict(registry(monkeypatch, target, f"{__name__}:Pairs"))
    assert list(found.values()) == [*formats.BUILT_IN, Pairs]


class Counter(Pairs):
    class_name = "example.Counter"

    def __init__(self, table):
        super().__init__(table)
        self.form = table.properties["form"]

    def serialize(self, row):
        return self.form % row["n"]


def test_a_plugins_own_errors_are_told_and_never_raised(monkeypatch):
    registry(monkeypatch, f"{__name__}:Counter")
    with pytest.raises(DesignError, match="raised KeyError: 'form'"):
        serdes.preview([], design("n INT", {}, serde=Counter.class_name))
    table, out = design("n INT", {"form": "%d:"}, serde=Counter.class_name), io.BytesIO()
    written = serdes.write([{"n": 1}, {"n": None}], table, out, allow_loss=True)
    assert out.getvalue() == b"1:\n"
    assert "raised TypeError" in str(written.losses[0])
