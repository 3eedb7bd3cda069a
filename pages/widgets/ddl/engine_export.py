"""The export for one engine: the parts to include, what to know, and the SQL."""

from typing import Any

import streamlit as st

import serdes
from pages.state import link
from pages.state.state import State
from pages.state.workspace import Workspace
from pages.widgets import browser, controls, markup, session
from pages.widgets.files import convert
from pages.widgets.playground import live_ddl
from serdes import KIT_PARTS, TARGETS, Kit, SerdesError

_NOTES_IN_VIEW = 6
_LINES_IN_VIEW = 24
_PART_HELP = {
    "table": "The table, with the partitions that its design lists.",
    "alter": "For a cluster that has the imported table already. It takes the place of CREATE.",
    "partitions": "Registers just the folders that your files came in.",
    "repair": "`MSCK REPAIR TABLE`, or the engine's like: registers every folder under LOCATION.",
    "load": "Moves files into the table's folder. It does not copy them.",
    "view": "`CREATE VIEW`, with the casts that give the previewed types.",
    "convert": "A second table, and the `INSERT` that fills it from this one.",
    "audit": "Counts on the cluster what the Playground counts in your sample.",
}


def panel(workspace: Workspace) -> None:
    state = workspace.state
    target = st.segmented_control(
        "Engine",
        TARGETS,
        format_func=lambda name: TARGETS[name].label,
        default=controls.choices().get("target", "hive"),
        required=True,
        label_visibility="collapsed",
        **controls.choices().tracking("target"),
    )
    markup.note(TARGETS[target].evidence)
    settings, result = st.columns([5, 7], gap="medium")
    with settings:
        live_ddl.name_and_place(workspace)
        options = {"target": target, **_options(state)}
    with result:
        try:
            kit = session.remembered(
                "kit", serdes.export, state.design, sources=state.files, **options
            )
            _show(state, kit, target)
        except SerdesError as error:
            markup.message("error", str(error))


def _options(state: State) -> dict[str, Any]:
    """The arguments of `serdes.export`. A part that the design has no use for is not offered."""
    is_partitioned = bool(state.design.table.partition_columns)
    offered = {"alter": state.baseline, "view": state.design.view}
    offered_too = {"partitions": is_partitioned and state.files, "repair": is_partitioned}
    options: dict[str, Any] = {"parts": []}
    choices = controls.choices()
    st.subheader("Parts", anchor=False)
    for part, label in KIT_PARTS.items():
        is_usual = part in ("table", "repair", "view")
        is_offered = {**offered, **offered_too}.get(part, True)
        is_on = is_usual
        if is_offered:
            binding = choices.one(f"part.{part}", is_usual)
            is_on = st.checkbox(label, help=_PART_HELP[part], wrap=True, **binding)
        if not is_on:
            continue
        options["parts"].append(part)
        if part == "alter":
            options["imported"] = state.baseline
        elif part == "load":
            options["load_from"] = st.text_input(
                "The files are now in",
                placeholder="/incoming/orders",
                live="600ms",
                help="`LOAD DATA INPATH`",
                **choices.one("load_from", ""),
            )
        elif part == "convert":
            format_place, codec_place = st.columns(2, gap="xsmall")
            to = options["convert_to"] = format_place.selectbox(
                "Format",
                help="`STORED AS`, for the new table.",
                **choices.one("job_format", "parquet", ["parquet", "orc"]),
            )
            codecs = serdes.codecs_for(to)
            options["codec"] = codec_place.selectbox(
                "Codec",
                help=convert.codec_help(to),
                **choices.one(f"job_codec.{to}", codecs[0], codecs),
            )
    return options


def _show(state: State, kit: Kit, target: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader("SQL", anchor=False)
        _share(state)
        browser.download_button(
            "Download",
            kit.sql,
            markup.file_name(state.design, f".{target}.sql"),
            type="primary",
            disabled=bool(state.errors) or not kit.statements,
        )
    if state.errors:
        markup.message("error", "The Playground has an error, so this is what last worked.")
    for warning in kit.warnings:
        markup.message("warning", warning)
    count = len(kit.differences) + len(kit.notes)
    with st.container(height=250 if count > _NOTES_IN_VIEW else "content"):
        for difference in kit.differences:
            markup.message("error" if difference.fails else "warning", difference.text)
        for note in kit.notes:
            markup.message("info", note)
        markup.note(kit.checked)
    sql = "\n".join(statement for _, statement in kit.statements)
    height = 520 if sql.count("\n") > _LINES_IN_VIEW else None
    st.code(
        sql or "-- Nothing to run.", language="sql", wrap_lines=True, height=height or "content"
    )


def _share(state: State) -> None:
    with st.popover("Share"), st.container(width=420):
        if len(parameter := link.encode(state.design)) > link.LONGEST:
            markup.message("warning", "The design is too large for a link. Download it.")
            return
        markup.note("This link opens the design. It holds none of your files' rows.")
        home = (st.context.url or "").rstrip("/").removesuffix("/ddl")
        st.code(f"{home}/?design={parameter}", language=None)
