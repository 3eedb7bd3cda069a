"""Values that are lost or changed, though their fields were cut right."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.diagnose.trial import Candidate, Level, Symptom, Trial
from serdes.formats.delimited.lazy_simple import NULL_FORMAT
from serdes.model import edits
from serdes.model.cause import FIRST_PROBLEM, WHOLE_ROW, Cause, Group
from serdes.model.finding import Rewrite
from serdes.model.table import TEXTFILE
from serdes.model.types import HiveType, Primitive, ScalarType
from serdes.pipeline.display import quoted
from serdes.values.arrays import Mask, mask, matches
from serdes.values.encoding import ENCODING, codec_for, decode, is_known, surely_utf8
from serdes.values.words import is_null_word, null_words_in

# Other symptoms tell of these.
_REPORTED_ELSEWHERE = (
    *WHOLE_ROW,
    Cause.UNDECODABLE,
    Cause.ENCODING_IGNORED,
    Cause.ESCAPE_EATEN,
    Cause.UNREAD_KEY,
    Cause.UNKNOWN_KEY,
)
_EFFECTS = {
    Group.ALTERED: "are changed",
    Group.LOST: "silently become NULL",
    Group.UNRELIABLE: "are unpredictable",
    Group.FAILS: "abort the query",
}


def wrong_encoding(trial: Trial) -> Iterator[Symptom]:
    data = trial.sample.data
    name = ENCODING.value(trial.table.properties) if trial.serde.uses_encoding else "UTF-8"
    foreign = trial.body & ~matches(data, r"[\x00-\x7f]*")
    is_utf8 = surely_utf8(data.filter(foreign)).all()
    if codec_for(name) != "utf-8" and is_utf8:
        design = edits.set_properties(trial.design, {ENCODING.key: None})
        detail = f"{ENCODING.key} is {name}, which turns each such character into several."
        title = "The file looks like UTF-8"
        remedy = Candidate("Read it as UTF-8", design, needs_choice=True)
        yield Symptom("wrong_encoding", title, detail, foreign, remedy=remedy)
        return
    # Every trial comes here, so lines are decoded again only where the cells' causes do not tell.
    misfits = np.zeros(len(data), np.bool_)
    if trial.serde.by_name or not trial.serde.uses_encoding:
        misfits[foreign] = trial.serde.misfits(data.filter(foreign))
    if misfits.any() and (symptom := _ignored_encoding(trial, misfits)):
        yield symptom
        return
    lines = trial.with_cause(Cause.UNDECODABLE, Cause.ENCODING_IGNORED)
    if trial.serde.by_name:  # Such bytes spoil a key, or the whole record.
        lines |= misfits & (trial.row_causes >= FIRST_PROBLEM)
    detail = f"Set {ENCODING.key} to the file's encoding, such as windows-1252."
    if not trial.serde.uses_encoding:
        detail += (
            f" {trial.engine.label} ignores that property with this SerDe, but we need it to "
            "rewrite the file as UTF-8."
        )
    yield Symptom("wrong_encoding", f"Bytes that are not {name}", detail, lines, explains=False)


def _ignored_encoding(trial: Trial, lines: Mask) -> Symptom | None:
    name = ENCODING.value(trial.table.properties)
    if trial.serde.uses_encoding or not is_known(name) or codec_for(name) == "utf-8":
        return None
    design = edits.set_properties(trial.design, {ENCODING.key: None})
    remedy = Candidate("Rewrite the file as UTF-8", design, rewrite=Rewrite(codec_for(name)))
    return Symptom(
        "wrong_encoding",
        f"The file is in {name}, but is read as UTF-8",
        f"With this SerDe, {trial.engine.label} is not known to use {ENCODING.key}. So accents "
        "and other characters beyond ASCII are garbled. The files must be converted to UTF-8.",
        lines,
        remedy=remedy if trial.table.stored_as == TEXTFILE else None,
    )


def null_spellings(trial: Trial) -> tuple[dict[str, list[str]], Mask]:
    """By column, the words that stand for NULL and are not read as NULL. And their lines."""
    # In JSON, quotes say that null is a word.
    skipped = Primitive.STRING if trial.serde.by_name else None
    types = {
        name: cells.type
        for name, cells in trial.cells.items()
        if isinstance(cells.type, ScalarType) and cells.type is not skipped
    }
    spellings: dict[str, list[str]] = {}
    lines = np.zeros(len(trial.sample), np.bool_)
    known = _null_words([trial.cells[name].raw for name in types])
    for name, type_ in types.items() if len(known) else ():
        is_text, raw, causes = type_ is Primitive.STRING, trial.raw(name), trial.causes[name]
        unread = causes == Cause.NONE if is_text else causes >= FIRST_PROBLEM
        found = pc.unique(raw.filter(unread & mask(pc.is_in(raw, known)))).to_pylist()
        words = sorted(w for w in map(decode, found) if is_null_word(w, surely=is_text))
        # Among several spellings of NULL, an empty field is one more.
        if is_text and len(words) > 1 and (unread & mask(pc.equal(raw, b""))).any():
            words.insert(0, "")
        if words:
            lines |= unread & mask(pc.is_in(raw, pa.array(words, pa.binary())))
            spellings[name] = words
    return spellings, lines


def _null_words(columns: list[pa.BinaryArray]) -> pa.BinaryArray:
    texts = pa.chunked_array(columns, pa.binary()).combine_chunks()
    return pa.array(null_words_in(texts), pa.binary())


def null_markers(trial: Trial) -> Iterator[Symptom]:
    spellings, lines = null_spellings(trial)
    every = sorted({word for words in spellings.values() for word in words if word})
    marker = quoted(NULL_FORMAT.value(trial.table.properties).encode())
    yield Symptom(
        "null_marker",
        f"The file writes NULL as {', '.join(quoted(word.encode()) for word in every)}",
        (
            f"A table has only one NULL format, and here it is {marker}."
            if NULL_FORMAT in trial.serde.properties
            else f"{trial.serde.label} does not read these as NULL."
        )
        + " Any other spelling of NULL stays text, or counts as an invalid value.",
        lines,
        explains=False,
    )


def ignored_types(trial: Trial) -> dict[str, HiveType]:
    """The declared types of the columns that come back as another type."""
    types = {} if trial.serde.reads_types else edits.intended_types(trial.design)
    return {
        name: type_
        for name, type_ in types.items()
        if name in trial.cells and type_ != trial.cells[name].type
    }


def types_ignored(trial: Trial) -> Iterator[Symptom]:
    if ignored := ignored_types(trial):
        yield Symptom(
            "types_ignored",
            f"{trial.serde.label} ignores the declared types",
            f"{trial.engine.label} returns {', '.join(list(ignored)[:5])} as STRING, so they sort "
            "and compare as text.",
            trial.shown,
            explains=False,
        )


def lost_values(trial: Trial) -> Iterator[Symptom]:
    harmed = [name for name, causes in trial.causes.items() if (causes >= FIRST_PROBLEM).any()]
    null_words = _null_words([trial.cells[name].raw for name in harmed])
    positions = {name: at for at, name in enumerate(trial.causes)}
    for name in harmed:
        causes = trial.causes[name]
        is_value = ~mask(pc.is_in(trial.raw(name), null_words)) if len(null_words) else True
        for cause in map(Cause, np.unique(causes).tolist()):
            if cause.is_problem and cause not in _REPORTED_ELSEWHERE:
                yield Symptom(
                    cause.name.lower(),
                    f"Values of {name} {_EFFECTS[cause.group]}"
                    + f": {cause.label}" * (cause is not Cause.REFUSED_VALUE),
                    partial(trial.explain, column=positions[name]),
                    (causes == cause) & is_value,
                    Level.VALUES,
                    name,
                    explains=False,
                )
