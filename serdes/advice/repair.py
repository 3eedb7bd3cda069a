"""Checks whole files, and applies fixes until none helps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from serdes.advice.diagnosis import diagnose
from serdes.advice.partitioning import by_storage, lifted, plain_design
from serdes.advice.sample import FarLines, take_sample
from serdes.advice.stored_findings import diagnose_stored, stored_sample, wrong_container
from serdes.formats.lazy_simple import LazySimpleSerDe
from serdes.model.finding import Finding, Fix
from serdes.model.table import SEQUENCEFILE, TEXTFILE, Design
from serdes.pipeline.report import Report, count_causes
from serdes.pipeline.scan import Scan
from serdes.storage.files import File, Sources, list_files
from serdes.storage.lines import Framing
from serdes.storage.records import Records

_MOST_PASSES = 4
_MOST_FIXES = 200

# The findings under any design of the same container, on a sample that was taken once.
Diagnosis = Callable[[Design], Iterator[Finding]]


@dataclass(frozen=True)
class Repair:
    """`applied` has each finding with the fix that was taken. `report` tells what is left."""

    design: Design
    applied: tuple[tuple[Finding, Fix], ...]
    report: Report


def checked(
    files: Sequence[File], design: Design, on_progress: Callable[[Report], None] | None
) -> tuple[Report, Diagnosis]:
    scan = Scan(files, design)
    far = FarLines(keeps_quotes=isinstance(scan.serde, LazySimpleSerDe))
    report = count_causes(scan, on_progress, far)
    far.add_lost(scan.account.lost)

    def between() -> None:
        if on_progress:
            on_progress(report)

    between()
    diagnosis = _diagnosis(scan, design, far, report, between)
    findings = sorted(diagnosis(design), key=lambda each: -each.rows)
    notices = tuple(n for n in report.notices if all(n != each.detail for each in findings))
    return replace(report, findings=tuple(findings), notices=notices), diagnosis


def _diagnosis(
    scan: Scan, design: Design, far: FarLines, report: Report, between: Callable[[], object]
) -> Diagnosis:
    if not design.table.partition_columns:
        return _plain_diagnosis(scan, scan.files, design, far.records, report, between)
    groups = []
    for storage, files in by_storage(scan.files, design.table):
        stored = tuple(scan.part_of(files[0].name).stored_partition_columns.values())
        names, plain = {file.name for file in files}, plain_design(design, storage, stored)
        own = [records for records in far.records if records.file in names]
        groups.append((files, stored, _plain_diagnosis(scan, files, plain, own, report, between)))

    def diagnosis(each: Design) -> Iterator[Finding]:
        for files, stored, plainly in groups:
            ((storage, _),) = by_storage(files[:1], each.table)
            findings = plainly(plain_design(each, storage, stored))
            yield from (lifted(finding, each, storage) for finding in findings)

    return diagnosis


def _plain_diagnosis(
    scan: Scan,
    files: list[File],
    design: Design,
    far: list[Records],
    report: Report,
    between: Callable[[], object],
) -> Diagnosis:
    if design.table.stored_as not in (TEXTFILE, SEQUENCEFILE):
        rows = stored_sample(files, design, far)
        partial = sum(map(len, rows)) < report.records
        return lambda each: diagnose_stored(files, rows, each, partial=partial, between=between)
    is_text = design.table.stored_as == TEXTFILE
    if is_text and (wrong := wrong_container(files, design, report.records)):
        return lambda each: iter([wrong] if each == design else [])
    sample = take_sample(files, Framing.of(design.table).delimiter, far, scan)
    return lambda each: diagnose(sample, each, between)


def fix(sources: Sources, design: Design) -> Repair:
    """Applies the fixes that need no choice and no rewrite, until none helps."""
    files = list_files(sources)
    applied: list[tuple[Finding, Fix]] = []
    report, diagnosis = checked(files, design, None)
    for _ in range(_MOST_PASSES):
        count = len(applied)
        while len(applied) < _MOST_FIXES and (found := _first_fix(diagnosis(design))):
            applied.append(found)
            design = found[1].design
        if len(applied) == count:
            break
        # The new design may meet faults that lie beyond the sample.
        report, diagnosis = checked(files, design, None)
    return Repair(design, tuple(applied), report)


def _first_fix(findings: Iterator[Finding]) -> tuple[Finding, Fix] | None:
    for finding in findings:
        for each in finding.fixes:
            if not each.needs_choice and not each.rewrite:
                return finding, each
    return None
