"""Proposes names, types and a typed view for the fields that a table's SerDe finds."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from serdes.detect import dumps
from serdes.detect.json_schema import allows_type, keyed_fields
from serdes.detect.nesting import nesting_of
from serdes.detect.proposal import Proposal, Question
from serdes.detect.skip_counts import SkippedLines
from serdes.detect.type_inference import Answers, ColumnValues, InferredType, answers_from_data
from serdes.engines.engine import Engine
from serdes.formats import SERDES
from serdes.formats.delimited import lazy_simple
from serdes.formats.keyed import KeyedSerDe
from serdes.formats.regex.serde import RegexSerDe
from serdes.model import edits
from serdes.model.column_names import columns_named
from serdes.model.table import LAZY_SIMPLE, Design, Table
from serdes.model.types import INTEGER_BITS, HiveType, MapType, Primitive
from serdes.model.view import Step
from serdes.pipeline.account.file_edges import EMPTY_LINE, HeaderFooterFinder
from serdes.pipeline.account.misreads import repeated_header
from serdes.pipeline.display import quoted
from serdes.pipeline.fields import as_strings, field_counts, fields, rows_of, usual_width
from serdes.pipeline.sample import Sample
from serdes.values.arrays import mask, matches

_SAMPLE_CELLS = 1_000_000
_QUESTIONS = {
    "date_order": (
        "Is the day or the month first in {}?",
        {"dmy": "Day first", "mdy": "Month first"},
    ),
    "decimal_mark": (
        "Which is the decimal mark in {}?",
        {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    ),
    "century": ("The years in {} have no century, so those dates stay text.", {}),
}


class SampleColumns:
    """A sample's rows, cut into columns of text under a table's settings.

    `keeps` is what stays of the table's own columns: nothing, their "names", or also their "types".
    Without `skipping`, the table's own counts tell which lines are rows.
    """

    def __init__(
        self, sample: Sample, table: Table, keeps: str = "", skipping: SkippedLines | None = None
    ) -> None:
        engine, self.table = sample.engine, table
        framing = engine.files.framing(table)
        self.serde = SERDES[table.serde]
        body = sample.body(framing) & ~sample.maybe_cut
        if skipping and skipping.not_rows is not None:
            body &= ~skipping.not_rows
        records = sample.data.filter(body)
        blank = matches(records, EMPTY_LINE)
        self.has_empty_rows, records = bool(blank.any()), records.filter(~blank)
        if issubclass(self.serde, KeyedSerDe):
            self.columns, texts = keyed_fields(engine, table, records)
        else:
            self.columns = table.columns if keeps == "types" else self.serde.usual_columns
        # Where the columns are known already, only a view can add to their types.
        self.known = bool(self.columns)
        if self.known and not self.serde.by_name:
            texts = _texts_of(engine, replace(table, columns=self.columns), records)
        elif keeps and not self.known:
            self.columns, width = table.columns, len(table.columns)
            texts = fields(engine, table, records[: _SAMPLE_CELLS // width], width)
        elif not self.known:
            width = usual_width(engine, table, records)
            names = skipping.names if skipping else _line_of_names(sample, table, width)
            titles, texts = _cut(engine, table, names, records, width)
            self.columns = columns_named(titles)
        probe = replace(table, columns=self.columns)
        self.reads_types = self.serde.reads_types and allows_type(probe, Primitive.INT)
        self.has_nulls = bool(matches(records, r".*\\N.*").any())
        self.unescaping = _unescaping(table, records, texts)
        self.texts = [
            ColumnValues(engine, text, c.name) for text, c in zip(texts, self.columns, strict=True)
        ]


def _unescaping(
    table: Table, records: pa.BinaryArray, texts: list[pa.BinaryArray]
) -> list[tuple[Step, ...]]:
    """For each column, the steps that read the escapes of a database's dump."""
    if table.serde != LAZY_SIMPLE:
        return [()] * len(texts)
    delimiter = lazy_simple.delimiter_byte(
        lazy_simple.FIELD_DELIM.value(table.properties) or "\x01"
    )
    backslashes = lazy_simple.ESCAPE.key not in table.properties and dumps.has_escapes(
        records, delimiter
    )
    bcp = dumps.is_from_bcp(texts)
    return [dumps.unescaping_steps(column, backslashes=backslashes, bcp=bcp) for column in texts]


