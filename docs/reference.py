"""Writes reference.md from the SerDes' own declarations. Run by `make docs`."""

from collections.abc import Iterable
from pathlib import Path

from serdes import FILE_PROPERTIES, Property
from serdes.formats import BUILT_IN
from serdes.pipeline.display import visible

PAGE = Path(__file__).with_suffix(".md")
# A longer list of choices, such as the encodings, is left out.
_MAX_CHOICES_LENGTH = 89


def reference() -> str:
    parts = [
        "# SerDe and property reference",
        "Use this page to look up what a SerDe reads and what each of its properties does. "
        "The Control column gives the property's label in the app.",
        "`make docs` generates this page from the source code, so do not edit it by hand.",
        "## Any table stored as text",
        _table(FILE_PROPERTIES),
    ]
    first_with: dict[tuple[Property, ...], str] = {}
    for serde in BUILT_IN:
        parts += [
            f"## {serde.label}",
            f"`{serde.class_name}`, stored as {' or '.join(serde.containers)}.",
            _plain(f"{serde.summary} {serde.setup}".strip()),
        ]
        if serde.properties in first_with:
            parts.append(f"It has the same properties as {first_with[serde.properties]}.")
        elif serde.properties:
            first_with[serde.properties] = serde.label
            parts.append(_table(serde.properties))
    return "\n\n".join(parts) + "\n"


def _table(properties: Iterable[Property]) -> str:
    rows = [["Key", "Control", "Default", "Meaning"], ["---"] * 4]
    for prop in properties:
        key = f"`{prop.key}*`" if prop.control == "pairs" else f"`{prop.key}`"
        if prop.fallback:
            key += f" (if not set, `{prop.fallback}`)"
        default = f"`{visible(prop.default)}`" if prop.default else ""
        meaning, choices = _plain(prop.help), ", ".join(prop.choices)
        if prop.control == "choice" and len(choices) <= _MAX_CHOICES_LENGTH:
            meaning += f" The possible values are {choices}."
        rows.append([key, prop.label, default, meaning])
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in rows)


def _plain(text: str) -> str:
    return text.replace("<", "&lt;")


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
