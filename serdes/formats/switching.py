"""Changes the SerDe of a table."""

from collections.abc import Mapping
from dataclasses import replace

from serdes.formats import SERDES
from serdes.model.edits import with_properties
from serdes.model.table import Design


def with_serde(design: Design, serde: str, settings: Mapping[str, str]) -> Design:
    """Drops the properties that only the old SerDe knows."""
    old, new = SERDES[design.table.serde].properties, SERDES[serde].properties
    leaving = [
        key
        for key in design.table.properties
        if any(prop.covers(key) for prop in old) and not any(prop.key == key for prop in new)
    ]
    table = with_properties(design.table, {**dict.fromkeys(leaving), **settings})
    return replace(design, table=replace(table, serde=serde))
