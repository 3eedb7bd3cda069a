"""Merges the keys and values of many records into columns."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa

from serdes.detect.scalar_types import narrowest_type, with_room_to_grow
from serdes.engines.engine import Engine
from serdes.formats import open_serde
from serdes.formats.json.openx.settings import MAPPING
from serdes.formats.json.strict_parser import Node, Pairs, spell
from serdes.formats.keyed import BadRecordError, JsonLinesSerDe, KeyedSerDe
from serdes.formats.serde import RecordError
from serdes.formats.trees import as_bytes
from serdes.model.errors import DesignError, InputError
from serdes.model.table import MAX_COLUMNS, Column, Table
from serdes.model.types import INTEGER_BITS, ArrayType, HiveType, MapType, Primitive, StructType

# Below this depth, objects stay JSON text.
_DEEPEST = 12
# An object with more distinct keys than this, most of them rare, is a map.
_MAX_FIELDS = 40


def allows_type(table: Table, type_: HiveType) -> bool:
    """Whether the table's SerDe allows this type in its first column."""
    columns = (replace(table.columns[0], type=type_), *table.columns[1:])
    try:
        open_serde(replace(table, columns=columns))
    except DesignError:
        return False
    return True


def keyed_fields(
    engine: Engine, table: Table, records: pa.BinaryArray
) -> tuple[tuple[Column, ...], list[pa.BinaryArray]]:
    """A column for each key that can be a column's name, or that the table maps to one.

    With each comes its text, if it is a STRING or a whole number, which a view could type further.
    """
    probe = replace(table, columns=(Column("line", Primitive.STRING),))
    serde = engine.open_serde(probe)
    assert isinstance(serde, KeyedSerDe)
    mappings = MAPPING.pairs(table.properties) if MAPPING in serde.properties else {}
    names = {key: name for name, key in mappings.items()}
    columns, texts = [], []
    for name, nodes in _by_name(objects_in(serde, records), names).items():
        type_ = _merged(serde, nodes, 0)
        type_ = with_room_to_grow(name, type_) if isinstance(type_, Primitive) else type_
        with contextlib.suppress(DesignError):
            columns.append(Column(name, type_ if allows_type(probe, type_) else Primitive.STRING))
            is_open = columns[-1].type in (Primitive.STRING, *INTEGER_BITS)
            scalars = (n for n in nodes if n is not None and n is not ...) if is_open else ()
            texts.append(as_bytes([n if isinstance(n, str | bytes) else spell(n) for n in scalars]))
    if len(columns) > MAX_COLUMNS:
        raise InputError(f"The records have {len(columns):,} keys; the limit is {MAX_COLUMNS:,}.")
    return tuple(columns) or probe.columns, texts or [as_bytes([])]


def objects_in(serde: KeyedSerDe, records: pa.BinaryArray) -> list[Pairs]:
    objects = []
    for record in records.to_pylist():
        with contextlib.suppress(BadRecordError, RecordError):
            objects.append(serde.all_pairs(serde.utf8(record)))
    return objects


def _by_name(objects: Iterable[Pairs], names: dict[str, str]) -> dict[str, list[Node]]:
    by_key: dict[str, list[Node]] = {}
    for key, node in itertools.chain.from_iterable(objects):
        by_key.setdefault(key, []).append(node)
    by_name: dict[str, list[Node]] = {}
    for key, nodes in by_key.items():
        if isinstance(key, str):
            by_name.setdefault(names.get(key, key.lower()), []).extend(nodes)
    return by_name


def _merged(serde: KeyedSerDe, nodes: Sequence[Node], depth: int) -> HiveType:
    nodes = [node for node in nodes if node is not None and node is not ...]
    kinds = set(map(type, nodes))
    if kinds == {bool}:
        return Primitive.BOOLEAN
    if kinds == {bytes}:
        found = narrowest_type(pa.array(nodes, pa.binary()))
        has_exponent = found is Primitive.STRING and any(b"e" in n.lower() for n in nodes)
        return Primitive.DOUBLE if has_exponent else found
    if kinds == {str}:
        found = narrowest_type(
            pa.array([node.encode(errors="replace") for node in nodes], pa.binary())
        )
        is_time = found in (Primitive.DATE, Primitive.TIMESTAMP) and "" not in nodes
        # In JSON, quotes mean text, and only dates are looked for in it.
        return found if is_time or not isinstance(serde, JsonLinesSerDe) else Primitive.STRING
    if kinds == {list} and depth < _DEEPEST:
        return ArrayType(_merged(serde, [*itertools.chain(*nodes)], depth + 1))
    if kinds == {tuple} and depth < _DEEPEST:
        fields = _by_name(nodes, {})
        if _is_struct(nodes, fields):
            exact = nodes if serde.has_exact_fields else ()
            spelt = {key.lower(): key for pairs in exact for key, _ in pairs}
            types = (_merged(serde, some, depth + 1) for some in fields.values())
            return StructType(tuple(zip((spelt.get(n, n) for n in fields), types, strict=True)))
        values = [*itertools.chain(*fields.values())]
        return MapType(Primitive.STRING, _merged(serde, values, depth + 1))
    return Primitive.STRING


def _is_struct(objects: Sequence[Pairs], fields: dict[str, list[Node]]) -> bool:
    """Whether the keys are names, and not data. A map also keeps keys that differ only in case."""
    are_names = all(re.fullmatch(r"(?!\d)\w[\w ]*", n) and max(n) <= "\uffff" for n in fields)
    are_common = len(fields) <= max(_MAX_FIELDS, 3 * sum(map(len, objects)) / len(objects))
    clash = any(len({k.lower() for k, _ in pairs}) < len(dict(pairs)) for pairs in objects[:200])
    return bool(fields) and are_names and are_common and not clash
