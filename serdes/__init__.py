"""Reads files as Apache Hive 4.1 does, explains every loss, and writes the DDL.

The names exported here and by `serdes.plugin` are the public API. The other modules are not.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from serdes.convert.format_comparison import Comparison, compare_formats
from serdes.convert.losses import LossError, Written
from serdes.convert.output_tables import FORMATS, codecs_for, converted
from serdes.convert.rewrite import rewrite
from serdes.convert.writing import write
from serdes.ddl.columns import parse_columns, parse_type
from serdes.ddl.create_writer import to_ddl
from serdes.ddl.describe_writer import describe
from serdes.ddl.script import Script, parse_ddl, parse_script
from serdes.detect.detection import detect_columns, propose
from serdes.detect.presets import PRESETS, fixed_width_regex
from serdes.detect.proposal import Proposal, Question
from serdes.detect.sniffing import Dialect, sniff
from serdes.diagnose.check import check_files
from serdes.diagnose.repair import Repair, fix
from serdes.engines import TARGETS
from serdes.export.notes import ignored_properties, notes
from serdes.export.script import KIT_PARTS, Kit, export
from serdes.formats import SERDES
from serdes.formats.custom.java_project import java_project
from serdes.lessons.loading import Lesson, load_lessons
from serdes.model.account import LineKind, SkippedLine
from serdes.model.cause import Cause, Group
from serdes.model.edits import with_properties
from serdes.model.errors import DesignError, InputError, PreviewError, SerdesError, SqlError
from serdes.model.file_layout import FileLayout, Section
from serdes.model.file_properties import FILE_PROPERTIES
from serdes.model.finding import Finding, Fix
from serdes.model.property import Property
from serdes.model.table import Column, Design, Table
from serdes.model.types import ScalarType
from serdes.model.view import View, ViewColumn
from serdes.pipeline.explanation import Explanation, explain
from serdes.pipeline.inspection import Inspection, inspect
from serdes.pipeline.preview import Preview, PreviewRow, preview
from serdes.pipeline.reading import Reading, ReadWarning
from serdes.pipeline.report import Report, problem_lines
from serdes.pipeline.scan_plan import Condition, ScanPlan
from serdes.pipeline.trace import Journey, follow
from serdes.storage.content import content_problem
from serdes.storage.files import File, Sources, list_files
from serdes.storage.output import WRITTEN_CODECS

__all__ = [
    "FILE_PROPERTIES",
    "FORMATS",
    "KIT_PARTS",
    "PRESETS",
    "SERDES",
    "TARGETS",
    "WRITTEN_CODECS",
    "Cause",
    "Column",
    "Comparison",
    "Condition",
    "Design",
    "DesignError",
    "Dialect",
    "Explanation",
    "File",
    "FileLayout",
    "Finding",
    "Fix",
    "Group",
    "InputError",
    "Inspection",
    "Journey",
    "Kit",
    "Lesson",
    "LineKind",
    "LossError",
    "Preview",
    "PreviewError",
    "PreviewRow",
    "Property",
    "Proposal",
    "Question",
    "ReadWarning",
    "Reading",
    "Repair",
    "Report",
    "ScalarType",
    "ScanPlan",
    "Script",
    "Section",
    "SerdesError",
    "SkippedLine",
    "SqlError",
    "Table",
    "View",
    "ViewColumn",
    "Written",
    "check",
    "codecs_for",
    "compare_formats",
    "content_problem",
    "converted",
    "describe",
    "detect",
    "detect_columns",
    "explain",
    "export",
    "fix",
    "fixed_width_regex",
    "follow",
    "ignored_properties",
    "inspect",
    "java_project",
    "load_lessons",
    "notes",
    "parse_columns",
    "parse_ddl",
    "parse_script",
    "parse_type",
    "preview",
    "problem_lines",
    "propose",
    "read",
    "rewrite",
    "sniff",
    "to_ddl",
    "with_properties",
    "write",
]


def read(
    sources: Sources,
    design: Design | None = None,
    *,
    columns: Sequence[str] | None = None,
    limit: int | None = None,
) -> Reading:
    """The rows that Hive returns for the files or folders. With no design, one is detected."""
    files = list_files(sources)
    return Reading(files, design or detect(files), columns, limit)


def check(
    sources: Sources,
    design: Design | None = None,
    *,
    on_progress: Callable[[Report], None] | None = None,
) -> Report:
    """Counts what Hive would lose or alter, and finds out why. With no design, one is detected.

    `on_progress` gets the report so far after each batch, and can stop the check by raising.
    """
    files = list_files(sources)
    proposal = Proposal(design) if design else propose(files)
    report = check_files(files, proposal.design, on_progress)[0]
    return replace(report, lines_in_doubt=proposal.lines_in_doubt)


def detect(
    sources: Sources,
    *,
    encoding: str | None = None,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    header_lines: int | str | None = None,
    footer_lines: int | str | None = None,
) -> Design:
    """The design that `propose` gives. Raises InputError for files that no design can read."""
    proposal = propose(
        sources,
        encoding=encoding,
        date_order=date_order,
        decimal_mark=decimal_mark,
        header_lines=header_lines,
        footer_lines=footer_lines,
    )
    return proposal.readable_design(list_files(sources)[0].name)
