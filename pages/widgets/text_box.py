"""A box for text that takes effect only when a button is clicked, such as SQL to import."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets import controls, markup


class TextBox:
    """It starts from `start`, and follows that until the user types. What is typed is kept."""

    def __init__(self, name: str, start: str = "") -> None:
        self._choices, self._name, self._start = controls.choices(), name, start
        # The start that the text was made from, and the text that `fill` last replaced.
        self._base, self._replaced = f"{name}.base", f"{name}.replaced"

    @property
    def text(self) -> str:
        text: str = self._choices.get(self._name, "")
        return text

    def draw(self, label: str, **options: Any) -> None:
        base = self._choices.get(self._base, "")
        if base != self._start and self.text in (base, self._start):
            self._show(self._start)
        st.text_area(label, **options, **self._choices.one(self._name, ""))
        filled, replaced = self._choices.get(self._replaced, (None, ""))
        with st.container():
            if filled == self.text:
                self._offer("This replaced your text.", "Undo", lambda: self._undo(replaced))
            elif self._choices.get(self._base, "") != self._start:
                warning = "The table changed after you typed this. Using this text would undo that."
                self._offer(warning, "Show the current table", lambda: self.fill(self._start))

    def fill(self, text: str) -> None:
        """Offers Undo, if that replaces what the user typed."""
        base, typed = self._choices.get(self._base, ""), self.text
        is_lost = typed.strip() and typed not in (text, base)
        self._show(text)
        self._choices.put(self._replaced, (text if is_lost else None, (base, typed)))

    def clear(self) -> None:
        """For text that has taken effect. Using it again would undo any newer edits."""
        self._choices.put(self._replaced, (None, ""))
        self._show(self._start)

    def _show(self, text: str) -> None:
        self._choices.put(self._name, text)
        self._choices.put(self._base, self._start)

    def _undo(self, replaced: tuple[str, str]) -> None:
        self.clear()
        for name, text in zip((self._base, self._name), replaced, strict=True):
            self._choices.put(name, text)

    def _offer(self, message: str, label: str, action: Callable[[], None]) -> None:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            markup.message("warning", message)
            st.button(label, key=f"{self._name}.{label}", on_click=action)
