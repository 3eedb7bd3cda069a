"""What live Hive prints of a table imports to the design that created it."""

import os
import re
from dataclasses import replace

import pytest

from serdes import Column, Design, parse_ddl, parse_script, parse_type, to_ddl
from serdes.ddl.literals import qualified
from serdes.formats import open_serde
from tests.oracle.generated.clauses import generate

pytestmark = pytest.mark.hive


def with_borders(rows, titles):
    """As Beeline lays rows out."""
    cells = [titles, *(["NULL" if cell is None else cell for cell in row] for row in rows)]
    widths = [max(map(len, column)) + 1 for column in zip(*cells, strict=True)]
    border = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
    return "\n".join([border, lines[0], border, *lines[1:], border, "9 rows selected"])


def with_tabs(rows):
    return "\n".join("\t".join(cell or "" for cell in row) for row in rows)


def comparable(table):
    """Hive asks some SerDes for their columns, and those tell no comments or letter case."""
    columns = table.columns
    if re.search("Json|Avro|MultiDelimit", table.serde):
        pairs = zip(columns, open_serde(table).types, strict=True)
        columns = [Column(each.name, parse_type(str(type_).lower())) for each, type_ in pairs]
    settings = dict(table.serde_properties)
    if "field.delim" in settings:
        settings.pop("serialization.format", None)  # Hive sets it, and it does not count.
    return replace(
        table,
        name=table.name.lower().removeprefix("default."),
        columns=columns,
        serde_properties=settings,
        location=table.location.removeprefix("viewfs://oracle").rstrip("/"),
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRINTED_TABLES", "12"))))
def test_what_hive_prints_imports_to_the_same_design(hive, seed):
    table = replace(generate(seed), location="/data/it's here;/é")
    ddl, name = to_ddl(Design(table), as_designed=True), qualified(table.name)
    assert parse_ddl(to_ddl(Design(table))).table == table
    shown, described = (
        hive.ask(ddl, {}, f"{command} {name}")["rows"]
        for command in ("SHOW CREATE TABLE", "DESCRIBE FORMATTED")
    )
    if seed % 2:
        shown = with_borders(shown, ["createtab_stmt"])
        described = with_borders(described, ["col_name", "data_type", "comment"])
    else:
        shown, described = with_tabs(shown), with_tabs(described)
    for text in (shown, f"> DESCRIBE FORMATTED {name};\n{described}"):
        script = parse_script(text)
        assert (script.errors, script.slips) == ((), ())
        # Hive 4 prints a managed table that is not ACID as an external one that it purges.
        is_translated = "TRANSLATED_TO_EXTERNAL" in text
        assert script.designs[0].table.external == (table.external or is_translated)
        imported = replace(script.designs[0].table, external=table.external)
        assert comparable(imported) == comparable(table)
