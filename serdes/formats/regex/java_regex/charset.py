"""Sets of characters as explicit ranges, so that they mean the same in every regex engine."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import regex

_LAST = 0x10FFFF


@dataclass(frozen=True)
class CharSet:
    """Sorted ranges of code points, each with both ends included, that do not touch."""

    ranges: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(cls, ranges: Iterable[tuple[int, int]]) -> "CharSet":
        merged: list[tuple[int, int]] = []
        for first, last in sorted(ranges):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
            else:
                merged.append((first, last))
        return cls(tuple(merged))

    @classmethod
    def spanning(cls, *spans: str) -> "CharSet":
        """From single characters and pairs of ends: `spanning("az", "_")`."""
        return cls.of((ord(span[0]), ord(span[-1])) for span in spans)

    def __or__(self, other: "CharSet") -> "CharSet":
        return CharSet.of(self.ranges + other.ranges)

    def __and__(self, other: "CharSet") -> "CharSet":
        return ~(~self | ~other)

    def __invert__(self) -> "CharSet":
        starts = [0, *(last + 1 for _, last in self.ranges)]
        ends = [*(first - 1 for first, _ in self.ranges), _LAST]
        return CharSet(tuple((a, b) for a, b in zip(starts, ends, strict=True) if a <= b))

    def in_both_cases(self) -> "CharSet":
        """Java ignores the case of ASCII letters only."""
        letters = (self & POSIX["Alpha"]).ranges
        return self | CharSet.of((first ^ 0x20, last ^ 0x20) for first, last in letters)

    @property
    def source(self) -> str:
        """In a syntax that RE2 and `regex` share."""
        ranges = (self & ~_SURROGATES).ranges
        if not ranges:
            return f"[^\\x00-{chr(_LAST)}]"
        written = (_spell(a) if a == b else f"{_spell(a)}-{_spell(b)}" for a, b in ranges)
        return f"[{''.join(written)}]"


def _spell(code: int) -> str:
    return f"\\x{code:02x}" if code < 0x80 else chr(code)


_SURROGATES = CharSet.spanning("\ud800\udfff")
ANY = ~CharSet()
LINE_ENDS = CharSet.spanning("\n", "\r", "\x85", "\u2028\u2029")
POSIX = {
    "ASCII": CharSet.spanning("\0\x7f"),
    "Alnum": CharSet.spanning("09", "AZ", "az"),
    "Alpha": CharSet.spanning("AZ", "az"),
    "Blank": CharSet.spanning(" ", "\t"),
    "Cntrl": CharSet.spanning("\0\x1f", "\x7f"),
    "Digit": CharSet.spanning("09"),
    "Graph": CharSet.spanning("!~"),
    "Lower": CharSet.spanning("az"),
    "Print": CharSet.spanning(" ~"),
    "Punct": CharSet.spanning("!/", ":@", "[`", "{~"),
    "Space": CharSet.spanning(" ", "\t\r"),
    "Upper": CharSet.spanning("AZ"),
    "XDigit": CharSet.spanning("09", "AF", "af"),
    "L1": CharSet.spanning("\0\xff"),
    "all": ANY,
}
SHORTHANDS = {
    "d": POSIX["Digit"],
    "s": POSIX["Space"],
    "w": POSIX["Alnum"] | CharSet.spanning("_"),
    "h": CharSet.spanning(*" \t\xa0\u1680\u180e\u202f\u205f\u3000", "\u2000\u200a"),
    "v": LINE_ENDS | CharSet.spanning("\v\f"),
}

_CATEGORIES = frozenset(
    "C Cc Cf Cn Co Cs L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps "
    "S Sc Sk Sm So Z Zl Zp Zs".split()
)
# Java's \p{Is...} names, in any letter case, as `regex` spells them.
_BINARY_PROPERTIES = {
    "alphabetic": "Alphabetic",
    "alpha": "Alphabetic",
    "control": "Cc",
    "digit": "Nd",
    "ideographic": "Ideographic",
    "letter": "L",
    "punctuation": "P",
    "punct": "P",
    "whitespace": "White_Space",
    "white_space": "White_Space",
}


def named_class(name: str, *, ignore_case: bool) -> CharSet | None:
    r"""The characters of Java's `\p{name}`, or None for a name that we do not know."""
    kind, equals, value = name.partition("=")
    if not equals:
        kind, value = (name[:2], name[2:]) if name.startswith(("Is", "In")) else ("gc", name)
    kind = kind.lower()
    if kind == "is" and value.lower() in _BINARY_PROPERTIES:
        return _unicode_property(_BINARY_PROPERTIES[value.lower()])
    if kind in ("is", "gc", "general_category") and value in _CATEGORIES:
        return _unicode_property("LC" if ignore_case and value in ("Ll", "Lt", "Lu") else value)
    if kind in ("gc", "general_category") and value in POSIX:
        return POSIX[value].in_both_cases() if ignore_case else POSIX[value]
    if not regex.fullmatch(r"[\w -]+", value):
        return None
    if kind in ("is", "sc", "script"):
        return _unicode_property(f"Script={value}")
    return _unicode_property(f"Block={value}") if kind in ("in", "blk", "block") else None


@functools.lru_cache(maxsize=256)
def _unicode_property(name: str) -> CharSet | None:
    try:
        runs = regex.compile(rf"\p{{{name}}}+")
    except regex.error:
        return None
    everything = np.arange(_LAST + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return CharSet.of((run.start(), run.end() - 1) for run in runs.finditer(everything))
