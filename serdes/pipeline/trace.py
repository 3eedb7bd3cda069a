"""Follows one record through Hive: bytes, record, fields, ObjectInspectors, row, and back."""

import bisect
import codecs
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from serdes.engines.engine import Engine
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.serde import SerDe, Span
from serdes.model.cause import FIRST_FAILURE, WHOLE_ROW, Cause
from serdes.model.errors import DesignError, InputError
from serdes.model.table import TEXTFILE, Design
from serdes.model.types import ArrayType, HiveType, MapType, StructType, UnionType
from serdes.model.view import View
from serdes.pipeline.cause_messages import CAUSE_MESSAGES
from serdes.pipeline.display import as_text, quoted, value_text, visible
from serdes.pipeline.explanation import Explanation, Segment, explained
from serdes.pipeline.parser import RowParser
from serdes.pipeline.preview import PreviewCell, shown_rows
from serdes.pipeline.scan import Scan
from serdes.storage.codecs import Blocks, codec_of
from serdes.storage.files import File
from serdes.storage.lines import Framing
from serdes.storage.listing import Sources, list_files
from serdes.storage.records import Records
from serdes.values.encoding import decode
from serdes.values.output import exact_values

_ITEMS_SHOWN = 5
_LONGEST = 400
_ABSENT = (
    Cause.MISSING_FIELD,
    Cause.ABSENT_GROUP,
    Cause.ABSENT_KEY,
    Cause.ABSENT_COLUMN,
    *WHOLE_ROW,
)
# By whether the engine is a version of Hive.
_INSPECTORS = {
    True: "{engine} does not access the SerDe's row object directly. It asks an ObjectInspector, "
    "of which there are five kinds: primitive, list, map, struct and union.",
    False: "ObjectInspectors describe a row as a tree of primitives, lists, maps and structs. "
    "{engine} has its own types for the same tree.",
}
_LEFT_OUT = {
    "parsed": "{label} is not lazy: it parses every field, whichever columns are selected.",
    "not parsed": "{label} is lazy. It finds where each field begins and ends, and parses a "
    "field only when the query asks for it.",
    "not read": "The file stores each column separately, so a column that is not selected is not "
    "even read.",
}


@dataclass(frozen=True)
class TracedField:
    """`span` counts the file's own bytes in the record. `cell` is None unless it is selected."""

    name: str
    type: HiveType
    span: Span | None
    text: str
    state: str
    cell: PreviewCell | None


@dataclass(frozen=True)
class Inspector:
    """One node of the ObjectInspector tree, with the value that it gives for this record."""

    name: str
    category: str
    type: str
    value: str
    children: tuple["Inspector", ...] = ()


@dataclass(frozen=True)
class Journey:
    """`data` is the record's bytes and `end` what ended it. A row of a columnar file has neither.

    `written` is what `serialize` gives back, made visible, if it gives anything. `sentences` says
    what happens at each of the steps bytes, record, fields, inspectors, row and serialize.
    `viewed` has the typed view's cells, by name, for the selected columns.
    """

    data: bytes
    end: bytes
    offset: int | None
    segments: tuple[Segment, ...]
    fields: tuple[TracedField, ...]
    inspector: Inspector
    written: str | None
    sentences: dict[str, str]
    viewed: tuple[tuple[str, PreviewCell], ...] = ()


