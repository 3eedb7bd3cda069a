"""Tables and lines for the SerDes whose records name their values."""

import json
import re

from serdes.formats.custom.examples import ColumnarMapSerDe, KeyValueSerDe
from serdes.formats.json.hive_json import HCatalogJsonSerDe, JsonSerDe
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.model.types import (
    ArrayType,
    MapType,
    Primitive,
    StructType,
    UnionType,
    children,
    walk,
)
from tests.oracle.generated import values
from tests.oracle.generated.time_formats import time_format
from tests.oracle.generated.types import random_type

NAMES = "id name a_b ts é user x1 b c d e f g h i j".split()
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_STRAYS = (
    'null true false 0 1 -0 1.0 100.0 1.50 -0.0 0.0 1e2 1e30 3000000000 "" "x" [] {} [1]'.split()
)
_STRAYS += [
    '{"a":1.10,"a":[null,"\\u001f</"],"A":1e21}',
    '" "',
    '"\\ud83d"',
    '"\\ud83d\\ude00"',
    '"TRUE"',
]
_LOOSE = "'it' bare 010 09 0x1F +1 .5 5. NULL True [1,,2] [1,] 1e999".split()
_LOOSE += ["'\\v\\q'", "{a=1;'b'=>2}", "1/*c*/"]
_TIMES = "1704448800 1704448800123 1704448800.5 -1 1.7044488E9".split()
_TIMES += [
    f'"2024-02-{day}T10:00{rest}"'
    for day in (29, 30)
    for rest in (":00Z", "Z", ":00.5+0530", ":00-08:00")
]


def hive_json(rng):
    return _json(rng, JsonSerDe)


def hcatalog_json(rng):
    return _json(rng, HCatalogJsonSerDe)


def openx_json(rng):
    return _json(rng, OpenXJsonSerDe)


