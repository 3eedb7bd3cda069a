"""Random tables with dirty files, each made from one seed."""

import bz2
import gzip
import random
import re
from dataclasses import dataclass

from serdes import Column, Design, Table
from serdes.formats.delimited.lazy_simple import LazySimpleSerDe
from serdes.model.types import Primitive
from serdes.model.view import View
from tests.oracle.generated import delimited, keyed, matched, viewed
from tests.oracle.generated.types import random_values

# Each maker gives a SerDe, types (by name, where names matter), properties and a writer of lines.
# One also gives a maker of the view.
MAKERS = {
    delimited.lazy_simple: 9,
    delimited.open_csv: 3,
    delimited.multi_delimit: 2,
    delimited.proposed_text: 1,
    matched.typed_regex: 2,
    matched.wild_regex: 6,
    matched.contrib_regex: 3,
    matched.proposed_log: 1,
    keyed.hive_json: 3,
    keyed.hcatalog_json: 3,
    keyed.openx_json: 4,
    keyed.key_value: 2,
    keyed.columnar_map: 2,
    viewed.typed_view: 4,
}
_ROWS_TO_WRITE = 20
_NAME_PARTS = [
    *"id select user time from 1st É 東京 😀 a`b a;b a,b it's -- /* a\\b \" $ { #".split(),
    " ",
    "\t",
]
_TEXT_PARTS = [
    *_NAME_PARTS,
    *"' \\ \\n \\u0041 % \\% ${system:user.name} \0 \x01 12 \x7f \u200b".split(),
    "\n",
    "\r",
]
_ENCODINGS = {
    "ISO-8859-1": "latin-1",
    "windows-1252": "cp1252",
    "US-ASCII": "ascii",
    "utf8": "utf-8",
}
_ENCODINGS |= {"KOI8-R": "koi8-r", "GBK": "gbk", "Shift_JIS": "shift_jis", "UTF-16": "utf-16"}
_ENCODINGS |= {"UTF-16LE": "utf-16-le"}


@dataclass(frozen=True)
class Generated:
    """`files` maps a name to its lines, each with its line end, before compression.

    `rows` are for the SerDe to write.
    """

    table: Table
    files: dict
    rows: list
    view: View | None = None

    @property
    def design(self):
        return Design(self.table, self.view)

    def stored(self):
        packers = {"gz": lambda data: gzip.compress(data, mtime=0), "bz2": bz2.compress}
        return {
            name: packers.get(name.rpartition(".")[2], bytes)(b"".join(lines))
            for name, lines in self.files.items()
        }


def generate(seed, makers=MAKERS):
    rng = random.Random(seed)
    make = rng.choices(list(makers), list(makers.values()))[0]
    serde, types, properties, write_line, *views = make(rng)
    codec = "utf-8"
    if rng.random() < 0.12:
        properties["serialization.encoding"], codec = rng.choice(list(_ENCODINGS.items()))
    for key in ("skip.header.line.count", "skip.footer.line.count"):
        if rng.random() < 0.15:
            properties[key] = str(rng.choice([0, 1, 1, 2, 5, 70]))
    line_ends = rng.choice([["\n"]] * 4 + [["\r\n"], ["\n", "\r", "\r\n"]])
    if rng.random() < 0.03:
        properties["textinputformat.record.delimiter"] = delimiter = rng.choice(
            ["@@", "#\x01", "<>"]
        )
        line_ends = [delimiter, delimiter, "\n"]
    # Under a clashing delimiter or UTF-16 every line is garbled alike, and a few show it.
    garbled = codec.startswith("utf-16") or (
        issubclass(serde, LazySimpleSerDe)
        and any(properties.get(key) in delimited.CLASHING for key in delimited.DELIMITER_KEYS)
    )
    files = {}
    for number in range(rng.choice([1, 1, 1, 2, 3])):
        name = f"part-{number}" + rng.choice(["", "", ".txt", ".gz", ".bz2"])
        files[name] = _lines(rng, write_line, codec, line_ends, 12 if garbled else 60)
    table = _table(rng, serde, types, properties)
    noise = [*"\n\r\t\\\"',|\x01\x02\x04\x1f", "</", *filter(None, properties.values())]
    columns = [
        random_values(rng, c.type if serde.reads_types else Primitive.STRING, _ROWS_TO_WRITE, noise)
        for c in table.columns
    ]
    rows = list(map(list, zip(*columns, strict=True)))
    return Generated(table, files, rows, *(view(table) for view in views))


def _lines(rng, write_line, codec, line_ends, count):
    lines = []
    for _ in range(rng.choice([0, 1, 3] + [count] * 20)):
        text = write_line(rng) if rng.random() > 0.02 else ""
        try:
            data = text.encode(codec, "surrogateescape")
        except UnicodeError:
            data = text.encode(codec, "replace")
        lines.append(data + rng.choice(line_ends).encode())
    if lines and rng.random() < 0.2:
        lines[-1] = lines[-1].rstrip(b"\r\n")
    return [b"\xef\xbb\xbf"] * (rng.random() < 0.1) + lines


def _awkward(rng, parts):
    return "".join(rng.choices(parts, k=rng.randint(1, 4)))


def _table(rng, serde, types, properties):
    """Spreads the properties over both clauses, and gives everything an awkward name."""
    serde_properties, table_properties = {}, {}
    for key, value in properties.items():
        if rng.random() < 0.8:
            serde_properties[key] = value
        else:
            table_properties[key] = value
            if rng.random() < 0.5:
                serde_properties[key] = "overruled"
    if rng.random() < 0.3:
        table_properties["note" + _awkward(rng, _TEXT_PARTS)] = _awkward(rng, _TEXT_PARTS)
    columns = [
        Column(
            re.sub(r"\$+\{", "{", _awkward(rng, _NAME_PARTS)) + str(position or ""),
            type_,
            rng.choice(["", _awkward(rng, _TEXT_PARTS)]),
        )
        if rng.random() < 0.5
        else Column(f"c{position}", type_)
        for position, type_ in enumerate(types.values() if isinstance(types, dict) else types)
    ]
    if isinstance(types, dict):
        columns = [Column(name, type_) for name, type_ in types.items()]
    return Table(
        name=rng.choice(["t", "table", "default.Order", "a b;c", "it's", "2024-logs", "a`b"]),
        columns=columns,
        serde=serde.class_name,
        serde_properties=serde_properties,
        table_properties=table_properties,
        external=rng.random() < 0.8,
        location=rng.choice(["/data/t", "/data/it's here;/é", "/data/a=1/"]),
        comment=rng.choice(["", _awkward(rng, _TEXT_PARTS)]),
    )
