"""Writes the previewed rows in another format, and says first what that would lose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

import serdes
from pages.parts import jobs, markup, spool
from pages.parts.isolation import LONG_SECONDS, isolated
from pages.parts.workspace import State
from serdes import FORMATS, WRITTEN_CODECS, Design, File, SerdesError, Written

_OWN = "this table"
_GROUPS = {"orc": "Stripe size", "parquet": "Row group size", "avro": "Block size"}
_KEYS = {
    "orc": ("orc.compress", "orc.stripe.size"),
    "parquet": ("parquet.compression", "parquet.block.size"),
    "avro": ("avro.output.codec", "avro.mapred.sync.interval"),
}
_SIZES = (16 << 10, 64 << 10, 256 << 10, 1 << 20, 8 << 20, 64 << 20, 128 << 20, 256 << 20)
_LOSSES_IN_VIEW = 6

Opener = Callable[[File, Design], None]


@dataclass(frozen=True)
class _Result:
    state: State
    choices: dict[str, Any]
    file: File
    target: Design
    written: Written


@st.dialog("Convert the rows", width="medium")
def dialog(state: State) -> None:
    panel(state)


def panel(state: State, on_open: Opener | None = None) -> None:
    choices = _choices(state)
    if st.button("Write the file", type="primary"):
        st.session_state.conversion = None
        bar = st.progress(0.0)
        try:
            st.session_state.conversion = _write(state, choices, bar.progress)
        except SerdesError as error:
            markup.message("error", str(error))
        bar.empty()
    result: _Result | None = st.session_state.get("conversion")
    if result and result.state is state and result.choices == choices:
        _show(result, on_open)
    else:
        st.session_state.conversion = None  # It may be large.


def codec_help(to: str) -> str:
    if to in _KEYS:
        return f"`{_KEYS[to][0]}`: each file names its own codec, so readers need no setting."
    return "Text has no property for it: Hadoop goes by the file's extension."


def _choices(state: State) -> dict[str, Any]:
    """The arguments of `serdes.converted`, and one of `serdes.write`."""
    formats, table = dict(FORMATS), state.design.table
    if table.stored_as == "TEXTFILE":
        formats[_OWN] = "Through its own SerDe, with the bytes that an INSERT would write"
    format_place, codec_place, size_place = st.columns(3, gap="xsmall")
    to = format_place.selectbox(
        "Format",
        formats,
        key="convert_to",
        help="`STORED AS` and the SerDe of the new file's table.",
    )
    choices: dict[str, Any] = {"to": to}
    choices["codec"] = codec_place.selectbox(
        "Codec", serdes.codecs_for(to), key=f"codec.{to}", help=codec_help(to)
    )
    markup.note(f"{formats[to]}.")
    if to in _GROUPS:
        choices["group_size"] = size_place.selectbox(
            _GROUPS[to],
            _SIZES,
            index=None,
            format_func=lambda size: f"{size >> 20} MB" if size >> 20 else f"{size >> 10} KB",
            placeholder="Hive's default",
            help=f"`{_KEYS[to][1]}`: the unit of splitting and of skipping. Small ones show that "
            "on a small file.",
        )
    if to in ("orc", "parquet"):
        try:
            columns = serdes.converted(state.design, to).table.columns
        except SerdesError:
            columns = ()  # Writing meets the same error, and shows it.
        choices["bloom_columns"] = st.multiselect(
            "Bloom filters",
            [column.name for column in columns if isinstance(column.type, serdes.ScalarType)],
            placeholder="None",
            help=f"`{to}.bloom.filter.columns`: they let a test for equality skip rows. Choose "
            "columns with many values.",
        )
    if to in ("csv", "tsv"):
        choices["for_spreadsheet"] = st.checkbox(
            "For a spreadsheet: text such as =1+1 gets a ' before it",
            to == "csv",
            help="A spreadsheet would run such text as a formula. Hive would keep the ', so turn "
            "this off for a file that is to be a table.",
        )
    if to == "parquet":
        choices["nanoseconds"] = st.checkbox(
            "Keep nanoseconds",
            help="`hive.parquet.timestamp.time.unit`: in place of microseconds. Timestamps then "
            "hold only the years 1678 to 2262.",
        )
    return choices


def _write(state: State, choices: dict[str, Any], show: Callable[[float], object]) -> _Result:
    to, codec, settings = choices["to"], choices["codec"], dict(choices)
    for_spreadsheet = settings.pop("for_spreadsheet", False)
    target = state.design if to == _OWN else serdes.converted(state.design, **settings)
    suffix = ".txt" if to in ("text", _OWN) else f".{to}"
    suffix += "" if to in _GROUPS else WRITTEN_CODECS.get(codec, "")
    is_taken = any(file.name == markup.file_name(state.design, suffix) for file in state.files)
    file = spool.spooled(markup.file_name(state.design, "-converted" * is_taken + suffix))
    written = isolated(
        jobs.convert,
        *(state.files, state.design, target, file.content),
        seconds=LONG_SECONDS,
        on_progress=show,
        codec=codec,
        for_spreadsheet=for_spreadsheet,
    )
    return _Result(state, choices, file, target, written)


def _show(result: _Result, on_open: Opener | None) -> None:
    written, file = result.written, result.file
    lost = sum(loss.count for loss in written.losses)
    outcome = (
        f"{lost:,} values or rows would be lost or changed:" if lost else "Every value reads back."
    )
    if not lost and result.choices.get("for_spreadsheet"):
        outcome = "Nothing is lost."
    rows = f"{written.rows:,} row{'s' * (written.rows != 1)}"
    summary = f"{rows} written, in {markup.size(file.size)}. {outcome}"
    markup.message("error" if lost else "info", summary)
    with st.container(height=260 if len(written.losses) > _LOSSES_IN_VIEW else "content"):
        for message in (*written.losses, *written.notices):
            markup.message("warning", str(message))
    ddl = serdes.to_ddl(result.target)
    with st.container(horizontal=True):
        save = partial(st.download_button, icon=":material/download:", on_click="ignore")
        label = "Save it with these losses" if lost else "Save the file"
        save(label, partial(spool.content_of, file), file.name)
        save("Save its DDL", ddl, markup.file_name(result.target, ".sql"))
        if on_open:
            st.button(
                "Open it here",
                help="Takes the new file and its table in place of yours. Undo brings those back.",
                on_click=_open,
                args=(on_open, result),
            )
    if on_open:
        st.code(ddl, language="sql", wrap_lines=True)


def _open(on_open: Opener, result: _Result) -> None:
    on_open(result.file, result.target)
    st.session_state.files_tab = "Look inside"
