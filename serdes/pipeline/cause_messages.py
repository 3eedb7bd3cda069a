"""Each cause in plain words."""

from serdes.model.account import LineKind
from serdes.model.cause import Cause

CAUSE_MESSAGES = {
    Cause.NONE: "Hive reads {raw} as the {type} {value}. Nothing is lost.",
    Cause.NULL_MARKER: "{raw} is the table's NULL format, so this NULL is meant.",
    Cause.EMPTY_FIELD: "The field is empty, which is NULL for {type}. Nothing is lost.",
    Cause.ABSENT_GROUP: "The line matches without this group, so it is NULL.",
    Cause.ABSENT_KEY: "The record has no key for this {type}, so it is NULL.",
    Cause.STORED_NULL: "The record says null here, so this NULL is meant.",
    Cause.ABSENT_COLUMN: "The file has no such column or field, so this {type} is NULL.",
    Cause.DEFAULT_VALUE: "The file has no such field, so Hive returns the schema's default.",
    Cause.ROUNDED: "{type} cannot hold every digit of {raw}, so Hive rounds it to {value}.",
    Cause.FRACTION_DROPPED: "{type} has no fraction, so Hive cuts {raw} to {value}. "
    "A DECIMAL would keep it.",
    Cause.INFINITE: "{raw} is too large for {type}, so Hive returns {value}.",
    Cause.TRUNCATED: "{accepts} Hive drops the rest of {raw}.",
    Cause.TIME_DROPPED: "Hive keeps only the day of {raw}, and drops the rest.",
    Cause.SHORT_YEAR: "Hive takes the first number in {raw} for the whole year: {value}.",
    Cause.TIME_ADJUSTED: "Under its pattern {raw} becomes {value}. A pattern moves a day past the "
    "month's end back, and in a view keeps whole seconds. In timestamp.formats it keeps "
    "milliseconds, moves 29 February too unless the text has an offset, and ignores YYYY (use "
    "yyyy) and hh without a (use HH).",
    Cause.READ_AS_FALSE: "This SerDe reads everything but true as false, even {raw}.",
    Cause.ESCAPE_EATEN: "Hive drops the escape character wherever it stands, so {raw} becomes "
    "{value}. Choose another escape character to keep it.",
    Cause.STRAY_QUOTE: "A quote inside a field turns quoting on or off: {raw} becomes {value}.",
    Cause.UNDECODABLE: "Some bytes here do not fit the table's encoding, and come out as \ufffd. "
    "For a text file, set serialization.encoding to the file's.",
    Cause.DUPLICATE_KEY: "The key {raw} comes again in this map. Hive keeps its first entry only.",
    Cause.EXTRA_FIELDS: "There are more fields than the {type} has, and Hive drops the rest.",
    Cause.UNREAD_KEY: "It has keys that no field of the {type} reads.",
    Cause.REPEATED_KEY: "A key comes twice in this {type}, perhaps in another spelling. Hive keeps "
    "the last value only.",
    Cause.BY_POSITION: "This is an array, and OpenX fills the {type} from it by position.",
    Cause.RESPELT: "Hive parses the number {raw} and prints it anew, as {value}. Quotes in the "
    "file would keep its spelling.",
    Cause.READ_AS_OCTAL: "OpenX takes a number with a leading zero for octal: {raw} is {value}.",
    Cause.READ_AS_TRUE: "This SerDe reads everything but false and 0 as true, even {raw}.",
    Cause.READ_AS_ZERO: "{raw} is no {type}, and this SerDe silently returns 0 for it, not NULL.",
    Cause.WRAPPED: "{raw} does not fit {type}, and this SerDe silently returns {value} for it. "
    "Use a wider type.",
    Cause.ZONE_DROPPED: "A cast ignores the zone in {raw}, and does not convert to UTC.",
    Cause.MARK_DROPPED: "The view drops a mark in {raw} as if it grouped thousands: {value}.",
    Cause.UNREAD_COLUMN: "The file has fields here that the {type} lacks, and Hive drops them.",
    Cause.JULIAN: "The file does not name its calendar. Before 15 October 1582 Hive then takes it "
    "for Julian, as Hive 2 and Spark 2 wrote it, and {raw} becomes {value}. From any other writer "
    "that is the wrong day.",
    Cause.REINTERPRETED: "Hive takes {raw} for the {type} {value}. {accepts}",
    Cause.OTHER_COLUMN: "{accepts}",
    Cause.ZERO_DROPPED: "{raw} looks like a code, not an amount. As {type} it becomes {value}, "
    "without its leading zero or plus sign. STRING would keep it.",
    Cause.NOT_CONVERTED: "Hive cannot convert {raw} to {type}, and returns NULL. {accepts}",
    Cause.OTHER_SPELLING: "{accepts}",
    Cause.READS_ON: "{raw} was not stored as a {type}. Hive reads on past it, goes by an earlier "
    "row, or fails, so this cell cannot be foretold. {accepts}",
    Cause.INCOMPATIBLE: "Hive aborts the query. {accepts}",
    Cause.NO_DEFAULT: "The file lacks this field, and the table's schema gives it no default, so "
    "Hive aborts the query.",
    Cause.MISSING_FIELD: "There are too few delimiters to reach this {type}, so it is NULL.",
    Cause.KEY_DROPPED: "The key {raw} is NULL as {type}, so Hive drops the map's entry.",
    Cause.OVERFLOW: "{raw} is too large, so Hive returns NULL. {accepts}",
    Cause.UNPARSABLE: "Hive cannot read {raw} as {type}, and silently returns NULL. {accepts}",
    Cause.UNMATCHED: "The regex does not match the whole line, so every column is NULL.",
    Cause.NOT_A_RECORD: "The SerDe cannot read this line, and silently makes every column NULL.",
    Cause.FILTERED: "The line has text, but every column is NULL or empty, so the view drops it as "
    "an empty row. The landing table shows why.",
    Cause.STALE_UNION: "{raw} has no separator after its tag. Hive then returns bytes from where "
    "an earlier row's value began, or fails, so this cell cannot be foretold.",
    Cause.DEEP_REPEAT: "A group with alternatives repeats very often in this line. Java "
    "takes stack for each round, so Hive may abort with StackOverflowError. Write *+ for its *.",
    Cause.OPEN_QUOTE: "A quote is still open at the end of the line, so Hive aborts the query. "
    "It cuts lines before it looks at quotes: a field cannot hold a line end.",
    Cause.BAD_UNION_TAG: "{raw} does not start with one of the union's tags and a separator, "
    "so Hive aborts the query.",
    Cause.TIME_OUT_OF_RANGE: "{raw} is read as a time, but is out of range, "
    "so Hive aborts the query.",
    Cause.ABSENT_CHAR_GROUP: "The line matches without this group, and RegexSerDe cannot make a "
    "NULL {type}, so Hive aborts the query. Use STRING.",
    Cause.UNSUPPORTED_TYPE: "RegexSerDe cannot read BINARY, nor JsonSerDe a union, so Hive aborts "
    "the query. Use STRING.",
    Cause.UNKNOWN_KEY: "A key has no column, and text.ignore.extra.fields is off or the key is "
    "_col and a number past the last column. Hive aborts the query.",
    Cause.REFUSED_VALUE: "This SerDe cannot read {raw} as {type}, so Hive aborts the query. "
    "STRING would take it. {accepts}",
    Cause.REFUSED_LINE: "The SerDe cannot read this line, so Hive aborts the query.",
}

