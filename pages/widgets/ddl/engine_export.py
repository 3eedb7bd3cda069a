"""The export for one engine: the parts to include, the warnings and the SQL."""

from typing import Any

import streamlit as st

import serdes
from pages.state import link
from pages.state.state import State
from pages.state.workspace import Workspace
from pages.widgets import browser, controls, markup, session
from pages.widgets.designer import table_settings
from pages.widgets.files import convert
from pages.widgets.playground import live_ddl
from serdes import KIT_PARTS, TARGETS, Deployment, Kit, SerdesError

_NOTES_IN_VIEW = 6
_LINES_IN_VIEW = 24
_FORMATS = {
    "sql": "SQL",
    "glue": "Glue JSON",
    "terraform": "Terraform",
    "cloudformation": "CloudFormation",
    "dbt": "dbt source and model",
}
_LANGUAGES = {"json": "json", "tf": "hcl", "yml": "yaml", "sql": "sql"}
_PART_HELP = {
    "table": "Creates the table, and adds the partitions that its definition lists.",
    "alter": "Use this instead of CREATE if your cluster already has the imported table.",
    "partitions": "Registers only the partition folders of your uploaded files.",
    "repair": "Registers every folder under LOCATION, with `MSCK REPAIR TABLE` or its equivalent.",
    "load": "Moves files into the table's folder. It does not copy them.",
    "view": "Creates a view that casts the columns to the types in the preview.",
    "convert": "Creates a second table, and fills it from this one with `INSERT`.",
    "audit": "Counts the same problems as the Playground, in the whole table on your cluster.",
}


def panel(workspace: Workspace) -> None:
    state = workspace.state
    # It starts at the Playground's engine. For any other, the table is adapted.
    choice = f"target.{state.target}"
    target = st.segmented_control(
        "Engine",
        TARGETS,
        format_func=lambda name: TARGETS[name].label,
        default=controls.choices().get(choice, state.target),
        required=True,
        label_visibility="collapsed",
        **controls.choices().tracking(choice),
    )
    markup.note("" if state.design.table.kept else TARGETS[target].evidence)
    settings, result = st.container(key="halves-export").columns([5, 7], gap="medium")
    with settings:
        if not state.design.table.kept:
            live_ddl.name_and_location(workspace)
            table_settings.external(workspace)
        format_ = st.selectbox(
            "Export as",
            format_func=_FORMATS.__getitem__,
            help="Glue's formats describe only the table. dbt gets the view as a staging model.",
            **controls.choices().one("export_format", "sql", _FORMATS),
        )
        options = {"target": target, "previewed_as": state.target}
        options |= (
            _options(state, target) if format_ == "sql" and not state.design.table.kept else {}
        )
    with result:
        try:
            kit = session.remembered(
                "kit", serdes.export, state.design, sources=state.files, **options
            )
            if format_ == "sql":
                _show(state, kit, target)
            else:
                _show_files(state, kit, serdes.deployment(kit, str(format_)))
        except SerdesError as error:
            markup.message("error", str(error))
            _as_parquet(state, target)


def _as_parquet(state: State, target: str) -> None:
    """Every engine reads Parquet, so that is the way out where it cannot read the files."""
    try:
        table = serdes.converted(state.design, "parquet", target=state.target)
        sql = serdes.export(table, target).sql
    except SerdesError:
        return
    label = TARGETS[target].label
    markup.message("info", f"{label} can read these rows as Parquet, with the table below.")
    if state.files and st.button("Convert the files to Parquet", type="primary"):
        controls.choices().put("convert_to", "parquet")
        convert.dialog(state)
    live_ddl.code(sql)


def _options(state: State, target: str) -> dict[str, Any]:
    """The arguments of `serdes.export`. Parts that do not apply to the design are hidden."""
    is_partitioned = bool(state.design.table.partition_columns)
    offered = {
        "alter": state.baseline,
        "view": state.design.view,
        "partitions": is_partitioned and state.files,
        "repair": is_partitioned,
        "load": target not in ("athena", "trino"),
    }
    options: dict[str, Any] = {"parts": []}
    choices = controls.choices()
    st.subheader("Parts", anchor=False)
    for part, label in KIT_PARTS.items():
        is_default = part in ("table", "repair", "view")
        is_on = is_default
        if offered.get(part, True):
            binding = choices.one(f"part.{part}", is_default)
            is_on = st.checkbox(label, help=_PART_HELP[part], wrap=True, **binding)
        if not is_on:
            continue
        options["parts"].append(part)
        if part == "alter":
            options["imported"] = state.baseline
        elif part == "load":
            options["load_from"] = st.text_input(
                "Folder that holds the files now",
                placeholder="/incoming/orders",
                live="600ms",
                help="The path for `LOAD DATA INPATH`.",
                **choices.one("load_from", ""),
            )
        elif part == "convert":
            format_place, codec_place = st.columns(2, gap="xsmall")
            to = options["convert_to"] = format_place.selectbox(
                "Format",
                help="The format of the new table.",
                **choices.one("job_format", "parquet", ["parquet", "orc", "iceberg"]),
            )
            if to == "iceberg":
                continue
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
        markup.message(
            "error", "The design has an error, so this SQL is for its last valid version."
        )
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


def _show_files(state: State, kit: Kit, deployment: Deployment) -> None:
    for difference in kit.differences:
        markup.message("error" if difference.fails else "warning", difference.text)
    for note in (*deployment.notes, *kit.notes):
        markup.message("info", note)
    for name, text in deployment.files.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(f"<b>{markup.text(name)}</b>")
            label = (
                "Download" if len(deployment.files) == 1 else f"Download .{name.rpartition('.')[2]}"
            )
            browser.download_button(label, text, name, type="primary", disabled=bool(state.errors))
        height = 420 if text.count("\n") > _LINES_IN_VIEW else None
        st.code(text, language=_LANGUAGES[name.rpartition(".")[2]], height=height or "content")


def _share(state: State) -> None:
    with st.popover("Share"), st.container(width=420):
        if len(parameter := link.encode(state.design)) > link.MAX_LENGTH:
            markup.message(
                "warning", "The design is too large for a link. Download the DDL instead."
            )
            return
        markup.note("This link opens the table design. It contains no rows from your files.")
        home = (st.context.url or "").rstrip("/").removesuffix("/ddl")
        target = "" if state.target == "hive" else f"target={state.target}&"
        st.code(f"{home}/?{target}design={parameter}", language=None)
