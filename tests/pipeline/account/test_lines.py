"""Each line is a row, a skipped line that is plainly no row, or a lost row."""

import pytest

import serdes
from serdes import File, LineKind
from tests.helpers import HIVE_JSON, OPEN_CSV, design, regex_design
from tests.pipeline.account import run as ordinary

MARKS = "student,math,physics\nAnn,absent,absent\nBob,71,80\nCy,65,77\nDi,90,88\n"
ORDERS = (
    "order,customer,shipped,amount\nA17,Ann Lee,pending,TBD\nA18,Bob Ray,2024-01-05,3.50\n"
    "A19,Cy Young,2024-01-06,4.50\nA20,Di Fox,2024-01-07,5.50\n"
)
FIRMS = "company,country,revenue\nShell,UK,100\nBP,UK,200\n"
REPORT = "Sales report\n\nitem,qty\n,pcs\nbolt,3\n\nnut,4\nTotal,7\n"
FEED = "order_id INT, sku STRING, price DECIMAL(10,2), cost DECIMAL(10,2)"
MANY = "".join(f"{at},{at % 7}.50,some words to make the line longer\n" for at in range(25_000))


@pytest.mark.parametrize("seed", range(300))
def test_convert_writes_the_right_rows_or_refuses_as_check_does(seed, tmp_path):
    found = ordinary.outcome(seed, tmp_path)
    assert found in ordinary.allowed(seed)


@pytest.mark.parametrize("text", [MARKS, ORDERS, FIRMS + "Total,FR,400\n"])
def test_a_row_of_words_and_a_company_called_total_stay_rows(run, text):
    run.save(f_csv=text)
    assert [row[0] for row in run.rows("f.csv")] == [
        line.split(",")[0] for line in text.splitlines()[1:]
    ]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (MARKS, "student STRING, math INT, physics INT"),
        (FIRMS + "Total,FR,400\n", "company STRING, country STRING, revenue INT"),
    ],
)
def test_fix_removes_no_full_row(run, text, columns):
    run.save(f_csv=text)
    run.table(columns, header=1)
    run.save(fixed_sql=run("fix f.csv --table t.sql")[1])
    assert len(run.rows("f.csv --table fixed.sql")) == text.count("\n") - 1


def test_skipping_a_line_that_may_be_a_row_is_a_choice():
    table = design("who STRING, marks INT", {"field.delim": ","})
    file = File("f", b"Ann,Late\nBob,71\nCy,65\n")
    (fix,) = serdes.check(file, table).findings[0].fixes
    assert (fix.label, fix.needs_choice) == ("Skip 1 header line", True)
    assert serdes.fix(file, table).design == table


@pytest.mark.parametrize(
    ("last", "is_total"),
    [
        ("Total,,300", True),
        ("TOTAL,,2", True),
        ("Grand total,all,300", True),
        (",,300", True),
        ("Total,FR,400", False),
        ("Total,FR,2", False),
        ("Total Energies,FR,301", False),
        ("Total,,400", False),
        (",,301", False),
    ],
)
def test_a_total_must_add_up(run, last, is_total):
    run.save(f_csv=f"{FIRMS}{last}\n")
    assert len(run.rows("f.csv")) == 3 - is_total


@pytest.mark.parametrize(("total", "rows"), [("1.250.000,00", 100_000), ("1.250.100,00", 100_001)])
def test_a_total_is_held_against_the_whole_file(run, total, rows):
    run.save(f_csv="item;price\n" + "a long name of a bolt;12,50\n" * 100_000 + f"Total;{total}\n")
    assert run.report("f.csv")["rows"] == rows


