"""One storage descriptor of a table, whose rows come out in the table's types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.engines.engine import Engine
from serdes.formats.binary.readers import absent
from serdes.formats.binary.serde import BinarySerDe
from serdes.formats.serde import Rows
from serdes.model.cause import FIRST_PROBLEM, Cause
from serdes.model.errors import PreviewError
from serdes.model.partitions import unpartitioned
from serdes.model.table import TEXTFILE, Column, Design, Storage, Table
from serdes.model.types import INTEGER_BITS, DecimalType, HiveType, Primitive, is_wider_integer
from serdes.model.view import View
from serdes.pipeline.account.file_edges import HeaderFooterFinder
from serdes.storage.records import Records
from serdes.values.arrays import Mask, mask
from serdes.values.rule import Cells
from serdes.values.rules import ValueRules
from serdes.values.scalars import exact_type

_PARSED = (*INTEGER_BITS, Primitive.DOUBLE, Primitive.FLOAT, Primitive.DATE, Primitive.TIMESTAMP)


class PartitionReader:
    """With no `storage`, the table's own. `types` are the table's, if the part has other ones."""

    def __init__(
        self,
        engine: Engine,
        table: Table,
        storage: Storage | None = None,
        types: Sequence[HiveType] = (),
        view: View | None = None,
    ) -> None:
        self._engine, self._view = engine, view
        self._partition_columns = table.partition_columns
        # Those that its files were seen to store as well.
        self.stored_partition_columns: dict[str, Column] = {}
        self.table = unpartitioned(table, storage)
        self.serde = engine.open_serde(self.table)
        self._types = types or self.serde.types
        # Hive goes by the table's InputFormat when it decides whether to skip lines.
        self.framing = engine.files.framing(replace(self.table, stored_as=table.stored_as))
        if self.table.stored_as == "ORC" != table.stored_as:
            raise PreviewError(
                f"In a simple query that runs as a fetch task, {engine.label} reads an ORC "
                "partition with the table's SerDe, and fails. Declare the table STORED AS ORC, "
                "and give each other partition its own format.",
                "serde",
            )
        if self.table.stored_as != TEXTFILE and (self.framing.header or self.framing.footer):
            raise PreviewError(
                f"We cannot preview a {self.table.stored_as} partition in a text table that has "
                f"header or footer lines. {engine.label} would skip that many rows of the "
                "partition.",
                "serde",
            )

    @cached_property
    def header_footer(self) -> HeaderFooterFinder:
        return HeaderFooterFinder(
            self._engine, Design(self.table, self._view), framing=self.framing
        )

    def without_partition_values(self, records: Records, rows: Rows, folders: list[Cells]) -> Rows:
        """A file may store its partition's value too. If it is the folder's, nothing is lost."""
        unread = set(map(str.lower, rows.unread_keys))
        pairs = zip(self._partition_columns, folders, strict=True)
        stored = [(column, cells) for column, cells in pairs if column.name in unread]
        # The file has the value in the partition column's type, or else as the folder's text.
        for as_text in (False, True) if stored else ():
            columns = [replace(c, type=Primitive.STRING) if as_text else c for c, _ in stored]
            wider = PartitionReader(
                self._engine, replace(self.table, columns=(*self.table.columns, *columns))
            )
            found = wider.read(records, range(len(wider.serde.types)))
            agree = np.ones(len(records), np.bool_)
            for own, (_, folder) in zip(found.columns[-len(stored) :], stored, strict=True):
                agree &= _are_equal(own, folder)
            if agree.any():
                self.stored_partition_columns.update({column.name: column for column in columns})
                causes = np.where(agree, np.minimum(rows.causes, found.causes), rows.causes)
                read = dict.fromkeys(rows.unread_keys.keys() - found.unread_keys, int(agree.sum()))
                return replace(rows, causes=causes, unread_keys=rows.unread_keys - Counter(read))
        return rows

    def read(self, records: Records, wanted: Sequence[int]) -> Rows:
        own = [at for at in wanted if at < len(self.serde.types)]
        if isinstance(self.serde, BinarySerDe):
            rows = self.serde.read_stored(records, own)
        else:
            rows = self.serde.read(records.data, own)
        found = dict(zip(own, rows.columns, strict=True))
        columns = [
            _converted(self._engine.values, found[at], self._types[at])
            if at in found
            else absent(self._types[at])(records.data)
            for at in wanted
        ]
        return replace(rows, columns=columns)


def _are_equal(own: Cells, folder: Cells) -> Mask:
    """All of a batch is in one folder."""
    wanted = folder.values if own.type == folder.type else folder.raw
    if own.values.type != wanted.type or not len(wanted) or pa.types.is_nested(wanted.type):
        return np.zeros(len(own.causes), np.bool_)
    return mask(pc.equal(own.values, wanted[0])) & (own.causes < FIRST_PROBLEM)


def _converted(values: ValueRules, cells: Cells, type_: HiveType) -> Cells:
    """From a partition's type to the table's."""
    if cells.type == type_:
        return cells
    if cells.type in INTEGER_BITS and type_ is Primitive.STRING:
        return replace(cells, type=type_, values=cells.values.cast(pa.string()).view(pa.binary()))
    if is_wider_integer(type_, cells.type):
        return replace(cells, type=type_, values=cells.values.cast(exact_type(type_)))
    is_parsed = isinstance(type_, DecimalType) or type_ in _PARSED
    if cells.type is Primitive.STRING and is_parsed:
        assert isinstance(type_, DecimalType | Primitive)
        rule = values.cast if type_ is Primitive.TIMESTAMP else values.regex_group
        typed = rule(type_).read(cells.values, (None, Cause.NONE))
        return replace(typed, raw=cells.raw, causes=np.maximum(cells.causes, typed.causes))
    raise PreviewError(
        f"We cannot preview the conversion from a partition's {cells.type} to the table's "
        f"{type_}. Give the partition the table's type, using ALTER TABLE with CASCADE.",
        "columns",
    )
