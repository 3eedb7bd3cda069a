import gzip
import re
import warnings

import pytest

import serdes
from serdes import File, InputError, ReadWarning
from tests.helpers import OPEN_CSV

CLEAN = """id,item,price,day
1,bolt,10.50,2024-01-05
2,hex nut,3.25,2024-02-11
3,hinge,7.10,2024-12-01
"""


def detected(text, name="f.csv"):
    return serdes.detect(File(name, text if isinstance(text, bytes) else text.encode())).table


def rows(text):
    with warnings.catch_warnings(action="ignore", category=ReadWarning):
        return list(serdes.read(File("f.csv", text.encode())))


@pytest.mark.parametrize(
    "variant",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|\x01"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("id,item,price,day", "ID, Item ,PRICE,Day"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "Price list, spring\n\n" + CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n2,", "\n\n,,,\n2,") + "\n",
        CLEAN.replace("day\n", "day\n,,EUR,date\n"),
        "# exported, with commas, in it\n" + CLEAN + "Total,,20.85,\n",
        re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\1/\2/\3", CLEAN),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
        "Price list,,,\n,,,\n" + CLEAN,
    ],
    ids=ascii,
)
def test_the_same_table_saved_another_way_gives_the_same_rows(variant):
    assert rows(variant) == rows(CLEAN)
    assert rows(CLEAN)[0] == {"id": 1, "item": "bolt", "price": "10.50", "day": "2024-01-05"}


@pytest.mark.parametrize(
    ("values", "type_"),
    [
        (["1", "-20", "", "\\N"], "INT"),
        (["1", "9007199254740993"], "BIGINT"),
        (["1", "9" * 20], "DECIMAL(24,0)"),
        (["1", "9" * 39], "STRING"),
        (["02134", "90210"], "STRING"),
        (["+15550100", "+15550101"], "STRING"),
        (["19.99", "5"], "DECIMAL(10,2)"),
        (["1.5e-7", "2"], "DOUBLE"),
        (["0.30000000000000004", "2"], "DOUBLE"),
        (["0.12345678901234567890123", "2"], "DECIMAL(28,23)"),
        (["12E3", "45E1"], "STRING"),
        (["1.5", "abc"], "STRING"),
        (["TRUE", "false"], "BOOLEAN"),
        (["9999-12-31", "2024-02-29"], "DATE"),
        (["2024-01-05", "2023-02-29"], "STRING"),
        (["2024-01-05 10:00:00.123456789", "2024-01-05T10:00:00"], "TIMESTAMP"),
        (["2024-01-05T10:00:00Z", "2024-01-05T11:00:00Z"], "TIMESTAMP"),
    ],
)
def test_types_lose_nothing(values, type_):
    table = detected("".join(f"{n}|{value}\n" for n, value in enumerate(values)))
    assert str(table.columns[1].type) == type_


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("1,a\n2,b\n", False),
        ("id,x\n1,a\n", True),
        ("name,city\nada,paris\nbob,rome\n", True),
        ("Login,Mail\nada,a@example.org\nbob,b@example.org\n", True),
        ("ada,paris\nbob,rome\ncy,oslo\n", False),
        ("Ada,Paris\nBob,Rome\n", False),
    ],
)
def test_header(text, header):
    assert ("skip.header.line.count" in detected(text).table_properties) is header


def test_names_are_valid_and_unique_and_keep_their_original():
    table = detected("Order ID,order-id,,Größe,row__id,a.b\n1,2,3,4,5,6\n", "Q1 Orders.v2.csv")
    assert table.name == "q1_orders"
    assert [(column.name, column.comment) for column in table.columns] == [
        ("order_id", "Order ID"),
        ("order_id_2", "order-id"),
        ("col3", ""),
        ("größe", ""),
        ("row_id", "row__id"),
        ("a_b", "a.b"),
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('1;"a;b"\n2;c\n', "a;b"),
        ('1, "a, b", 2\n2, "b", 3\n', "a, b"),
        ("1,'a,b'\n2,'c'\n", "a,b"),
        ('1,"C:\\dir\\"\n2,"c"\n', "C:\\dir\\"),
        ('1,"say \\"hi\\" now"\n2,"c"\n', 'say "hi" now'),
    ],
)
def test_quoted_files_get_open_csv_and_keep_their_text(text, value):
    assert detected(text).serde == OPEN_CSV
    assert rows(text)[0]["col2"] == value


@pytest.mark.parametrize(
    ("data", "delimiter", "quote"),
    [
        (b"1;2,5\n2;3,75\n", ";", ""),
        (b"1,5\" pipe\n2,it's\n", ",", ""),
        (b"1|a,b|k:v,j:w\n2||\n", "|", ""),
        (b"2024-01-05 10:00:00\n2024-01-06 11:00:00\n", "", ""),
        (b"", "", ""),
    ],
)
def test_sniff(data, delimiter, quote):
    assert serdes.sniff(data) == serdes.Dialect(delimiter, quote)


def test_inch_marks_and_quoted_words_are_not_quoting():
    found = rows('id\tdesc\n1\t5" nail\n2\t"Big" box\n3\tplain\n')
    assert [row["desc"] for row in found] == ['5" nail', '"Big" box', "plain"]


def test_a_cut_last_line_does_not_spoil_the_types():
    text = "".join(f"{n},2024-01-05\n" for n in range(30)) + "30,2024-0"
    assert str(detected(text).columns[1].type) == "DATE"


def test_types_come_from_every_file_and_empty_parts_are_passed_over():
    files = [File("p0", b""), File("p1", b"1|2\n"), File("p2.gz", gzip.compress(b"3|x\n"))]
    assert [str(column.type) for column in serdes.detect(files).table.columns] == ["INT", "STRING"]


def test_too_many_fields_are_refused():
    with pytest.raises(InputError, match="limit is 10,000 columns"):
        detected("1," * 20_000 + "1\n")


def test_a_mark_that_only_ends_values_makes_no_list():
    design = serdes.detect(File("t", b"1|4|one\x02\n2|5|two\x02\n3|6|six\x02\n"))
    assert [str(column.type) for column in design.table.columns] == ["INT", "INT", "STRING"]
