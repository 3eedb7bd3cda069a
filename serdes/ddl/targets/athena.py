"""Amazon Athena, which takes Hive's DDL and Trino's queries. From its user guide, and not run."""

from collections.abc import Sequence
from dataclasses import replace

from serdes.ddl import hive
from serdes.ddl.targets.hive import Hive
from serdes.ddl.targets.respelling import (
    has_union,
    with_stock_serde,
    with_text_where_needed,
)
from serdes.ddl.targets.trino_sql import TrinoSql
from serdes.formats import SERDES
from serdes.formats.hive_json import HCatalogJsonSerDe
from serdes.formats.open_csv import OpenCSVSerde
from serdes.model.errors import DesignError
from serdes.model.partitions import folder_of
from serdes.model.table import HIVE_JSON, Partition, Table
from serdes.model.types import Primitive


class Athena(TrinoSql, Hive):
    label = "Athena"
    evidence = "Checked against Athena's user guide, and not run."
    alters = ("ADD COLUMNS", "REPLACE COLUMNS", "SET TBL", "SET LOCATION")

    def respelt(self, table: Table) -> Table:
        table = self.of_plain_files(self.without(table, "skew", "constraints"))
        table = with_stock_serde(table, self.notes)
        self.note_odd_names(table)
        if table.serde not in SERDES:
            raise self.refusal(f"{table.serde}: it loads no custom SerDe")
        typed = [column.name for column in table.columns if column.type is not Primitive.STRING]
        if typed and table.serde == OpenCSVSerde.class_name:
            self.notes.append(
                f"Unlike Hive, Athena applies the types of OpenCSVSerde's columns: it fails on "
                f"an empty number, and wants dates as epochs. So these are STRING, as in the "
                f"preview: {', '.join(typed)}."
            )
        table = with_text_where_needed(table, self.notes)
        if any(has_union(column.type) for column in table.columns):
            raise self.refusal("a union", "Convert the files, which makes it a struct.")
        if table.buckets and table.buckets.sorted_by:
            self.notes.append("Athena does not take SORTED BY: left out.")
            table = replace(table, buckets=replace(table.buckets, sorted_by=()))
        if not table.external:
            self.notes.append("Every Athena table is EXTERNAL: DROP TABLE leaves the files.")
        serde = HCatalogJsonSerDe.class_name if table.serde == HIVE_JSON else table.serde
        return replace(table, serde=serde, external=True, location=self._on_s3(table))

    def _on_s3(self, table: Table) -> str:
        scheme, _, rest = table.location.partition("://")
        if scheme in ("s3", "s3a", "s3n"):
            return f"s3://{rest.rstrip('/')}/"
        self.notes.append("Athena reads only S3. Set the LOCATION, which is a stand-in here.")
        return f"s3://your-bucket/{table.name.rpartition('.')[2]}/"

    def create(self, table: Table) -> list[str]:
        # Athena substitutes no variables, and partition projection has ${...} in its templates.
        create = hive.create_table(table).replace("$\\173", "${")
        return [create, *self.add_partitions(table, table.partitions)]

    def add_partitions(self, table: Table, partitions: Sequence[Partition]) -> list[str]:
        def placed(each: Partition) -> Partition:
            if "://" in each.location:
                return replace(each, location=self._on_s3(replace(table, location=each.location)))
            return replace(
                each, location=f"{table.location}{each.location or folder_of(table, each.values)}/"
            )

        return hive.partition_statements(table, list(map(placed, partitions)))

    def find_partitions(self, table: Table) -> list[str]:
        is_projected = table.properties.get("projection.enabled", "").lower() == "true"
        return [] if is_projected else Hive().find_partitions(table)

    def load(self, table: Table, source: str, partition: Partition | None) -> list[str]:
        raise DesignError(
            "Athena has no LOAD DATA. Copy the files to the table's folder.", "target"
        )

    def convert(self, target: Table, source: str) -> list[str]:
        (codec,) = target.table_properties.values()
        codec = "NONE" if codec == "UNCOMPRESSED" else codec
        settings = [f"format = '{target.stored_as}'", f"write_compression = '{codec}'"]
        if folders := ", ".join(self.text(column.name) for column in target.partition_columns):
            settings.append(f"partitioned_by = ARRAY[{folders}]")
            self.notes.append("One CREATE TABLE AS in Athena writes 100 partitions at most.")
        create = f"CREATE TABLE {self.table(target.name)}\nWITH ({', '.join(settings)})"
        return [f"{create}\nAS SELECT * FROM {self.table(source)};\n"]