# Added to a cell's sentence where its row as a whole is altered.
ROW_MESSAGES = {
    Cause.EXTRA_FIELDS: "The line has fields that no column reads; Hive drops them.",
    Cause.UNREAD_COLUMN: "The row has stored values that no column reads.",
    Cause.REPEATED_KEY: "A key comes twice in the line, perhaps in another letter case. Hive keeps "
    "the last value only.",
    Cause.TRAILING_TEXT: "Hive ignores the text after the first JSON value. Put each record on a "
    "line of its own.",
    Cause.OBJECTS_DROPPED: "The line has more than one JSON object. Hive reads the first and "
    "drops the others. Put each object on a line of its own.",
    Cause.NOT_A_ROW: "This line is a header, a title or a total, but Hive returns it as a row.",
    Cause.BY_POSITION: "The line is an array, and OpenX fills the columns from it by position. "
    "Put each record on a line of its own.",
}

SKIPPED_MESSAGES = {
    LineKind.HEADER: "The table skips this line. It is the header, so nothing is lost.",
    LineKind.UNITS: "The table skips this line. It has units or more names, so nothing is lost.",
    LineKind.TITLE: "The table skips this line. It is a title, so nothing is lost.",
    LineKind.COMMENT: "The table skips this line. It is a comment, so nothing is lost.",
    LineKind.TOTAL: "The table skips this line. It sums up the rows, so nothing is lost.",
    LineKind.REMARK: "The table skips this line. It is a remark, so nothing is lost.",
    LineKind.EMPTY: "This line has no values, and is not returned as a row.",
    LineKind.ROW: "The table skips this line as a header or footer, but it is not one, so its "
    "values are lost. Hive skips the same number of lines in every file, whatever they hold.",
}
