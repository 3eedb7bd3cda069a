r"""Invisible characters as people type them: \t, \001, \x01 or \u0001."""

import re

_ESCAPE = re.compile(
    r"\\(?:([0-3][0-7]{2}|0)|x([0-9a-fA-F]{2})|u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|([tnr\\]))"
)
_LETTERS = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}
_ESCAPES_BY_CHARACTER = {character: f"\\{letter}" for letter, character in _LETTERS.items()}


def from_typed(text: str) -> str:
    r"""Any other backslash stands for itself, as in \N."""

    def character(found: re.Match[str]) -> str:
        if found[4]:
            return _LETTERS[found[4]]
        return chr(int(found[1], 8) if found[1] else int(found[2] or found[3], 16))

    return _ESCAPE.sub(character, text)


def to_typed(value: str) -> str:
    if value.isprintable() and from_typed(value) == value:
        return value
    return "".join(
        _ESCAPES_BY_CHARACTER.get(character) or _escape(character) for character in value
    )


def _escape(character: str) -> str:
    code = ord(character)
    if character.isprintable() or code > 0xFFFF:
        return character
    return f"\\{code:03o}" if code < 0x100 else f"\\u{code:04X}"
