"""JSON text to nodes and back. `trees` says what a node is."""

import json
import re
from collections.abc import Callable
from typing import Any

Node = Any
Pairs = tuple[tuple[str, Node], ...]

# Jackson allows 1,000 levels, but Python's stack does not.
MAX_DEPTH = 200
TOO_DEEP = f"We cannot preview JSON that is nested more than {MAX_DEPTH} levels deep"


class NotJsonError(ValueError):
    """`position` counts characters from 0."""

    def __init__(self, reason: str, position: int) -> None:
        super().__init__(f"{reason}, at character {position + 1}.")
        self.position = position


def _refuse_constant(word: str) -> None:
    raise json.JSONDecodeError(f"{word} is not allowed in JSON", word, 0)


_STRICT = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str.encode,
    parse_float=str.encode,
    parse_constant=_refuse_constant,
)


json_string = json.JSONEncoder(ensure_ascii=False).encode


def parse_strictly(text: str) -> tuple[Node, int]:
    """The first value in the text, and where it ends."""
    start = 0 if text[:1] == "{" else len(text) - len(text.lstrip(" \t\r\n"))
    try:
        return _STRICT.raw_decode(text, start)
    except json.JSONDecodeError as error:
        position = error.pos if error.doc == text else text.find(error.doc)
        raise NotJsonError(error.msg.removesuffix(" at"), position) from None


def is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    depth = 0
    for token in re.findall(r'"(?:[^"\\]++|\\.)*+"?|([][{}])', text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if depth > MAX_DEPTH:
            return True
    return False


def spell(
    node: Node,
    number: Callable[[bytes], str] = bytes.decode,
    string: Callable[[str], str] = json_string,
    entries: Callable[[Pairs], Any] = iter,
) -> str:
    """Compact JSON. By default it keeps numbers and repeated keys as they were written."""
    if isinstance(node, str):
        return string(node)
    if isinstance(node, bytes):
        return number(node)
    if isinstance(node, list):
        return f"[{','.join([spell(item, number, string, entries) for item in node])}]"
    if isinstance(node, tuple):
        pairs = [f"{string(k)}:{spell(v, number, string, entries)}" for k, v in entries(node)]
        return f"{{{','.join(pairs)}}}"
    return "null" if node is ... else json.dumps(node)
