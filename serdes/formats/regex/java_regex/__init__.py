"""Java's regular expressions, translated for RE2 and the `regex` module."""

from serdes.formats.regex.java_regex.matching import JavaRegex
from serdes.formats.regex.java_regex.scanner import KEY

__all__ = ["KEY", "JavaRegex"]