@pytest.mark.parametrize(
    ("text", "quoted", "flag", "answer", "rows"),
    [
        ("Ann,Mexico City\nBob,Rome\nCy,Oslo\n", "Ann,Mexico City", "--header-lines", 0, 3),
        ("Pupil,Depot\nBob,Rome\nCy,Oslo\n", "Pupil,Depot", "--header-lines", 1, 2),
        ("Ann,Late\nBob,71\nCy,65\n", "Ann,Late", "--header-lines", 0, 3),
        ("who,far,heavy\n,leagues,stone\na,1,2\nb,3,4\n", "leagues", "--header-lines", 2, 2),
        (FIRMS + "Total,,400\n", "Total,,400", "--footer-lines", 1, 2),
    ],
)
def test_a_line_in_doubt_is_asked_about_and_blocks_convert(run, text, quoted, flag, answer, rows):
    run.save(f_csv=text)
    status, _, told = run("read f.csv")
    assert (status, quoted in told, f"{flag} {answer} " in told) == (0, True, True)
    assert "1 in doubt" in run("check f.csv")[1]
    assert run("check f.csv")[0] == run("convert f.csv --to jsonl -o out")[0] == 1
    assert run(f"convert f.csv {flag} {answer} --to jsonl -o out")[0] == 0
    assert (run.folder / "out").read_text().count("\n") == rows


def test_a_doubtful_first_line_stays_a_row(run):
    run.save(f_csv="Ann,Mexico City\nBob,Rome\nCy,Oslo\n")
    assert run.rows("f.csv")[0] == ["Ann", "Mexico City"]


@pytest.mark.parametrize("command", ["read", "read --format jsonl", "check", "fix", "convert"])
def test_the_command_line_quotes_what_it_skips_beyond_the_header(run, command):
    run.save(f_csv=REPORT)
    status, _, told = run(f"{command} f.csv" + " --to orc -o o.orc" * (command == "convert"))
    assert status == 0
    assert [line for line in told.splitlines() if "skipped " in line] == [
        'serdes: skipped f.csv, line 1 (title): "Sales report"',
        'serdes: skipped f.csv, line 4 (units): ",pcs"',
        'serdes: skipped f.csv, line 8 (total): "Total,7"',
        "serdes: skipped 2 empty lines.",
    ]


def test_the_preview_has_the_skipped_lines_beside_its_rows():
    file = File("f.csv", REPORT.encode())
    table = serdes.detect(file)
    skipped = serdes.preview(file, table).skipped
    assert [(line.line, line.kind.value, line.position) for line in skipped] == [
        *((1, "title", 0), (2, "empty line", 0), (3, "header", 0), (4, "units", 0)),
        *((6, "empty line", 1), (8, "total", 3)),
    ]
    assert skipped[2].fields == ("item", "qty")
    assert [line.line for line in serdes.preview(file, table, [2]).skipped] == [8]
    assert serdes.check(file, table).headline == "2 rows · 0 lost · 0 altered · 6 skipped"


@pytest.mark.parametrize("header", [0, 1, 3, 20, 7000])
@pytest.mark.parametrize("footer", [0, 2, 100])
def test_the_lines_add_up_under_any_counts(header, footer):
    lines = ["Report", "", "id,v", *(f"{at},1" for at in range(8000)), "", "Total,8000"]
    counts = {"skip.header.line.count": str(header), "skip.footer.line.count": str(footer)}
    table = design("id INT, v INT", {"field.delim": ","}, table_properties=counts)
    report = serdes.check(File("f", "\n".join(lines).encode()), table)
    assert report.rows + sum(report.skipped.values()) == len(lines)
    assert report.lost_rows == max(header - 3, 0) + max(footer - 2, 0)
    assert report.has_loss is ((header, footer) != (3, 2))


