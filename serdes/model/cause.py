"""The reasons why a cell's value differs from what is in the file."""

from enum import Enum, IntEnum


class Group(Enum):
    """How much a cause matters. Every group but the first is a problem."""

    MEANT = "meant"
    ALTERED = "altered"
    LOST = "lost"
    UNRELIABLE = "unreliable"
    FAILS = "failing"


class Cause(IntEnum):
    """Ordered from mild to grave, so that the worst of several is their maximum.

    The tens of a number tell its group. Only the names are stable.
    """

    NONE = 0
    NULL_MARKER = 1
    EMPTY_FIELD = 2
    ABSENT_GROUP = 3
    ABSENT_KEY = 4
    STORED_NULL = 5
    ABSENT_COLUMN = 6
    DEFAULT_VALUE = 7

    ROUNDED = 20
    FRACTION_DROPPED = 21
    INFINITE = 22
    TRUNCATED = 23
    TIME_DROPPED = 24
    SHORT_YEAR = 25
    TIME_ADJUSTED = 26
    READ_AS_FALSE = 27
    ESCAPE_EATEN = 28
    STRAY_QUOTE = 29
    UNDECODABLE = 30
    DUPLICATE_KEY = 31
    EXTRA_FIELDS = 32
    UNREAD_KEY = 33
    REPEATED_KEY = 34
    TRAILING_TEXT = 35
    BY_POSITION = 36
    RESPELT = 37
    READ_AS_OCTAL = 38
    READ_AS_TRUE = 39
    READ_AS_ZERO = 40
    WRAPPED = 41
    ZONE_DROPPED = 42
    MARK_DROPPED = 43
    UNREAD_COLUMN = 44
    JULIAN = 45
    REINTERPRETED = 46
    OTHER_COLUMN = 47
    ZERO_DROPPED = 48
    NOT_A_ROW = 49

    MISSING_FIELD = 50
    KEY_DROPPED = 51
    OVERFLOW = 52
    UNPARSABLE = 53
    UNMATCHED = 54
    NOT_A_RECORD = 55
    FILTERED = 56
    NOT_CONVERTED = 57
    OTHER_SPELLING = 58
    OBJECTS_DROPPED = 59
    ROW_SKIPPED = 60

    STALE_UNION = 70
    DEEP_REPEAT = 71
    READS_ON = 72

    OPEN_QUOTE = 80
    BAD_UNION_TAG = 81
    TIME_OUT_OF_RANGE = 82
    ABSENT_CHAR_GROUP = 83
    UNSUPPORTED_TYPE = 84
    UNKNOWN_KEY = 85
    REFUSED_VALUE = 86
    REFUSED_LINE = 87
    INCOMPATIBLE = 88
    NO_DEFAULT = 89

    @property
    def group(self) -> Group:
        return next(group for group, first in reversed(FIRST_OF.items()) if self >= first)

    @property
    def is_problem(self) -> bool:
        return self >= FIRST_PROBLEM

    @property
    def label(self) -> str:
        """A few words for a list of counts."""
        return _LABELS.get(self, self.name.lower().replace("_", " "))


FIRST_OF = {
    Group.MEANT: Cause.NONE,
    Group.ALTERED: Cause.ROUNDED,
    Group.LOST: Cause.MISSING_FIELD,
    Group.UNRELIABLE: Cause.STALE_UNION,
    Group.FAILS: Cause.OPEN_QUOTE,
}
FIRST_PROBLEM = FIRST_OF[Group.ALTERED]
FIRST_FAILURE = FIRST_OF[Group.FAILS]
# These make every cell of a row NULL, and count as one problem.
WHOLE_ROW = (Cause.UNMATCHED, Cause.NOT_A_RECORD)

_LABELS = {
    Cause.NULL_MARKER: "NULL marker",
    Cause.STORED_NULL: "null in the file",
    Cause.ABSENT_COLUMN: "not in the file",
    Cause.UNREAD_COLUMN: "stored values that no column reads",
    Cause.JULIAN: "moved to the Julian calendar",
    Cause.REINTERPRETED: "taken for another value",
    Cause.OTHER_COLUMN: "read from another column",
    Cause.ZERO_DROPPED: "leading zero or plus sign of a code dropped",
    Cause.NOT_A_ROW: "not a data row",
    Cause.OBJECTS_DROPPED: "further JSON objects on the line dropped",
    Cause.ROW_SKIPPED: "row skipped as a header or footer line",
    Cause.NOT_CONVERTED: "not converted, so NULL",
    Cause.OTHER_SPELLING: "named differently in the file",
    Cause.READS_ON: "stored as another type",
    Cause.INCOMPATIBLE: "stored type that Hive cannot convert",
    Cause.NO_DEFAULT: "not in the file, and no default",
    Cause.UNREAD_KEY: "keys that no column reads",
    Cause.REPEATED_KEY: "repeated key, one value dropped",
    Cause.TRAILING_TEXT: "text after the JSON ignored",
    Cause.BY_POSITION: "array read as an object",
    Cause.RESPELT: "number spelt differently",
    Cause.WRAPPED: "too large, and turned into another number",
    Cause.NOT_A_RECORD: "unreadable line, made NULL",
    Cause.MARK_DROPPED: "decimal mark dropped",
    Cause.FILTERED: "all NULL, so the view drops it",
    Cause.UNKNOWN_KEY: "key without a column",
    Cause.REFUSED_VALUE: "value that aborts the query",
    Cause.REFUSED_LINE: "unreadable line",
    Cause.INFINITE: "read as Infinity",
    Cause.TIME_DROPPED: "text after the date dropped",
    Cause.SHORT_YEAR: "year without a century",
    Cause.TIME_ADJUSTED: "changed by its date pattern",
    Cause.ESCAPE_EATEN: "escape character eaten",
    Cause.UNDECODABLE: "bytes that do not fit the encoding",
    Cause.DUPLICATE_KEY: "duplicate map key dropped",
    Cause.EXTRA_FIELDS: "extra fields dropped",
    Cause.KEY_DROPPED: "map entry dropped",
    Cause.OVERFLOW: "too large for the type",
    Cause.UNMATCHED: "not matched by the regex",
    Cause.STALE_UNION: "union without a separator",
    Cause.DEEP_REPEAT: "regex may overflow the stack",
    Cause.OPEN_QUOTE: "quote left open",
    Cause.ABSENT_CHAR_GROUP: "absent group for CHAR or VARCHAR",
}
