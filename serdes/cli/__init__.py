"""The `serdes` command. Exit 0 is success, 1 is loss or a failing row, and 2 is unusable input."""

import argparse
import contextlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from serdes import FORMATS, KIT_PARTS, PRESETS, TARGETS, ReadWarning, SerdesError, codecs_for
from serdes.cli import check as checking
from serdes.cli import common, ui
from serdes.cli import convert as conversion
from serdes.cli import ddl as exporting
from serdes.cli import follow as following
from serdes.cli import inspect as inspection
from serdes.cli import read as reading
from serdes.export.script import USUAL_PARTS
from serdes.pipeline.display import visible


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", ReadWarning)
            warnings.showwarning = lambda message, *_, **__: common.warn(str(message))
            status: int = arguments.run(arguments)
        sys.stdout.flush()
    except SerdesError as error:
        print(f"serdes: {visible(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. This is the status that SIGPIPE would give.
        _drop_output()
        return 141
    except OSError as error:
        _drop_output()
        place = error.filename or "standard output"
        print(f"serdes: {visible(f'{place}: {error.strerror or error}.')}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _drop_output() -> None:
    """Python would try to write it again as it exits, and complain."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _widths(text: str) -> list[int]:
    return [_count(part.strip()) for part in text.split(",")]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _size(text: str) -> int:
    found = re.fullmatch(r"(?i)(\d{1,12}) ?([KMG]?)i?B?", text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is no size, such as 65536, 512K or 64M")
    return int(found[1]) << {"": 0, "K": 10, "M": 20, "G": 30}[found[2].upper()]


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="serdes", description="Read files as Apache Hive 4.1 does.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, paths: str | None) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(name, help=summary, description=summary)
        if paths:
            sub.add_argument(
                "paths", nargs=paths, metavar="PATH", help="a file or a table's folder"
            )
            design = sub.add_mutually_exclusive_group()
            design.add_argument(
                "--table",
                metavar="T.sql",
                help="a script, or the output of SHOW CREATE TABLE or DESCRIBE FORMATTED; "
                "without it, a table is detected",
            )
            sub.add_argument("--pick", metavar="NAME", help="which of the script's tables")
            design.add_argument("--preset", choices=PRESETS, help="read the lines as this log")
            design.add_argument(
                "--widths", type=_widths, metavar="5,10,3", help="fixed-width fields"
            )
            sub.add_argument("--encoding", metavar="E", help="the files' character set")
            sub.add_argument(
                "--date-order",
                choices=["dmy", "mdy"],
                help="for detection, if the dates leave it open",
            )
            sub.add_argument(
                "--decimal-mark", choices=[".", ","], metavar="M", help="likewise: . or ,"
            )
            for end in ("header", "footer"):
                sub.add_argument(
                    f"--{end}-lines",
                    type=_count,
                    metavar="N",
                    help=f"how many {end} lines to skip in each file",
                )
            sub.add_argument("--landing", action="store_true", help="leave out the typed view")
        return sub

    app = command("ui", "Serve the Playground app.", None)
    app.add_argument("--port", type=_count, metavar="N", help="default: 8501, or the next free one")
    app.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    app.add_argument("--lessons", metavar="DIR", help="a folder of your own workshop lessons")
    app.set_defaults(run=ui.serve)

    ddl = command("ddl", "Print the table's DDL, for Hive or another engine.", "*")
    ddl.add_argument("--target", choices=TARGETS, default="hive", help="the engine to write for")
    ddl.add_argument(
        "--parts",
        type=_names,
        metavar="a,b",
        help=". ".join(f"{name}: {what}" for name, what in KIT_PARTS.items())
        + f". Default: {','.join(USUAL_PARTS)} (none of them with --alter-from), and what the next "
        "three flags ask for",
    )
    ddl.add_argument("--alter-from", metavar="OLD.sql", help="the table as it is on the cluster")
    ddl.add_argument(
        "--load-from", metavar="URI", help="the folder that LOAD DATA moves files from"
    )
    ddl.add_argument("--convert-to", choices=["orc", "parquet"], help="add a job that converts")
    ddl.add_argument("--codec", metavar="C", help="for that job")
    ddl.add_argument("--describe", action="store_true", help="show the metastore's view instead")
    ddl.add_argument("--name", metavar="N", help="table or database.table")
    ddl.add_argument("--location", metavar="URI", help="the table's folder on the cluster")
    ddl.set_defaults(run=exporting.ddl)

    read = command("read", "Print the rows that Hive returns.", "+")
    read.add_argument("--format", choices=["table", "jsonl"], default="table")
    read.add_argument("--limit", type=_count, metavar="N", help="read only the first N records")
    read.add_argument("--columns", type=_names, metavar="a,b", help="read only these columns")
    read.set_defaults(run=reading.read)

    check = command(
        "check", "Find what Hive would lose or alter, and why; exit 1 if anything.", "+"
    )
    check.add_argument("--json", action="store_true", help="print the report as JSON")
    check.set_defaults(run=checking.check)

    follow = command("follow", "Follow one record from its bytes to its row, and back.", "+")
    follow.add_argument("--line", type=_count, metavar="N", help="default: the first record")
    follow.add_argument("--columns", type=_names, metavar="a,b", help="what a query selects")
    follow.set_defaults(run=following.follow)

    fix = command("fix", "Apply fixes until none helps, and print the DDL.", "+")
    fix.set_defaults(run=checking.fix)

    convert = command("convert", "Write the rows in another format, and print its DDL.", "+")
    target = convert.add_mutually_exclusive_group(required=True)
    target.add_argument(
        "--to", choices=FORMATS, help=". ".join(f"{name}: {what}" for name, what in FORMATS.items())
    )
    target.add_argument("--to-table", metavar="T.sql", help="write through this table's SerDe")
    codecs = (f"{to}: {', '.join(codecs_for(to))}" for to in ("orc", "parquet", "avro", "text"))
    convert.add_argument(
        "--codec",
        metavar="C",
        help=f"{'. '.join(codecs)}. Default: the first, and for any text OUT's extension",
    )
    convert.add_argument(
        "--group-size", type=_size, metavar="64M", help="of a stripe, row group or Avro block"
    )
    convert.add_argument(
        "--bloom", type=_names, default=[], metavar="a,b", help="bloom filters, in ORC or Parquet"
    )
    convert.add_argument(
        "--nanoseconds",
        action="store_true",
        help="keep them in Parquet, for the years 1678 to 2262",
    )
    convert.add_argument(
        "--spreadsheet", action="store_true", help="put a ' before text that could be a formula"
    )
    convert.add_argument("--allow-loss", action="store_true", help="write even if values are lost")
    convert.add_argument("-o", dest="out", required=True, metavar="OUT", help="the file to write")
    convert.set_defaults(run=conversion.convert)

    inspect = command("inspect", "Show a file's layout and statistics.", None)
    inspect.add_argument("file", metavar="FILE")
    inspect.add_argument("--columns", type=_names, metavar="a,b", help="what a query selects")
    inspect.add_argument("--where", metavar="C", help="what it tests, such as 'id >= 500'")
    inspect.add_argument("--json", action="store_true", help="print it as JSON")
    inspect.set_defaults(run=inspection.inspect)

    java = command("java-project", "Save the Java twins of our own SerDes, as a zip.", None)
    java.add_argument("-o", dest="out", required=True, metavar="OUT.zip")
    java.set_defaults(run=conversion.java_project)
    return parser
