"""Lines that a regex does not match."""

import itertools
import re
from collections.abc import Callable, Iterator

from serdes.diagnose.trial import Candidate, Symptom, Trial
from serdes.formats.regex.java_regex import KEY
from serdes.formats.regex.serde import CASE_INSENSITIVE, INPUT_REGEX
from serdes.model import edits
from serdes.model.cause import Cause
from serdes.model.finding import Rewrite
from serdes.pipeline.explanation import explain
from serdes.values.arrays import Mask, matches

_QUOTED = r'[^"\\]*(?:\\.[^"\\]*)*'
_CONTINUED = r"(\s|Caused by|Traceback|[\w.]+(Exception|Error)\b).*"
_START_LENGTH = 8

# Each gives the regex with one kind of line allowed for.
_REPAIRS: dict[str, Callable[[str], str]] = {
    "allow escaped quotes in quoted fields": lambda regex: re.sub(
        r'\[\^\\?"\][*+]', lambda _: _QUOTED, regex
    ),
    "accept - as a missing number": lambda regex: re.sub(
        r"\((\\d|\[0-9\])(\+|\*|\{[\d,]+\})\)", r"(?:-|\g<0>)", regex
    ),
    "ignore fields added at the end": lambda regex: regex.removesuffix("$") + "(?: .*)?",
    "allow several spaces between fields": lambda regex: re.sub(
        r'(?<=[)"\]]) (?=[("\\])', " +", regex
    ),
}


def lost_backslashes(trial: Trial) -> Iterator[Symptom]:
    regex = trial.table.properties.get(KEY, "")
    if typed := trial.table.as_typed.get(regex):
        yield Symptom(
            "literal_backslashes",
            "The SQL string literal lost the regex's backslashes",
            f"In an SQL string a single backslash is dropped, so the SerDe gets {regex}",
            trial.row_causes == Cause.UNMATCHED,
            [Candidate("Double the backslashes", edits.set_properties(trial.design, {KEY: typed}))],
            related=trial.body,
        )


def unmatched_lines(trial: Trial) -> Iterator[Symptom]:
    lines = trial.with_cause(Cause.UNMATCHED)
    if not lines.any():
        return
    start = _shared_start(trial, trial.shown & ~lines)
    continued = lines & ~matches(trial.lines, f"{start}.*") if start else lines & False
    if (continued & matches(trial.lines, _CONTINUED)).any() and not trial.sample.files[0].rewrite:
        rewrite = Rewrite(joins="regex", mark=start)
        yield Symptom(
            "embedded_line_ends",
            "Events that span several lines are split",
            f"{trial.engine.label} splits a file into lines before the regex runs, so no SerDe "
            "can read a stack trace as one row.",
            continued,
            [Candidate("Rewrite the file as JSON lines", trial.design, rewrite=rewrite)],
        )
    else:
        continued &= False
    if (rest := lines & ~continued).any():
        first = trial.sample.data.filter(rest)[0].as_py()
        detail = explain(trial.engine, trial.design.landing, first, 0).sentence
        if _byte_widths(trial):
            detail += (
                " A regex counts characters, so widths that count bytes do not fit text that is "
                "not ASCII."
            )
        yield Symptom("unmatched", "Lines do not match the regex", detail, lines, _repairs(trial))


def _shared_start(trial: Trial, matched: Mask) -> str:
    """A regex for the digits and marks that every matched line starts with."""
    starts = [line[:_START_LENGTH] for line in trial.lines.filter(matched)[:500].to_pylist()]
    shapes = [re.sub(r"\d", "0", start.decode("latin-1")) for start in starts]
    columns = zip(*shapes, strict=False)
    shared = itertools.takewhile(
        lambda marks: len(set(marks)) == 1 and not marks[0].isalpha(), columns
    )
    text = "".join(marks[0] for marks in shared).rstrip()
    return re.escape(text).replace("0", r"\d") if len(text) > 2 or text == "[" else ""


def _byte_widths(trial: Trial) -> list[re.Match[str]]:
    if matches(trial.lines, r"[\x00-\x7f]*").all():
        return []
    return list(re.finditer(r"\(\.\{(\d+)\}\)", trial.table.properties.get(KEY, "")))


def _repairs(trial: Trial) -> Iterator[Candidate]:
    if INPUT_REGEX not in trial.serde.properties:
        return
    regex = trial.table.properties[KEY]

    def with_regex(label: str, new: str) -> Candidate:
        return Candidate(label.capitalize(), edits.set_properties(trial.design, {KEY: new}))

    if "\\\\" in regex:
        yield with_regex(
            "replace each double backslash with a single one", regex.replace("\\\\", "\\")
        )
    useful = {label: repair for label, repair in _REPAIRS.items() if repair(regex) != regex}
    for count in (1, 2, 3):
        for labels in itertools.combinations(useful, count):
            new = regex
            for label in labels:
                new = useful[label](new)
            yield with_regex(", and ".join(labels), new)
    for width in sorted(_byte_widths(trial), key=lambda found: -int(found[1]))[:3]:
        new = f"{regex[: width.start()]}(.{{0,{width[1]}}}?) *{regex[width.end() :]}"
        yield with_regex(f"let the field of {width[1]} bytes hold fewer characters", new)
    yield Candidate(
        "Ignore letter case", edits.set_properties(trial.design, {CASE_INSENSITIVE.key: "true"})
    )
