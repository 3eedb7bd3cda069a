import pytest

import serdes
from serdes import File
from tests.helpers import REGEX, design
from tests.oracle import recorded

TEXT = "org.apache.hadoop.hive.serde2.text"
EXAMPLES = [["1", "2", "3"], ["1", "2", None], [None, None, None], ["1", "2", "3,4"]]


@pytest.mark.filterwarnings("ignore::serdes.ReadWarning")
def test_the_four_examples_hold_in_the_preview_in_the_export_and_on_hive():
    case = recorded.all_cases()["proposed: the four examples"]
    table, (data,) = serdes.parse_ddl(recorded.ddl_of(case)), recorded.files_of(case).values()
    assert data == b"1,2,3\n1,2,\n\n1,2,3,4\n"
    exported = serdes.parse_ddl(serdes.to_ddl(table))
    assert exported.table.serde.endswith(".LazySimpleSerDe")
    for each in (table, exported):
        assert [list(row.values()) for row in serdes.read(File("f", data), each)] == EXAMPLES
    assert case["hive"]["rows"] == EXAMPLES


def test_the_export_says_where_the_stock_serde_differs():
    log = design("host STRING, code CHAR(2)", {}, serde=f"{TEXT}.log.CommonFormatLogSerDe")
    remarks, _, statement = serdes.to_ddl(log).partition("CREATE")
    assert "never released" in remarks
    assert "When a line has no value for code" in remarks
    assert REGEX in statement


def test_a_name_cannot_break_out_of_a_remark():
    log = design("`a';b` CHAR(2)", {}, serde=f"{TEXT}.log.CommonFormatLogSerDe")
    assert not set(serdes.to_ddl(log).partition("CREATE")[0]) & set("';")
