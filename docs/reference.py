"""Writes reference.md from the SerDes' own declarations. Run by `make docs`."""

from collections.abc import Iterable
from pathlib import Path

from serdes import FILE_PROPERTIES, Property
from serdes.formats import BUILT_IN
from serdes.pipeline.display import visible

PAGE = Path(__file__).with_suffix(".md")


def reference() -> str:
    parts = [
        "# SerDe and property reference",
        "`make docs` writes this page from the declarations that also give the app its controls.",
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
            parts.append(f"Its properties are those of {first_with[serde.properties]}.")
        elif serde.properties:
            first_with[serde.properties] = serde.label
            parts.append(_table(serde.properties))
    return "\n\n".join(parts) + "\n"


def _table(properties: Iterable[Property]) -> str:
    rows = [["Key", "Control", "Default", "Meaning"], ["---"] * 4]
    for prop in properties:
        key = f"`{prop.key}{'*' * (prop.control == 'pairs')}`"
        key += f", or else `{prop.fallback}`" * bool(prop.fallback)
        default = f"`{visible(prop.default)}`" if prop.default else ""
        choices = f" One of {', '.join(prop.choices)}." * (prop.control == "choice")
        rows.append([key, prop.label, default, _plain(prop.help) + choices * (len(choices) < 99)])
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in rows)


def _plain(text: str) -> str:
    return text.replace("<", "&lt;")


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
