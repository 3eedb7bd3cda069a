"""Hive 4, which the other targets start from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from serdes.ddl import hive
from serdes.ddl.metastore import TRANSACTIONAL
from serdes.ddl.view import HiveSql
from serdes.formats import SERDES
from serdes.formats.multi_delimit import ContribMultiDelimitSerDe, MultiDelimitSerDe
from serdes.model.errors import DesignError
from serdes.model.table import Partition, Table

_CLAUSES = {"buckets": "CLUSTERED BY", "skew": "SKEWED BY", "constraints": "the constraints"}


class Hive(HiveSql):
    """Good for one export. What it cannot express is put in `notes`, or raises DesignError."""

    label: ClassVar[str] = "Hive 4"
    evidence: ClassVar[str] = "This export is tested on Hive 4.1.0."
    # The kinds of ALTER TABLE that it takes in Hive's words, by how they start.
    alters: ClassVar[tuple[str, ...]] = ("",)

    def __init__(self) -> None:
        self.notes: list[str] = []

    def respelt(self, table: Table) -> Table:
        """The Hive table that is nearest to what this engine is given."""
        serde = SERDES.get(table.serde)
        if table.serde == MultiDelimitSerDe.class_name:
            self.notes.append(f"Hive 3.1 names the class {ContribMultiDelimitSerDe.class_name}.")
        unknown = f"{table.serde} is not a SerDe that we know. The cluster needs its jar."
        self.notes += serde.notes(table) if serde else [unknown]
        self.notes += [f"First run: ADD JAR {serde.jar}"] if serde and serde.jar else []
        return serde.for_hive(table) if serde else table

    def create(self, table: Table) -> list[str]:
        return hive.table_statements(table)

    def add_partitions(self, table: Table, partitions: Sequence[Partition]) -> list[str]:
        return hive.partition_statements(table, partitions)

    def find_partitions(self, table: Table) -> list[str]:
        return [f"MSCK REPAIR TABLE {self.table(table.name)};\n"]

    def load(self, table: Table, source: str, partition: Partition | None) -> list[str]:
        self.notes.append("LOAD DATA moves the files: they will be gone from where they are now.")
        into = f" {hive.partition_spec(table, partition)}" if partition else ""
        return [
            f"LOAD DATA INPATH {self.text(source)} INTO TABLE {self.table(table.name)}{into};\n"
        ]

    def convert(self, target: Table, source: str) -> list[str]:
        """Fills a new table of the same columns, whose properties name the codec."""
        folders = ", ".join(self.name(column.name) for column in target.partition_columns)
        settings = ["SET hive.exec.dynamic.partition.mode=nonstrict;\n"] * bool(folders)
        into = self.table(target.name) + f" PARTITION ({folders})" * bool(folders)
        insert = f"INSERT OVERWRITE TABLE {into}\nSELECT * FROM {self.table(source)};\n"
        return [*self.create(target), *settings, insert]

    def refusal(
        self, what: str, remedy: str = "Convert the files to ORC or Parquet."
    ) -> DesignError:
        return DesignError(f"{self.label} cannot read {what}. {remedy}", "target")

    def without(self, table: Table, *clauses: str) -> Table:
        for clause in clauses:
            if vars(table)[clause]:
                self.notes.append(f"{self.label} does not take {_CLAUSES[clause]}: left out.")
        empty: dict[str, Any] = {"buckets": None, "skew": None, "constraints": ()}
        return replace(table, **{clause: empty[clause] for clause in clauses})

    def note_odd_names(self, table: Table) -> None:
        names = (table.name.replace(".", "_"), *(column.name for column in table.columns))
        if odd := [name for name in names if not re.fullmatch(r"\w+", name, re.ASCII)]:
            self.notes.append(
                f"{self.label} may refuse a name of more than ASCII letters, digits and _: "
                f"{', '.join(odd)}."
            )

    def of_plain_files(self, table: Table) -> Table:
        if table.properties.get(TRANSACTIONAL, "").lower() == "true":
            raise self.refusal("a transactional table by this DDL", "Copy it to an external one.")
        for each in table.partitions:
            if each.storage:
                raise DesignError(
                    f"{self.label} cannot be told that a partition is stored otherwise than its "
                    "table. Run the export for Hive on the same metastore, or convert those files.",
                    "target",
                )
        return table