def follow(
    engine: Engine,
    sources: Sources,
    design: Design,
    line: int,
    columns: Collection[str] | None = None,
) -> Journey:
    """Follows a line or row of the first file through the table, for a query of these columns."""
    if not (files := list_files(sources)):
        raise InputError("There is no data file in which to follow a record.")
    file = files[0]
    part = RowParser(engine, design.landing).reader_of(file.name)
    plain, serde = Design(part.table), part.serde
    scan = Scan(file, RowParser(engine, plain))
    selected = set(RowParser(engine, plain, list(columns)).names if columns else scan.parser.names)
    one = _record(scan, line)
    batch = scan.parser.parse(one)
    (shown,) = shown_rows(batch)
    values = [exact_values(cells.values, cells.type)[0] for cells in batch.rows.columns]
    data = b"" if one.schema else shown.record
    is_text = part.table.stored_as == TEXTFILE
    offset, end = _place(file, part.framing, line) if is_text else (None, b"")
    text = serde.utf8(data)
    spans = [] if one.schema else serde.locate(text).fields
    fields = tuple(
        TracedField(
            name,
            type_,
            span and _in_the_file(span, data, text, serde),
            quoted(text[slice(*span)]) if span else "",
            _state(cell, span, "parsed" if name in selected else serde.unselected),
            cell if name in selected else None,
        )
        for name, type_, cell, span in itertools.zip_longest(
            scan.parser.names, scan.parser.types, shown.cells, spans
        )
    )
    inspectors = tuple(
        _inspector(field.name, field.type, value if field.cell else ...)
        for field, value in zip(fields, values, strict=True)
    )
    fails = batch.worst_causes()[0] >= FIRST_FAILURE
    written, back = (
        (None, "There is no row to write.") if fails else _serialized(engine, serde, values, data)
    )
    worst = max(range(len(fields)), key=lambda at: (fields[at].cell and shown.cells[at].cause) or 0)
    explanation = explained(engine, plain, one, worst)
    viewed, lost_in_the_view = (
        ((), "") if fails else _through_the_view(engine, design, one, selected)
    )
    reader = serde.label if engine.is_hive else f"{engine.label}'s reader"
    sentences = {
        "bytes": _bytes_sentence(one, offset, len(data)),
        "record": _record_sentence(part.table.stored_as, end),
        "fields": _LEFT_OUT[serde.unselected].format(label=reader),
        "inspectors": _INSPECTORS[engine.is_hive].format(engine=engine.label),
        "row": _row_sentence(explanation, fields[worst].name, lost_in_the_view, design.view),
        "serialize": back,
    }
    root = Inspector("row", "struct", "", "", inspectors)
    return Journey(
        data, end, offset, explanation.segments, fields, root, written, sentences, viewed
    )


def _in_the_file(span: Span, data: bytes, text: bytes, serde: SerDe) -> Span:
    """The SerDe finds a field in `text`, which is the file's `data` turned into UTF-8."""
    if text == data:
        return span

    def characters(end: int) -> int:
        return len(decode(serde.utf8(data[:end])))

    def offset(at: int) -> int:
        # Half a character counts as one more, so the last offset with this count is the right one.
        return bisect.bisect(range(len(data) + 1), len(decode(text[:at])), key=characters) - 1

    return offset(span[0]), offset(span[1])


def _through_the_view(
    engine: Engine, design: Design, one: Records, selected: Collection[str]
) -> tuple[tuple[tuple[str, PreviewCell], ...], str]:
    """The view's cells for the selected columns, and what it loses of them."""
    if not design.view or design.view.sql:
        return (), ""
    rows = list(shown_rows(RowParser(engine, design).parse(one)))
    if not rows:
        return (), "The typed view leaves out this empty row."
    columns, cells = design.view.columns, rows[0].cells
    positions = [at for at, column in enumerate(columns) if column.source in selected]
    viewed = tuple((columns[at].name, cells[at]) for at in positions)
    if rows[0].cause is Cause.FILTERED:
        return viewed, CAUSE_MESSAGES[Cause.FILTERED]
    for at in sorted(positions, key=lambda at: cells[at].cause, reverse=True)[:1]:
        if cells[at].cause.is_problem:
            return viewed, f"In {columns[at].name}: {explained(engine, design, one, at).sentence}"
    return viewed, ""


def _state(cell: PreviewCell, span: Span | None, otherwise: str) -> str:
    if cell.cause >= FIRST_FAILURE and (otherwise == "parsed" or not span):
        return "fails"
    return "absent" if cell.cause in _ABSENT and not span else otherwise


def _record(scan: Scan, line: int) -> Records:
    for records in scan.records():
        at = int(records.lines.searchsorted(line))
        if at < len(records):
            if records.lines[at] == line:
                return records.slice(at, at + 1)
            break
    raise InputError(
        f"{scan.files[0].name} has no record {line:,}. Numbers start at 1, and header and footer "
        "lines are not records."
    )


