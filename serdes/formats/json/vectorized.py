"""Reads valid JSON lines column by column, without running Python for each record.

It locates the values, and the dialect's rules in `Trees` convert them. A record with anything
unusual, such as a repeated key or a value of the wrong shape, is marked as odd and is read by the
full parser.
"""

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serdes.formats.json.structure import Structure
from serdes.formats.trees import Fields, Trees, as_bytes
from serdes.model.cause import FIRST_PROBLEM, Cause
from serdes.model.types import ArrayType, HiveType, MapType, Primitive, ScalarType, StructType
from serdes.values.arrays import (
    Bytes,
    Causes,
    Indices,
    as_string,
    bytes_and_offsets,
    cut,
    mask,
    replaced,
    spread,
    stands_at,
)
from serdes.values.nested import worst
from serdes.values.rule import Cells

_ABSENT = -1
# The slots of the keys that no field reads, and of those that only the parser can judge.
_UNREAD, _ODD = -1, -2
_KINDS = (str, bytes, bool, tuple)
_KIND_BY_START = np.ones(256, np.uint8)
_KIND_BY_START[list(b'"tf[{')] = 0, 2, 2, 3, 3
_OPENINGS = {ArrayType: ord("["), MapType: ord("{"), StructType: ord("{")}


class VectorizedJson:
    """Good for one batch. What it reads of the `odd` records is garbage."""

    def __init__(self, structure: Structure, trees: Trees) -> None:
        self._json, self._trees = structure, trees
        self.odd = np.zeros(len(structure.offsets) - 1, np.bool_)
        self._unread: list[tuple[Indices, Indices, list[str]]] = []

    def read(self, fields: Fields, wanted: Sequence[int]) -> tuple[list[Cells], Causes]:
        """A column for each wanted field, and each record's own cause."""
        found, causes = self._fields(fields, np.arange(len(self.odd)), "")
        if self._trees.checks_every_object:
            openings = self._json.data.take(self._json.places.take(self._json.firsts))
            keys, counts = self._members(np.flatnonzero(openings == ord("{")), 2)
            self._mark_repeats(keys, np.repeat(np.arange(len(counts)), counts), *self._names(keys))
        paths = [f"{name}." for name, _ in fields]
        return [self._part(None, fields[at][1], found[at], paths[at]) for at in wanted], causes

    def unread_keys(self) -> Counter[str]:
        found = Counter[str]()
        for keys, codes, paths in self._unread:
            sound = codes[~self.odd[self._json.records(keys)]] if self.odd.any() else codes
            for path, count in zip(paths, np.bincount(sound).tolist(), strict=False):
                found[path] += count
        return +found

    def _mark(self, values: Indices) -> None:
        self.odd[self._json.records(values)] = True

    def _members(self, nested: Indices, step: int) -> tuple[Indices, Indices]:
        """The items of arrays or, with a `step` of 2, the keys of objects; and each one's count."""
        firsts = self._json.firsts.take(nested)
        counts = (self._json.lasts.take(nested) - firsts) // step
        if step == 1:
            counts -= self._json.data.take(self._json.starts(firsts)) == ord("]")
        members = np.repeat(firsts + step * (counts - counts.cumsum()), counts)
        members += np.arange(0, step * len(members), step)
        return members, counts

    def _texts(self, values: Indices, starts: Indices, quotes: int) -> pa.BinaryArray:
        raw = cut(self._json.data, starts + quotes, self._json.ends(values) - quotes)
        if not (self._json.has_escapes and ord("\\") in bytes_and_offsets(raw)[0]):
            return raw
        has_escape = mask(pc.match_substring(raw, "\\"))
        texts = json.loads('["' + '","'.join(as_string(raw.filter(has_escape)).to_pylist()) + '"]')
        return replaced(raw, has_escape, as_bytes(texts))

    def _names(self, keys: Indices) -> tuple[Indices, list[str]]:
        """Which of the distinct keys each key is, and their texts."""
        names = self._texts(keys, self._json.starts(keys), 1).dictionary_encode()
        texts = [each.decode(errors="surrogatepass") for each in names.dictionary.to_pylist()]
        return names.indices.to_numpy(), texts

    def _fields(self, fields: Fields, objects: Indices, path: str) -> tuple[list[Indices], Causes]:
        """Each field's values, and each object's own cause."""
        causes = np.zeros(len(objects), np.uint8)
        firsts = self._json.firsts.take(objects)
        if names := self._shared_names(firsts, self._json.lasts.take(objects)):
            steps = dict(zip(self._slots(fields, names).tolist(), itertools.count(1, 2)))
            if len(steps) == len(names) and min(steps) >= 0:
                absent, places = np.full(len(objects), _ABSENT), range(len(fields))
                return [firsts + steps[at] if at in steps else absent for at in places], causes
        keys, counts = self._members(objects, 2)
        owners = np.repeat(np.arange(len(objects)), counts)
        codes, names = self._names(keys)
        slot_of = self._slots(fields, names)
        slots = slot_of.take(codes)
        if (slot_of < 0).any():
            self._mark(keys[slots == _ODD])
            unread, read = np.flatnonzero(slots == _UNREAD), np.flatnonzero(slots >= 0)
            causes[owners[unread]] = Cause.UNREAD_KEY
            self._mark_repeats(keys[unread], owners[unread], codes[unread], names)
            self._unread.append((keys[unread], codes[unread], [path + name for name in names]))
            keys, owners, slots = keys[read], owners[read], slots[read]
        found = np.full(len(fields) * len(objects), _ABSENT)
        cells, values = slots * len(objects) + owners, keys + 1
        found[cells] = values
        if np.count_nonzero(found != _ABSENT) < len(values):
            self._mark(values[found[cells] != values])
        return list(found.reshape(len(fields), len(objects))), causes

    def _shared_names(self, firsts: Indices, lasts: Indices) -> list[str]:
        """The keys, if all objects spell the same ones in the same order, as most writers do."""
        if not len(firsts) or (lasts - firsts != lasts[0] - firsts[0]).any():
            return []
        data, places, own = (
            self._json.data,
            self._json.places,
            np.arange(firsts[0], lasts[0] - 1, 2),
        )
        for key, end in zip(own, self._json.ends(own), strict=True):
            if not stands_at(data[places[key] : end], data, places[key - firsts[0] :].take(firsts)):
                return []
        codes, names = self._names(own)
        return [names[code] for code in codes]

    def _slots(self, fields: Fields, names: list[str]) -> Indices:
        """For each key, the one field that reads it if no other key competes with it."""
        slots, places = np.full(len(names), _UNREAD), list(range(len(names)))
        groups = [places] if self._trees.matches_in_rounds else [[at] for at in places]
        for left in groups:
            while left:
                match = self._trees.match(fields, [names[at] for at in left])
                chosen = [(left[key], field) for field, key in enumerate(match.chosen) if key >= 0]
                for at, field in chosen:
                    slots[at] = field if slots[at] == _UNREAD else _ODD
                if not chosen and match.cause not in (Cause.UNREAD_KEY, Cause.REPEATED_KEY):
                    slots[left] = _ODD
                left = [at for at in left if slots[at] == _UNREAD] if chosen else []
        return slots

    def _mark_repeats(
        self, keys: Indices, owners: Indices, codes: Indices, names: list[str]
    ) -> None:
        """Of one object's keys that are the same in any letter case."""
        numbers: dict[str, int] = {}
        folded = np.array([numbers.setdefault(name.lower(), len(numbers)) for name in names], int)
        pairs = np.sort(owners * len(names) + folded.take(codes))
        self._mark(keys[1:][pairs[1:] == pairs[:-1]])

    def _cells(self, type_: HiveType, values: Indices, path: str) -> Cells:
        given = values != _ABSENT
        values = values if given.all() else values[given]
        starts = self._json.starts(values)
        first = self._json.data.take(starts)
        if type_ is Primitive.STRING and self._trees.skips_nested_values:
            fits = first != ord("n")
        elif isinstance(type_, ScalarType):
            fits = (first != ord("n")) & (first != ord("[")) & (first != ord("{"))
        else:
            fits = first == _OPENINGS.get(type(type_), 0)
        if len(values) == len(given) and len(values) and fits.all():
            return self._present(type_, values, starts, first, path)
        self._mark(values[~fits & (first != ord("n"))])
        if fits.any():
            cells = self._present(type_, values[fits], starts[fits], first[fits], path)
        else:
            cells = self._trees.read(type_, [], "")
        causes = np.where(given, np.uint8(Cause.STORED_NULL), np.uint8(Cause.ABSENT_KEY))
        given[given] = fits
        causes[given] = cells.causes
        raw = spread(cells.raw, given)
        exact = raw if cells.values is cells.raw else spread(cells.values, given)
        return replace(cells, raw=raw, values=exact, causes=causes)

    def _present(
        self, type_: HiveType, values: Indices, starts: Indices, first: Bytes, path: str
    ) -> Cells:
        if isinstance(type_, ScalarType):
            return self._scalars(type_, values, starts, first)
        nested = self._json.nested(values)
        if isinstance(type_, StructType):
            exact, causes, parts = self._structs(type_, nested, path)
        else:
            assert isinstance(type_, ArrayType | MapType)
            exact, causes, parts = self._lists(type_, nested, path)
        shown = causes >= FIRST_PROBLEM
        raw = pa.nulls(len(values), pa.binary())
        if shown.any():
            raw = spread(cut(self._json.data, starts[shown], self._json.ends(values[shown])), shown)
        return Cells(type_, raw, exact, causes, parts)

    def _part(self, outer: HiveType | None, type_: HiveType, values: Indices, path: str) -> Cells:
        cells = self._cells(type_, values, path)
        if isinstance(type_, ScalarType) and isinstance(outer, self._trees.spoiled_by_a_null):
            self._mark(values[mask(cells.values.is_null()) & mask(cells.raw.is_valid())])
        return cells

    def _structs(
        self, type_: StructType, nested: Indices, path: str
    ) -> tuple[pa.Array, Causes, tuple[Cells, ...]]:
        found, causes = self._fields(type_.fields, nested, path)
        parts = tuple(
            self._part(type_, inner, values, f"{path}{name}.")
            for (name, inner), values in zip(type_.fields, found, strict=True)
        )
        exact = pa.StructArray.from_arrays([part.values for part in parts], [*dict(type_.fields)])
        return exact, np.maximum.reduce([causes, *(part.causes for part in parts)]), parts

    def _lists(
        self, type_: ArrayType | MapType, nested: Indices, path: str
    ) -> tuple[pa.Array, Causes, tuple[Cells, ...]]:
        members, counts = self._members(nested, 1 if isinstance(type_, ArrayType) else 2)
        owners = np.repeat(np.arange(len(counts)), counts)
        parts: tuple[Cells, ...]
        if isinstance(type_, ArrayType):
            parts = (self._part(type_, type_.element, members, path),)
            items, causes = parts[0].values, parts[0].causes
        else:
            keys = self._cells(type_.key, members, path)
            parts = keys, self._part(type_, type_.value, members + 1, f"{path}*.")
            self._mark(members[(keys.causes > 0) | (type_.key is not Primitive.STRING)])
            codes, names = self._names(members)
            self._mark_repeats(members, owners, codes, names)
            items = pa.StructArray.from_arrays([part.values for part in parts], ["key", "value"])
            items, causes = self._trees.in_map_order(items, owners, codes, names), parts[1].causes
        exact = pa.ListArray.from_arrays(np.append(0, counts.cumsum()), items)
        return exact, worst(causes, owners, len(counts)), parts

    def _scalars(self, type_: ScalarType, values: Indices, starts: Indices, first: Bytes) -> Cells:
        """The values of the first one's kind, and then the others."""
        kinds = _KIND_BY_START.take(first)
        kind, is_kind = _KINDS[kinds[0]], kinds == kinds[0]
        if is_kind.all():
            return self._of_one_kind(type_, kind, values, starts)
        cells = self._of_one_kind(type_, kind, values[is_kind], starts[is_kind])
        others = self._scalars(type_, values[~is_kind], starts[~is_kind], first[~is_kind])
        order = np.where(is_kind, is_kind.cumsum(), (~is_kind).cumsum() + len(cells.causes)) - 1
        return cells.followed_by(others).take(order)

    def _of_one_kind(
        self, type_: ScalarType, kind: type, values: Indices, starts: Indices
    ) -> Cells:
        if kind is not tuple:
            return self._trees.rule(type_, kind).read(self._texts(values, starts, int(kind is str)))
        written = cut(self._json.data, starts, self._json.ends(values)).dictionary_encode()
        nodes = list(map(self._trees.in_a_string, written.dictionary.to_pylist()))
        return self._trees.read(type_, nodes, "").take(written.indices.to_numpy())
