"""Random files that Hive's own writers make, and tables that fit them or do not."""

import random
import re
from dataclasses import dataclass, replace

from serdes import Column, Design, SerdesError, Table, to_ddl
from serdes.formats import USUAL_SERDES, open_serde
from serdes.formats.delimited.open_csv import OpenCSVSerde
from serdes.formats.json.hive_json import JsonSerDe
from serdes.formats.rcfile.serde import ColumnarSerDe
from serdes.model.types import ArrayType, MapType, Primitive, StructType, UnionType, children
from tests.oracle.generated.types import random_scalar, random_values

_HADOOP = "org.apache.hadoop.io.compress."
_CODECS = [
    *(_HADOOP + name for name in "DefaultCodec GzipCodec BZip2Codec SnappyCodec Lz4Codec".split()),
    *("io.airlift.compress.lzo.LzoCodec", "io.airlift.compress.zstd.ZstdCodec"),
]
_OUTPUT = "mapreduce.output.fileoutputformat.compress"
_WRITING = {
    "ORC": {
        "orc.compress": "NONE ZLIB SNAPPY LZO LZ4 ZSTD".split(),
        "orc.proleptic.gregorian": ["true", "false"],
    },
    "PARQUET": {
        "parquet.compression": "UNCOMPRESSED SNAPPY GZIP ZSTD".split(),
        "hive.parquet.date.proleptic.gregorian": ["true", "false"],
        "hive.parquet.write.int64.timestamp": ["true", "false", "false"],
        "hive.parquet.timestamp.time.unit": ["micros", "millis", "nanos"],
    },
    "AVRO": {
        _OUTPUT: ["true", "false"],
        "avro.output.codec": "deflate snappy bzip2 zstandard".split(),
        "hive.avro.proleptic.gregorian": ["true", "false"],
    },
    "RCFILE": {
        _OUTPUT: ["true", "false"],
        f"{_OUTPUT}.codec": _CODECS,
        "hive.io.rcfile.record.interval": ["7", "1000"],
    },
    "SEQUENCEFILE": {
        _OUTPUT: ["true", "true", "false"],
        f"{_OUTPUT}.codec": _CODECS,
        f"{_OUTPUT}.type": ["RECORD", "BLOCK"],
    },
}
_READING = {
    "ORC": {
        "orc.schema.evolution.case.sensitive": ["false"],
        "orc.force.positional.evolution.level": ["0", "2", "3"],
    },
    "PARQUET": {"parquet.column.index.access": ["true"]},
}
_OTHER_SERDES = {
    "RCFILE": [ColumnarSerDe.class_name],
    "SEQUENCEFILE": [JsonSerDe.class_name, OpenCSVSerde.class_name],
}
CONTAINERS = ("ORC", "PARQUET", "AVRO") * 3 + ("RCFILE", "RCFILE", "SEQUENCEFILE")
_NAMES = ["a", "b", "Id", "userName", "x_1", "é"]
_NOISE = [*'\n\t\\",\x01 ', "  "]
_TEXTS = [
    *"7 -7 +7 300 1.5 1e3 NaN true 2024-01-05 2023-02-30 1500-03-01 99999999999".split(),
    *(" 7", "7 ", "2024-01-05 10:00", "2024-01-05 10:00:00.5", "2024-01-05 24:00:00"),
]
_ROWS = 25


@dataclass(frozen=True)
class Pair:
    """Rows to store under `written`, with these session settings, and to read under `table`."""

    written: Table
    rows: list
    settings: dict
    table: Table

    def file(self, hive):
        return hive.store(to_ddl(Design(self.written)), self.rows, self.settings)


