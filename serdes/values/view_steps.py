"""Runs a view's steps over a column of text."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.cause import FIRST_FAILURE, FIRST_PROBLEM, Cause
from serdes.model.types import Primitive, ScalarType
from serdes.model.view import Flag, FromEpoch, NullIf, ParseTime, Replace, Step, Translate, Trim
from serdes.values.arrays import Causes, Mask, as_string, keep, mask, matches, null_where
from serdes.values.encoding import decode, transcode
from serdes.values.rule import Cells, Parsed, Rule, rejected
from serdes.values.rules import ValueRules
from serdes.values.time_steps import micros_rule

_NULL: Parsed = (None, Cause.NONE)


def through_steps(
    rules: ValueRules, source: Cells, steps: tuple[Step, ...], type_: ScalarType | None
) -> Cells:
    """`source` holds text, or whole numbers for an epoch. A step's loss outranks a meant NULL."""
    if not steps and type_ in (None, source.type):
        return source
    text = source.values
    if source.type is not Primitive.STRING:
        text = text.cast(pa.string()).view(pa.binary())
    cells = Cells(Primitive.STRING, source.raw, text, source.causes.copy())
    for step in steps:
        cells = _merged(cells, _apply(rules, step, cells.values))
    if type_ is None or type_ == cells.type:
        return cells
    return _merged(cells, rules.cast(type_).read(cells.values, _NULL))


def _merged(before: Cells, after: Cells) -> Cells:
    causes = np.maximum(before.causes, after.causes)
    # A field that was not blank is lost, even if a step left nothing of it.
    emptied = (after.causes == Cause.EMPTY_FIELD) & (causes < FIRST_PROBLEM)
    if emptied.any():
        emptied[emptied] = ~matches(keep(before.raw, emptied), r"""[\x00- "']*""")
        causes[emptied] = Cause.UNPARSABLE
    first_loss = (before.causes >= Cause.MISSING_FIELD) & (causes < FIRST_FAILURE)
    accepts = before.accepts or after.accepts
    return replace(
        after, raw=before.raw, causes=np.where(first_loss, before.causes, causes), accepts=accepts
    )


def _apply(rules: ValueRules, step: Step, text: pa.BinaryArray) -> Cells:
    causes: Causes = np.zeros(len(text), np.uint8)
    decoded = as_string if rules.steps_keep_bytes else _decoded
    match step:
        case Trim():
            values = pc.ascii_trim(decoded(text), " ")
        case NullIf(texts, any_case):
            compared = pc.utf8_lower(_decoded(text)).view(pa.binary()) if any_case else text
            marked = mask(pc.is_in(compared, pa.array(texts, pa.binary())))
            values, causes[marked] = null_where(text, marked), Cause.NULL_MARKER
        case Replace(old, new):
            values = pc.replace_substring(decoded(text), old, new)
            causes[_drops_a_mark(text, old if not new else "")] = Cause.MARK_DROPPED
        case Translate(old, new):
            values = _translated(_decoded(text), old, new)
            for dropped in set(old[len(new) :]) - set(old[: len(new)]):
                causes[_drops_a_mark(text, dropped)] = Cause.MARK_DROPPED
            if rules.translate_needs_utf8:
                invalid = transcode(text.fill_null(b""), "utf-8")[1]
                values, causes[invalid] = null_where(values, invalid), Cause.UNPARSABLE
        case ParseTime(pattern):
            return rules.parse_time(pattern).read(text, _NULL)
        case FromEpoch(micros=True):
            return micros_rule(
                rules.cast(Primitive.BIGINT), rules.from_epoch(True), rules.keeps_micros
            ).read(text, _NULL)
        case FromEpoch(millis):
            return rules.from_epoch(millis).read(text, _NULL)
        case Flag(yes, no):
            return _flag_rule(yes, no).read(text, _NULL)
    return Cells(Primitive.STRING, text, values.view(pa.binary()), causes)


def _decoded(text: pa.BinaryArray) -> pa.StringArray:
    return null_where(as_string(transcode(text.fill_null(b""), "utf-8")[0]), mask(text.is_null()))


def _translated(text: pa.StringArray, old: str, new: str) -> pa.StringArray:
    targets = {each: new[at : at + 1] for at, each in reversed(list(enumerate(old)))}
    # Dropping first, and swapping in turn, is the same as at once unless a swap feeds another.
    swaps = sorted(targets.items(), key=lambda pair: bool(pair[1]))
    if any(target and targets.get(target) for _, target in swaps):
        table = str.maketrans(dict(swaps))
        return pa.array([each and each.translate(table) for each in text.to_pylist()], pa.string())
    for source, target in swaps:
        text = pc.replace_substring(text, source, target)
    return text


def _drops_a_mark(text: pa.BinaryArray, dropped: str) -> Mask:
    """Where a point or comma does not stand before exactly three digits, it groups nothing."""
    if dropped not in (".", ","):
        return np.zeros(len(text), np.bool_)
    misplaced = rf"\{dropped}(\d{{0,2}}(\D|$)|\d{{4}})|(^|[^\d])0?\{dropped}\d"
    return mask(pc.match_substring_regex(text, misplaced)) & matches(text, r"[^a-z]*\d[^a-z]*")


def _flag_rule(yes: tuple[str, ...], no: tuple[str, ...]) -> Rule:
    meanings = dict.fromkeys(no, False) | dict.fromkeys(yes, True)

    def parse(text: bytes) -> Parsed:
        meaning = meanings.get(decode(text).lower())
        return rejected(text) if meaning is None else (meaning, Cause.NONE)

    return Rule(
        Primitive.BOOLEAN, pa.bool_(), parse, accepts=f"The view accepts only {Flag(yes, no)}."
    )
