"""Spark SQL with Hive support. It has the SerDes of Hive 2.3, and none for JSON."""

from dataclasses import replace

from serdes.ddl import create_writer
from serdes.ddl.stock_serdes import has_union, with_standard_serde, with_text_where_needed
from serdes.ddl.target import Target
from serdes.ddl.time_formats import (
    ISO_8601,
    MILLIS,
    time_formats,
    with_joda_formats,
    with_time_formats,
)
from serdes.formats import SERDES
from serdes.formats.delimited import lazy_simple
from serdes.formats.json.hive_json import HCatalogJsonSerDe
from serdes.formats.json.openx.serde import OpenXJsonSerDe
from serdes.model.file_properties import FILE_PROPERTIES
from serdes.model.partitions import unpartitioned
from serdes.model.table import HIVE_JSON, SEQUENCEFILE, TEXTFILE, Column, Partition, Table
from serdes.model.types import INTEGER_BITS, CharType, Primitive, ScalarType
from serdes.values.encoding import ENCODING

JSON_SERDES = (HIVE_JSON, HCatalogJsonSerDe.class_name, OpenXJsonSerDe.class_name)
# Hive 2 knows this property only by a misspelt name.
_OLD_COLLECTION_DELIM = "colelction.delim"
# Spark refuses these as table properties.
_RESERVED = ("external", "location", "owner", "provider")


