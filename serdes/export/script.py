"""Builds the export script: all the SQL that turns a design's files into a table on one engine."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from serdes.ddl.alter_writer import keep_ownership_settings
from serdes.ddl.create_writer import can_repair, comment_safe
from serdes.ddl.target import FileFacts
from serdes.ddl.time_formats import with_time_formats
from serdes.engines import TARGETS
from serdes.export.audit_query import Audit
from serdes.export.conversion_table import conversion_table
from serdes.export.engine_differences import (
    DIFFERENCE_RULES,
    Difference,
    FirstRows,
    differences,
    writer_differences,
)
from serdes.export.notes import design_notes, ownership_warning
from serdes.export.partition_folders import PartitionFolders
from serdes.formats import SERDES, check_creatable
from serdes.model.edits import view_of
from serdes.model.errors import DesignError, SerdesError
from serdes.model.table import Design, Table
from serdes.storage.codecs import codec_of
from serdes.storage.files import File, Sources, list_files

# Each part, in the order in which it runs, with what it is.
KIT_PARTS = {
    "table": "CREATE TABLE",
    "alter": "ALTER statements that change the imported table into this one",
    "partitions": "ADD PARTITION for each folder that contains files",
    "repair": "Partition discovery (MSCK REPAIR TABLE)",
    "load": "LOAD DATA",
    "view": "The typed view",
    "convert": "A job that converts the table to ORC or Parquet",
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

    @property
    def sql(self) -> str:
        remarks = (*self.warnings, *self.notes, *(each.text for each in self.differences))
        return "".join(f"-- {comment_safe(each)}\n" for each in remarks) + "\n".join(
            sql for _, sql in self.statements
        )


def export(
    design: Design,
    target: str = "hive",
    *,
    sources: Sources = (),
    parts: Collection[str] = USUAL_PARTS,
    imported: Design | None = None,
    load_from: str = "",
    convert_to: str = "orc",
    codec: str | None = None,
) -> Kit:
    """The SQL for one of the TARGETS. Raises DesignError if it cannot read the table at all.

    The files in `sources` give the partitions to add, and the values to look for differences in.
    The part "alter" takes the place of "table" and "view", unless it has to be left out.
    """
    for what, given, known in (("target", [target], TARGETS), ("part", parts, KIT_PARTS)):
        for name in set(given) - set(known):
            raise DesignError(
                f"There is no {what} {name!r}. Use one of: {', '.join(known)}.", "target"
            )
    check_creatable(design.table)
    notes: list[str] = []
    if imported and "alter" in parts:
        design = replace(design, table=keep_ownership_settings(imported.table, design.table, notes))
    builder = _Builder(design, target, list_files(sources), set(parts))
    kit = builder.kit(imported, load_from, convert_to, codec)
    return replace(kit, notes=(*notes, *kit.notes))


class _Builder:
    def __init__(self, design: Design, target: str, files: Sequence[File], parts: set[str]) -> None:
        self._design, self._target, self._files, self._parts = design, target, files, parts
        self._folders = PartitionFolders(design.table, files)
        self._warnings: list[str] = []
        self._first_rows, self._unchecked = _first_rows(design, target, files)
        facts = FileFacts(
            has_subfolders=self._folders.has_subfolders,
            has_compressed=any(codec_of(file.name) for file in files),
        )
        if self._first_rows:
            spellings, json_as_text = (
                self._first_rows.spellings(),
                self._first_rows.has_json_as_text(),
            )
            facts = replace(facts, spellings=spellings, json_as_text=json_as_text)
        self._sql = sql = TARGETS[target](facts)
        supported = sql.to_supported(design.table)
        self._table, self._view = sql.with_engine_settings(supported), design.view
        self._engine = (
            DIFFERENCE_RULES[target](supported, facts.spellings) if self._first_rows else None
        )
        self._conditions: list[str] = []
        if self._first_rows and self._engine and target == "spark" and not self._has_kept_view:
            self._conditions = self._first_rows.header_tests(self._engine, sql)
        if self._conditions or sql.text_times:
            self._view = view_of(design)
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
        found = self._differences(has_view=bool(made.keys() & {"view", "alter"}))
        if "convert" in made and self._target == "hive":
            # Files that cannot be read have no values to check.
            with contextlib.suppress(SerdesError):
                found += tuple(writer_differences(self._files, self._design, to))
        return Kit(
            statements=self._with_settings(made),
            rows_from=self._rows_from,
            notes=tuple(dict.fromkeys([*self._sql.notes, *design_notes(self._design)])),
            differences=found,
            warnings=tuple(filter(None, self._warnings)),
            checked=self._checked(found),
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

    def _differences(self, *, has_view: bool) -> tuple[Difference, ...]:
        sql, view, found = self._sql, self._rows_from, []
        if self._first_rows and self._engine:
            skips = bool(self._conditions) and has_view
            try:
                found = differences(self._first_rows, self._engine, sql.label, skips_headers=skips)
            except SerdesError as error:
                self._unchecked = str(error)
        # The engine's own reading of times does not come into play where it gets text.
        found = [each for each in found if each.column not in sql.text_times]
        if self._unchecked:
            sql.notes.append(f"The files were not checked for differences. {self._unchecked}")
        if self._conditions and has_view:
            sql.notes.append(
                f"Spark returns header lines as data rows. Query the view {view} instead, which "
                "filters out the header of these files."
            )
        if sql.text_times and has_view and not self._has_kept_view:
            sql.notes.append(
                f"{sql.label} does not support these timestamp.formats, so these columns are "
                f"exported as STRING: {', '.join(sql.text_times)}. Query the view {view}, which "
                "parses them as timestamps."
            )
        else:
            text = (
                f"{sql.label} returns these timestamps as text, because only a typed view can "
                "parse them."
            )
            found += [Difference(name, f"{name}: {text}") for name in sql.text_times]
        if self._design.view and not has_view and self._engine and "table" in self._parts:
            text = (
                f"The preview shows the rows of the view {view}, but this export does not "
                "include that view."
            )
            found.append(Difference(None, text))
        return tuple(found)

    def _checked(self, found: Sequence[Difference]) -> str:
        if self._target not in DIFFERENCE_RULES:
            return ""
        if self._unchecked or not self._first_rows or not self._first_rows.files:
            reason = (
                self._unchecked or "Add files to see where this engine would return different rows."
            )
            return f"No rows were compared for {self._sql.label}. {reason}"
        count = self._first_rows.count
        rows = f"{count:,} {'row' if count == 1 else 'rows'}"
        extent = f"the first {rows}" if self._first_rows.partial else f"the {rows} of the files"
        verdict = "other differences" if found else "differences"
        unread = " The view's query was not checked." if self._has_kept_view else ""
        return f"We know of no {verdict} from the preview in {extent}.{unread}"

    def _for_engine(self, table: Table) -> Table:
        """Another table for the same engine. The notes on it would repeat those on ours."""
        sql = TARGETS[self._target](self._sql.facts)
        return sql.with_engine_settings(sql.to_supported(table))

    def _create(self) -> list[str]:
        self._warnings.append(ownership_warning(self._table))
        return self._sql.create(_with_consistent_properties(self._table))

    def _alter(self, imported: Design | None) -> list[str]:
        if not imported:
            raise DesignError(
                "ALTER statements need an imported table to start from, and no table was imported."
            )
        sql, old, new = self._sql, self._for_engine(imported.table), self._table
        found = sql.alter(old, new)
        if self._view:
            query = sql.query(self._view, new, self._conditions)
            had = imported.view if imported.view and imported.view.name == self._view.name else None
            # A view holds the types that its table had when it was created.
            if found or not had or sql.query(had, old, self._conditions) != query:
                verb = sql.replace_view if had else "CREATE VIEW"
                found.append(f"{verb} {sql.table(self._view.name)} AS\n{query};\n")
        self._warnings.append(ownership_warning(new))
        if not found:
            sql.notes.append(f"Nothing in {old.name} needs to be altered.")
        return found

    def _partitions(self) -> list[str]:
        return self._sql.add_partitions(self._table, self._folders.unlisted(self._sql.notes))

    def _repair(self) -> list[str]:
        return self._sql.find_partitions(self._table) if can_repair(self._table) else []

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
        return [self._sql.create_view(view, self._table, self._conditions)] if view else []

    def _check_job(self) -> None:
        """Raises DesignError if no job would read the previewed rows."""
        self._sql.job_settings(self._table)
        if self._view:
            self._sql.query(self._view, self._table, self._conditions)

    def _convert(self, to: str, codec: str | None) -> list[str]:
        if to not in ("orc", "parquet"):
            raise DesignError("A conversion job can write only orc or parquet.")
        self._check_job()
        rows = Design(self._as_read(), self._view)
        new = conversion_table(rows, to, codec, self._sql.notes)
        return self._sql.convert(new, self._rows_from)

    def _as_read(self) -> Table:
        """The exported table, with the types that its view gives back, and in Hive's terms."""
        table = TARGETS[self._target](self._sql.facts).to_supported(self._design.table)
        pairs = zip(table.columns, self._table.columns, strict=True)
        columns = tuple(a if a.name in self._sql.text_times else b for a, b in pairs)
        return replace(with_time_formats(table, []), columns=columns, location=self._table.location)

    def _audit(self) -> list[str]:
        if self._design.table.serde not in SERDES or self._has_kept_view:
            raise DesignError(
                "An audit query is available only for a table and view that we can preview."
            )
        self._check_job()
        audit = Audit(Design(self._design.table, self._view), self._sql)
        if not audit.raw_table:
            return [audit.query(())]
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
        raw_table = replace(self._for_engine(audit.raw_table), location=self._table.location)
        found = self._sql.find_partitions(raw_table) if can_repair(raw_table) else []
        return [
            *self._sql.create(_with_consistent_properties(raw_table)),
            *found,
            audit.query(self._conditions),
        ]


def _first_rows(design: Design, target: str, files: Sequence[File]) -> tuple[FirstRows | None, str]:
    """The files' first rows, or else why there are none. Hive needs no comparison."""
    if target not in DIFFERENCE_RULES:
        return None, ""
    if design.table.serde not in SERDES:
        return None, f"We cannot preview tables that use {design.table.serde}."
    try:
        return FirstRows(files, design), ""
    except SerdesError as error:
        return None, str(error)


def _with_consistent_properties(table: Table) -> Table:
    """Where a key is set twice, a fetch task uses TBLPROPERTIES, and a job SERDEPROPERTIES."""
    if table.partition_columns:
        return table
    pairs = table.serde_properties.items()
    counted = {key: table.table_properties.get(key, value) for key, value in pairs}
    return replace(table, serde_properties=counted)