def generate(seed, containers=CONTAINERS):
    rng = random.Random(seed)
    container = rng.choice(containers)
    serde = rng.choice([USUAL_SERDES[container], *_OTHER_SERDES.get(container, ())])
    blank = Table(name="t", columns=[Column("a", Primitive.INT)], serde=serde, stored_as=container)
    written = _valid(lambda: replace(blank, columns=_columns(_fields(rng, 0, rng.randint(1, 6)))))
    columns = [_values(rng, type_) for type_ in open_serde(written).types]
    settings = {key: rng.choice(values) for key, values in _WRITING[container].items()}
    table = written if rng.random() < 0.3 else _valid(lambda: _changed_table(rng, written))
    return Pair(written, list(map(list, zip(*columns, strict=True))), settings, table)


def _valid(make):
    while True:
        try:
            open_serde(table := make())
        except SerdesError:
            continue
        return table


def _columns(fields):
    return [Column(*field) for field in fields]


def _fields(rng, depth, count):
    return [(name, _type(rng, depth)) for name in rng.sample(_NAMES, count)]


def _type(rng, depth):
    if rng.random() > [0.3, 0.3, 0.2, 0][depth]:
        return Primitive.STRING if rng.random() < 0.1 else random_scalar(rng)
    fields = _fields(rng, depth + 1, rng.randint(1, 3))
    inner = tuple(type_ for _, type_ in fields)
    key = rng.choice([Primitive.STRING, random_scalar(rng)])
    kinds = [
        ArrayType(inner[0]),
        MapType(key, inner[0]),
        StructType(tuple(fields)),
        UnionType(inner),
    ]
    return rng.choices(kinds, [3, 3, 4, 2])[0]


def _values(rng, type_):
    values = random_values(rng, type_, _ROWS, _NOISE)
    if type_ is Primitive.STRING:
        return [rng.choice([value, rng.choice(_TEXTS)]) for value in values]
    return [_storable(value, type_) for value in values]


def _storable(value, type_):
    """Keeps to the years 1 to 9999, and to unions that hold a value."""
    if value is None or not children(type_):
        is_time = type_ in (Primitive.DATE, Primitive.TIMESTAMP)
        return None if is_time and not re.match(r"(?!0000)\d{4}-", value or "") else value
    if isinstance(type_, UnionType):
        held = _storable(value[1], type_.options[value[0]])
        return None if held is None else [value[0], held]
    if isinstance(type_, MapType):
        pairs = ([_storable(k, type_.key), _storable(v, type_.value)] for k, v in value)
        return [pair for pair in pairs if pair[0] is not None]
    types = children(type_) * (len(value) if isinstance(type_, ArrayType) else 1)
    return list(map(_storable, value, types))


def _changed_table(rng, table):
    fields = _changed_fields(rng, [(column.name, column.type) for column in table.columns])
    choices = _READING.get(table.stored_as, {}).items()
    properties = {key: rng.choice(values) for key, values in choices if rng.random() < 0.2}
    return replace(table, columns=_columns(fields), table_properties=properties)


def _changed_fields(rng, fields):
    fields = [
        (name, _changed(rng, type_) if rng.random() < 0.45 else type_) for name, type_ in fields
    ]
    at, roll = rng.randrange(len(fields)), rng.random()
    if roll < 0.1:
        rng.shuffle(fields)
    elif roll < 0.2:
        fields.insert(rng.choice([at, len(fields)]), ("added", _type(rng, 2)))
    elif roll < 0.3 and len(fields) > 1:
        del fields[rng.choice([at, -1])]
    elif roll < 0.45:
        name, type_ = fields[at]
        fields[at] = (rng.choice([name.swapcase(), name.lower(), name + "_", "other"]), type_)
    return fields


def _changed(rng, type_):
    if rng.random() < 0.05:
        return _type(rng, 0)
    match type_:
        case ArrayType(element):
            return ArrayType(_changed(rng, element))
        case MapType(key, value):
            return MapType(rng.choice([key, key, random_scalar(rng)]), _changed(rng, value))
        case StructType(fields):
            return StructType(tuple(_changed_fields(rng, list(fields))))
        case UnionType(options):
            return UnionType(tuple(rng.choice([each, _changed(rng, each)]) for each in options))
    return rng.choice([random_scalar(rng), random_scalar(rng), Primitive.STRING, Primitive.BIGINT])
