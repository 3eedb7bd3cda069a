import random

import pytest

from serdes import Dialect, sniff

WORDS = "red bolt hinge paris spring order box light river stone café größe north item".split()
NAMES = ["Ada Lovelace", "Bob Stone", "Mary Ann Lee", "José Ruiz", "Pat O'Brien", "Li Wei"]
TITLES = ["Sales report", "Exported: 2024-01-05 10:00", "# made by tool v1.2, do not edit", ""]
FOOTERS = ["Total: 12 rows", "Source: our survey, 2024", "-- end --"]
DELIMITERS = [*",,,,,;;;\t\t||: ^~\x01\x1f#*!þ§¦\udcfe", "||", "~|~", "|^|", "::", "@@"]


def words(rng, least, most):
    return rng.choices(WORDS, k=rng.randint(least, most))


def sentence(rng):
    clauses = (" ".join(words(rng, 2, 6)) for _ in range(rng.choice([1, 1, 2, 3])))
    return ", ".join(clauses).capitalize() + rng.choice("..?")


PLAIN_VALUES = {
    "id": lambda rng: str(rng.randrange(10_000)),
    "price": lambda rng: f"{rng.uniform(-50, 900):.2f}",
    "day": lambda rng: f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/2024",
    "time": lambda rng: f"{rng.randrange(24):02}:{rng.randrange(60):02}",
    "seen at": lambda rng: f"2024-03-{rng.randint(10, 28)} 10:{rng.randrange(60):02}:00",
    "link": lambda rng: f"https://example.org/{rng.choice(WORDS)}?page={rng.randrange(9)}&a=b",
    "mail": lambda rng: f"{rng.choice(WORDS)}.{rng.randrange(99)}@example.org",
    "full name": lambda rng: rng.choice(NAMES),
    "item": lambda rng: rng.choice(WORDS),
    "code": lambda rng: f"AB-{rng.randrange(999)}",
    "path": lambda rng: "/usr/" + "/".join(words(rng, 2, 2)),
    "note": sentence,
}
VALUES = PLAIN_VALUES | {
    "amount": lambda rng: f"{rng.randrange(900)},{rng.randrange(100):02}",
    "size": lambda rng: rng.choice(['5" nail', '12"', "6' pole", "'90s", "kids'", "small"]),
    "tags": lambda rng: ",".join(words(rng, 1, 4)),
    "genres": lambda rng: "|".join(words(rng, 1, 3)),
    "pairs": lambda rng: f"tier:{rng.choice(WORDS)},src:{rng.choice(WORDS)}",
    "json": lambda rng: f'{{"n": {rng.randrange(9)}, "kind": "{rng.choice(WORDS)}"}}',
    "address": lambda rng: f"{rng.randrange(99)} Main St\nParis, France",
    "rare": lambda rng: rng.choice(["", "", "", "\\N", "x"]),
}


def messy_table(rng):
    """The text of a table with a random choice of flaws, and the dialect it was written in."""
    delimiter = rng.choice(DELIMITERS)
    quote, always = rng.choice('"""\''), rng.random() < 0.2
    escaped = rng.choice([quote, quote, "\\"]) + quote
    kinds = [kind for kind in VALUES if kind != "genres" or delimiter != "||"]
    names = [rng.choice(["id", "price", "item"]), *rng.sample(kinds, rng.randint(1, 8))]
    rng.shuffle(names)
    rows = [[VALUES[name](rng) for name in names] for _ in range(rng.choice([3, 8, 30, 150]))]
    if len(names) > 3 and rng.random() < 0.2:
        rows = [row[: len(row) - rng.choice([0, 0, 0, 1, 2])] for row in rows]
    if rng.random() < 0.7:
        rows.insert(0, names)

    def needs_quotes(cell):
        return always or delimiter in cell or "\n" in cell or cell.startswith(quote)

    def written(cell):
        return quote + cell.replace(quote, escaped) + quote if needs_quotes(cell) else cell

    between = delimiter + " " * (delimiter in ",;|" and rng.random() < 0.15)
    lines = [between.join(map(written, row)) for row in rows]
    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), rng.choice(["", "# checked, fine"]))
    if rng.random() < 0.25:
        lines[:0] = rng.sample(TITLES, rng.randint(1, 3))
    if rng.random() < 0.15:
        lines.append(rng.choice(FOOTERS))
    if rng.random() < 0.15:
        lines.append(between.join(map(written, rows[-1]))[: rng.randint(1, 12)])
    quoted = any(needs_quotes(cell) for row in rows for cell in row)
    return rng.choice(["\n", "\n", "\r\n", "\r"]).join(lines), Dialect(delimiter, quote * quoted)


