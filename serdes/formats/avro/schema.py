"""Avro schemas, from JSON and back, and as Hive's types."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from serdes.model.binary_schema import ARRAY, MAP, MAX_DEPTH, STRUCT, UNION, FileType
from serdes.model.types import (
    MAX_PRECISION,
    ArrayType,
    CharType,
    DecimalType,
    HiveType,
    MapType,
    Primitive,
    ScalarType,
    StructType,
    UnionType,
)

NAME = re.compile(r"[^\W\d]\w*")
NAMED = ("record", "enum", "fixed")
_MAX_TYPES = 100_000
_PRIMITIVES = {
    **{"null": Primitive.STRING, "boolean": Primitive.BOOLEAN, "int": Primitive.INT},
    **{"long": Primitive.BIGINT, "float": Primitive.FLOAT, "double": Primitive.DOUBLE},
    **{"bytes": Primitive.BINARY, "string": Primitive.STRING},
}
_BASES = {type_: base for base, type_ in _PRIMITIVES.items()}
_BASES |= {Primitive.TINYINT: "int", Primitive.SMALLINT: "int"}


@dataclass(frozen=True, kw_only=True)
class AvroType(FileType):
    """`base` is Avro's own type, and `own` its JSON without the types inside.

    A union's null is no option: `null_at` is its place. With one option left, the union is that
    option. `field` is the JSON of the field that has this type, without the type.
    """

    base: str
    parts: tuple["AvroType", ...] = ()
    own: Any = None
    field: Any = None
    full_name: str = ""
    null_at: int | None = None

    @property
    def takes_null(self) -> bool:
        return self.null_at is not None or self.base == "null"

    def is_called(self, other: "AvroType", *, in_full: bool = True) -> bool:
        """Whether the other's name is this one's, or one of its aliases."""
        space = self.full_name.rpartition(".")[0]
        names = [self.full_name, *(_full(alias, space) for alias in self.own.get("aliases", ()))]
        short = self.full_name.rpartition(".")[2] == other.full_name.rpartition(".")[2]
        return other.full_name in names or (short and not in_full)


def parse_schema(text: str | bytes) -> AvroType:
    """Raises ValueError, with the reason."""
    try:
        root = _SchemaParser().parse(json.loads(text), "", 0)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"a part of the schema is missing or invalid: {error}") from None
    if root.base != "record" or not root.parts:
        raise ValueError("Hive needs the schema to be a record with at least one field")
    return root


class _SchemaParser:
    def __init__(self) -> None:
        # With each named type, how many types it has inside. None while it is being defined.
        self._named: dict[str, tuple[AvroType, int] | None] = {}
        self._count = 0

    def parse(self, schema: Any, space: str, depth: int) -> AvroType:
        self._count += 1
        if depth > MAX_DEPTH or self._count > _MAX_TYPES:
            raise ValueError(
                f"the schema has more than {MAX_DEPTH} levels or more than {_MAX_TYPES:,} types"
            )
        if isinstance(schema, list):
            return _union([self.parse(option, space, depth + 1) for option in schema])
        own = dict(schema) if isinstance(schema, dict) else {"type": schema}
        base = own["type"]
        if base in (ARRAY, MAP):
            inner = self.parse(own.pop("items" if base == ARRAY else "values"), space, depth + 1)
            key = (_leaf({"type": "string"}),) if base == MAP else ()
            return AvroType(kind=base, base=base, parts=(*key, inner), own=own)
        if base in NAMED:
            return self._defined(own, space, depth)
        return _leaf(own) if base in _PRIMITIVES else self._referred(base, space)

    def _defined(self, own: dict[str, Any], space: str, depth: int) -> AvroType:
        name, first = _full(own["name"], own.get("namespace", space) or ""), self._count
        self._named[name] = None
        if own["type"] == "record":
            parts = tuple(
                replace(
                    self.parse(field["type"], name.rpartition(".")[0], depth + 1),
                    name=field["name"].encode().decode(),
                    field={key: value for key, value in field.items() if key != "type"},
                )
                for field in own.pop("fields")
            )
            defined = AvroType(kind=STRUCT, base="record", parts=parts, own=own)
        else:
            defined = _leaf(own)
        defined = replace(defined, full_name=name)
        self._named[name] = (defined, self._count - first)
        return defined

    def _referred(self, name: str, space: str) -> AvroType:
        for key in filter(self._named.__contains__, (_full(name, space), name)):
            if not (found := self._named[key]):
                raise ValueError(f"the type {name} is recursive, which Hive does not allow")
            self._count += found[1]
            return found[0]
        raise ValueError(f"the schema has no type {name!r}")


def _full(name: str, space: str) -> str:
    return name if "." in name or not space else f"{space}.{name}"


def _union(options: list[AvroType]) -> AvroType:
    names = [option.full_name or option.base for option in options]
    if not 0 < len(set(names)) == len(names) < 128 or any(
        o.null_at is not None or o.kind == UNION for o in options
    ):
        raise ValueError(f"a union cannot have the options {', '.join(names)[:100]}")
    null_at = names.index("null") if "null" in names and len(names) > 1 else None
    parts = tuple(option for at, option in enumerate(options) if at != null_at)
    if len(parts) == 1 and null_at is not None:
        return replace(parts[0], null_at=null_at)
    return AvroType(kind=UNION, base=UNION, parts=parts, null_at=null_at)


def _leaf(own: dict[str, Any]) -> AvroType:
    base, logical = own["type"], str(own.get("logicalType", ""))
    scalar: ScalarType | None = None
    match base, logical.lower():
        case "bytes", "decimal" if 0 < int(own.get("precision", 0)) <= MAX_PRECISION:
            scalar = DecimalType(int(own["precision"]), int(own.get("scale", 0)))
        case "string", "char" | "varchar":
            scalar = CharType(int(own["maxLength"]), padded=logical.lower() == "char")
        case "int", "date":
            scalar = Primitive.DATE
        case "long", "timestamp-millis":
            return AvroType(
                kind=logical, base=base, scalar=Primitive.TIMESTAMP, own=own, per_second=1000
            )
        case "enum", _:
            own["symbols"] = [symbol.encode().decode() for symbol in own["symbols"]]
            return AvroType(kind=base, base=base, scalar=Primitive.STRING, own=own)
        case "fixed", _ if not 0 <= own["size"] < 2**31:
            raise ValueError("a fixed type has an impossible size")
    if scalar:
        return AvroType(kind=str(scalar).lower(), base=base, scalar=scalar, own=own)
    lack = (
        f"of the logical type {logical}, stored as {base}"
        if logical
        else ("always null" if base == "null" else "")
    )
    return AvroType(
        kind=base, base=base, scalar=_PRIMITIVES.get(base, Primitive.BINARY), own=own, lack=lack
    )


def schema_json(type_: AvroType, defined: set[str]) -> Any:
    """`defined` collects the names already defined. Later uses refer to them by name."""
    inner = (schema_json(part, defined) for part in type_.parts)
    options: list[Any]
    if type_.full_name in defined:
        options = [type_.full_name]
    elif type_.kind == UNION:
        options = list(inner)
    else:
        own = dict(type_.own)
        if type_.full_name:
            defined.add(type_.full_name)
            own["namespace"], _, own["name"] = type_.full_name.rpartition(".")
        if type_.kind == STRUCT:
            own["fields"] = [{**part.field, "type": next(inner)} for part in type_.parts]
        elif type_.parts:
            own["items" if type_.kind == ARRAY else "values"] = list(inner)[-1]
        options = [own if len(own) > 1 else own["type"]]
    if type_.null_at is not None:
        options.insert(type_.null_at, "null")
    return options if len(options) > 1 or type_.kind == UNION else options[0]


def hive_type(type_: AvroType) -> HiveType:
    inner = tuple(map(hive_type, type_.parts))
    if type_.kind == STRUCT:
        return StructType(tuple(zip((part.name for part in type_.parts), inner, strict=True)))
    if type_.kind in (ARRAY, MAP):
        return ArrayType(*inner) if type_.kind == ARRAY else MapType(Primitive.STRING, inner[1])
    return type_.scalar or UnionType(inner)


def schema_for(table_name: str, columns: dict[str, HiveType]) -> AvroType:
    """The schema that Hive makes of a table's columns. Raises ValueError where it refuses one."""
    name = table_name.lower() if "." in table_name else f"default.{table_name.lower()}"
    for part in name.split("."):
        _checked(part)
    fields = _fields(columns, itertools.count())
    return parse_schema(json.dumps({"type": "record", "name": name, "fields": fields}))