def _json(rng, serde):
    loose = serde is OpenXJsonSerDe
    flags = [prop.key for prop in serde.properties if prop.control == "flag"]
    properties = {key: rng.choice(["true", "false"]) for key in flags if rng.random() < 0.3}
    if rng.random() < 0.2:
        properties["json.binary.format"] = rng.choice(["rawstring", "BASE64"] * 5 + ["hex"])
    mappings = (
        rng.choice([{}, {}, {"ts": "timeStamp", "a": "the.a", "id": "name"}]) if loose else {}
    )
    properties |= {f"mapping.{name}": key for name, key in mappings.items()}
    types = [random_type(rng, 1) for _ in range(rng.randint(1, 12))]
    if rng.random() < 0.9:
        types = [t for t in types if _is_usual(t, serde)] or [Primitive.INT]
    writers = []
    if rng.random() < 0.2:
        formats = [time_format(rng) for _ in range(rng.randint(1, 2))]
        if loose:
            formats = [each for each in formats if re.search("^[^,]*[Hh][^,]*$", each[0])]
        writers = [write for _, write in formats]
        properties |= (
            {"timestamp.formats": ",".join(n.replace(",", "\\,") for n, _ in formats)}
            if formats
            else {}
        )
        types += [Primitive.TIMESTAMP] * 2
    # One bad value fails a whole row, so some tables must be nearly clean to reach the others.
    dirt = rng.choice([0.005, 0.02, 0.1, 0.4])

    def string(rng, text):
        spelt = json.dumps(text, ensure_ascii=False)
        return spelt if rng.random() < 0.8 or not text.isprintable() else json.dumps(text)

    def scalar_text(rng, type_):
        risky = type_ is Primitive.DATE or loose
        make = values.clean if risky and rng.random() > dirt else values.field
        text = make(rng, type_, writers)
        if rng.random() > dirt and type_ in (Primitive.DATE, Primitive.TIMESTAMP):
            text = re.sub("-(29|3[01])", "-28", text)
        return text if rng.random() < dirt else text.encode(errors="replace").decode()

    def members(rng, pairs):
        joint, colon = rng.choice([(",", ":")] * 4 + [(", ", ": "), (" ,\t", " : ")])
        return "{" + joint.join(string(rng, key) + colon + text for key, text in pairs) + "}"

    def keys_for(rng, name, at):
        if rng.random() > dirt / 2 + 0.03:
            return [mappings.get(name, name)]
        others = [
            name,
            name.upper(),
            name.replace("_", "."),
            f"_col{at}",
            str(at),
            "other",
            "_col99",
        ]
        return rng.choices(others, [9, 9, 9, 2, 2, 5, 1], k=rng.choice([0, 1, 1, 2, 3]))

    def write(rng, type_):
        if rng.random() < dirt / 4:
            return rng.choice(_STRAYS + _LOOSE * loose)
        count = rng.choice([0, 1, 2, 3, 14 if rng.random() < 0.1 else 2])
        match type_:
            case ArrayType(element):
                return "[" + ",".join(write(rng, element) for _ in range(count)) + "]"
            case MapType(key, value):
                keys = [scalar_text(rng, key) for _ in range(count + 1)]
                return members(rng, [(rng.choice(keys), write(rng, value)) for _ in range(count)])
            case StructType(fields) if loose and rng.random() < dirt / 4:
                return "[" + ",".join(write(rng, field) for _, field in fields[:count]) + "]"
            case StructType(fields):
                named = [
                    (key, t)
                    for at, (name, t) in enumerate(fields)
                    for key in keys_for(rng, name, at)
                ]
                return members(
                    rng, [(key, write(rng, t)) for key, t in rng.sample(named, len(named))]
                )
            case UnionType():
                return rng.choice(["null"] * 9 + ['{"0":1}'])
            case Primitive.TIMESTAMP if rng.random() < 0.3:
                return rng.choice(_TIMES)
        text = scalar_text(rng, type_)
        bare = _NUMBER.fullmatch(text) or text in ("true", "false")
        return text if bare and rng.random() < 0.8 else string(rng, text)

    row = StructType(tuple(zip(NAMES, types, strict=False)))

    def write_line(rng):
        line = write(rng, row)
        if rng.random() < dirt / 2:
            line = values.mutated(rng, line, [*"{}[]\",:\\ 0e-#;'\t\ufeff", "{}", "//"])
        return re.sub(r"(?<=[eE])([+-]?)\d{4,}", r"\g<1>99", line)

    return serde, dict(row.fields), properties, write_line


def _is_usual(type_, serde):
    """Leaves out what a SerDe refuses, or we decline, so that most tables give rows."""
    odd = (
        {Primitive.BINARY, Primitive.FLOAT, Primitive.DOUBLE}
        if serde is HCatalogJsonSerDe
        else set()
    )
    return serde is JsonSerDe or not any(
        isinstance(part, UnionType) or (isinstance(part, MapType) and odd & set(children(part)))
        for part in walk(type_)
    )


def key_value(rng):
    return _entries(rng, KeyValueSerDe, [" ", " ", "  ", "\t", "\v"], "=")


def columnar_map(rng):
    return _entries(rng, ColumnarMapSerDe, ["\x01"], "\x02")


def _entries(rng, serde, joints, separator):
    names = rng.sample([*NAMES, "straße", "σας", "i̇"], rng.randint(1, 16))
    types = dict.fromkeys(names, Primitive.STRING) | (
        {"n": Primitive.INT} if rng.random() < 0.02 else {}
    )

    def write(rng):
        keys = rng.sample(names, len(names) - (rng.random() < 0.3))
        keys += rng.choices([*names, "other", ""], k=rng.choice([0, 0, 0, 1, 2]))
        entries = [
            rng.choice([key] * 5 + [key.upper()]) + separator + values.field(rng, Primitive.STRING)
            for key in keys
        ]
        line = rng.choice(joints).join(entries)
        return values.mutated(rng, line, [*joints, separator]) if rng.random() < 0.3 else line

    return serde, types, {}, write
