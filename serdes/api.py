"""The public API. Import these names from `serdes`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from inspect import signature
from typing import Concatenate, ParamSpec, TypeVar

from serdes.convert.format_comparison import Comparison
from serdes.convert.format_comparison import compare_formats as _compare_formats
from serdes.convert.losses import LossError, Written
from serdes.convert.output_tables import FORMATS, codecs_for
from serdes.convert.output_tables import converted as _converted
from serdes.convert.rewrite import rewrite as _rewrite
from serdes.convert.write_rows import write as _write
from serdes.ddl.columns import parse_columns, parse_type
from serdes.ddl.create_writer import to_ddl
from serdes.ddl.describe_writer import describe
from serdes.ddl.script import Script, parse_ddl, parse_script
from serdes.detect.delimiter_sniffing import Dialect, sniff
from serdes.detect.detection import detect_columns as _detect_columns
from serdes.detect.detection import propose as _propose
from serdes.detect.proposal import Proposal, Question
from serdes.detect.redetection import merge_detected
from serdes.detect.redetection import quick_detect as _quick_detect
from serdes.detect.regex_presets import PRESETS, fixed_width_regex
from serdes.diagnose.check import Check
from serdes.diagnose.repair import Repair
from serdes.diagnose.repair import fix as _fix
from serdes.engines import TARGETS
from serdes.engines.engine import Engine
from serdes.engines.hive.reader import HIVE
from serdes.export.notes import ignored_properties, notes
from serdes.export.script import KIT_PARTS, Kit, export
from serdes.formats import SERDES
from serdes.formats.custom.java_project import java_project
from serdes.formats.serde_change import switch_serde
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
from serdes.pipeline.explanation import Explanation
from serdes.pipeline.explanation import explain as _explain
from serdes.pipeline.inspection import Inspection, inspect
from serdes.pipeline.parser import RowParser
from serdes.pipeline.preview import Preview, PreviewRow
from serdes.pipeline.preview import preview as _preview
from serdes.pipeline.reading import Reading, ReadWarning
from serdes.pipeline.report import Report, count_causes
from serdes.pipeline.report import problem_lines as _problem_lines
from serdes.pipeline.scan import Scan
from serdes.pipeline.scan_plan import Condition, ScanPlan
from serdes.pipeline.trace import Journey
from serdes.pipeline.trace import follow as _follow
from serdes.storage.content import content_problem
from serdes.storage.files import File, Sources, list_files, with_starts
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
    "count",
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
    "merge_detected",
    "notes",
    "parse_columns",
    "parse_ddl",
    "parse_script",
    "parse_type",
    "preview",
    "problem_lines",
    "propose",
    "quick_detect",
    "read",
    "rewrite",
    "sniff",
    "switch_serde",
    "to_ddl",
    "validate",
    "with_properties",
    "write",
]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _as_hive(function: Callable[Concatenate[Engine, _P], _R]) -> Callable[_P, _R]:
    """Inside the library, each function takes its engine first. The public ones read as Hive."""

    @functools.wraps(function)
    def public(*arguments: _P.args, **named: _P.kwargs) -> _R:
        return function(HIVE, *arguments, **named)

    whole = signature(function)
    vars(public)["__signature__"] = whole.replace(parameters=list(whole.parameters.values())[1:])
    public.__module__ = __name__  # So that it can be pickled.
    return public


compare_formats = _as_hive(_compare_formats)
converted = _as_hive(_converted)
detect_columns = _as_hive(_detect_columns)
explain = _as_hive(_explain)
fix = _as_hive(_fix)
follow = _as_hive(_follow)
preview = _as_hive(_preview)
problem_lines = _as_hive(_problem_lines)
propose = _as_hive(_propose)
quick_detect = _as_hive(_quick_detect)
rewrite = _as_hive(_rewrite)
write = _as_hive(_write)


def validate(design: Design) -> None:
    """Raises DesignError if Hive would refuse the design, or PreviewError if it cannot be read."""
    RowParser(HIVE, design)


def count(sources: Sources, design: Design) -> Report:
    """The report of `check` without its findings, which take most of the time on a small file."""
    return count_causes(Scan(sources, RowParser(HIVE, design)))


def read(
    sources: Sources,
    design: Design | None = None,
    *,
    columns: Sequence[str] | None = None,
    limit: int | None = None,
) -> Reading:
    """The rows that Hive returns for the files or folders. With no design, one is detected."""
    files = list_files(sources)
    return Reading(files, RowParser(HIVE, design or detect(files), columns), limit)


def check(
    sources: Sources,
    design: Design | None = None,
    *,
    on_progress: Callable[[Report], None] | None = None,
) -> Report:
    """Counts what Hive would lose or alter, and finds out why. With no design, one is detected.

    `on_progress` gets the report so far after each batch, and can stop the check by raising.
    """
    files = with_starts(list_files(sources))
    proposal = Proposal(design) if design else propose(files)
    report = Check(HIVE, files, proposal.design, on_progress).report()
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
