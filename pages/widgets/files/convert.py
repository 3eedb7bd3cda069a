"""Writes the previewed rows in another format, and shows any losses before the download."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

import serdes
from pages.runtime import jobs, spool
from pages.runtime.isolation import LONG_SECONDS, isolated
from pages.state.state import State
from pages.widgets import browser, controls, markup
from serdes import FORMATS, WRITTEN_CODECS, Design, File, SerdesError, Written

_OWN, _SPREADSHEET = "this table", "spreadsheet"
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
        return f"`{_KEYS[to][0]}`: each file records its codec, so readers need no setting."
    return "Text files have no codec property. Hadoop chooses the codec by the file's extension."


def _choices(state: State) -> dict[str, Any]:
    """The arguments of `serdes.converted`, except that this page has two more formats."""
    formats, table, kept = dict(FORMATS), state.design.table, controls.choices()
    formats["csv"] += f". The values are exact. To open them in Excel, choose {_SPREADSHEET}"
    formats[_SPREADSHEET] = (
        "CSV for opening in a spreadsheet, not for a Hive table. A ' is put before text that "
        "could run as a formula, such as =1+1 or +47 555"
    )
    if table.stored_as == "TEXTFILE" and table.serde in serdes.ENGINES["hive"].serdes:
        formats[_OWN] = "Uses this table's own SerDe, and writes the same bytes as an INSERT"
        if table.partition_columns:
            formats[_OWN] += ". The partition columns are written as ordinary columns"
    usual = "orc" if serdes.ENGINES[state.target].is_hive else "parquet"
    format_place, codec_place, size_place = st.columns(3, gap="xsmall")
    to = format_place.selectbox(
        "Format",
        help="Sets `STORED AS` and the SerDe of the new file's table.",
        **kept.one("convert_to", usual, formats),
    )
    markup.note(f"{formats[to]}.")
    if to == _SPREADSHEET:
        return {"to": to, "codec": "none"}
    choices: dict[str, Any] = {"to": to}
    codecs = serdes.codecs_for(to)
    choices["codec"] = codec_place.selectbox(
        "Codec", help=codec_help(to), **kept.one(f"codec.{to}", codecs[0], codecs)
    )
    if to in _GROUPS:
        choices["group_size"] = size_place.selectbox(
            _GROUPS[to],
            format_func=_size_label,
            placeholder=_size_label(None),
            help=f"`{_KEYS[to][1]}`: a query splits the file, and skips rows, in units of this "
            "size. Choose a small size to see the effect on a small file.",
            **kept.one(f"group_size.{to}", None, (None, *_SIZES)),
        )
    if to in ("orc", "parquet"):
        try:
            columns = serdes.converted(state.design, to, target=state.target).table.columns
        except SerdesError:
            columns = ()  # Writing raises the same error, and shows it.
        names = [column.name for column in columns if isinstance(column.type, serdes.ScalarType)]
        choices["bloom_columns"] = st.multiselect(
            "Bloom filters",
            placeholder="None",
            help=f"`{to}.bloom.filter.columns`: a bloom filter lets a query with an = condition "
            "skip rows. Choose columns with many distinct values.",
            **kept.several("bloom_columns", names),
        )
    if to == "parquet":
        choices["nanoseconds"] = st.checkbox(
            "Keep nanoseconds",
            help="`hive.parquet.timestamp.time.unit`: store nanoseconds instead of microseconds. "
            "Timestamps are then limited to the years 1678 to 2262.",
            **kept.one("nanoseconds", False),
        )
    return choices


def _size_label(size: int | None) -> str:
    if size is None:
        return "Hive's default"
    return f"{size >> 20} MB" if size >> 20 else f"{size >> 10} KB"


def _write(state: State, choices: dict[str, Any], show: Callable[[float], object]) -> _Result:
    for_spreadsheet = choices["to"] == _SPREADSHEET
    settings = {**choices, "to": "csv"} if for_spreadsheet else choices
    to, codec = settings["to"], settings["codec"]
    target = (
        _own_table(state.design)
        if to == _OWN
        else serdes.converted(state.design, target=state.target, **settings)
    )
    suffix = ".txt" if to in ("text", _OWN) else f".{to}"
    suffix += "" if to in _GROUPS else WRITTEN_CODECS.get(codec, "")
    suffix = f"-spreadsheet{suffix}" if for_spreadsheet else suffix
    is_taken = any(file.name == markup.file_name(state.design, suffix) for file in state.files)
    suffix = f"-converted{suffix}" if is_taken else suffix
    file = spool.spooled(markup.file_name(state.design, suffix))
    written = isolated(
        jobs.convert,
        *(state.files, state.design, state.target, target, file.content),
        seconds=LONG_SECONDS,
        on_progress=show,
        codec=codec,
        for_spreadsheet=for_spreadsheet,
    )
    return _Result(state, choices, file, target, written)


def _own_table(design: Design) -> Design:
    """The rows of all partitions go into one file, so the partition columns go into it too."""
    table = design.table
    if not table.partition_columns:
        return design
    columns = (*table.columns, *table.partition_columns)
    return Design(replace(table, columns=columns, partition_columns=(), partitions=()))


def _ddl(result: _Result) -> str:
    """The file's table is described in Hive's terms, and adapted for any other engine."""
    if result.state.target == "hive":
        return serdes.to_ddl(result.target)
    return serdes.export(result.target, result.state.target).sql


def _show(result: _Result, on_open: Opener | None) -> None:
    written, file = result.written, result.file
    lost = bool(written.losses)
    outcome = "These would be lost or changed:" if lost else "No value is lost or changed."
    is_for_a_table = result.choices["to"] != _SPREADSHEET
    if not lost and not is_for_a_table:
        outcome = "This file is for a spreadsheet. To keep the exact values, choose csv."
    rows = f"{written.rows:,} {'row' if written.rows == 1 else 'rows'}"
    summary = f"{rows} written ({markup.size(file.size)}). {outcome}"
    markup.message("error" if lost else "info", summary)
    with st.container(height=260 if len(written.losses) > _LOSSES_IN_VIEW else "content"):
        for message in (*written.losses, *written.notices):
            markup.message("warning", str(message))
    ddl = _ddl(result)
    with st.container(horizontal=True):
        label = "Save it with these losses" if lost else "Save the file"
        content = partial(spool.content_of, file)
        browser.download_button(label, content, file.name, mime="application/octet-stream")
        if not is_for_a_table:
            return
        browser.download_button("Save its DDL", ddl, markup.file_name(result.target, ".sql"))
        if on_open:
            st.button(
                "Open it here",
                help="Replaces your files and table with the new ones. Undo restores yours.",
                on_click=_open,
                args=(on_open, result),
            )
    if on_open:
        st.code(ddl, language="sql", wrap_lines=True)


def _open(on_open: Opener, result: _Result) -> None:
    on_open(result.file, result.target)
    st.session_state.files_tab = "Look inside"
