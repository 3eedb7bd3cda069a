"""The commands that write a file: `serdes convert` and `java-project`."""

import signal
import sys
from argparse import Namespace
from pathlib import Path

import serdes
from serdes import Design, InputError, LossError, Written
from serdes.advice.repair import needed_rewrite
from serdes.advice.rewrites import rewritten
from serdes.cli.common import load_design, progress_bar, proposal_of, tell, warn, warn_of_notes
from serdes.storage.files import is_hidden, list_files
from serdes.storage.output import opened


def convert(arguments: Namespace) -> int:
    proposal = proposal_of(arguments)
    design, how = proposal.design, proposal.rewrite
    if not how and (found := needed_rewrite(arguments.paths, design)):
        design, how = found[1].design, found[1].rewrite
    if how:
        tell("No SerDe can read the input as it is, so its records are cut anew.")
    files = rewritten(list_files(arguments.paths), how)
    target = _target(arguments, design)
    # So that being stopped removes the partial file, as Ctrl-C does.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.default_int_handler)
    _check_place(arguments)
    try:
        with progress_bar() as show:
            written = serdes.write(
                serdes.read(files, design),
                target,
                arguments.out,
                codec=arguments.codec,
                allow_loss=arguments.allow_loss,
                on_progress=show,
                for_spreadsheet=arguments.spreadsheet,
            )
    except LossError as error:
        _tell_losses(error.written)
        remedy = _remedy(arguments, error.written)
        tell(f"Nothing was written, because values would be lost. {remedy}, or give --allow-loss.")
        return 1
    _tell_losses(written)
    print(f"serdes: wrote {written.rows:,} row{'s' * (written.rows != 1)}.", file=sys.stderr)
    print(serdes.to_ddl(target), end="")
    return 0


def _target(arguments: Namespace, design: Design) -> Design:
    settings = {
        "group_size": arguments.group_size,
        "bloom_columns": arguments.bloom,
        "nanoseconds": arguments.nanoseconds,
    }
    if arguments.to:
        return serdes.converted(design, arguments.to, codec=arguments.codec, **settings)
    if any(settings.values()):
        raise InputError("With --to-table, put the settings for writing in its TBLPROPERTIES.")
    target = load_design(arguments.to_table)
    warn_of_notes(target)
    return target


def _remedy(arguments: Namespace, written: Written) -> str:
    if all(loss.reason.startswith(("on reading", "left out,")) for loss in written.losses):
        return "Hive loses them as it reads the input: see `serdes check`"
    if arguments.to == "parquet" and not arguments.nanoseconds:
        return "Mend the cause, try --nanoseconds if times are cut, choose another format"
    return "Mend the cause, choose another format"


def _check_place(arguments: Namespace) -> None:
    out = Path(arguments.out).resolve()
    if out in [Path(each).resolve() for each in (arguments.table, arguments.to_table) if each]:
        raise InputError(f"{arguments.out} is an input. Write to another file.")
    if any(Path(each).resolve() in out.parents for each in arguments.paths):
        raise InputError(f"{arguments.out} would become a part of the table. Use another folder.")
    if out.is_file():
        warn(f"{arguments.out} exists, and is replaced once the new file is whole.")
    if arguments.to and out.suffix[1:] in {"orc", "parquet", "avro"} - {arguments.to}:
        warn(f"{out.name} gets {arguments.to}, whatever its extension says.")
    if is_hidden(out.name):
        warn(f"Hive skips {out.name} in a table's folder, because of its first character.")


def _tell_losses(written: Written) -> None:
    for message in (*written.notices, *written.losses):
        warn(str(message))


def java_project(arguments: Namespace) -> int:
    with opened(arguments.out, "none", []) as put:
        put(serdes.java_project())
    return 0
