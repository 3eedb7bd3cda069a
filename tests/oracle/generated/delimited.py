"""Tables and lines for the SerDes that cut at delimiters."""

from serdes.formats.custom.proposed import CsvTextSerDe, TsvTextSerDe
from serdes.formats.delimited.lazy_simple import LazySimpleSerDe, delimiter_byte
from serdes.formats.delimited.multi_delimit import ContribMultiDelimitSerDe, MultiDelimitSerDe
from serdes.formats.delimited.open_csv import OpenCSVSerde
from serdes.model.types import (
    ArrayType,
    MapType,
    Primitive,
    StructType,
    UnionType,
)
from tests.oracle.generated import values
from tests.oracle.generated.time_formats import time_format
from tests.oracle.generated.types import random_type

DELIMITER_KEYS = ("field.delim", "collection.delim", "mapkey.delim")
_CLEAR = [*"|;~#=&\x1c\x1d", "30", "-2", "@@", "^A", "\xfd"]
CLASHING = [*",,\t:: \x01\x02\x03'\"\\/-.§\0", "1", "9", "", "254"]
_LONG = ["||", "~|~", "|^|", "þ", "→→", "@@@", "|", "$1", ".*", "\\|", "\t\t", "<>", "126"]


def lazy_simple(rng, serde=LazySimpleSerDe):
    properties, time_writers = {}, []
    # Delimiters that clash with each other or with the values shift every field, so that few
    # reach their type's rule. Most tables get ones that do not.
    delimiters = rng.sample(CLASHING if rng.random() < 0.2 else _CLEAR, 3)
    for key, value in zip(DELIMITER_KEYS, delimiters, strict=True):
        if rng.random() < 0.7:
            properties[key] = value
    options = {
        "escape.delim": (0.35, ["\\"] * 6 + ["^", "", ",", "n"]),
        "serialization.null.format": (0.35, ["", "", "NULL", "null", "-", "é", "0"]),
        "serialization.last.column.takes.rest": (0.15, ["true", "TRUE", "1"]),
        "hive.serialization.extend.nesting.levels": (0.3, ["true"]),
        "serialization.escape.crlf": (0.3, ["true"]),
        "serialization.format": (0.03, [",", "9"]),
    }
    properties |= {
        key: rng.choice(some) for key, (odds, some) in options.items() if rng.random() < odds
    }
    types = [random_type(rng, 0) for _ in range(rng.randint(1, 14))]
    if rng.random() < 0.3:
        formats = [time_format(rng) for _ in range(rng.randint(1, 3))]
        properties["timestamp.formats"] = ",".join(name.replace(",", "\\,") for name, _ in formats)
        time_writers = [write for _, write in formats]
        types += [Primitive.TIMESTAMP] * 3
    written = [properties.get(key) for key in DELIMITER_KEYS]
    written[0] = properties.get("field.delim", properties.get("serialization.format"))
    separators = [
        delimiter_byte(value or default).decode("utf-8", "surrogateescape")
        for value, default in zip(written, "\x01\x02\x03", strict=True)
    ] + [chr(code) for code in (4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18)]
    if issubclass(serde, MultiDelimitSerDe):
        separators[0] = properties["field.delim"] = rng.choice(_LONG)
    elif issubclass(serde, CsvTextSerDe):
        separators[:3] = serde.delimiter, "\x02", "\x03"
    escape = properties.get("escape.delim") or "\\"

    def write(rng, type_, level):
        separator = separators[level]
        if level and rng.random() < 0.06:
            return rng.choice([properties.get("serialization.null.format", "\\N")] * 2 + [""])
        count = rng.choice([0, 1, 2, 2, 3])
        match type_:
            case ArrayType(element):
                return separator.join(write(rng, element, level + 1) for _ in range(count))
            case MapType(key, value):
                some_keys = [write(rng, key, level + 2) for _ in range(3)]
                return separator.join(
                    rng.choice(some_keys)
                    + (separators[level + 1] + write(rng, value, level + 2)) * (rng.random() < 0.9)
                    for _ in range(count)
                )
            case StructType(fields):
                parts = [write(rng, field, level + 1) for _, field in fields] + ["extra", ""]
                return separator.join(parts[: len(fields) + rng.choice([0] * 20 + [-2, -1, 1, 2])])
            case UnionType(choices):
                tag = rng.randrange(len(choices))
                written = rng.choice([str(tag)] * 40 + ["", "9", "x", "0.5", "-0", escape + "00"])
                return written + separator + write(rng, choices[tag], level + 1)
        text = values.field(rng, type_, time_writers)
        if rng.random() < 0.04:
            text = values.mutated(
                rng, text, [escape + each for each in [*separators[:3], escape, "n", "r", ""]]
            )
        return text

    row = StructType(tuple((f"c{at}", type_) for at, type_ in enumerate(types)))
    return serde, types, properties, lambda rng: write(rng, row, 0)


def open_csv(rng):
    options = {
        "separatorChar": [*",,;|\t§ *", "||", "\0"],
        "quoteChar": [*"\"\"\"'''«|$^\0]}*"],
        "applyQuotesToAll": ["false", "true"],
        "escapeChar": [*'\\\\"\0\0^é'],
    }
    properties = {key: rng.choice(some) for key, some in options.items() if rng.random() < 0.5}
    separator = properties.get("separatorChar", ",")[0]
    quote, escape = properties.get("quoteChar", '"'), properties.get("escapeChar", "\\")
    types = [random_type(rng, 2) for _ in range(rng.randint(1, 8))]

    def cell(rng):
        text = values.field(rng, rng.choice([Primitive.STRING, Primitive.INT]))
        if rng.random() < 0.4:
            text = values.mutated(rng, text, [separator, quote, " "])
            text = quote + text.replace(quote, rng.choice([quote, quote, escape]) + quote) + quote
        if rng.random() < 0.1:
            text = values.mutated(
                rng, text, [quote, quote * 2, escape, escape + separator, " ", "\u2003"]
            )
        return text

    def write(rng):
        return separator.join(cell(rng) for _ in range(len(types) + rng.choice([0] * 8 + [-1, 1])))

    return OpenCSVSerde, types, properties, write


def multi_delimit(rng):
    return lazy_simple(rng, rng.choice([MultiDelimitSerDe, ContribMultiDelimitSerDe]))


def proposed_text(rng):
    return lazy_simple(rng, rng.choice([CsvTextSerDe, TsvTextSerDe]))
