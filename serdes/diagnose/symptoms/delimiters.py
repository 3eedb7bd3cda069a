"""Faults in how a line is cut into fields: delimiters, quotes, escapes and padding."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from serdes.detect.serde_choice import (
    byte_as_property,
    csv_settings,
    quoted_fields,
    sniff_lines,
    unused_escape,
)
from serdes.diagnose.trial import Candidate, Symptom, Trial
from serdes.formats.delimited import lazy_simple, open_csv
from serdes.formats.delimited.lazy_simple import FIELD_DELIM, LazySimpleSerDe
from serdes.formats.delimited.multi_delimit import MultiDelimitSerDe
from serdes.formats.delimited.open_csv import OpenCSVSerde
from serdes.formats.serde_change import with_serde
from serdes.model import edits
from serdes.model.cause import Cause
from serdes.model.table import Column, Design
from serdes.model.types import ArrayType, MapType, Primitive, ScalarType, StructType, children
from serdes.model.view import NullIf, Trim
from serdes.pipeline.display import quoted
from serdes.pipeline.fields import field_counts
from serdes.values.arrays import Mask, mask, matches

_INNER_MARKS = ",;|:=/#~ "
_MAX_NEW_COLUMNS = 20


def _delimiter(trial: Trial) -> bytes:
    """The bytes at which the SerDe really cuts. Empty if it is not one that cuts at delimiters."""
    settings = trial.serde.for_hive(trial.table).properties
    if isinstance(trial.serde, MultiDelimitSerDe):
        return settings[FIELD_DELIM.key].encode()
    if isinstance(trial.serde, LazySimpleSerDe):
        return lazy_simple.delimiter_byte(FIELD_DELIM.value(settings) or "\x01")
    is_csv = isinstance(trial.serde, OpenCSVSerde)
    return open_csv.SEPARATOR.value(settings)[:1].encode() if is_csv else b""


def _has(trial: Trial, text: bytes) -> Mask:
    return mask(pc.match_substring(trial.lines, text))


def wrong_delimiter(trial: Trial) -> Iterator[Symptom]:
    used = _delimiter(trial)
    if not used or len(trial.table.columns) < 2:
        return
    written = (
        FIELD_DELIM.value(trial.table.properties) if FIELD_DELIM in trial.serde.properties else ""
    )
    typed = trial.table.as_typed.get(written, written)
    meant = _intended_delimiter(typed)
    uncut = trial.body & ~_has(trial, used)
    if meant and meant != used and 2 * (trial.body & _has(trial, meant)).sum() > trial.body.sum():
        yield Symptom(
            "delimiter_not_meant",
            f"The delimiter is {quoted(used)}, and not the intended {quoted(meant)}",
            f"{trial.engine.label} uses a single byte as the delimiter. A number from -128 to "
            "127 is read as that byte's value. Of any other text, only the first character is "
            "used. In SQL, the highest octal escape is \\177, and \\x escapes do not exist.",
            trial.body & _has(trial, meant),
            [_with_delimiter(trial, meant)],
        )
    elif 2 * uncut.sum() > trial.body.sum():
        found = sniff_lines(trial.lines).delimiter.encode(errors="surrogateescape")
        hint = f" Their delimiter seems to be {quoted(found)}." if found and found != used else ""
        yield Symptom(
            "first_column",
            "Everything lands in the first column",
            f"The table's delimiter, {quoted(used)}, is not in these lines.{hint}",
            uncut,
            [_with_delimiter(trial, found)] if hint else [],
            related=trial.body,
        )


def _intended_delimiter(typed: str) -> bytes:
    if found := re.fullmatch(
        r"\\([0-3]?[0-7]{1,2})|\\?0?x([\da-fA-F]{2})|\^([A-Z])|(\\t)|(1[2-9]\d|2[0-5]\d)", typed
    ):
        octal, hexadecimal, control, _, decimal = found.groups()
        code = int(octal, 8) if octal else int(hexadecimal, 16) if hexadecimal else 9
        return bytes([(ord(control) - 64 if control else int(decimal) if decimal else code) % 256])
    return typed.encode(errors="replace")


def _with_delimiter(trial: Trial, delimiter: bytes) -> Candidate:
    text, label = delimiter.decode(errors="replace"), f"Use the delimiter {quoted(delimiter)}"
    if isinstance(trial.serde, OpenCSVSerde) and len(text) == 1:
        return Candidate(label, edits.set_properties(trial.design, {open_csv.SEPARATOR.key: text}))
    if len(delimiter) == 1:
        serde, text = LazySimpleSerDe.class_name, byte_as_property(delimiter)
    else:
        serde, label = MultiDelimitSerDe.class_name, f"{label}, with MultiDelimitSerDe"
    return Candidate(label, with_serde(trial.design, serde, {FIELD_DELIM.key: text}))


def as_open_csv(trial: Trial, quote: str) -> Design | None:
    """The table under OpenCSVSerde, with its types and NULL marker kept by a view."""
    separator = _delimiter(trial).decode(errors="replace")
    types = {name: edits.intended_type(trial.design, name) for name in trial.cells}
    scalars = {name: type_ for name, type_ in types.items() if isinstance(type_, ScalarType)}
    if len(separator) != 1 or len(scalars) < len(types):
        return None
    design = with_serde(
        trial.design, OpenCSVSerde.class_name, csv_settings(trial.lines, separator, quote)
    )
    marker = NullIf((lazy_simple.NULL_FORMAT.value(trial.table.properties),))
    readings = {
        name: (
            ((marker,) if Cause.NULL_MARKER in trial.causes[name] else ())
            + edits.view_column(design, name).steps,
            type_,
        )
        for name, type_ in scalars.items()
    }
    needed = {name: each for name, each in readings.items() if each != ((), Primitive.STRING)}
    return edits.through_view(design, needed) if needed else design


def quotes(trial: Trial) -> Iterator[Symptom]:
    delimiter = _delimiter(trial).decode(errors="surrogateescape")
    is_csv = isinstance(trial.serde, OpenCSVSerde)
    own = open_csv.QUOTE.value(trial.table.properties)[:1] if is_csv else ""
    for quote in "\"'" if delimiter else "":
        lines = trial.body & quoted_fields(trial.lines, delimiter, quote)
        # A value such as 'tis can look quoted, so single quotes must be the rule.
        if (
            quote == own
            or not lines.any()
            or (quote == "'" and 2 * lines.sum() <= trial.body.sum())
        ):
            continue
        if is_csv and quoted_fields(trial.lines, delimiter, own).sum() >= lines.sum():
            continue
        design = as_open_csv(trial, quote)
        label = f"Make {quote} the quote character" if is_csv else "Use OpenCSVSerde"
        if design and design.view and not trial.design.view:
            label += ", with a view for the types"
        candidates = [Candidate(label, design)] if design else []
        sep = "".join(rf"\x{byte:02x}" for byte in _delimiter(trial))
        holds_one = rf"(.*{sep})? *{quote}[^{quote}]*{sep}[^{quote}]*{quote}({sep}.*)?"
        shifted = lines & matches(pc.replace_substring(trial.lines, quote * 2, "q"), holds_one)
        detail = f"{trial.serde.label} does not treat {quote} as a quote character"
        yield Symptom(
            "quoted_delimiters",
            "Delimiters inside quotes shift the fields",
            f"{detail}, so every delimiter ends a field.",
            shifted,
            candidates,
            related=lines,
        )
        yield Symptom(
            "quotes_kept",
            "Quotes are kept in the values",
            f"{detail}, so the quotes stay in text values, and a quoted number becomes NULL.",
            lines,
            candidates,
        )
        return


def removed_escapes(trial: Trial) -> Iterator[Symptom]:
    lines = trial.with_cause(Cause.ESCAPE_EATEN)
    if isinstance(trial.serde, OpenCSVSerde):
        if open_csv.ESCAPE.value(trial.table.properties) in ("\\", '"'):
            lines |= (trial.row_causes == Cause.OPEN_QUOTE) & _has(trial, b"\\")
        change: dict[str, str | None] = {open_csv.ESCAPE.key: unused_escape(trial.lines)}
    else:
        change = {lazy_simple.ESCAPE.key: None}
    yield Symptom(
        "escapes_eaten",
        "Backslashes are removed from the values",
        f"{trial.serde.label} treats each backslash as an escape character and removes it. A "
        "backslash before a closing quote keeps the field open.",
        lines,
        [Candidate("Use no escape character", edits.set_properties(trial.design, change))],
        related=_has(trial, b"\\"),
    )


def padding(trial: Trial) -> Iterator[Symptom]:
    if not _delimiter(trial).strip():
        return
    padded = {name: matches(trial.raw(name), " .*|.* ") for name in trial.cells}
    types = {name: edits.intended_type(trial.design, name) for name in padded}
    readings = {
        name: ((Trim(), *steps), type_)
        for name, type_ in types.items()
        if isinstance(type_, ScalarType)
        and 2 * padded[name].sum() > trial.shown.sum()
        and Trim() not in (steps := edits.view_column(trial.design, name).steps)
    }
    if len(readings) > 1 or (readings and len(types) == 2):
        yield Symptom(
            "padded_fields",
            "Fields are padded with spaces",
            f"{trial.engine.label} does not trim them. Text keeps its spaces, and an integer or "
            "a boolean becomes NULL.",
            np.any([padded[name] for name in readings], axis=0).reshape(-1),
            [Candidate("Trim them in a view", edits.through_view(trial.design, readings))],
        )


def inner_delimiters(trial: Trial) -> Iterator[Symptom]:
    if lazy_simple.COLLECTION_DELIM not in trial.serde.properties:
        return
    props = (lazy_simple.COLLECTION_DELIM, lazy_simple.MAPKEY_DELIM)
    used = [
        lazy_simple.delimiter_byte(p.value(trial.table.properties) or p.value({})) for p in props
    ]
    used.append(b"\x04")
    for name, cells in trial.cells.items():
        if not isinstance(cells.type, ArrayType | MapType | StructType):
            continue
        raw, has_problem = trial.raw(name), trial.causes[name] >= Cause.MISSING_FIELD
        counts = {m: pc.sum(pc.count_substring(raw, m), min_count=0).as_py() for m in _INNER_MARKS}
        marks = [
            m
            for m in sorted(counts, key=lambda m: -counts[m])
            if counts[m] and m.encode() not in used
        ]
        is_deep = any(not isinstance(part, ScalarType) for part in children(cells.type))
        levels = 1 + isinstance(cells.type, MapType) + is_deep
        # Text with spaces or slashes in it is most likely one element.
        marks = marks if has_problem.any() else [mark for mark in marks if mark in ",;|"]
        absent = [at for at in range(levels) if not mask(pc.match_substring(raw, used[at])).any()]
        if not absent or not marks:
            continue
        level = absent[0]
        candidates = [
            Candidate(
                f"Split its items at {quoted(mark.encode())}",
                edits.set_properties(trial.design, {props[level].key: mark}),
            )
            for mark in (marks[:3] if level < 2 else ())
        ]
        detail = (
            f"{trial.engine.label} splits them at {quoted(used[level])}, which does not appear "
            f"in {name}."
        )
        if level == 2:
            detail += " DDL can set only three levels of delimiters. The fourth is always \\004."
        lines = matches(raw, f".*[{re.escape(''.join(marks[:3]))}].*")
        title = f"The items of {name} are not split"
        yield Symptom("inner_delimiter", title, detail, lines, candidates, name, related=trial.body)


def wrong_field_counts(trial: Trial) -> Iterator[Symptom]:
    extra = trial.row_causes == Cause.EXTRA_FIELDS
    detail = "If only a few lines have them, a delimiter inside a value has shifted the fields."
    for file in np.unique(trial.sample.file[extra]).tolist():
        if file in trial.tops and any(more := trial.tops[file].names[len(trial.table.columns) :]):
            name = trial.sample.files[file].name
            detail = f"The header of {name} has more columns than the table: {', '.join(more)}."
    yield Symptom(
        "extra_fields",
        "Fields that no column reads are dropped",
        detail,
        extra,
        _ways_to_keep_fields(trial, extra),
    )
    if _delimiter(trial):
        last = trial.causes.get(trial.table.columns[-1].name, trial.row_causes)
        yield Symptom(
            "missing_fields",
            "Lines with too few fields",
            "The last columns are NULL. A value may contain a line break, the line may be a "
            "comment, or the file may be truncated.",
            (last == Cause.MISSING_FIELD) & mask(trial.raw([*trial.cells][-1]).is_null()),
        )


def _ways_to_keep_fields(trial: Trial, extra: Mask) -> Iterator[Candidate]:
    if not _delimiter(trial):
        return
    count = len(trial.table.columns)
    widest = max(
        field_counts(trial.engine, trial.table, trial.sample.data.filter(extra)[:200]),
        default=count,
    )
    is_usual = 2 * extra.sum() > trial.shown.sum()
    if lazy_simple.TAKES_REST in trial.serde.properties and not is_usual:
        design = edits.set_properties(trial.design, {lazy_simple.TAKES_REST.key: "true"})
        yield Candidate("Keep them in the last column", design, needs_choice=True)
    if widest <= count + _MAX_NEW_COLUMNS:
        added = [Column(f"extra_{at + 1}", Primitive.STRING) for at in range(count, widest)]
        design = edits.with_more_columns(trial.design, added)
        yield Candidate("Add a column for each", design, needs_choice=not is_usual)
