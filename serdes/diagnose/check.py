"""Checks whole files: counts every cause, and then finds out why."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from serdes.diagnose.binary_findings import diagnose_stored, stored_sample, wrong_container
from serdes.diagnose.findings import diagnose
from serdes.diagnose.partitions import by_storage, for_partitioned_table, plain_design
from serdes.formats.delimited.lazy_simple import LazySimpleSerDe
from serdes.model.finding import Finding
from serdes.model.table import SEQUENCEFILE, TEXTFILE, Design
from serdes.pipeline.report import Report, count_causes
from serdes.pipeline.sample import ProblemLines, take_sample
from serdes.pipeline.scan import Scan
from serdes.storage.files import File
from serdes.storage.lines import Framing
from serdes.storage.records import Records

# The findings under any design of the same container, on a sample that was taken once.
Diagnosis = Callable[[Design], Iterator[Finding]]


def check_files(
    files: Sequence[File], design: Design, on_progress: Callable[[Report], None] | None
) -> tuple[Report, Diagnosis]:
    scan = Scan(files, design)
    far = ProblemLines(keeps_quotes=isinstance(scan.serde, LazySimpleSerDe))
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
    scan: Scan, design: Design, far: ProblemLines, report: Report, between: Callable[[], object]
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
            yield from (for_partitioned_table(finding, each, storage) for finding in findings)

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