class SparkTarget(Target):
    label = "Spark SQL"
    evidence = "This export is tested on Spark 4.3.0."
    alters = ("ADD COLUMNS", "SET SERDE", "SET TBL", "UNSET TBL", "SET LOCATION", "RENAME")

    def cast(self, sql: str, type_: ScalarType) -> str:
        if type_ in INTEGER_BITS:
            # Hive drops a fraction, where Spark would give NULL.
            pattern = self.text(r"^([+-]?\d+)\.\d*$")
            sql = f"regexp_replace(trim({sql}), {pattern}, '$1')"
        if isinstance(type_, CharType):
            # Spark's cast neither cuts nor pads.
            length = type_.length
            return f"rpad({sql}, {length}, ' ')" if type_.padded else f"left({sql}, {length})"
        return f"try_cast({sql} AS {type_})"

    def parsed_time(self, sql: str, pattern: str) -> str:
        return f"date_format(try_to_timestamp({sql}, {self.text(pattern)}), 'yyyy-MM-dd HH:mm:ss')"

    def from_epoch(self, sql: str, *, millis: bool) -> str:
        number = self.cast(sql, Primitive.BIGINT)
        return f"timestamp_millis({number})" if millis else f"from_unixtime({number})"

    def to_supported(self, table: Table) -> Table:
        table = self.require_plain_files(self.without(table, "skew", "constraints"))
        table = with_standard_serde(table, self.notes)
        if table.serde not in SERDES:
            self.notes.append(
                f"Spark needs a jar that contains {table.serde} and is built for Hive 2.3."
            )
        table = with_text_where_needed(table, self.notes)
        if any(has_union(column.type) for column in table.columns):
            raise self.refusal(
                "a UNIONTYPE column", "Convert the files, which changes the union into a struct."
            )
        if table.serde in JSON_SERDES:
            if table.stored_as != TEXTFILE:
                raise self.refusal(f"JSON inside a {table.stored_as}")
            self.notes.append(
                "Spark has no JSON SerDe, so the export uses Spark's own JSON reader (USING "
                "json) instead."
            )
            table = self.without(table, "buckets")
        return replace(table, external=bool(table.location))

    def with_engine_settings(self, table: Table) -> Table:
        if table.serde not in JSON_SERDES:
            return with_joda_formats(table)
        # Its JSON reader takes ISO 8601 by itself.
        is_native = time_formats(table) == [ISO_8601]
        return with_time_formats(table, []) if is_native else self.with_times_as_text(table)

    def formatted_times(self, sql: str, format_: str) -> list[str]:
        if format_ == MILLIS:
            return [self.from_epoch(sql, millis=True)]
        if format_ == ISO_8601:
            return []  # The cast that comes last reads it.
        if format_ == "rfc1123" or "E" in format_:
            return super().formatted_times(sql, format_)
        return [f"try_to_timestamp({sql}, {self.text(format_.replace('u', 'y'))})"]

    def session_settings(self, table: Table) -> list[str]:
        # By default, an object that is read as text keeps the spaces that Hive drops.
        compact = ["SET spark.sql.json.enableExactStringParsing=false"]
        return super().session_settings(table) + (compact if self.facts.json_as_text else [])

    def create(self, table: Table) -> list[str]:
        create = self._json(table) if table.serde in JSON_SERDES else self._with_serde(table)
        return [create, *self.add_partitions(table, table.partitions)]

    def _with_serde(self, table: Table) -> str:
        """Spark drops NULL DEFINED AS, so every setting is written as a property."""
        serde, plain = SERDES.get(table.serde), unpartitioned(table)
        settings = dict(plain.serde_properties)
        if serde and table.stored_as in (TEXTFILE, SEQUENCEFILE, "RCFILE"):
            declared = plain.properties.items()
            settings |= {k: v for k, v in declared if any(p.covers(k) for p in serde.properties)}
        if delimiter := settings.get(lazy_simple.COLLECTION_DELIM.key):
            settings[_OLD_COLLECTION_DELIM] = delimiter
        own = {key: value for key, value in plain.table_properties.items() if key not in settings}
        exported = replace(table, serde_properties=settings, table_properties=own)
        return create_writer.create_table(exported, as_properties=True)

    def _json(self, table: Table) -> str:
        def definition(column: Column) -> str:
            # Spark's JSON reader matches keys in exact case, so a column is named like its key.
            key = self.name(self.facts.spellings.get(column.name, column.name))
            return key + create_writer.column_sql(column).removeprefix(self.name(column.name))

        columns = ",\n".join(
            f"  {definition(c)}" for c in (*table.columns, *table.partition_columns)
        )
        folders = ", ".join(self.name(column.name) for column in table.partition_columns)
        has_encoding = table.serde == HCatalogJsonSerDe.class_name
        encoding = table.properties.get(ENCODING.key, "") if has_encoding else ""
        declared = (*SERDES[table.serde].properties, *FILE_PROPERTIES)
        unread = {key for key in table.properties if any(p.covers(key) for p in declared)}
        unread |= table.serde_properties.keys() | (table.table_properties.keys() & _RESERVED)
        if lost := sorted(unread - {ENCODING.key} if encoding else unread):
            self.notes.append(
                "Spark's JSON reader does not support these properties, so the export leaves "
                f"them out: {', '.join(lost)}."
            )
        own = {key: value for key, value in table.table_properties.items() if key not in unread}
        lines = [
            f"CREATE TABLE {self.table(table.name)} (\n{columns}\n)\nUSING json",
            encoding and f"OPTIONS (encoding {self.text(encoding)}, lineSep '\\n')",
            folders and f"PARTITIONED BY ({folders})",
            table.location and f"LOCATION {self.text(table.location)}",
            table.comment and f"COMMENT {self.text(table.comment)}",
            create_writer.properties_sql("TBLPROPERTIES", own),
        ]
        return "\n".join(filter(None, lines)) + ";\n"

    def own_changes(self, found: list[str], old: Table, new: Table) -> list[str]:
        if old.serde in JSON_SERDES or new.serde in JSON_SERDES:
            for change in (each for each in found if each.startswith("SET SERDE")):
                raise self.cannot_alter(" ".join(change.split()[:2]))
        return super().own_changes(found, old, new)

    def load(self, table: Table, source: str, partition: Partition | None) -> list[str]:
        if table.serde in JSON_SERDES:
            raise self.refusal("JSON files with LOAD DATA", "Copy the files to the table's folder.")
        return super().load(table, source, partition)

    def convert(self, target: Table, source: str) -> list[str]:
        return super().convert(replace(target, external=bool(target.location)), source)
