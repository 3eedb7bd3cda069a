"""A part of a pattern, translated, with what is known about how it matches."""

from dataclasses import dataclass
from enum import Flag, auto


class Trait(Flag):
    """What a piece contains, as far as it decides which engine can match it as Java does."""

    NONE = 0
    BACKTRACKS = auto()  # Beyond RE2.
    CHOICE = auto()  # An alternative, or a repeat whose count can vary.
    UNBOUNDED = auto()  # In a look-behind, Java refuses this or overflows its length.
    ATOMIC = auto()
    RECURSES = auto()  # An endless loop for which Java takes stack on every round.
    CAPTURE = auto()
    REPEATED_CAPTURE = auto()
    STICKY_CAPTURE = auto()  # A capture that Java does not undo when it backtracks.


@dataclass(frozen=True)
class Piece:
    source: str = ""
    can_be_empty: bool = True
    traits: Trait = Trait.NONE
    size: int = 1
    is_group: bool = False
    # For a capture group, the traits of what it holds.
    inside: Trait | None = None
