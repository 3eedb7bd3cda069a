"""The pipeline takes its rules and its name from the engine, shown here with made-up engines."""

from dataclasses import replace

import pytest

import serdes
from serdes import File
from serdes.diagnose.check import Check
from serdes.engines.hive.reader import HIVE
from serdes.model.table import LAZY_SIMPLE
from serdes.pipeline.explanation import explain
from serdes.pipeline.parser import RowParser
from serdes.pipeline.reading import Reading
from serdes.pipeline.trace import follow

OTHER = replace(HIVE, name="other", label="Otherdb")
TABLE = "CREATE TABLE t (a BOOLEAN, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


def rows(engine, sql, content=b"a,b\ntrue,1\n"):
    reading = Reading([File("t.csv", content)], RowParser(engine, serdes.parse_ddl(sql)), None)
    return [tuple(row.values()) for row in reading.to_arrow().to_pylist()]


@pytest.mark.filterwarnings("ignore::serdes.ReadWarning")
def test_value_rules_come_from_the_engine():
    def strict(type_, _escape, _formats):
        return HIVE.values.regex_group(type_)

    engine = replace(OTHER, values=replace(HIVE.values, delimited_field=strict))
    assert rows(HIVE, TABLE, b"true,1.5\n") == [(True, 1)]
    assert rows(engine, TABLE, b"true,1.5\n") == [(True, None)]


@pytest.mark.filterwarnings("ignore::serdes.ReadWarning")
def test_file_rules_come_from_the_engine():
    def never_skips(table):
        return replace(HIVE.files.framing(table), header=0)

    engine = replace(OTHER, files=replace(HIVE.files, framing=never_skips))
    sql = TABLE + " TBLPROPERTIES ('skip.header.line.count'='1')"
    assert rows(HIVE, sql) == [(True, 1)]
    assert rows(engine, sql) == [(None, None), (True, 1)]


def test_the_serde_registry_comes_from_the_engine():
    others = {name: serde for name, serde in HIVE.serdes.items() if name != LAZY_SIMPLE}
    with pytest.raises(serdes.PreviewError, match="LazySimpleSerDe"):
        rows(replace(OTHER, serdes=others), TABLE)


@pytest.mark.parametrize(
    "content", [b"a,b\ntrue,1\n", b"true,1.5\n", b"true,1,2\n", b"true\n\n", b"true, 1\n", b"x;y\n"]
)
def test_messages_name_the_engine(content):
    files, design = [File("t.csv", content)], serdes.parse_ddl(TABLE)
    findings = Check(OTHER, files, design).report().findings
    texts = [
        *(f"{finding.title} {finding.detail}" for finding in findings),
        explain(OTHER, design, content.splitlines()[0], 1).sentence,
        *follow(OTHER, files, design, 1).sentences.values(),
    ]
    assert findings
    assert any("Otherdb" in text for text in texts)
    assert [text for text in texts if "Hive" in text or "{" in text] == []
