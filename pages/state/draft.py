"""A design as the user entered it in the controls, valid or not."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import serdes
from pages.state.column_list import ColumnDraft, with_steps_of
from serdes import (
    ENGINES,
    FILE_PROPERTIES,
    SERDES,
    Column,
    Design,
    Property,
    ScalarType,
    Table,
    View,
    ViewColumn,
)

ENCODING_KEY = "serialization.encoding"
REGEX_KEY = "input.regex"
_CLAUSES = ("partitions", "buckets", "skew", "constraints", "kept")
_VIEW_SUFFIX = "_typed"
_STRING = serdes.parse_type("STRING")


@dataclass(frozen=True)
class Draft:
    """With `fixed_columns`, the list is the user's own, and no setting changes it.

    `inactive_properties` keeps the settings of the SerDes that are not selected. A `view` with
    neither columns nor SQL mirrors the table, and takes its columns from `columns`.
    `wants_view` is the user's choice, if there was one. A view that is switched off is kept.
    """

    name: str
    location: str
    external: bool
    comment: str
    serde: str
    stored_as: str
    serde_properties: Mapping[str, str]
    table_properties: Mapping[str, str]
    columns: tuple[ColumnDraft, ...]
    fixed_columns: bool
    as_typed: Mapping[str, str] = field(default_factory=dict)
    view: View | None = None
    partition_columns: tuple[Column, ...] = ()
    # Partitions, buckets, skew and constraints.
    clauses: Mapping[str, Any] = field(default_factory=dict)
    inactive_properties: Mapping[str, str] = field(default_factory=dict)
    wants_view: bool | None = None

    @classmethod
    def of(cls, design: Design, *, fixed_columns: bool) -> "Draft":
        parts = dict(vars(design.table))
        parts["clauses"] = {name: parts.pop(name) for name in _CLAUSES}
        view, columns = design.view, design.table.columns
        parts["columns"] = tuple(map(ColumnDraft.of, columns))
        if view and _mirrors(view, columns):
            parts["columns"] = tuple(map(ColumnDraft.of, columns, view.columns))
            follows = view.name == design.table.name + _VIEW_SUFFIX
            view = replace(view, name="" if follows else view.name, columns=())
        return cls(**parts, view=view, fixed_columns=fixed_columns)

    @property
    def has_view(self) -> bool:
        return bool(self.view) if self.wants_view is None else self.wants_view

    @property
    def edits_the_view(self) -> bool:
        return self.has_view and not (self.view and (self.view.columns or self.view.sql))

    @property
    def column_names(self) -> list[str]:
        """As the table will have them. The partition columns come last."""
        own = [column.name.strip().lower() for column in self.columns]
        return own + [column.name for column in self.partition_columns]

    @property
    def identity(self) -> dict[str, Any]:
        """The name, location and EXTERNAL flag, which do not affect how the files are read."""
        return {"name": self.name, "location": self.location, "external": self.external}

    def with_fix(self, design: Design) -> "Draft":
        """Takes the fix's design, but keeps the current identity and the inactive properties."""
        fixed = Draft.of(design, fixed_columns=True)
        if self.wants_view is False and not design.view:
            columns = with_steps_of(fixed.columns, self.columns)
            fixed = replace(fixed, columns=columns, view=self.view, wants_view=False)
        return replace(fixed, **self.identity, inactive_properties=self.inactive_properties)

    @property
    def properties(self) -> dict[str, str]:
        return {**self.serde_properties, **self.table_properties}

    def with_properties(self, changes: Mapping[str, str | None]) -> "Draft":
        table = serdes.with_properties(self.settings().table, changes)
        return replace(
            self,
            serde_properties=table.serde_properties,
            table_properties=table.table_properties,
            inactive_properties={
                key: value for key, value in self.inactive_properties.items() if key not in changes
            },
        )

    def with_serde(self, serde: str) -> "Draft":
        table, inactive_properties = serdes.switch_serde(
            self.settings().table, serde, self.inactive_properties, column_count=len(self.columns)
        )
        return replace(
            self,
            serde=serde,
            stored_as=table.stored_as,
            serde_properties=table.serde_properties,
            table_properties=table.table_properties,
            inactive_properties=inactive_properties,
        )

    def with_pairs(self, prop: Property, text: str) -> "Draft":
        """Replaces a family of properties with the lines `name = value`."""
        changes: dict[str, str | None] = {key: None for key in self.properties if prop.covers(key)}
        for number, line in enumerate(text.splitlines(), 1):
            name, equals, value = map(str.strip, line.partition("="))
            if line.strip() and not (name and equals):
                raise serdes.InputError(f"Line {number}: write it as name = value.")
            changes |= {prop.key + name.lower().removeprefix(prop.key): value} if name else {}
        return self.with_properties(changes)

    def with_header_of(self, detected: "Draft") -> "Draft":
        """Turns the detected header and footer counts off for a SerDe that reads fields by name.

        For such a SerDe, those lines are records. The counts come back with any other SerDe.
        A count that differs from the detected one was set by the user, and is kept.
        """
        keys, given = [prop.key for prop in FILE_PROPERTIES], self.properties
        if self.serde in SERDES and SERDES[self.serde].by_name:
            found = {
                k: v for k, v in detected.properties.items() if k in keys and given.get(k) == v
            }
            draft = self.with_properties(dict.fromkeys(found))
            return replace(draft, inactive_properties={**self.inactive_properties, **found})
        return self.with_properties(
            {k: v for k, v in self.inactive_properties.items() if k in keys}
        )

    def own_columns(self) -> tuple[ColumnDraft, ...]:
        """The columns of a schema property, which replace the list."""
        with contextlib.suppress(serdes.DesignError):
            if self.serde in SERDES:
                own = SERDES[self.serde].own_columns(self.settings().table)
                return tuple(map(ColumnDraft.of, own))
        return ()

    def settings(self) -> Design:
        """A design with the draft's SerDe and properties, and a placeholder name and column."""
        line = Column("line", _STRING)
        plain = replace(self, name="t", location="", partition_columns=(), clauses={})
        return replace(plain, wants_view=False)._design((line,))

    def build(self, target: str = "hive") -> tuple[Design | None, dict[str, str]]:
        """Returns the design and the errors, keyed by property, by field or as `column.3`."""
        columns, errors = [], {}
        for position, column in enumerate(self.columns):
            if problem := column.type_error:
                errors[f"column.{position}"] = problem
            try:
                columns.append(column.built())
            except serdes.DesignError as error:
                return None, errors | {f"column.{position}": str(error)}
        try:
            design = self._design(tuple(columns))
            if self.serde in SERDES:
                _validate(design.landing if self.view and self.view.sql else design, target)
        except serdes.DesignError as error:
            return None, errors | {error.subject or "columns": str(error)}
        return design, errors

    def _design(self, columns: tuple[Column, ...]) -> Design:
        view = (self.view or View(name="")) if self.has_view else None
        if view and self.edits_the_view:
            pairs = list(map(self._table_and_view_column, columns, self.columns))
            name = view.name or self.name.strip() + _VIEW_SUFFIX
            columns = tuple(column for column, _ in pairs)
            view = replace(view, name=name, columns=tuple(viewed for _, viewed in pairs))
        table = Table(
            name=self.name.strip(),
            columns=columns,
            serde=self.serde,
            stored_as=self.stored_as,
            serde_properties=self.serde_properties,
            table_properties=self.table_properties,
            external=self.external,
            location=self.location.strip(),
            comment=self.comment,
            as_typed=self.as_typed,
            partition_columns=self.partition_columns,
            **self.clauses,
        )
        return Design(table, view)

    def _table_and_view_column(
        self, column: Column, draft: ColumnDraft
    ) -> tuple[Column, ViewColumn]:
        """The table's column, and the view's."""
        plain = ViewColumn(column.name, column.name)
        reads_types = self.serde not in SERDES or SERDES[self.serde].reads_types
        if not isinstance(column.type, ScalarType) or (reads_types and not draft.viewed):
            return column, plain
        viewed = replace(draft.viewed or plain, name=column.name, source=column.name)
        if (viewed.type or _STRING) != column.type:
            viewed = viewed.retyped(column.type)
        return replace(column, type=_STRING), viewed


def _validate(design: Design, target: str) -> None:
    """A table that only the chosen engine cannot read is valid, and gets a finding."""
    owner = next(name for name, engine in ENGINES.items() if design.table.serde in engine.serdes)
    try:
        serdes.validate(design, target=owner)
    except serdes.PreviewError:
        if owner == target:
            raise
        serdes.validate(design, target=target)


def _mirrors(view: View, columns: tuple[Column, ...]) -> bool:
    return len(view.columns) == len(columns) and all(
        viewed.name == viewed.source == column.name
        and not viewed.path
        and (column.type == _STRING or not (viewed.steps or viewed.type))
        for viewed, column in zip(view.columns, columns, strict=True)
    )


def declared(serde: str, target: str = "hive") -> tuple[Property, ...]:
    """A SerDe's properties, with those that this engine adds. An unknown SerDe has none."""
    classes = (each[serde] for each in (SERDES, ENGINES[target].serdes) if serde in each)
    return tuple({prop.key: prop for each in classes for prop in each.properties}.values())
