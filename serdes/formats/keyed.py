"""The base of the SerDes whose records name their values, as JSON does."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.formats.json.lenient_parser import LenientJson
from serdes.formats.json.strict_parser import TOO_DEEP, NotJsonError, Pairs, is_too_deep
from serdes.formats.json.structure import valid_objects
from serdes.formats.json.vectorized import VectorizedJson
from serdes.formats.serde import Layout, RecordError, Rows, SerDe, Span
from serdes.formats.trees import Trees
from serdes.model.cause import FIRST_FAILURE, WHOLE_ROW, Cause
from serdes.model.table import Table
from serdes.values.arrays import bytes_and_offsets, keep, mask
from serdes.values.encoding import REPLACEMENT

# For fewer records of the usual size, the parser is quicker than setting up `VectorizedJson`.
MIN_FOR_COLUMNS, _USUAL_RECORD = 300, 1000


class BadRecordError(Exception):
    """A record that gives no values. `position` is the character at fault, if one is."""

    def __init__(self, cause: Cause, note: str, position: int | None = None) -> None:
        super().__init__(note)
        self.cause, self.position = cause, position


class KeyedSerDe(SerDe):
    by_name = True
    # Whether Hive converts every column of a row, so that one which is not selected can fail it.
    converts_all: ClassVar[bool] = False
    # Whether a struct's field reads only the key that has its own letter case.
    has_exact_fields: ClassVar[bool] = False

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.names = [column.name for column in table.columns]
        self.row_fields = list(zip(self.names, self.types, strict=True))

    @abstractmethod
    def parse(self, record: bytes) -> tuple[Pairs, Cause]:
        """The record's keys and nodes, and its own cause. Raises BadRecordError."""

    def all_pairs(self, record: bytes) -> Pairs:
        """With the nodes of the keys that no column reads, which detection needs."""
        return self.parse(record)[0]

    def trees(self, *, spell_all: bool = False) -> Trees:
        return Trees(spell_all=spell_all)

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        objects: list[Pairs] = []
        causes = np.zeros(len(records), np.uint8)
        bad = np.zeros(len(records), np.bool_)
        for at, record in enumerate(records.to_pylist()):
            try:
                pairs, cause = self.parse(record)
            except BadRecordError as error:
                pairs, cause, bad[at] = (), error.cause, True
            except RecordError as error:
                raise RecordError(at, str(error)) from None
            objects.append(pairs)
            if cause:
                causes[at] = cause
        trees = self.trees(spell_all=_has_replacement(records))
        read = range(len(self.types)) if self.converts_all else wanted
        parts, own = trees.fields(self.row_fields, objects, "", read)
        causes = np.maximum(causes, own)
        of_the_row = np.where(np.isin(causes[bad], WHOLE_ROW), causes[bad], Cause.NONE)
        for cells in parts:
            cells.causes[bad] = of_the_row
        return _selected(Rows(parts, causes, trees.unread_keys), read, wanted)

    def locate(self, record: bytes) -> Layout:
        try:
            pairs, _ = self.parse(record)
        except BadRecordError as error:
            start = len(record.decode(errors="replace")[: error.position].encode())
            return Layout([], rest=(min(start, len(record)), len(record)), note=str(error))
        match = self.trees().match(self.row_fields, [key for key, _ in pairs])
        spans, rest = self.spans(record, pairs)
        fields = [spans[at] if 0 <= at < len(spans) else None for at in match.chosen]
        return Layout(fields, rest)

    @abstractmethod
    def spans(self, record: bytes, pairs: Pairs) -> tuple[Sequence[Span | None], Span | None]:
        """Where each value lies, and the part of the record that is not read."""


def _has_replacement(records: pa.BinaryArray) -> bool:
    data = bytes_and_offsets(records)[0]
    return REPLACEMENT[0] in data and REPLACEMENT in data.tobytes()


def _selected(rows: Rows, read: Sequence[int], wanted: Sequence[int]) -> Rows:
    """A column that was converted but not selected can still fail its row."""
    columns, causes = dict(zip(read, rows.columns, strict=True)), rows.causes
    for cells in map(columns.__getitem__, sorted(columns.keys() - set(wanted))):
        causes = np.where(cells.causes >= FIRST_FAILURE, cells.causes, causes)
    return Rows([columns[position] for position in wanted], causes, rows.unread_keys)


class JsonLinesSerDe(KeyedSerDe):
    """What the JSON SerDes share."""

    reads_in_threads = True

    def deserialize_batch(self, records: pa.BinaryArray, wanted: Sequence[int]) -> Rows:
        if max(len(records), records.nbytes // _USUAL_RECORD) < MIN_FOR_COLUMNS:
            return super().deserialize_batch(records, wanted)
        plain, structure = valid_objects(records)
        reader = VectorizedJson(structure, self.trees())
        if _has_replacement(records):
            # An engine may refuse a line that did not fit the encoding.
            reader.odd |= mask(pc.match_substring(keep(records, plain), REPLACEMENT))
        read = range(len(self.types)) if self.converts_all else wanted
        quick = _selected(Rows(*reader.read(self.row_fields, read)), read, wanted)
        sound = ~reader.odd
        plain[plain.copy()] = sound
        if plain.all():
            return replace(quick, unread_keys=reader.unread_keys())
        try:
            slow = super().deserialize_batch(keep(records, ~plain), wanted)
        except RecordError as error:
            raise RecordError(int(np.flatnonzero(~plain)[error.index]), str(error)) from None
        order = np.empty(len(records), np.int64)
        order[plain] = np.flatnonzero(sound)
        order[~plain] = np.arange(len(slow.causes)) + len(sound)
        columns = [
            cells.followed_by(others).take(order)
            for cells, others in zip(quick.columns, slow.columns, strict=True)
        ]
        causes = np.append(quick.causes, slow.causes)[order]
        return Rows(columns, causes, reader.unread_keys() + slow.unread_keys)

    def check_depth(self, text: str) -> None:
        if is_too_deep(text):
            raise RecordError(0, f"{TOO_DEEP}. Flatten the record.")

    def spans(self, record: bytes, pairs: Pairs) -> tuple[Sequence[Span | None], Span | None]:
        # As Latin-1, characters are bytes. The loose grammar takes whatever the strict one does.
        reader = LenientJson(record.decode("latin-1"))
        try:
            spans = [span for _, _, span in reader.members()]
        except NotJsonError:
            return [], None
        return spans, (reader.at, len(record)) if record[reader.at :].strip() else None
