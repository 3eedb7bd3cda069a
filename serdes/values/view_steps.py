"""Runs a view's steps over a column of text, as Hive's functions do."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.model.cause import FIRST_FAILURE, FIRST_PROBLEM, Cause
from serdes.model.types import Primitive, ScalarType
from serdes.model.view import Flag, FromEpoch, NullIf, ParseTime, Replace, Step, Translate, Trim
from serdes.values.arrays import Causes, Mask, as_string, keep, mask, matches, null_where
from serdes.values.calendar import MAX_YEAR, SECONDS_PER_DAY, Instant, civil_date, format_timestamp
from serdes.values.encoding import decode, transcode
from serdes.values.rule import Cells, Parsed, Rule, Shortcut, rejected
from serdes.values.rules import TypeRule
from serdes.values.time_formats import whole_moment
from serdes.values.time_patterns import TimePattern
from serdes.values.times import TIMESTAMP

_NULL: Parsed = (None, Cause.NONE)
_STRPTIME = {"yyyy": "%Y", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d", "HH": "%H", "H": "%H"}
_STRPTIME |= {"MMM": "%b", "mm": "%M", "ss": "%S"}


def through_steps(
    cast: TypeRule, source: Cells, steps: tuple[Step, ...], type_: ScalarType | None
) -> Cells:
    """`source` holds text, or whole numbers for an epoch. A step's loss outranks a meant NULL."""
    if not steps and type_ in (None, source.type):
        return source
    text = source.values
    if source.type is not Primitive.STRING:
        text = text.cast(pa.string()).view(pa.binary())
    cells = Cells(Primitive.STRING, source.raw, text, source.causes.copy())
    for step in steps:
        cells = _merged(cells, _apply(cast, step, cells.values))
    if type_ is None or type_ == cells.type:
        return cells
    return _merged(cells, cast(type_).read(cells.values, _NULL))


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


def _apply(cast: TypeRule, step: Step, text: pa.BinaryArray) -> Cells:
    causes: Causes = np.zeros(len(text), np.uint8)
    match step:
        case Trim():
            values = pc.utf8_trim(_decoded(text), " ")
        case NullIf(texts, any_case):
            compared = pc.utf8_lower(_decoded(text)).view(pa.binary()) if any_case else text
            marked = mask(pc.is_in(compared, pa.array(texts, pa.binary())))
            values, causes[marked] = null_where(text, marked), Cause.NULL_MARKER
        case Replace(old, new):
            values = pc.replace_substring(_decoded(text), old, new)
            causes[_drops_a_mark(text, old if not new else "")] = Cause.MARK_DROPPED
        case Translate(old, new):
            values = _translated(_decoded(text), old, new)
            for dropped in set(old[len(new) :]) - set(old[: len(new)]):
                causes[_drops_a_mark(text, dropped)] = Cause.MARK_DROPPED
        case ParseTime(pattern):
            return _time_rule(pattern).read(text, _NULL)
        case FromEpoch(millis):
            return _epoch_rule(cast, millis).read(text, _NULL)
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


def _printed(seconds: int, cause: Cause) -> Parsed:
    if abs(civil_date(seconds // SECONDS_PER_DAY)[0]) > MAX_YEAR:
        return None, Cause.TIME_OUT_OF_RANGE
    return format_timestamp(seconds, 0).encode(), cause


def _time_rule(pattern: str) -> Rule:
    form = TimePattern(pattern, any_case=True)

    def parse(text: bytes) -> Parsed:
        fields = form.fields(decode(text))
        found = whole_moment(fields, or_day=True) if fields else None
        if not found:
            return rejected(text)
        moment, cause = found
        return _printed(moment.seconds, Cause.TIME_ADJUSTED if moment.nanos else cause)

    accepts = f"The view parses this column with the pattern {pattern}."
    return Rule(Primitive.STRING, pa.binary(), parse, _strptime(pattern), accepts)


def _strptime(pattern: str) -> Shortcut | None:
    """For a plain pattern: takes the texts that Arrow prints back as they were."""
    local = pattern.removesuffix(" XX")
    tokens = [token[0] for token in re.finditer(r"([A-Za-z])\1*|.", local)]
    letters = "".join(sorted(token[0] for token in tokens if token.isalpha()))
    is_plain = all(token in _STRPTIME or token in " ./-:" for token in tokens)
    are_apart = not any(a.isalpha() and b.isalpha() for a, b in itertools.pairwise(tokens))
    if (
        not is_plain
        or not are_apart
        or not (letters in ("HMdmy", "HMdmsy") or (letters == "Mdy" and local == pattern))
    ):
        return None
    form = "".join(_STRPTIME.get(token, token) for token in tokens)
    zone = r" [+-](0\d|1[0-7])[0-5]\d" if local != pattern else ""

    def shortcut(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
        plain = matches(raw, rf"[\w ./:-]*\b[1-8]\d{{3}}\b[\w ./:-]*{zone}")
        whole = as_string(keep(raw, plain))
        text = pc.utf8_slice_codeunits(whole, 0, -6) if zone else whole
        moments = pc.strptime(text, form, "s", error_is_null=True)
        same = mask(pc.equal(pc.strftime(moments, form), text))
        if zone:
            moments = pc.strptime(whole, f"{form} %z", "s", error_is_null=True).cast(moments.type)
        plain[plain] = same
        return plain, keep(moments, same).cast(pa.string()).view(pa.binary())

    return shortcut


def _epoch_rule(cast: TypeRule, millis: bool) -> Rule:
    """Seconds give text, and milliseconds a TIMESTAMP."""
    number = cast(Primitive.BIGINT)

    def parse(text: bytes) -> Parsed:
        value, cause = number.parse(text)
        if value is None:
            return None, cause
        if millis:
            return Instant(value // 1000, value % 1000 * 1_000_000), cause
        return _printed(value, cause)

    def shortcut(raw: pa.BinaryArray) -> tuple[Mask, pa.Array]:
        plain = matches(raw, r"\d{1,13}" if millis else r"\d{1,10}")
        numbers = as_string(keep(raw, plain)).cast(pa.int64())
        if not millis:
            return plain, numbers.cast(pa.timestamp("s")).cast(pa.string()).view(pa.binary())
        seconds, rest = np.divmod(numbers.to_numpy(), 1000)
        parts = [pa.array(seconds), pa.array(rest * 1_000_000, pa.int32())]
        return plain, pa.StructArray.from_arrays(parts, fields=list(TIMESTAMP))

    gives = (Primitive.TIMESTAMP, TIMESTAMP) if millis else (Primitive.STRING, pa.binary())
    return Rule(*gives, parse, shortcut, f"The view reads this column as {FromEpoch(millis)}.")


def _flag_rule(yes: tuple[str, ...], no: tuple[str, ...]) -> Rule:
    meanings = dict.fromkeys(no, False) | dict.fromkeys(yes, True)

    def parse(text: bytes) -> Parsed:
        meaning = meanings.get(decode(text).lower())
        return rejected(text) if meaning is None else (meaning, Cause.NONE)

    return Rule(
        Primitive.BOOLEAN, pa.bool_(), parse, accepts=f"The view accepts only {Flag(yes, no)}."
    )