@pytest.mark.parametrize(
    ("table", "first", "kind"),
    [
        (design("a INT", {}, serde=HIVE_JSON), '{"a":1}', LineKind.ROW),
        (design("a INT", {}, serde=HIVE_JSON), "# from the ledger", LineKind.TITLE),
        (regex_design("a INT", r'.*"a":(\d).*'), '{"a":1}', LineKind.ROW),
        (design("a STRING, b STRING", {}, serde=OPEN_CSV), '7,"open', LineKind.ROW),
    ],
)
def test_a_skipped_row_is_lost_under_any_serde(table, first, kind):
    table = serdes.Design(serdes.with_properties(table.table, {"skip.header.line.count": "1"}))
    rest = '8,"x"\n9,"y"' if table.table.serde == OPEN_CSV else '{"a":2}\n{"a":3}'
    assert serdes.check(File("f", f"{first}\n{rest}\n".encode()), table).skipped == {kind: 1}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("1,2.50\n2,3.50\n3,4.50\n", {"header": 1}),
        ("1,2.50\n2,3.50\n3,4.50\n", {"footer": 1}),
        ("total,id\n1,2\n2,3\n", {"header": 1}),
        ("id,total\n1,2\n2,3\n", {}),
    ],
)
def test_convert_refuses_what_check_rejects(run, text, counts):
    run.save(f_csv=text)
    run.table("id INT, total DECIMAL(10,2)", **counts)
    convert = "convert f.csv --table t.sql --to jsonl -o out"
    assert (run("check f.csv --table t.sql")[0], run(convert)[0]) == (1, 1)
    assert not (run.folder / "out").exists()
    assert run(f"{convert} --allow-loss")[0] == 0
    with pytest.raises(serdes.LossError):
        table = serdes.parse_ddl((run.folder / "t.sql").read_text())
        serdes.write(serdes.read("f.csv", table), table, "again")


def test_a_finding_without_a_lost_cell_shows_in_the_headline_and_stops_convert(run):
    run.save(f_csv='1,"a"\n2,"b"\n')
    run.table("id INT, item STRING")
    assert run("check f.csv --table t.sql")[1].startswith("2 rows · 0 lost · 0 altered · 2 misread")
    assert run("convert f.csv --table t.sql --to jsonl -o out")[0] == 1


def test_a_title_in_one_file_costs_the_other_file_no_row(run):
    run.save(d__a_csv="Sales report\n\nid,qty\n1,2\n2,3\n", d__b_csv="id,qty\n3,4\n4,5\n5,6\n")
    assert [row for row in run.rows("d") if row[0]] == [[1, 2], [2, 3], [3, 4], [4, 5], [5, 6]]
    assert run("convert d --to jsonl -o out")[0] == 1


@pytest.mark.parametrize("odd", ["a", "c"])
@pytest.mark.parametrize("table", ["", "--table t.sql"])
def test_swapped_columns_are_blamed_on_their_file(run, odd, table):
    usual, swapped = "id,price,qty\n1,10,2\n2,11,3\n", "id,qty,price\n3,4,12\n"
    run.save(**{f"d__{name}_csv": swapped if name == odd else usual for name in "abc"})
    run.table("id INT, price INT, qty INT", header=1)
    report = run.report(f"d {table}")
    (finding,) = report["findings"]
    assert (report["status"], report["problem_rows"], finding["fixes"]) == (1, 1, [])
    assert [example["file"] for example in finding["examples"]] == [f"{odd}.csv"]


def test_a_header_is_compared_in_every_file_however_many_there_are():
    files = [File(f"{at}", b"id,cost,qty\n1,2,3\n") for at in range(99)]
    files.append(File("last", b"id,tax,qty\n1,2,3\n"))
    header = {"skip.header.line.count": "1"}
    table = design("id INT, a INT, b INT", {"field.delim": ","}, table_properties=header)
    report = serdes.check(files, table)
    assert [(each.file, each.column, each.count) for each in report.problems] == [("last", "a", 1)]
    assert (
        'has "tax" in this place'
        in serdes.explain(table, serdes.preview(files, table, [99]).rows[0], 1).sentence
    )


@pytest.mark.parametrize(
    ("names", "kind", "status"),
    [("unit_cost,unit_price", "misplaced_columns", 1), ("gross,net", "other_names", 0)],
)
def test_header_names_that_the_table_lacks_are_shown_beside_its_own(run, names, kind, status):
    run.save(f_csv=f"Order ID,SKU,{names}\n5,A1,10.50,19.99\n")
    run.table(FEED, header=1)
    report = run.report("f.csv --table t.sql")
    (finding,) = report["findings"]
    assert (report["status"], finding["kind"]) == (status, kind)
    assert f'"{names.split(",")[0]}" where the table has price' in finding["detail"]