def has_avro_equivalent(union: UnionType) -> bool:
    """Whether an Avro table keeps this union as it is."""
    with contextlib.suppress(ValueError):
        return hive_type(schema_for("t", {"c": union}).parts[0]) == union
    return False


def _checked(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(
            f"the name {name!r} must contain only letters, digits and _, and must not start with "
            "a digit"
        )
    return name


def _fields(fields: dict[str, HiveType], numbers: Iterator[int]) -> list[Any]:
    return [
        {"name": _checked(name), "type": ["null", *_options(type_, numbers)], "default": None}
        for name, type_ in fields.items()
    ]


def _options(type_: HiveType, numbers: Iterator[int]) -> list[Any]:
    """Hive makes every type a union with null, and a union inside a union a part of it."""
    match type_:
        case ArrayType(element):
            return [{"type": ARRAY, "items": ["null", *_options(element, numbers)]}]
        case MapType(Primitive.STRING, value):
            return [{"type": MAP, "values": ["null", *_options(value, numbers)]}]
        case MapType():
            raise ValueError("a map's key must be STRING")
        case StructType(fields):
            inner = _fields(dict(fields), numbers)
            return [
                {
                    "type": "record",
                    "name": f"record_{next(numbers)}",
                    "namespace": "",
                    "fields": inner,
                }
            ]
        case UnionType(options):
            return [each for option in options for each in _options(option, numbers)]
        case DecimalType(precision, scale):
            return [
                {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}
            ]
        case CharType(length, padded):
            return [
                {
                    "type": "string",
                    "logicalType": "char" if padded else "varchar",
                    "maxLength": length,
                }
            ]
        case Primitive.DATE:
            return [{"type": "int", "logicalType": "date"}]
        case Primitive.TIMESTAMP:
            return [{"type": "long", "logicalType": "timestamp-millis"}]
    return [_BASES[type_]]
