"""What values look like, so that the sniffer can tell a good cut from a bad one."""

import re

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = (
    r"\d{4}-\d\d-\d\d|(?<!/)(?:\d{4}/\d\d?/\d\d?|\d\d?[/.]\d\d?[/.]\d\d(?:\d\d)?)(?![/\d])"
    rf"|(?:[A-Z][a-z]{{2}}, )?\d\d? {_MONTH} \d{{4}}|{_MONTH} (?:\d\d?,? )?\d{{4}}"
)
_ZONE = r"Z| UTC| GMT| ?[+-]\d\d:?00"
_TIME = rf"\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b|{_ZONE})?(?!\d|:\w)"
_URL = r"[a-z]{3,6}://(?:[\w./?=&%+-]|:(?=\d)|(?<=/)~)++(?:#[a-z][\w-]*+(?!#))?"
_PATH = r"(?<!/)(?:/(?u:[\w.-])+){2,}|[A-Z]:(?:\\(?u:[\w.-])+)+"
_MAIL = r"[\w.+-]{1,64}+@[A-Za-z][\w-]*+\.[A-Za-z.]{2,}"
_MAC_ADDRESS = r"(?=[\d:]{0,16}[A-Fa-f])(?:[\dA-Fa-f]{2}:){5}[\dA-Fa-f]{2}\b"
_COMPOUND = re.compile(
    rf"(?<!\w)(?:(?:{_DATE})(?:[ T]{_TIME})?|(?<!\w:){_TIME}"
    rf"|{_URL}|{_PATH}|{_MAIL}|{_MAC_ADDRESS})",
    re.ASCII,  # or þ would be part of a word
)

# A digit, so that a masked value counts as a number. It is not ASCII, so that a comma beside it is
# never taken for a decimal comma.
_MASK = "\N{FULLWIDTH DIGIT ZERO}"
_NUMBER = re.compile(
    r"[+-]?[$€£]?(?:[0-9]+,[0-9]+|\d+(?:\.\d*)?|\.\d+|\d{1,3}(?:[., ]\d{3})+[.,]\d+)"
    r"(?:[eE][+-]?\d+)?(?: ?[%€])?"
)
_SENTENCE = re.compile(r"[A-Z](?:[\w'’ -]|, (?=[a-z]))*+[.?!]")
_WORD = r"[\w.()\[\]/%&+?'’°$€£\udc80-\udcff-]"
# The first that matches a cell gives its tidiness.
_SHAPES = [
    (re.compile(pattern, re.DOTALL), tidiness)
    for pattern, tidiness in [
        # A quote or half a pair of brackets at a cell's edge is the mark of a cut through a value.
        (r"[\"'].*|.*[^\d]\"|[(\[{][^)\]}]*|[^(\[{]*[)\]}]", 0.1),
        # Nobody types a tab or a Ctrl-A into a value.
        (r".*?[\t\x01].*", 0.0),
        # Words, with punctuation only where prose has it.
        (rf"\\N|[#@]?(?:{_WORD}| |(?<=\d)\"|[,;:!](?= |$))*+", 0.9),
        # Nested values: JSON, markup, and a plain list of words.
        (r"\{.*\}|\[.*\]|<.*>", 0.9),
        (r"[^\W\d]\w*+(?:,[^\W\d]\w*+)++", 0.8),
        # Quotes beside a common delimiter belong to fields that were not cut apart.
        (r".*?(?:[\"'][,;|]|[,;|][\"']).*", 0.1),
        # Bare symbols are likely to be left over from a longer delimiter.
        (r"\W+", 0.3),
    ]
]


def mask_compound_values(text: str) -> str:
    """Masks each date, time, URL, path and address, whose punctuation delimits nothing."""
    return _COMPOUND.sub(_MASK, text)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_sentence(cell: str) -> bool:
    return _SENTENCE.fullmatch(cell) is not None


def tidiness(cell: str) -> float:
    """How much an unquoted cell looks like exactly one value, from 0 to 1."""
    if not cell:
        return 0.8
    if is_number(cell):
        return 1
    return next((worth for shape, worth in _SHAPES if shape.fullmatch(cell)), 0.5)