@pytest.mark.parametrize(
    "page", ['<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "Invalid file name"]
)
def test_an_error_page_is_no_header(run, page):
    run.save(f_csv=page + "\n")
    run.table(FEED, header=1)
    assert run.kinds("f.csv --table t.sql") == ["no_header"]
    assert run("check f.csv --table t.sql")[0] == 1


def test_a_file_with_only_its_header_gets_a_warning(run):
    run.save(f_csv="order_id,sku,price,cost\n")
    run.table(FEED, header=1)
    status, _, told = run("check f.csv --table t.sql")
    assert (status, "f.csv has no rows" in told) == (0, True)


@pytest.mark.parametrize("again", ["id,total,note", "\ufeffID,TOTAL,NOTE", "total,id,note"])
@pytest.mark.parametrize("rows", [MANY[:440].rpartition("\n")[0] + "\n", MANY], ids=len)
def test_a_header_that_comes_again_is_found_anywhere(run, rows, again):
    run.save(f_csv=f"id,total,note\n{rows}{again}\n{rows}")
    assert "`total` DECIMAL" in run("ddl f.csv")[1]
    report = run.report("f.csv")
    (finding,) = report["findings"]
    assert (report["status"], finding["kind"]) == (1, "repeated_header")
    assert finding["examples"][0]["line"] == rows.count("\n") + 2


@pytest.mark.parametrize("table", ["", "--table t.sql"])
def test_a_quoted_line_break_far_into_a_file_gets_the_rewrite(run, table):
    run.save(f_csv=f'id,total,note\n{MANY}7,1.50,"two\nlines"\n{MANY}')
    run.table("id INT, total DECIMAL(5,2), note STRING", header=1)
    assert run.kinds(f"f.csv {table}")[0] == "embedded_line_ends"
    assert run(f"convert f.csv {table} --to jsonl -o out")[0] == 0
    lines = (run.folder / "out").read_text().splitlines()
    assert (len(lines), lines[25_000]) == (50_001, '{"id":7,"total":1.5,"note":"two\\nlines"}')


def test_a_header_with_a_line_break_in_a_name_is_one_header(run):
    run.save(f_csv='id,"unit\nprice"\n1,2\n3,4\n')
    assert run("convert f.csv --to jsonl -o out")[0] == 0
    assert (run.folder / "out").read_text().startswith('{"id":1,"unit_price":2}\n')


@pytest.mark.parametrize("table", ["", "--table t.sql"])
@pytest.mark.parametrize("before", [0, 70_000])
def test_json_objects_without_line_ends_are_lost_rows_with_a_rewrite(run, table, before):
    glued = '{"d":"}{","n":7}{"d":"b","n":9} {"d":"c","n":4}'
    run.save(f_json='{"d":"a","n":1}\n' * before + glued)
    run.save(t_sql="CREATE EXTERNAL TABLE t (d STRING, n INT) STORED AS JSONFILE")
    report = run.report(f"f.json {table}")
    assert (report["status"], report["lost_rows"], report["counts"]["lost"]) == (1, 2, 2)
    assert report["findings"][0]["fixes"][0]["rewrites_the_file"]
    assert run(f"convert f.json {table} --to jsonl -o out")[0] == 0
    assert (run.folder / "out").read_text().count("\n") == before + 3


@pytest.mark.parametrize(
    "lines",
    [
        "id,name/1,Ann/id,name,qty/2,Bob,4/3,Cy,5/4,Di,6",
        "name,city/Ann,Rome/name,city,qty/Bob,Oslo,4/Cy,Lima,5/Di,Graz,6",
        "1,Ann//id,name,a,b,c/2,Bob,4,4,4/3,Cy,5,5,5/4,Di,6,6,6",
        "id;name;qty/1;Ann;3/id,name,qty/2,Bob,4/3,Cy,5/4,Di,6/5,Eve,7",
        "id,name,qty/1,Ann,3/2,Bob,4/3,Cy,5/4;Dee;6",
        'id,name,qty/1,Ann,3/2,Bob,4/"3,""Lee, Cy"",5"',
        "company,rank,rev/Shell,1,380/BP,2,240/Total,3,260",
        "item,sum/a,40/b,50/Subtotal,90/Tax,9/Total,99",
        "item,qty/a,10/b,20/c,60/Yhteensä,90",
        "day,text,amount/2024-01-05,In,1000.00/2024-01-06,Out,-53.50/,Closing balance,946.50",
        ",0,1,2/0,5,6,7/1,8,9,10",
        "id,name,qty/1,Ann,3/2,Bob,4/ID,Name,Quantity/3,Cy,5",
        "id,q1,q2/Who are you,How old are you,How tall are you/1,30,170/2,40,180/3,50,190",
    ],
)
def test_what_is_not_plain_is_neither_skipped_nor_passed(run, lines):
    run.save(f_csv=lines.replace("/", "\n") + "\n")
    report = run.report("f.csv")
    assert (report["status"], run("convert f.csv --to jsonl -o out")[0]) == (1, 1)
    assert report["skipped"].keys() <= {"header", "empty line"}


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ("name,score/Ann,10/Bob,20/Cy,60/Total,90/Average,30", 3),
        ("name,score/Ann,10/Bob,20/Max,60", 3),
        ("H|20240105|PAYROLL/D|Ann|3/D|Bob|4/D|Cy|5/T|3|", 3),
        ("HDR|20240105/1|Ann|3/2|Bob|4/TRL|2", 2),
        ("H,1/O,8/C,6/N,7", 4),
        ("TOA5,CR1000,Std32/TIMESTAMP,RECORD,Temp/2024-01-05,1,2.5/2024-01-06,2,3.5", 2),
        ("Count,25//name,qty,price/bolt,1,2.5/nut,2,3.5", 2),
        ("id,v/id,v/# from the ledger/1,2/3,4", 2),
        ("month,completed,pending,cancelled/Jan,1,2,3/Feb,4,5,6", 2),
    ],
)
def test_what_is_plain_needs_no_answer(run, lines, rows):
    run.save(f_csv=lines.replace("/", "\n") + "\n")
    report = run.report("f.csv")
    assert (report["status"], report["rows"]) == (0, rows)


