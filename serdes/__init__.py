"""Reads files as Apache Hive 4.1 does, explains every loss, and writes the DDL.

The names exported here and by `serdes.plugin` are the public API. The other modules are not.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from serdes.advice.comparison import Comparison, compare_formats
from serdes.advice.detection import detect_columns, propose
from serdes.advice.edits import with_properties
from serdes.advice.kit import KIT_PARTS, Kit, export
from serdes.advice.lessons import Lesson, load_lessons
from serdes.advice.notes import ignored_properties, notes
from serdes.advice.presets import PRESETS, fixed_width_regex
from serdes.advice.proposal import Proposal, Question
from serdes.advice.repair import Repair, checked, fix
from serdes.advice.rewrites import rewrite
from serdes.advice.sniffing import Dialect, sniff
from serdes.advice.targets import FORMATS, codecs_for, converted
from serdes.ddl.columns import parse_columns, parse_type
from serdes.ddl.description import describe
from serdes.ddl.hive import to_ddl
from serdes.ddl.script import Script, parse_ddl, parse_script
from serdes.ddl.targets import TARGETS
from serdes.formats import SERDES
from serdes.formats.java_project import java_project
from serdes.model.account import LineKind, SkippedLine
from serdes.model.cause import Cause, Group
from serdes.model.errors import DesignError, InputError, PreviewError, SerdesError, SqlError
from serdes.model.finding import Finding, Fix
from serdes.model.layout import FileLayout, Section
from serdes.model.property import Property
from serdes.model.table import Column, Design, Table
from serdes.model.types import ScalarType
from serdes.model.view import View, ViewColumn
from serdes.pipeline.explanation import Explanation, explain
from serdes.pipeline.inspection import Inspection, inspect
from serdes.pipeline.journey import Journey, follow
from serdes.pipeline.losses import LossError, Written
from serdes.pipeline.preview import Preview, PreviewRow, preview
from serdes.pipeline.reading import Reading, ReadWarning
from serdes.pipeline.report import Report, problem_lines
from serdes.pipeline.skipping import Condition, ScanPlan
from serdes.pipeline.writing import write
from serdes.storage.content import content_problem
from serdes.storage.files import File, Sources, list_files
from serdes.storage.lines import FILE_PROPERTIES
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
    report = checked(files, proposal.design, on_progress)[0]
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
