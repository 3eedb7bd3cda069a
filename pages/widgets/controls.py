"""Widgets whose values outlive them. Streamlit forgets a widget once it is not drawn."""

import uuid
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st


def bound(
    name: str, value: Any, on_change: Callable[[Any], None], options: Iterable[Any] | None = None
) -> dict[str, Any]:
    """Widget arguments that make it show `value`, and pass what the user enters to `on_change`.

    A value that did not come from the widget gets a new widget. Setting the old one's state is
    not safe: a browser that is a step behind sends the old value back, and that looks like an edit.
    """
    keys = st.session_state.setdefault("widget_keys", {})
    if name not in keys or keys[name] not in st.session_state or entered(name) != value:
        # Not a counter, which would give a browser's old keys again after a server restart.
        keys[name] = f"{name}.{uuid.uuid4().hex[:8]}"
    key, last = keys[name], [value]

    def pass_on() -> None:
        # Such a browser also sends back the value of a widget that has left the page.
        if keys[name] == key and st.session_state[key] != last[0]:
            last[0] = st.session_state[key]
            on_change(last[0])

    return {"key": key, "on_change": pass_on, **_showing(value, options)}


def entered(name: str) -> Any:
    """What the widget that was bound under `name` holds now, if it is on the page."""
    return st.session_state.get(st.session_state.get("widget_keys", {}).get(name, name))


class Choices:
    """The values of the controls that are not part of a design, such as the export's engine."""

    def __init__(self, scope: str) -> None:
        self._scope = scope
        self._values: dict[str, Any] = {}
        self._versions: dict[str, int] = {}

    def get(self, name: str, default: Any = None) -> Any:
        if self._key(name) in st.session_state:
            self._values[name] = st.session_state[self._key(name)]
        return self._values.get(name, default)

    def put(self, name: str, value: Any) -> None:
        """The widget with this name is replaced by a new one, as in `bound`."""
        self._values[name], self._versions[name] = value, self._versions.get(name, 0) + 1

    def one(self, name: str, default: Any, options: Iterable[Any] | None = None) -> dict[str, Any]:
        """The arguments for a widget that holds one value."""
        value, listed = self.get(name, default), None if options is None else list(options)
        if listed is not None and value not in listed:
            value = default
        return {**self.tracking(name), **_showing(value, listed)}

    def several(self, name: str, options: Iterable[Any]) -> dict[str, Any]:
        """The arguments for a multiselect."""
        listed = list(options)
        chosen = [each for each in self.get(name, ()) if each in listed]
        return {**self.tracking(name), "options": listed, "default": chosen}

    def tracking(self, name: str) -> dict[str, Any]:
        # The callback runs even if the same request takes the widget off the page.
        return {"key": self._key(name), "on_change": lambda: self.get(name)}

    def _key(self, name: str) -> str:
        return f"{self._scope}.{name}.{self._versions.get(name, 0)}"


def choices() -> Choices:
    """The choices of the Playground and its pages, or of the current lesson."""
    current: Choices = st.session_state.choices
    return current


def _showing(value: Any, options: Iterable[Any] | None) -> dict[str, Any]:
    if options is None:
        return {"value": value}
    listed = list(options)
    return {"options": listed, "index": listed.index(value) if value in listed else None}