@pytest.mark.parametrize("last", ["4;Dee;6", "4"])
def test_a_broken_last_row_is_no_footer(run, last):
    run.save(f_csv=f"id,name,qty\n1,Ann,3\n2,Bob,4\n3,Cy,5\n{last}\n")
    run.table("id INT, name STRING, qty INT", header=1, footer=1)
    assert run.report("f.csv --table t.sql")["lost_rows"] == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("id,Score+,Score-", "id,Score-,Score+"),
        ("id,a,b ($)", "id,a,b (€)"),
        ("id,a,b\n,m,kg", "id,a,b\n,m,g"),
    ],
)
def test_symbols_and_units_tell_columns_apart(run, one, other):
    run.save(d__a_csv=f"{one}\n1,2,3\n4,5,6\n", d__b_csv=f"{other}\n7,8,9\n1,1,1\n")
    assert run.kinds("d") == ["misplaced_columns"]


@pytest.mark.parametrize("first", ["Mo,see note", "Mo,no date", "BP,wrong price"])
def test_a_phrase_that_ends_in_a_usual_name_does_not_make_a_header(run, first):
    run.save(f_csv=f"{first}\nBob,1.2\nNia,2.11\nIvo,1.4\n")
    status, _, told = run("convert f.csv --to jsonl -o out")
    assert status == 1
    assert "It is kept as a row" in told


def test_a_title_does_not_turn_the_delimiter_into_a_decimal_comma(run):
    run.save(f_csv="Sales report\n\n1,08452\n2,20957\n3,10001\n")
    assert run.rows("f.csv")[0] == [1, "08452"]
    run.save(f_csv="amount\n1,5\n22,75\n3,1\n")
    assert run.rows("f.csv")[0] == ["1.50"]
