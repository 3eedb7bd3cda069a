"""The types and view steps to try on a column that loses values, the smallest change first."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa

from serdes.detect.date_formats import time_candidates
from serdes.detect.json_schema import keyed_fields
from serdes.detect.parse_candidates import (
    ParseCandidate,
    affix_steps,
    boolean_candidates,
    number_candidates,
)
from serdes.detect.scalar_types import narrowest_number
from serdes.detect.type_inference import Answers, ColumnValues, answers_from_data
from serdes.diagnose.candidates.nested_types import losing_types, with_types_of
from serdes.diagnose.candidates.schemas import stored_columns
from serdes.diagnose.trial import Trial
from serdes.formats.keyed import KeyedSerDe
from serdes.model import edits
from serdes.model.cause import Cause
from serdes.model.errors import SerdesError
from serdes.model.table import Design
from serdes.model.types import (
    INTEGER_BITS,
    MAX_PRECISION,
    CharType,
    DecimalType,
    HiveType,
    Primitive,
    ScalarType,
    is_number,
    transformed,
)
from serdes.model.view import FromEpoch, NullIf, Step, Trim
from serdes.values.arrays import Mask, matches, spread
from serdes.values.rule import Cells
from serdes.values.view_steps import through_steps

_TIMES = (Primitive.DATE, Primitive.TIMESTAMP)
_CHOICES = {
    "dmy": "day first",
    "mdy": "month first",
    ".": "commas for thousands",
    ",": "a decimal comma",
}
# 1.200 may be twelve hundred.
_MAYBE_THOUSANDS = r" *-?[1-9]\d{0,2}\.\d{3} *"
_PLAIN_NUMBER = r"-?(0|[1-9]\d*)(\.\d+)?"


@dataclass(frozen=True)
class ColumnEdit:
    """With `steps`, even none, the column is `landed` as another type and typed in the view.

    It `keeps_kind` if numbers stay numbers, and times stay times. It may change the values that
    were read without a problem only in the lines of `may_change`.
    """

    name: str
    label: str
    type: HiveType
    steps: tuple[Step, ...] | None = None
    landed: ScalarType = Primitive.STRING
    keeps_kind: bool = True
    needs_choice: bool = False
    may_change: Mask | None = field(default=None, compare=False)


def with_column_edits(design: Design, chosen: Sequence[ColumnEdit]) -> Design:
    design = edits.with_types(design, {e.name: e.type for e in chosen if e.steps is None})
    readings = {
        e.name: (e.steps, e.type)
        for e in chosen
        if e.steps is not None and isinstance(e.type, ScalarType)
    }
    if not readings:
        return design
    design, viewed = edits.through_view(design, readings), edits.viewed_columns(design)
    landed = {viewed[e.name].source: e.landed for e in chosen if e.landed is not Primitive.STRING}
    return (
        replace(design, table=edits.with_types(design.landing, landed).table) if landed else design
    )


def column_edits(trial: Trial, lines: Mapping[str, Mask]) -> dict[str, Iterator[ColumnEdit]]:
    """The edits are made only as they are asked for, because the first one is usually right."""
    shared = _Columns(trial, list(lines))
    types = edits.intended_types(trial.design)
    return {n: _without_repeats(shared.edits(n, own), types[n]) for n, own in lines.items()}


def _without_repeats(found: Iterator[ColumnEdit], own: HiveType) -> Iterator[ColumnEdit]:
    seen: set[object] = {(own, None)}
    with contextlib.suppress(SerdesError):
        for edit in found:
            if (key := (edit.type, edit.steps)) not in seen:
                seen.add(key)
                yield edit


def _retyped(
    name: str, type_: HiveType, *, keeps_kind: bool = True, needs_choice: bool = False
) -> ColumnEdit:
    label = f"Make {name} {type_}".replace("`", "")
    return ColumnEdit(name, label, type_, keeps_kind=keeps_kind, needs_choice=needs_choice)


class _Columns:
    """What the columns' edits share, such as the date order that one of them settles."""

    def __init__(self, trial: Trial, names: list[str]) -> None:
        self._trial, self._names = trial, names
        self._types, self._viewed = (
            edits.intended_types(trial.design),
            edits.viewed_columns(trial.design),
        )

    def edits(self, name: str, lines: Mask) -> Iterator[ColumnEdit]:
        trial, type_ = self._trial, self._types[name]
        if not trial.is_text:
            yield from self._as_stored(name)
            return
        causes = trial.causes[name][lines]
        if (causes == Cause.MISSING_FIELD).all() and isinstance(type_, ScalarType):
            return  # No type gives a line another field.
        if (causes == Cause.ZERO_DROPPED).all():
            codes = losing_types(trial.cells[name])
            yield _retyped(name, _with_leaves(type_, codes, lambda _: Primitive.STRING))
        elif not isinstance(type_, ScalarType):
            yield from self._nested(name)
        else:
            yield from self._scalar(name, type_, lines)
        if type_ is not Primitive.STRING:
            yield _retyped(name, Primitive.STRING, keeps_kind=False)

    def _as_stored(self, name: str) -> Iterator[ColumnEdit]:
        own, source = self._types[name], self._viewed[name].source
        if self._viewed[name].type:
            yield from (
                self._scalar(name, own, self._trial.shown) if isinstance(own, ScalarType) else ()
            )
        elif stored := self._stored.get(source):
            if own in _TIMES and stored is Primitive.BIGINT:
                yield from self._epochs(name)
            wrong = losing_types(self._trial.cells[name])
            yield _retyped(name, with_types_of(own, stored, wrong.__contains__))
            yield _retyped(name, stored)

    @cached_property
    def _stored(self) -> dict[str, HiveType]:
        trial = self._trial
        if not trial.is_text:
            return {name: column.type for name, column in stored_columns(trial).items()}
        if not isinstance(trial.serde, KeyedSerDe):
            return {}
        found = keyed_fields(trial.engine, trial.table, trial.sample.data.filter(trial.body))[0]
        return {column.name: column.type for column in found}

    def _epochs(self, name: str) -> Iterator[ColumnEdit]:
        """For a binary column of whole numbers, which a view reads without landing it as text."""
        numbers = Trial(
            self._trial.sample, edits.retyped(self._trial.design, name, Primitive.BIGINT), [name]
        )
        texts = numbers.cells[name].values.drop_null()[:100].cast(pa.string()).to_pylist()
        for reading in time_candidates(texts, name, wanted=True):
            if isinstance(reading.steps[0], FromEpoch):
                label = f"Read {name} in a view, as {reading.steps[0]}"
                yield ColumnEdit(name, label, Primitive.TIMESTAMP, reading.steps, Primitive.BIGINT)

    def _nested(self, name: str) -> Iterator[ColumnEdit]:
        own, wrong = self._types[name], losing_types(self._trial.cells[name])
        if found := self._stored.get(self._viewed[name].source):
            merged = with_types_of(own, found, wrong.__contains__)
            yield _retyped(name, merged, keeps_kind=_is_wider(merged, own))
        yield _retyped(name, _with_leaves(own, wrong, _widest))
        yield _retyped(name, _with_leaves(own, wrong, lambda _: Primitive.STRING), keeps_kind=False)
        if found:
            yield _retyped(name, found, keeps_kind=False)

    @cached_property
    def _as_text(self) -> Trial:
        """Raw text in JSON or CSV has quotes and escapes, which a view's steps do not see."""
        scalars = dict.fromkeys(self._names, ((), Primitive.STRING))
        return Trial(
            self._trial.sample, edits.through_view(self._trial.design, scalars), self._names
        )

    def _texts(self, name: str) -> pa.BinaryArray:
        return spread(self._as_text.cells[name].values, self._as_text.shown)

    @cached_property
    def _answers(self) -> Answers:
        """What any column of the file settles."""
        trial = self._trial
        names = [name for name, cells in trial.cells.items() if isinstance(cells.type, ScalarType)]
        return answers_from_data(ColumnValues(trial.engine, trial.raw(name)) for name in names)

    def _scalar(self, name: str, type_: ScalarType, lines: Mask) -> Iterator[ColumnEdit]:
        texts = self._texts(name)
        if is_number(type_) and (steps := self._viewed[name].steps):
            numbers = self._through(texts, steps)
            for wider in _wider_numbers(type_, numbers.filter(matches(numbers, _PLAIN_NUMBER))):
                yield replace(_retyped(name, wider), steps=steps)
        elif is_number(type_):
            lost = texts.filter(lines)
            if matches(lost, _PLAIN_NUMBER).all() and not matches(lost, _MAYBE_THOUSANDS).all():
                numbers = texts.filter(matches(texts, _PLAIN_NUMBER))
                yield from (_retyped(name, wider) for wider in _wider_numbers(type_, numbers))
        whole = ColumnValues(self._trial.engine, texts, name)
        if isinstance(type_, CharType):
            length = min(
                max(2 * max(map(len, whole.some), default=0), 1), 255 if type_.padded else 65535
            )
            yield _retyped(name, replace(type_, length=length))
            yield _retyped(name, Primitive.STRING)
            return
        yield from self._readings(name, type_, whole, texts, lines)
        if (fit := whole.fit(self._answers if whole.lossless else {})).type not in (
            type_,
            Primitive.STRING,
        ):
            is_native = (
                fit.native and self._trial.serde.reads_types and not self._viewed[name].steps
            )
            edit = _retyped(name, fit.type, keeps_kind=False)
            yield (
                edit
                if is_native
                else replace(edit, label=f"{edit.label}, in a view", steps=fit.steps)
            )

    def _readings(
        self, name: str, type_: ScalarType, whole: ColumnValues, texts: pa.BinaryArray, lines: Mask
    ) -> Iterator[ColumnEdit]:
        engine = self._trial.engine
        lost = ColumnValues(engine, texts.filter(lines), name)
        kept = tuple(step for step in self._viewed[name].steps if isinstance(step, NullIf))
        kept += (NullIf(tuple(sorted(lost.null_words))),) if lost.null_words else ()
        cleaning: tuple[Step, ...] = (Trim(), *kept) if whole.padded_share > 0 else kept
        if affixes := affix_steps(lost.some + whole.some):
            cleaning += affixes
            whole = lost = ColumnValues(engine, self._through(whole.values, affixes), name)
        readings = list(_parse_candidates(type_, lost.some + whole.some, name))
        doubted = {r.assumes for r in whole.lossless if r.assumes} if readings else set()
        answers = (
            answers_from_data([whole]) or (self._answers if doubted else {}) if readings else {}
        )
        thousands = matches(texts, r" *-?\d{1,3}([.,]000)+ *") if readings else None
        for reading in readings:
            key, answer = reading.assumes or ("", "")
            if answers.get(key, answer) != answer:
                continue
            is_open = bool(key) and key not in answers and (len(doubted) > 1 or key == "date_order")
            steps = cleaning + reading.steps
            how = (
                f"with {_CHOICES[answer]}"
                if answer and reading.steps
                else ", ".join(map(str, steps))
            )
            types: list[HiveType] = [type_]
            if is_number(type_):
                numbers = self._through(whole.values, reading.steps)
                types += _wider_numbers(type_, numbers.filter(matches(numbers, _PLAIN_NUMBER)))
            elif reading.type is Primitive.TIMESTAMP:
                types.append(reading.type)
            for each in types:
                if each != type_ and not steps:
                    yield _retyped(name, each, needs_choice=is_open)
                    continue
                wider = f"as {each} " if each != type_ else ""
                label = f"Read {name} {wider}in a view, {how or 'by a cast'}"
                yield ColumnEdit(
                    name, label, each, steps, needs_choice=is_open, may_change=thousands
                )
        if type_ is Primitive.DATE:
            yield _retyped(name, Primitive.TIMESTAMP)
        has_exponents = is_number(type_) and matches(lost.values, r"-?[\d.]+[eE][-+]?\d+").any()
        if has_exponents and type_ is not Primitive.DOUBLE:
            yield _retyped(name, Primitive.DOUBLE)
        if type_ is not Primitive.STRING:
            yield ColumnEdit(name, f"Read {name} in a view, by a cast", type_, cleaning)

    def _through(self, texts: pa.BinaryArray, steps: tuple[Step, ...]) -> pa.BinaryArray:
        source = Cells.of_text(texts)
        return through_steps(self._trial.engine.values, source, steps, None).values


