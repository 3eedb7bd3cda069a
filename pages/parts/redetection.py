"""Finds a detected table's columns again after a setting has changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import serdes
from pages.parts.draft import Draft
from pages.parts.isolation import isolated
from serdes import SERDES, Design, File, SerdesError

# The grid waits for this, and must be as quick for a large file as for a small one.
_GLIMPSE_BYTES = 32_000


def glimpse(files: tuple[File, ...], draft: Draft, answers: Mapping[str, Any]) -> Draft | None:
    """The columns and the view that the files' start gives under the draft's settings."""
    try:
        settings: dict[str, Any] = {
            "like": draft.settings(),
            "whole": False,
            "sample_bytes": _GLIMPSE_BYTES,
        }
        return Draft.of(
            isolated(serdes.propose, files, **settings, **answers).design, fixed_columns=False
        )
    except SerdesError:
        # Building the draft, or previewing it, meets the same error and shows it.
        return None


def deepened(found: Draft, first: Draft, detected: Design) -> Draft:
    """A column that looks as it did in the `first` glimpse keeps what full detection made of it."""
    thorough = Draft.of(detected, fixed_columns=False)
    if (found.columns, found.view) == (first.columns, first.view):
        return replace(found, columns=thorough.columns, view=thorough.view)
    by_name = {column.name: column for column in thorough.columns}
    columns = tuple(by_name.get(c.name, c) if c in first.columns else c for c in found.columns)
    needs_view = any(column.viewed for column in columns)
    return replace(
        found, columns=columns, view=found.view or (thorough.view if needs_view else None)
    )


def followed(draft: Draft, found: Draft) -> Draft:
    """The found columns, with the user's edits laid over them."""
    draft, detected = replace(draft, view=found.view), found.columns
    if SERDES[draft.serde].by_name:
        kept = {column.name: column for column in draft.columns if column.edited}
        return replace(draft, columns=tuple(({c.name: c for c in detected} | kept).values()))
    edited = [at + 1 for at, column in enumerate(draft.columns) if column.edited]
    shared = [old.over(new) for old, new in zip(draft.columns, detected, strict=False)]
    beyond = detected[len(shared) :] or draft.columns[len(shared) : max(edited, default=0)]
    return replace(draft, columns=(*shared, *beyond))
