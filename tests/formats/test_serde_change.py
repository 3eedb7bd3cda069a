import pytest

import serdes

CSV = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
REGEX = "org.apache.hadoop.hive.serde2.RegexSerDe"
ORC = "org.apache.hadoop.hive.ql.io.orc.OrcSerde"


def delimited(delimiter, more=""):
    return serdes.parse_ddl(
        "CREATE TABLE t (a STRING, b STRING) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '{delimiter}' {more}"
    ).table


def test_the_delimiter_carries_over_and_other_settings_come_back():
    table = delimited("|", "NULL DEFINED AS 'none'")
    csv, remembered = serdes.switch_serde(table, CSV)
    assert (csv.serde, csv.properties) == (CSV, {"separatorChar": "|"})
    assert serdes.switch_serde(csv, table.serde, remembered)[0] == table


@pytest.mark.parametrize(("spelled", "byte"), [("|", b"|"), ("\\t", b"\t"), ("\\001", b"\x01")])
def test_the_first_regex_splits_at_the_delimiter(spelled, byte):
    table, _ = serdes.switch_serde(delimited(spelled), REGEX)
    file = serdes.File("f", b"x" + byte + b"y\n")
    assert list(serdes.read(file, serdes.Design(table))) == [{"a": "x", "b": "y"}]


def test_the_file_format_follows_the_serde():
    assert serdes.switch_serde(delimited(","), ORC)[0].stored_as == "ORC"
