"""Builds the export script: all the SQL that turns a design's files into a table on one engine."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from serdes.ddl.alter_writer import keep_ownership_settings
from serdes.ddl.create_writer import can_repair, comment_safe
from serdes.detect.file_facts import file_facts
from serdes.engines import ENGINES, TARGETS, engine_named
from serdes.engines.hive.reader import HIVE
from serdes.engines.hive.sql import HiveTarget
from serdes.export.audit_query import Audit
from serdes.export.conversion_table import conversion_table
from serdes.export.differences import Difference, writer_differences
from serdes.export.exported_design import ExportedDesign
from serdes.export.notes import design_notes, ownership_warning
from serdes.export.partition_folders import PartitionFolders
from serdes.formats import SERDES, check_creatable
from serdes.formats.delimited.multi_delimit import ContribMultiDelimitSerDe
from serdes.model.errors import DesignError, SerdesError
from serdes.model.table import Design, Table
from serdes.pipeline.alignment import Side
from serdes.storage.files import File
from serdes.storage.listing import Sources, list_files

# Each part, in the order in which it runs, with what it is.
KIT_PARTS = {
    "table": "CREATE TABLE",
    "alter": "ALTER statements that change the imported table into this one",
    "partitions": "ADD PARTITION for each folder that contains files",
    "repair": "Partition discovery (MSCK REPAIR TABLE)",
    "load": "LOAD DATA",
    "view": "The typed view",
    "convert": "A job that converts the table to ORC, Parquet or Iceberg",
    "audit": "An audit query that counts NULLs and lost values in the whole table",
}
USUAL_PARTS = ("table", "repair", "view")


@dataclass(frozen=True)
class Kit:
    """`statements` pairs a part with SQL. `rows_from` is the table or view with the previewed rows.

    `warnings` say how the SQL, or a later DROP TABLE, would delete or move files. `notes` say
    what the target needs or cannot express. `differences` are where it would read the given files
    differently from the preview, and `checked` says what was examined for those.
    """

    statements: tuple[tuple[str, str], ...]
    rows_from: str
    notes: tuple[str, ...]
    differences: tuple[Difference, ...]
    warnings: tuple[str, ...] = ()
    checked: str = ""
    # The design as the SQL creates it, for this target.
    design: Design = field(kw_only=True, repr=False)
    target: str = field(kw_only=True, default="hive")

    @property
    def sql(self) -> str:
        if self.design.table.kept and self.design.table.kept.is_json:
            return self.design.table.kept.sql  # JSON has no comments.
        remarks = (*self.warnings, *self.notes, *(each.text for each in self.differences))
        return "".join(f"-- {comment_safe(each)}\n" for each in remarks) + "\n".join(
            sql for _, sql in self.statements
        )


def export(
    design: Design,
    target: str = "hive",
    *,
    sources: Sources = (),
    previewed_as: str | None = None,
    parts: Collection[str] = USUAL_PARTS,
    imported: Design | None = None,
    load_from: str = "",
    convert_to: str = "orc",
    codec: str | None = None,
) -> Kit:
    """The SQL for one of the TARGETS. Raises DesignError if it cannot read the table at all.

    The table is adapted so that the target returns the rows that the engine `previewed_as` returns.
    If they are the same engine, it is written as it stands. The default is Hive or, for a table
    that only another engine has, that engine.
    The files in `sources` give the partitions to add, and the values to look for differences in.
    The part "alter" takes the place of "table" and "view", unless it has to be left out.
    """
    for what, given, known in (("target", [target], TARGETS), ("part", parts, KIT_PARTS)):
        for name in set(given) - set(known):
            raise DesignError(
                f"There is no {what} {name!r}. Use one of: {', '.join(known)}.", "target"
            )
    if kept := design.table.kept:
        note = f"This table uses {design.table.serde}. It is exported as written, not translated."
        return Kit(
            (("table", kept.sql),), design.table.name, (note,), (), design=design, target=target
        )
    check_creatable(design.table)
    notes: list[str] = []
    if imported and "alter" in parts:
        design = replace(design, table=keep_ownership_settings(imported.table, design.table, notes))
    owner = next((name for name, e in ENGINES.items() if design.table.serde in e.serdes), "hive")
    builder = _Builder(
        Side(engine_named(previewed_as or owner), design), target, list_files(sources), set(parts)
    )
    kit = builder.kit(imported, load_from, convert_to, codec)
    return replace(kit, notes=(*notes, *kit.notes))


class _Builder:
    def __init__(
        self, previewed: Side, target: str, files: Sequence[File], parts: set[str]
    ) -> None:
        self._previewed, self._target, self._files, self._parts = previewed, target, files, parts
        self._design = design = previewed.design
        self._folders = PartitionFolders(design.table, files)
        self._warnings: list[str] = []
        facts = replace(file_facts(files, design), has_subfolders=self._folders.has_subfolders)
        self._sql = TARGETS[target](facts)
        self._exported = ExportedDesign(previewed, target, self._sql, files)
        self._table, self._view = self._exported.design.table, self._exported.design.view
        if "table" in parts and parts & {"convert", "audit"}:
            parts.add("view")  # The jobs read it.
        self._rows_from = self._view.name if self._view else self._table.name

    @property
    def _has_kept_view(self) -> bool:
        return bool(self._design.view and self._design.view.sql)

    def kit(self, imported: Design | None, load_from: str, to: str, codec: str | None) -> Kit:
        makers: dict[str, Callable[[], list[str]]] = {
            "alter": lambda: self._alter(imported),
            "table": self._create,
            "partitions": self._partitions,
            "repair": self._repair,
            "load": lambda: self._load(load_from),
            "view": self._create_view,
            "convert": lambda: self._convert(to, codec),
            "audit": self._audit,
        }
        made: dict[str, list[str]] = {}
        for part, make in makers.items():
            if part in self._parts and not ("alter" in made and part in ("table", "view")):
                try:
                    made[part] = make()
                except DesignError as error:
                    self._sql.notes.append(f"Left out of the script: {KIT_PARTS[part]}. {error}")
        found, checked = self._exported.differences(
            has_view=bool(made.keys() & {"view", "alter"}) or "table" not in made
        )
        if "convert" in made and isinstance(self._sql, HiveTarget):
            # Files that cannot be read have no values to check.
            with contextlib.suppress(SerdesError):
                found += writer_differences(self._files, self._previewed, to)
        statements = self._with_settings(made)
        on_the_design = design_notes(ENGINES.get(self._target, HIVE), self._exported.design)
        return Kit(
            statements=statements,
            rows_from=self._rows_from,
            notes=tuple(dict.fromkeys([*self._sql.notes, *on_the_design])),
            differences=tuple(found),
            warnings=tuple(filter(None, self._warnings)),
            checked=checked,
            design=self._exported.design,
            target=self._target,
        )

    def _with_settings(self, made: dict[str, list[str]]) -> tuple[tuple[str, str], ...]:
        """Each SET comes once: before the first job that needs it, or else after the table."""
        jobs = [part for part in ("convert", "audit") if part in made]
        settings = [f"{each};\n" for each in self._sql.session_settings(self._table)]
        if settings:
            self._sql.notes.append(
                "A SET statement applies only to the current session. Run it in every session "
                "that queries this table."
            )
        if jobs:
            made[jobs[0]][:0] = settings + [f"{s};\n" for s in self._sql.job_settings(self._table)]
        elif made:
            next(iter(made.values())).extend(settings)
        return tuple((part, sql) for part in KIT_PARTS for sql in made.get(part, ()))

    def _create(self) -> list[str]:
        self._warnings.append(ownership_warning(self._table))
        return self._sql.create(_with_consistent_properties(self._table))

    def _alter(self, imported: Design | None) -> list[str]:
        if not imported:
            raise DesignError(
                "ALTER statements need an imported table to start from, and no table was imported."
            )
        sql, old, new = self._sql, self._exported.other_table(imported.table), self._table
        found = sql.alter(old, new)
        if self._view:
            query = sql.query(self._view, new)
            had = imported.view if imported.view and imported.view.name == self._view.name else None
            # A view holds the types that its table had when it was created.
            if found or not had or sql.query(had, old) != query:
                verb = sql.replace_view if had else "CREATE VIEW"
                found.append(f"{verb} {sql.table(self._view.name)} AS\n{query};\n")
        self._warnings.append(ownership_warning(new))
        if not found:
            sql.notes.append(f"Nothing in {old.name} needs to be altered.")
        return found

    def _partitions(self) -> list[str]:
        return self._sql.add_partitions(self._table, self._folders.unlisted(self._sql.notes))

    def _repair(self) -> list[str]:
        if self._folders.has_upper_case_keys and not self._sql.finds_any_case:
            self._sql.notes.append(
                f"In {self._sql.label}, MSCK REPAIR TABLE can miss a folder whose partition column "
                "is not in lower case. The script therefore adds these partitions one by one."
            )
            return self._partitions()
        if not can_repair(self._table):
            return []
        if self._folders.has_strays and isinstance(self._sql, HiveTarget):
            self._sql.notes.append(
                "MSCK REPAIR TABLE fails on a file that is in no partition's folder. The script "
                "therefore adds the partitions one by one."
            )
            return self._partitions()
        return self._sql.find_partitions(self._table)

    def _load(self, source: str) -> list[str]:
        if not source:
            raise DesignError("Give the folder that currently contains the files.")
        if not self._table.partition_columns:
            found = self._sql.load(self._table, source, None)
        elif not (folders := self._folders.holding_files()):
            raise DesignError(
                "The table is partitioned, so add files that are in partition folders. The "
                "folder names show which partition each file is loaded into."
            )
        else:
            found = [
                sql
                for folder, partition in folders.items()
                for sql in self._sql.load(self._table, f"{source.rstrip('/')}/{folder}", partition)
            ]
        self._warnings.append(
            "LOAD DATA moves the files, so they will no longer be in their original folder."
        )
        return found

    def _create_view(self) -> list[str]:
        view = self._view
        return [self._sql.create_view(view, self._table)] if view else []

    def _check_job(self) -> None:
        """Raises DesignError if no job would read the previewed rows."""
        self._sql.job_settings(self._table)
        if self._view:
            self._sql.query(self._view, self._table)

    def _convert(self, to: str, codec: str | None) -> list[str]:
        if to not in ("orc", "parquet", "iceberg"):
            raise DesignError("A conversion job can write only orc, parquet or iceberg.")
        self._check_job()
        rows = Design(self._as_read(), self._view)
        new = conversion_table(ENGINES.get(self._target, HIVE), rows, to, codec, self._sql.notes)
        job = self._sql.convert_to_iceberg if to == "iceberg" else self._sql.convert
        return job(new, self._rows_from)

    def _as_read(self) -> Table:
        """The exported table, with the types that its view gives back."""
        pairs = zip(self._design.table.columns, self._table.columns, strict=True)
        columns = tuple(a if a.name in self._sql.text_times else b for a, b in pairs)
        return replace(self._table, columns=columns)

    def _audit(self) -> list[str]:
        if self._design.table.serde not in SERDES or self._has_kept_view:
            raise DesignError(
                "An audit query is available only for a table and view that we can preview."
            )
        self._check_job()
        audit = Audit(Design(self._design.table, self._view), self._sql)
        if not audit.raw_table:
            return [audit.query()]
        if not self._table.location:
            raise DesignError(
                "The audit query reads the same files through a raw table, so the table needs a "
                "LOCATION."
            )
        if any(each.storage for each in audit.raw_table.partitions):
            raise DesignError(
                "The audit query reads the same files through a raw table, so all partitions "
                "must have the same storage settings."
            )
        raw_table = replace(
            self._exported.other_table(audit.raw_table), location=self._table.location
        )
        if self._table.serde == ContribMultiDelimitSerDe.class_name:  # Hive 3 has only this name.
            raw_table = replace(raw_table, serde=self._table.serde)
        found = self._sql.find_partitions(raw_table) if can_repair(raw_table) else []
        return [
            *self._sql.create(_with_consistent_properties(raw_table)),
            *found,
            audit.query(),
        ]


def _with_consistent_properties(table: Table) -> Table:
    """Where a key is set twice, a fetch task uses TBLPROPERTIES, and a job SERDEPROPERTIES."""
    if table.partition_columns:
        return table
    pairs = table.serde_properties.items()
    counted = {key: table.table_properties.get(key, value) for key, value in pairs}
    return replace(table, serde_properties=counted)