def one_column(rng):
    name = rng.choice(list(PLAIN_VALUES))
    lines = [PLAIN_VALUES[name](rng) for _ in range(rng.choice([5, 30, 150]))]
    return "\n".join([name] * rng.randrange(2) + lines) + "\n", Dialect("", "")


def sniffed(text):
    return sniff(text.encode(errors="surrogateescape"))


@pytest.mark.parametrize(("generate", "count"), [(messy_table, 600), (one_column, 200)])
def test_nearly_every_generated_file_is_recognised(generate, count):
    # Not all: a few rows of random cells can honestly be read in two ways.
    files = [generate(random.Random(seed)) for seed in range(count)]
    missed = [seed for seed, (text, dialect) in enumerate(files) if sniffed(text) != dialect]
    assert len(missed) <= 0.02 * count, missed


@pytest.mark.parametrize("delimiter", [*sorted(set(DELIMITERS)), *"\x1e\0=/¬→，", "<|>", "$$"])
def test_any_delimiter(delimiter):
    rows = [["id", "item", "price"], ["1", "bolt", "-0.5"], ["2", "nut", "3"], ["3", "pin", "7"]]
    assert sniffed("\n".join(map(delimiter.join, rows))) == Dialect(delimiter, "")


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("a, b, c\n1, 2, 3\n", ","),
        ("a||b\nc|d|e\nf||g\n", "|"),
        ("a||b\nc||d\n", "||"),
        ("a||b\n" * 500 + "c|d|e\n", "|"),
        ("a,,b\nc,,d\n", ","),
        ("a,#fff\nb,#000\n", ","),
        ("1~|~~|~a\n2~|~b~|~c\n", "~|~"),
        ("1::Up (2009)::Comedy|Drama\n2::Alien: Covenant (2017)::Horror\n", "::"),
        ("1001|alice|vip,eu|tier:gold,src:web|59.90\n", "|"),
        ("1\ta,b,c,d,e\n2\tf,g,h,i,j\n", "\t"),
        ("1\x01a\x02b\x02c\x01k\x03v\x02j\x03w\n2\x01d\x02e\x02f\x01k\x03v\x02j\x03w\n", "\x01"),
        ('1\t{"a":"b","c":"d"}\n2\t{"a":"e","c":"f"}\n', "\t"),
        ("1,5;2,25;3,0\n4,5;6,75;7,1\n", ";"),
        ("root:x:0:0:root:/root:/bin/sh\nbin:x:2:2:bin:/bin:/bin/false\n", ":"),
        ("  1   20.5  bolt\n 12    3.0  nut\n130   11.2  pin\n", " "),
        ("1|a,b,c,d\n2|e,f,g,h\n", "|"),
        ("ada paris cook\nbob rome vet\n" * 4, " "),
        ("id,name,price", ","),
        ("First Name;Last Name\n", ";"),
        ("a,b\n1\n1,2,3\n1,2,3,4\n1,2\n1,2,3,4,5\n", ","),
        ("# a note, and more; of it\n" * 900 + "a|b\n1|2\n", "|"),
        ("a;b\r1;2\r3;4\r", ";"),
        ("a,b\n1,\0\0\n2,x\0y\n", ","),
        ("1,'90s\n2,it's\n3,'tis\n4,kids'\n", ","),
        ('1,5",6"\n2,"Big" box,7"\n', ","),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_unquoted_files(text, delimiter):
    assert sniffed(text) == Dialect(delimiter, "")


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace\nBob Stone\nLi Wei\n",
        "address\n12 Main Street\n7 Oak Road\n130 High Street\n",
        "name\nLovelace, Ada\nStone, Bob\nWei, Li\n",
        "price\n1,50\n22,75\n3,00\n",
        "5 Jan 2024\n17 Feb 2024\n3 Mar 2024\n",
        "10:30 AM\n11:45 PM\n",
        "£5\n£7\n£12\n",
        "Renée\nAndréa\nCéline\n",
        "00:1a:2b:3c:4d:5e\n00:1a:2b:3c:4d:5f\n",
        "Item 1\nItem 2\nItem 3\n",
        "Hello, world.\nIt rains, it pours.\nYes, sir.\n",
        "C:\\temp\\a.txt\nC:\\temp\\b.txt\n",
        "Just one line of text",
        "\n\n",
    ],
    ids=ascii,
)
def test_one_column(text):
    assert sniffed(text) == Dialect("", "")


