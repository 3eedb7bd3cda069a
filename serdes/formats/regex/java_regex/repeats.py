"""Parses ?, *, + and {n,m}. Refuses quantifiers whose captures in Java we cannot reproduce."""

from serdes.formats.regex.java_regex.piece import Piece, Trait
from serdes.formats.regex.java_regex.scanner import Scanner


def quantified(scanner: Scanner, piece: Piece, most_rounds: int | None) -> Piece:
    """`most_rounds` caps the loops that Java runs by recursion."""
    counts = _counts(scanner)
    if not counts:
        return piece
    least, most = counts
    mode = scanner.next() if scanner.peek() in ("?", "+") else ""
    traits = _repeat_traits(scanner, piece, least, most, possessive=mode == "+")
    if most is None and piece.is_group and Trait.CHOICE in piece.traits and mode != "+":
        traits |= Trait.RECURSES
        # Each group and repeat inside takes stack of its own.
        scanner.heaviest_loop = max(scanner.heaviest_loop, weight := piece.source.count("(") or 1)
        most = most_rounds and max(most_rounds // weight, least, 1)
    # Java matches each round of a possessive repeat atomically, too.
    body = f"(?>{piece.source})" if mode == "+" and Trait.CHOICE in piece.traits else piece.source
    source = f"(?:{body}){{{least},{'' if most is None else most}}}{mode}"
    return Piece(source, piece.can_be_empty or not least, traits, piece.size * (least + 1))


def _counts(scanner: Scanner) -> tuple[int, int | None] | None:
    for sign, counts in (("?", (0, 1)), ("*", (0, None)), ("+", (1, None))):
        if scanner.take(sign):
            return counts
    if not scanner.take("{"):
        return None
    found = scanner.match(r"(\d{1,10})(?:(,)(\d{1,10})?)?\}")
    if not found:
        raise scanner.error("write a quantifier as {n}, {n,} or {n,m}, and a literal brace as \\{")
    least = int(found[1])
    most = int(found[3]) if found[3] else None if found[2] else least
    if not least <= (least if most is None else most) < 2**31:
        raise scanner.error(
            "the quantifier's minimum is greater than its maximum, or a count is too large"
        )
    return least, most


def _repeat_traits(
    scanner: Scanner, piece: Piece, least: int, most: int | None, *, possessive: bool
) -> Trait:
    traits = piece.traits
    loops = (least, most) != (0, 1)
    # Java runs a group of fixed shape in a tight loop that keeps no trail of its captures.
    tight = loops and Trait.CHOICE not in traits
    nested = traits if piece.inside is None else piece.inside
    if (tight and Trait.CAPTURE in nested) or (possessive and Trait.CAPTURE in traits):
        traits |= Trait.STICKY_CAPTURE
    if least != most:
        refuse_sticky(scanner, traits)
        traits |= Trait.CHOICE
    if loops and Trait.CAPTURE in traits:
        if (piece.can_be_empty and (tight or least)) or Trait.REPEATED_CAPTURE in traits:
            raise scanner.unsupported(
                "a repeated capture group that can match empty text, or that is inside two "
                "quantifiers",
                "Put the quantifier inside the group: ((?:...)*).",
            )
        traits |= Trait.REPEATED_CAPTURE
    if most is None or (loops and piece.is_group and not tight and not possessive):
        traits |= Trait.UNBOUNDED
    if possessive:
        traits |= Trait.BACKTRACKS | Trait.ATOMIC
    # Engines differ on when a loop of empty rounds stops; `regex` is the one that follows Java.
    return traits | Trait.BACKTRACKS if piece.can_be_empty and loops else traits


def refuse_sticky(scanner: Scanner, traits: Trait) -> None:
    """For a piece that a match can do without."""
    if Trait.STICKY_CAPTURE in traits:
        raise scanner.unsupported(
            "an optional capture group inside a repeated, atomic or look-ahead group",
            "Java can return text from a failed match attempt for such a group. Capture the "
            "outer group instead.",
        )
