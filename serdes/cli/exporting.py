"""`serdes ddl`."""

from argparse import Namespace
from dataclasses import replace

import serdes
from serdes import Design, InputError, Kit
from serdes.advice.edits import VIEW_SUFFIX
from serdes.advice.kit import USUAL_PARTS
from serdes.cli.common import design_of, load_design, proposal_of, tell, warn
from serdes.cli.text_table import print_aligned
from serdes.pipeline.display import visible


def ddl(arguments: Namespace) -> int:
    proposal = proposal_of(arguments, repairs=True)
    design = design_of(arguments, proposal)
    table, view = design.table, design.view
    given = {key: vars(arguments)[key] for key in ("name", "location")}
    table = replace(table, **{key: value for key, value in given.items() if value is not None})
    if view and table.name != design.table.name:
        if view.sql:
            raise InputError("The view's query names the table. Rename both in the DDL.")
        view = replace(view, name=table.name + VIEW_SUFFIX)
    renamed = Design(table, view)
    for reason in proposal.reasons:
        tell(reason)
    if arguments.describe:
        for heading, rows in serdes.describe(renamed).items():
            print(f"# {heading}")
            print_aligned([*(list(map(visible, row)) for row in rows), ["", "", ""]])
        return 0
    kit = _kit(arguments, renamed)
    is_plain = arguments.target == "hive" and _parts(arguments) == USUAL_PARTS
    print(serdes.to_ddl(renamed) if is_plain else kit.sql, end="")
    for note in (*kit.notes, *(each.text for each in kit.differences)):
        if note not in serdes.notes(design):
            warn(note)
    return 0


def _parts(arguments: Namespace) -> tuple[str, ...]:
    asked = {
        "alter": arguments.alter_from,
        "load": arguments.load_from,
        "convert": arguments.convert_to,
    }
    usual = () if arguments.alter_from else USUAL_PARTS
    return (*(arguments.parts or usual), *(part for part, given in asked.items() if given))


def _kit(arguments: Namespace, design: Design) -> Kit:
    old = arguments.alter_from
    return serdes.export(
        design,
        arguments.target,
        sources=arguments.paths,
        parts=_parts(arguments),
        imported=load_design(old, pick=arguments.pick) if old else None,
        load_from=arguments.load_from or "",
        convert_to=arguments.convert_to or "orc",
        codec=arguments.codec,
    )