@pytest.mark.parametrize(
    ("text", "delimiter", "quote"),
    [
        ('"a,b,c";"d,e"\n"f,g,h";"i,j"\n', ";", '"'),
        ('1,"say \\"a,b\\" now"\n2,x\n', ",", '"'),
        ('1,"say ""a;b"" now"\n2,x\n', ",", '"'),
        ('1,"a;b\nc;d\ne;f\ng;h"\n2,x\n', ",", '"'),
        ("1,\"a,'b','c',d\"\n2,x\n", ",", '"'),
        ('1,\'a,"b","c",d\'\n2,x\n', ",", "'"),
        ('"Lovelace, Ada"\n"Stone, Bob"\n', "", '"'),
        ('"Ada Lovelace" "London"\n"Bob Stone" "Paris"\n', " ", '"'),
        ("1,'O'Brien'\n2,'D'Arc'\n", ",", "'"),
        ('1,     "a"\n2,   "bcd"\n', ",", '"'),
        ('1,"a|b\nc|d\n# e",x\n2,"f|g\nh|i\n# j",y\n', ",", '"'),
        ('1,"Big" box\n2,"Top" hat\n3,"Old" map\n4,"a,b"\n', ",", '"'),
        ('1,"a"\n2,"cut o', ",", '"'),
    ],
    ids=ascii,
)
def test_quoted_files(text, delimiter, quote):
    assert sniffed(text) == Dialect(delimiter, quote)


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("rows_above", [0, 500, 50_000])
def test_a_lone_quoted_field_is_found_anywhere(quote, rows_above):
    row = "1,it's,5\" nail\n"
    text = row * rows_above + f"2,{quote}a,b{quote},c\n" + row * 3000
    assert sniffed(text) == Dialect(",", quote)


@pytest.mark.parametrize(("quote", "filler"), [("", "x"), ('"', "x "), ('"', "some, text\n")])
def test_a_huge_field(quote, filler):
    text = f"id;text\n1;{quote}{filler * 50_000}{quote}\n2;y\n"
    assert sniffed(text) == Dialect(";", quote)


def test_any_bytes_give_a_dialect_that_occurs_in_them():
    rng = random.Random(0)
    for _ in range(500):
        alphabet = rng.choice([range(256), b"a1 ,|\"'\\\n\r\0\xfe#^]"])
        data = bytes(rng.choices(alphabet, k=rng.randrange(80)))
        dialect = sniff(data)
        assert dialect.delimiter.encode(errors="surrogateescape") in data
        assert dialect.quote.encode() in data


@pytest.mark.parametrize("title", ["", "Q3 figures\n\n"])
@pytest.mark.parametrize("value", ["2024-01-15", "10:30", "ann@example.org", "/usr/local/bin"])
@pytest.mark.parametrize("line", ["{n},{value}\n", "{value},{n}\n"])
def test_a_comma_between_a_number_and_a_date_is_no_decimal_comma(title, value, line):
    text = title + "".join(line.format(n=n, value=value) for n in range(1, 60))
    assert sniff(text.encode()).delimiter == ","
