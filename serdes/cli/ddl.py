"""`serdes ddl`."""

from argparse import Namespace
from dataclasses import replace

import serdes
from serdes import Design, Kit
from serdes.cli.common import design_of, load_design, proposal_of, tell, warn
from serdes.cli.text_table import print_aligned
from serdes.export.existing_table import applied_to, renamed
from serdes.export.script import USUAL_PARTS
from serdes.pipeline.display import visible


def ddl(arguments: Namespace) -> int:
    proposal = proposal_of(arguments, repairs=True)
    design = design_of(arguments, proposal)
    old = arguments.alter_from
    imported = load_design(old, pick=arguments.pick) if old else None
    if imported and arguments.table is None:
        design = applied_to(design, imported)
    if arguments.name is not None:
        design = renamed(design, arguments.name)
    if arguments.location is not None:
        design = replace(design, table=replace(design.table, location=arguments.location))
    for reason in proposal.reasons:
        tell(reason)
    if arguments.describe:
        for heading, rows in serdes.describe(design).items():
            print(f"# {heading}")
            print_aligned([*(list(map(visible, row)) for row in rows), ["", "", ""]])
        return 0
    kit = _kit(arguments, design, imported)
    is_plain = arguments.target == "hive" and _parts(arguments) == USUAL_PARTS
    print(serdes.to_ddl(design) if is_plain else kit.sql, end="")
    for note in (*kit.warnings, *kit.notes, *(each.text for each in kit.differences)):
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


def _kit(arguments: Namespace, design: Design, imported: Design | None) -> Kit:
    return serdes.export(
        design,
        arguments.target,
        sources=arguments.paths,
        parts=_parts(arguments),
        imported=imported,
        load_from=arguments.load_from or "",
        convert_to=arguments.convert_to or "orc",
        codec=arguments.codec,
    )
