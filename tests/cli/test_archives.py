import datetime
import io
import zipfile

import openpyxl
import pytest

import serdes
from pages.state.workspace import Workspace
from serdes import File, InputError
from serdes.storage import archives, workbooks

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
CELLS = """<row r="1"><c r="A1" t="inlineStr"><is><t>zip</t></is></c>
<c r="B1" t="inlineStr"><is><t>paid</t></is></c></row>
<row r="2"><c r="A2" t="inlineStr"><is><t>01067</t></is></c><c r="B2"><v>0.30000000000000004</v></c>
</row><row r="3"><c r="A3" t="inlineStr"><is><t>a,b</t></is></c><c r="B3"><v>7</v></c></row>"""


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return out.getvalue()


def workbook(**sheets):
    listed = "".join(f'<sheet name="{n}" sheetId="1" r:id="{n}"/>' for n in sheets)
    kind = f'Type="{_RELATIONS}/worksheet"'
    links = "".join(f'<Relationship Id="{n}" {kind} Target="worksheets/{n}.xml"/>' for n in sheets)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    types = f'<Types><Default Extension="xml" ContentType="{kind}"/></Types>'
    root = f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    book = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>'
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{root}</Relationships>",
            "[Content_Types].xml": types,
            "xl/workbook.xml": book,
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        }
        | {
            f"xl/worksheets/{n}.xml": f"<worksheet {_MAIN}><sheetData>{c}</sheetData></worksheet>"
            for n, c in sheets.items()
        }
    )


def test_a_sheet_is_converted_once_it_is_chosen(serdes_command, tmp_path):
    (tmp_path / "b.xlsx").write_bytes(workbook(March=CELLS, April=CELLS, Empty=""))
    assert "serdes convert" in serdes_command("read b.xlsx")[2]
    status, _, messages = serdes_command("convert b.xlsx --to parquet -o o.parquet")
    assert status == 2 and "holds March.csv, April.csv. Choose one" in messages
    status, ddl, _ = serdes_command("convert b.xlsx --member April --to parquet -o o.parquet")
    rows = [{"zip": "01067", "paid": "0.3"}, {"zip": "a,b", "paid": "7.0"}]
    assert (status, list(serdes.read(tmp_path / "o.parquet", ddl))) == (0, rows)


@pytest.mark.parametrize(
    ("values", "number_format", "texts"),
    [
        ([501, 12345, 1234567, 2.5], "00000", ["00501", "12345", "1234567", "2.5"]),
        ([5011234], "00000\\-0000", ["00501-1234"]),
        ([1234567], '[$-409]000"-"00"-"0000;@', ["001-23-4567"]),
        ([1200, 3.456], "#,##0.00", ["1200", "3.4560"]),
        ([1.125, 2, -20.375], "General", ["1.1250", "2", "-20.3750"]),
        ([1.125, 2.5], "General", ["1.125", "2.5"]),
        ([datetime.timedelta(hours=26, seconds=5)], "[h]:mm:ss", ["26:00:05"]),
        ([1, 0.25], "0.00%", ["1", "0.25"]),
        (["#DIV/0!", True, 0.1 + 0.2], "General", ["#DIV/0!", "true", "0.3"]),
        ([datetime.datetime(2024, 1, 2)], "d.m.yy", ["2024-01-02"]),
        (
            [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 10, 30)],
            "d.m.yy",
            ["2024-01-02 00:00:00", "2024-01-02 10:30:00"],
        ),
    ],
)
def test_a_cell_keeps_what_is_data(values, number_format, texts):
    book = openpyxl.Workbook()
    for row, value in enumerate(values, 3):
        book.active.cell(row, 2, value).number_format = number_format
    book.active.cell(20, 5).number_format = number_format
    book.save(out := io.BytesIO())
    (sheet,) = serdes.unpacked(File("b.xlsx", out.getvalue()))
    with sheet.open() as stream:
        assert stream.read().decode().splitlines() == texts


def test_a_formula_needs_its_saved_result():
    book = openpyxl.Workbook()
    book.active.append([1, "=A1*2"])
    book.save(out := io.BytesIO())
    with pytest.raises(InputError, match="cell B1 has no saved result"):
        serdes.unpacked(File("b.xlsx", out.getvalue()))
    saved = (
        '<row r="1"><c r="A1" t="str"><f>""</f><v></v></c><c r="B1"><f>1+1</f><v>2</v></c></row>'
    )
    assert serdes.unpacked(File("b.xlsx", workbook(S=saved)))[0].content == b"2\n"


def test_the_app_reads_one_sheet_at_a_time():
    workspace = Workspace()
    workspace.add_files([File("b.xlsx", workbook(March=CELLS, April=CELLS.replace("zip", "plz")))])
    assert [file.name for file in workspace.state.files] == ["March.csv"]
    assert "Only the first of the 2 sheets" in workspace.messages["names"]
    workspace.choose_sheet("April.csv")
    state = workspace.state
    assert [file.name for file in state.files] == ["April.csv"]
    assert (state.design.table.columns[0].name, len(state.sheets)) == ("plz", 2)
    workspace.remove_file("April.csv")
    assert workspace.state.sheets == ()


def test_the_app_offers_the_files_of_a_zip():
    members = {"a.csv": "id,n\n1,x\n", "b.csv": "id,n\n2,y\n", "__MACOSX/._a.csv": "\0"}
    workspace = Workspace()
    workspace.add_files([File("z.zip", zipped(members))])
    state = workspace.state
    assert state.is_rewritten
    assert [row["id"] for row in serdes.read(state.files, state.design)] == [1, 2]


def test_an_archive_past_a_limit_or_damaged_is_refused(monkeypatch):
    far = CELLS + '<row r="900000"><c r="ZZ900000"><v>1</v></c></row>'
    with pytest.raises(InputError, match="limit of 5,000,000 cells"):
        serdes.unpacked(File("b.xlsx", workbook(S=far)))
    with pytest.raises(InputError, match="cannot open"):
        serdes.unpacked(File("b.xlsx", workbook(S=CELLS)[:-30]))
    monkeypatch.setattr(workbooks, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        serdes.unpacked(File("b.xlsx", workbook(S=CELLS + "<row r='9e99'/>")))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="holds more than the limit"):
        serdes.unpacked(File("z.zip", zipped({"a": "x" * 11})))


def test_every_file_of_a_zip_that_has_data_is_converted(serdes_command, tmp_path):
    members = {"a.csv": "id,n\n1,x\n", "_b.csv": "id,n\n2,y\n", "_SUCCESS": "", ".a.crc": "\0"}
    (tmp_path / "z.zip").write_bytes(zipped(members))
    status, ddl, _ = serdes_command("convert z.zip --to parquet -o o.parquet")
    assert (status, [row["id"] for row in serdes.read(tmp_path / "o.parquet", ddl)]) == (0, [1, 2])