def _place(file: File, framing: Framing, line: int) -> tuple[int, bytes]:
    """Where the line starts among the file's plain bytes, and what ends it."""
    ends = re.compile(re.escape(framing.delimiter) if framing.delimiter else rb"\r\n|\r|\n")
    offset, rest = 0, b""
    for block in itertools.chain(Blocks(file), [b""]):
        if not offset and not rest and block.startswith(codecs.BOM_UTF8):
            offset, block = len(codecs.BOM_UTF8), block[len(codecs.BOM_UTF8) :]  # Hadoop drops it.
        rest, start = rest + block, 0
        for found in ends.finditer(rest):
            if block and found.end() == len(rest):
                break  # The next block may start with the LF of a CRLF.
            if not (line := line - 1):
                return offset + start, found[0]
            start = found.end()
        offset, rest = offset + start, rest[start:]
    return offset, b""


def _inspector(name: str, type_: HiveType, value: Any) -> Inspector:
    """`...` stands for a value that is not asked for, or not there."""
    has_parts = value is not ... and value is not None
    parts: list[tuple[str, HiveType, Any]]
    match type_:
        case ArrayType(element):
            category, items = "list", value[:_ITEMS_SHOWN] if has_parts else []
            parts = [(f"[{at}]", element, item) for at, item in enumerate(items)]
            parts = parts or [("element", element, ...)]
        case MapType(key, item):
            category, pairs = "map", (value[:_ITEMS_SHOWN] if has_parts else []) or [(..., ...)]
            parts = [each for k, v in pairs for each in (("key", key, k), ("value", item, v))]
        case StructType(fields):
            category = "struct"
            parts = [(n, t, value[at] if has_parts else ...) for at, (n, t) in enumerate(fields)]
        case UnionType(options):
            category, (chosen, held) = "union", value if has_parts else (None, ...)
            parts = [(f"tag {n}", t, held if n == chosen else ...) for n, t in enumerate(options)]
        case _:
            category, parts = "primitive", []
    text = "" if value is ... or (has_parts and parts) else value_text(value, type_, nested=True)
    children = tuple(itertools.starmap(_inspector, parts))
    return Inspector(name, category, "" if parts else str(type_), text, children)


def _serialized(
    engine: Engine, serde: SerDe, values: list[Any], data: bytes
) -> tuple[str | None, str]:
    if isinstance(serde, BinarySerDe):
        return (
            None,
            "An INSERT passes the row to the format's writer, which stores many rows together.",
        )
    try:
        record = serde.write(values)
    except DesignError as error:
        return None, str(error)
    except ValueError as error:
        return None, f"{engine.label} fails to write this row: {error}"
    outcome = (
        "exactly the bytes that were read"
        if record == data
        else "bytes that differ from those read"
    )
    sentence = f"An INSERT of the whole row calls serialize, which gives {outcome}."
    return visible(as_text(record, _LONGEST)), sentence


def _bytes_sentence(one: Records, offset: int | None, size: int) -> str:
    if one.schema:
        return f"{one.place(0)} is stored together with other rows, and has no bytes of its own."
    where = "" if offset is None else f", from offset {offset:,}"
    if offset and one.lines[0] == 1:
        where += ", after the byte order mark"
    if codec := codec_of(one.file):
        where += f" of the data that {codec.name} decompresses"
    return f"{one.place(0)}: {size:,} bytes{where}. They carry no names and no types."


def _record_sentence(stored_as: str, end: bytes) -> str:
    if stored_as != TEXTFILE:
        return (
            f"The InputFormat of {stored_as} decodes the file, and passes one record to the SerDe."
        )
    cut = f"at {quoted(end)}, which it drops" if end else "at the end of the file"
    return (
        f"TextInputFormat knows nothing about columns. It ends the record {cut}, and passes it "
        "to the SerDe."
    )


def _row_sentence(landed: Explanation, name: str, lost_in_the_view: str, view: View | None) -> str:
    lost = f"In {name}: {landed.sentence}" if landed.cause.is_problem else ""
    if lost or lost_in_the_view:
        # The view repeats a loss that it is handed.
        return " ".join(filter(None, dict.fromkeys([lost, lost_in_the_view])))
    if not view:
        return "Each selected field fits its column's type."
    if view.sql:
        return (
            "Each selected field fits its type in the table. What the view does with it is "
            "not shown, because we cannot preview its query."
        )
    return "Each selected field fits its type, in the table and in the typed view."