def _texts_of(engine: Engine, table: Table, records: pa.BinaryArray) -> list[pa.BinaryArray]:
    """The text of the STRING and whole-number columns. Other columns are typed for good."""
    serde = engine.open_serde(table)
    wanted = [at for at, t in enumerate(serde.types) if t in (Primitive.STRING, *INTEGER_BITS)]
    texts = [pa.array([], pa.binary())] * len(table.columns)
    for at, cells in zip(wanted, serde.read(records, wanted).columns, strict=True):
        texts[at] = cells.raw.filter(cells.values.is_valid())
    return texts


def _line_of_names(sample: Sample, table: Table, width: int) -> bytes | None:
    """Of the lines that the table skips: the one that looks like names, or else the last."""
    count = sample.engine.files.framing(table).header
    if not count or not (sample.line == count).any():
        return None
    lines = sample.of_file(int(sample.file[0]))
    top = HeaderFooterFinder(sample.engine, Design(as_strings(table, width)), known=()).top(lines)
    if top.names_line <= count and top.names:
        count = top.names_line
    elif len(top.header.kinds) == count and not top.names:
        return None  # The skipped lines are titles.
    return next(iter(lines.data.filter(lines.lines == count).to_pylist()), None)


def _cut(
    engine: Engine, table: Table, names: bytes | None, records: pa.BinaryArray, width: int
) -> tuple[list[str], list[pa.BinaryArray]]:
    titles = []
    if names is not None:
        width = max(width, *field_counts(engine, table, pa.array([names])))
        titles = rows_of(engine, table, pa.array([names]), width)[0]
    titles += [""] * (width - len(titles))
    columns = fields(engine, table, records[: _SAMPLE_CELLS // width], width)
    # A header that comes again gets a finding, and says nothing about the types.
    if (again := repeated_header(titles, columns)).any():
        columns = [column.filter(~again) for column in columns]
    if width > 1 and not issubclass(SERDES[table.serde], RegexSerDe):
        # A line with no delimiter, such as a remark, is no evidence of the first column's type.
        columns[0] = columns[0].filter(
            mask(columns[1].is_valid()) | matches(columns[0], r"-?[\d.]+")
        )
        while (
            len(records) and len(titles) > 1 and not titles[-1] and not any(columns[-1].to_pylist())
        ):
            del titles[-1], columns[-1]  # Each line ends in a delimiter.
    return titles, columns


def null_markers(cut: SampleColumns) -> set[str]:
    """The words that stand among typed values, and so mean NULL in this file."""
    return {word for texts in cut.texts if texts.lossless for word in texts.null_words}


def propose_columns(cut: SampleColumns, answers: Answers, *, with_view: bool = True) -> Proposal:
    """The cut's table with the types that its SerDe reads, and a view if it needs one for more."""
    shown = {**answers_from_data(cut.texts), **answers}
    markers = () if cut.known else null_markers(cut)
    fits = [t.fit(answers if t.always_has_three_decimals else shown, markers) for t in cut.texts]
    fits = [
        replace(fit, steps=fit.steps + steps, native=False)
        if steps and fit.type is Primitive.STRING
        else fit
        for fit, steps in zip(fits, cut.unescaping, strict=True)
    ]
    types = [_native_type(cut, at, fit) for at, fit in enumerate(fits)]
    columns = tuple(replace(c, type=t) for c, t in zip(cut.columns, types, strict=True))
    design = Design(replace(cut.table, columns=columns))
    questions = tuple(_questions(cut, fits))
    in_view = {
        column.name: fit
        for column, fit in zip(columns, fits, strict=True)
        if _needs_view(cut, column.type, fit)
    }
    reasons = tuple(_why_text(cut, fits))
    if not with_view or not (in_view or cut.has_empty_rows):
        return Proposal(design, reasons, questions)
    landed = (
        in_view
        if cut.known
        else {
            c.name: fit
            for c, fit in zip(columns, fits, strict=True)
            if c.type in (fit.type, Primitive.STRING)
        }
    )
    design = edits.through_view(design, {name: (f.steps, f.type) for name, f in landed.items()})
    if cut.has_empty_rows:
        design = edits.without_empty_rows(design)
    return Proposal(design, (*reasons, *_why_a_view(cut, in_view)), questions)


def _native_type(cut: SampleColumns, at: int, fit: InferredType) -> HiveType:
    if cut.known:
        return cut.columns[at].type
    if lazy_simple.COLLECTION_DELIM in cut.serde.properties:
        marks = (
            p.value(cut.table.properties)[:1]
            for p in (lazy_simple.COLLECTION_DELIM, lazy_simple.MAPKEY_DELIM)
        )
        if nesting := nesting_of(cut.texts[at], *marks):
            return nesting.type
    return fit.type if fit.native and cut.reads_types else Primitive.STRING


def _needs_view(cut: SampleColumns, type_: HiveType, fit: InferredType) -> bool:
    if not cut.known:
        return type_ is Primitive.STRING and bool(fit.steps or fit.type is not Primitive.STRING)
    if not cut.reads_types:
        return bool(fit.steps or fit.type is not Primitive.STRING)
    # Where a format has types of its own, text stays text, unless it is a time.
    return fit.type in (Primitive.DATE, Primitive.TIMESTAMP)


def _why_text(cut: SampleColumns, fits: list[InferredType]) -> Iterator[str]:
    """Names the value that keeps a column of numbers or dates from its type."""
    lossy = []
    if merged := [f"{texts.name} ({texts.merged})" for texts in cut.texts if texts.merged]:
        yield why_not_numbers(merged)
    for texts, fit in zip(cut.texts, fits, strict=True):
        if fit.type is Primitive.STRING and not fit.doubt and not cut.known:
            plain = matches(texts.values, r"-?(0|[1-9]\d*)(\.\d+)?|\d{4}-\d\d-\d\d[ \d:.]*")
            if len(plain) > plain.sum() > len(plain) / 2:
                lossy.append(f"{texts.name} ({quoted(texts.values.filter(~plain)[0].as_py())})")
    maps = [column.name for column in cut.columns if isinstance(column.type, MapType)]
    if maps and cut.serde.by_name:
        yield (
            "These objects are maps, because their keys vary, or cannot all be the names of "
            f"a struct's fields: {_listed(maps)}."
        )
    if lossy:
        yield f"A type would lose some values, so these stay STRING: {_listed(lossy)}."


def why_not_numbers(columns: list[str]) -> str:
    return (
        f"As numbers, different texts would become equal, so these stay STRING: {_listed(columns)}."
    )


def _why_a_view(cut: SampleColumns, in_view: dict[str, InferredType]) -> Iterator[str]:
    stepped = [
        f"{name} ({', '.join(map(str, f.steps))})"
        for name, f in in_view.items()
        if f.steps and not f.native
    ]
    if in_view and not cut.reads_types:
        yield f"{cut.serde.label} reads only STRING, so a view gives the columns their types."
    if stepped:
        yield f"A view converts the values that the SerDe cannot read: {_listed(stepped)}."
    elif in_view and cut.reads_types:
        yield f"A view casts the values that the SerDe cannot read: {_listed(list(in_view))}."
    if cut.has_empty_rows:
        yield "A table returns empty lines as rows, so a view drops them."


def _questions(cut: SampleColumns, fits: list[InferredType]) -> Iterator[Question]:
    has_commas = answers_from_data(cut.texts).get("decimal_mark") == ","
    semicolons = has_commas or ";" in cut.table.serde_properties.values()
    for key, (text, options) in _QUESTIONS.items():
        # Hive's own reading of 1.234 is in doubt only where files are saved with decimal commas.
        doubted = [
            texts
            for texts, fit in zip(cut.texts, fits, strict=True)
            if fit.doubt == key and (fit.type is Primitive.STRING or semicolons)
        ]
        if doubted:
            where = _listed([f'{texts.name} ("{texts.some[-1]}")' for texts in doubted])
            is_typed = any(fit.doubt == key and fit.type is not Primitive.STRING for fit in fits)
            assumed = " A point is assumed." if is_typed else " Until you answer, they stay text."
            yield Question(key, text.format(where) + (assumed if options else ""), options)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:5]) + (f" and {len(items) - 5} more" if len(items) > 5 else "")
