"""Spark's own ORC reader, which it also uses for a table that is STORED AS ORC."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from serdes.formats.binary import conversions as to
from serdes.formats.binary import readers
from serdes.formats.binary.conversions import Conversion, chain
from serdes.formats.binary.readers import ColumnReader
from serdes.formats.orc import serde as hive
from serdes.formats.orc.conversions import conversion
from serdes.formats.spark.columnar import ColumnarReader, as_if_gregorian, in_whole_micros
from serdes.formats.spark.nested import check_field_names
from serdes.formats.spark.source import PACKAGE, DataSource
from serdes.model.binary_schema import UNION, Calendar, FileSchema, FileType
from serdes.model.cause import Cause
from serdes.model.property import Property
from serdes.model.table import Table
from serdes.model.types import CharType, Primitive, ScalarType
from serdes.values.arrays import Causes
from serdes.values.calendar import (
    FIRST_GREGORIAN_DAY,
    SECONDS_PER_DAY,
    civil_date,
    julian_epoch_day,
)
from serdes.values.rule import Parsed, rejected
from serdes.values.spark.scalars import text_rule

BY_POSITION = Property(
    key="orc.force.positional.evolution",
    label="Match columns by position",
    help="Matches columns by position instead of by name.",
    control="flag",
    default="false",
)
_TIMES = (Primitive.DATE, Primitive.TIMESTAMP)
_POSITION_RULE = "Spark matches the columns of this ORC file by position."


class SparkOrc(ColumnarReader, hive.OrcSerde):
    format_name = "ORC"

    def __init__(self, table: Table) -> None:
        super().__init__(replace(table, table_properties={}, serde_properties={}))
        self.table = table

    def match(self, schema: FileSchema) -> list[ColumnReader]:
        root = schema.root
        if schema.calendar is Calendar.UNNAMED and hive.GREGORIAN.is_on(self.table.properties):
            schema = replace(schema, calendar=Calendar.GREGORIAN)
        if any(stored.kind == UNION for stored in root.walk()):
            return self.failing("Spark cannot read an ORC file that has a union in any column.")
        has_names = not all(part.name.startswith("_col") for part in root.parts)
        if has_names and not BY_POSITION.is_on(self.table.properties):
            return super().match(schema)
        if len(root.parts) > len(self.types):
            return self.failing(f"{_POSITION_RULE} The file has more columns than the table.")
        columns = dict(zip(self.names, self.types, strict=True))
        return readers.by_position(root, columns, partial(self.column, schema), _POSITION_RULE)

    def scalar_conversion(
        self, stored: FileType, type_: ScalarType, schema: FileSchema
    ) -> Conversion | None:
        if isinstance(type_, CharType):
            text = self.scalar_conversion(stored, Primitive.STRING, schema)
            return text and chain(text, to.by_rule(text_rule(type_)))
        if stored.scalar in _TIMES and type_ not in (*_TIMES, Primitive.STRING):
            # ORC converts from the value as it is in Java's old calendar.
            convert = conversion(stored, type_, Calendar.GREGORIAN)
            if convert and schema.calendar is Calendar.GREGORIAN:
                return chain(to.from_calendar(Calendar.UNNAMED, _in_old_calendar), convert)
            return convert and chain(as_if_gregorian, convert)
        convert = conversion(stored, type_, schema.calendar)
        if convert and type_ is Primitive.TIMESTAMP and to.is_text(stored.scalar):
            convert = chain(to.each(Primitive.STRING, _before_hour_24), convert)
        is_time_as_text = stored.scalar in _TIMES and type_ is Primitive.STRING
        if convert and is_time_as_text and schema.calendar is Calendar.GREGORIAN:
            return chain(partial(_out_of_the_gap, stored.scalar), convert)
        if convert and type_ in _TIMES:
            if schema.calendar is Calendar.GREGORIAN:
                convert = chain(convert, partial(_out_of_the_gap, type_))
            return chain(convert, in_whole_micros) if type_ is Primitive.TIMESTAMP else convert
        return convert


def _before_hour_24(text: bytes) -> Parsed:
    return rejected(text) if b" 24:" in text else (text, Cause.NONE)


def _in_old_calendar(days: int) -> int:
    return julian_epoch_day(*civil_date(days))


def _out_of_the_gap(type_: ScalarType | None, values: pa.Array) -> tuple[pa.Array, Causes]:
    """The value passes through Java's old calendar, which has no 5 to 14 October 1582."""
    is_time = type_ is Primitive.TIMESTAMP
    days = (
        values.field(0).to_numpy() // SECONDS_PER_DAY
        if is_time
        else values.view(pa.int32()).to_numpy()
    )
    in_gap = (days >= FIRST_GREGORIAN_DAY - 10) & (days < FIRST_GREGORIAN_DAY)
    causes = in_gap * np.uint8(Cause.JULIAN)
    if not is_time:
        return pa.array(days + np.int32(10) * in_gap, pa.date32()), causes
    seconds = values.field(0).to_numpy() + 10 * SECONDS_PER_DAY * in_gap
    return to.timestamps(seconds, values.field(1)), causes


class OrcFileFormat(DataSource, SparkOrc):
    class_name = PACKAGE + "orc.OrcFileFormat"
    provider = "orc"
    label = "Spark ORC"
    summary = (
        "Spark's own ORC reader (USING orc). It matches columns by name, ignoring letter case. "
        "Only Spark has it."
    )
    properties = (BY_POSITION,)

    def __init__(self, table: Table) -> None:
        self.check(table)
        check_field_names(table)
        super().__init__(table)

    @classmethod
    def for_hive(cls, table: Table) -> Table:
        levels = "1" if BY_POSITION.is_on(table.properties) else "0"
        by_name = {hive.POSITIONAL_LEVELS.key: levels, hive.CASE_SENSITIVE.key: "false"}
        own = {**table.table_properties, **by_name}
        return replace(
            table, serde=hive.OrcSerde.class_name, serde_properties={}, table_properties=own
        )
