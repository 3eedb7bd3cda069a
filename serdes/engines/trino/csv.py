"""Trino's reader for OpenCSVSerde tables, which follows opencsv 2.3."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.engines.trino.tables import TrinoSerDe, unreadable
from serdes.formats.delimited.open_csv import ESCAPE, QUOTE, SEPARATOR
from serdes.formats.delimited.open_csv2 import OpenCSV2Serde
from serdes.formats.delimited.splitting import split
from serdes.formats.serde import Rows
from serdes.model.cause import Cause
from serdes.model.table import TEXTFILE, Table
from serdes.values.arrays import keep, mask, replaced


class TrinoCsv(TrinoSerDe, OpenCSV2Serde):
    containers = (TEXTFILE,)

    def __init__(self, table: Table) -> None:
        separator, quote, escape = (
            prop.value(table.properties)[:1] for prop in (SEPARATOR, QUOTE, ESCAPE)
        )
        escape = "\\" if escape == '"' else escape
        if separator == "\0":
            raise unreadable(f"{SEPARATOR.key} is NUL. Choose another character.", SEPARATOR.key)
        if separator and (separator in (quote, escape) or quote == escape not in ("\0", "")):
            raise unreadable(
                "its separator, quote and escape characters are not all different.",
                QUOTE.key if separator == quote else ESCAPE.key,
            )
        super().__init__(table)

    def _decoded_rows(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        """Trino splits a line that has no quote or escape as bytes, so invalid ones are kept."""
        rows, line = super()._decoded_rows(records, wanted), self._line
        garbled = np.zeros(len(records), np.bool_)
        for cells in rows.columns:
            garbled |= cells.causes == Cause.UNDECODABLE
        if not garbled.any() or not (line.separator + line.quote + line.escape).isascii():
            return rows
        for special in (line.quote, line.escape):
            garbled &= ~mask(pc.match_substring(records, special))
        parts = split(keep(records, garbled), line.separator.encode(), None)
        columns = [
            replace(cells, values=replaced(cells.values, garbled, parts.nth(at)))
            for at, cells in zip(wanted, rows.columns, strict=True)
        ]
        return replace(rows, columns=columns)