def _with_leaves(
    type_: HiveType, wrong: set[HiveType], change: Callable[[ScalarType], ScalarType]
) -> HiveType:
    def changed(each: HiveType) -> HiveType:
        return change(each) if each in wrong and isinstance(each, ScalarType) else each

    found: HiveType = transformed(type_, changed)
    return found


def _widest(type_: ScalarType) -> ScalarType:
    if type_ in INTEGER_BITS and type_ is not Primitive.BIGINT:
        return Primitive.BIGINT
    return (
        Primitive.DOUBLE if is_number(type_) else Primitive.TIMESTAMP if type_ in _TIMES else type_
    )


def _is_wider(new: HiveType, old: HiveType) -> bool:
    """Whether only numbers have changed, into other numbers."""

    def kinds(type_: HiveType) -> object:
        return transformed(type_, lambda each: Primitive.DOUBLE if is_number(each) else each)

    return kinds(new) == kinds(old)


def _parse_candidates(type_: ScalarType, texts: list[str], name: str) -> Iterator[ParseCandidate]:
    if type_ in _TIMES:
        yield from time_candidates(texts, name, wanted=True)
    elif type_ is Primitive.BOOLEAN:
        yield from boolean_candidates(texts, wanted=True)
    elif is_number(type_):
        yield from number_candidates(texts)


def _wider_numbers(type_: ScalarType, numbers: pa.BinaryArray) -> Iterator[ScalarType]:
    """`numbers` are plain digits, with or without a point."""
    if not len(numbers):
        return
    if type_ is Primitive.FLOAT:
        yield Primitive.DOUBLE
    needed = narrowest_number(numbers)
    if isinstance(type_, DecimalType) and needed is not Primitive.STRING:
        found = needed if isinstance(needed, DecimalType) else DecimalType(20, 0)
        scale = max(found.scale, type_.scale)
        digits = max(found.precision - found.scale, type_.precision - type_.scale)
        yield DecimalType(min(digits + scale, MAX_PRECISION), scale)
    if needed not in (type_, Primitive.STRING):
        yield needed
