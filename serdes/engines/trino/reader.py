"""How Trino 483 reads a table, through its Hive connector with the default settings."""

from serdes.engines.engine import Engine
from serdes.engines.trino.avro import TrinoAvro
from serdes.engines.trino.casts import cast_rule, epoch_rule, parse_time_rule
from serdes.engines.trino.csv import TrinoCsv
from serdes.engines.trino.delimited import TrinoDelimited
from serdes.engines.trino.files import FILES
from serdes.engines.trino.json import TrinoJson
from serdes.engines.trino.openx import TrinoOpenX
from serdes.engines.trino.orc import TrinoOrc
from serdes.engines.trino.parquet import TrinoParquet
from serdes.engines.trino.partitions import TrinoPartitions, partition_value
from serdes.engines.trino.rcfile import TrinoRcBinary, TrinoRcText
from serdes.engines.trino.regex import TrinoRegex
from serdes.engines.trino.scalars import field_rule, group_rule
from serdes.engines.trino.sql import TrinoTarget
from serdes.formats.serde import SerDe
from serdes.model.cause import Cause
from serdes.values.rules import ValueRules

_SERDES: tuple[type[SerDe], ...] = (
    *(TrinoDelimited, TrinoCsv, TrinoRegex, TrinoJson, TrinoOpenX),
    *(TrinoOrc, TrinoParquet, TrinoAvro, TrinoRcText, TrinoRcBinary),
)
_MESSAGES = {
    Cause.TIME_ADJUSTED: "The date pattern turns {raw} into {value}. A pattern keeps only "
    "milliseconds, and in a view only whole seconds. It can also fill in a missing year, move "
    "the date to fit its month or weekday, and read hh without a as a time before noon (use HH).",
    Cause.JULIAN: "The file was written with the Julian calendar for dates before 15 October "
    "1582. {engine} reads every date as Gregorian, so {value} is some days away from the date "
    "that was written.",
    Cause.READ_AS_OCTAL: "With the OpenX SerDe, {engine} reads a whole number with a leading "
    "zero as octal: {raw} becomes {value}.",
    Cause.UNSUPPORTED_TYPE: "{engine} cannot read a regex group as BINARY, so it aborts the "
    "query. Use STRING.",
    Cause.UNKNOWN_KEY: "A key is _col followed by a number greater than the last field's "
    "position, so {engine} aborts the query.",
    Cause.REFUSED_VALUE: "{engine} cannot read {raw} as {type}, and aborts the query. {accepts}",
}

TRINO = Engine(
    name="trino",
    label="Trino",
    title="Trino 483",
    serdes={each.class_name: each for each in _SERDES},
    values=ValueRules(
        field_rule,
        group_rule,
        cast_rule,
        parse_time_rule,
        epoch_rule,
        partition_value,
        steps_keep_bytes=True,
        translate_needs_utf8=True,
        keeps_micros=False,
    ),
    files=FILES,
    sql=TrinoTarget,
    messages=_MESSAGES,
    partitions=TrinoPartitions(),
)
