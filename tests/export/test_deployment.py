"""Tables in the forms in which teams deploy them, and back."""

import json
import warnings
from dataclasses import replace

import pandas as pd
import pytest

import serdes
from serdes import DesignError, File
from tests.oracle.generated import everyday

ODD = r"""CREATE EXTERNAL TABLE shop.orders (id INT COMMENT 'say "hi" {{ x }}', note STRING)
PARTITIONED BY (day STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex' = '(\\d+)\001"%{1}(.*)\t') LOCATION 's3://b/orders/'
TBLPROPERTIES ('projection.enabled' = 'true', 'projection.day.type' = 'injected',
'storage.location.template' = 's3://b/orders/${day}/')"""


def files_of(sql, format_, target="athena"):
    return serdes.deployment(serdes.export(sql, target), format_).files


def _rows(files, design, target):
    with warnings.catch_warnings(action="ignore"):
        return repr(list(serdes.read(files, design, target=target)))


@pytest.mark.parametrize("seeds", [range(at, 200, 4) for at in range(4)], ids=str)
def test_exports_import_back_to_a_design_with_the_same_rows(seeds):
    compared = 0
    for design, files in map(everyday.generate, seeds):
        for target in ("hive", "athena", "trino", "spark"):
            try:
                kit = serdes.export(
                    replace(design, table=replace(design.table, location="/t")), target
                )
                rows = _rows(files, kit.design, target)
            except serdes.SerdesError:
                continue
            (back,) = serdes.parse_script(kit.sql).designs
            if target == "athena" and "timestamp.formats" in design.table.properties:
                # The view that stands in for that property has no preview. Live Trino judges it.
                back = replace(back, view=kit.design.view)
            assert _rows(files, back, target) == rows, kit.sql
            compared += 1
            if target == "athena":
                (text,) = serdes.deployment(kit, "glue").files.values()
                assert _rows(files, text, target) == _rows(files, kit.design.landing, target)
    assert compared > 3 * len(seeds)


def test_glue_and_cloudformation_hold_the_same_table():
    (glue,), (template,) = (files_of(ODD, each).values() for each in ("glue", "cloudformation"))
    entry = json.loads(template)["Resources"]["Table"]["Properties"]
    assert (entry["DatabaseName"], entry["TableInput"]) == ("shop", json.loads(glue))
    table = serdes.parse_ddl(
        json.dumps({"Table": {"DatabaseName": "shop", **json.loads(glue)}})
    ).table
    assert table == serdes.parse_ddl(ODD).table


def test_terraform_evaluates_nothing_of_the_users_text():
    text = files_of(ODD, "terraform")["orders.tf"]
    assert r'"input.regex" = "(\\d+)\u0001\"%%{1}(.*)\t"' in text
    assert '"s3://b/orders/$${day}/"' in text


def test_dbt_gets_the_typed_view_as_a_model_of_the_source():
    design = serdes.detect(File("o.csv", b"id,day\n1,31.01.2025\n"))
    model = files_of(design, "dbt", "trino")["stg_o.sql"]
    assert "FROM {{ source('default', 'o') }}" in model and "try_cast(" in model
    assert "{{ x }}" not in files_of(ODD, "dbt")["_orders__sources.yml"]


def test_the_command_saves_the_files(serdes_command, tmp_path):
    (tmp_path / "t.sql").write_text(ODD)
    assert serdes_command("ddl --table t.sql --format terraform -o out")[0] == 0
    assert (tmp_path / "out/orders.tf").read_text() == files_of(ODD, "terraform")["orders.tf"]


@pytest.mark.parametrize("text", ["{", '{"a": 1}', '{"Table": []}', '{"Name": "t"}'])
def test_other_json_is_refused_with_a_reason(text):
    with pytest.raises((DesignError, serdes.SqlError), match=r"JSON|InputFormat"):
        serdes.parse_script(text)


def test_a_notebook_gets_frames_streams_and_escaped_html(tmp_path):
    frame = pd.DataFrame({"id": [1, 2], "note": ["<script>", "x"]})
    design = serdes.detect(frame)
    serdes.write(frame, design, tmp_path / "f.parquet")
    with (tmp_path / "f.parquet").open("rb") as stream:
        html = serdes.preview(stream, design)._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html
    report = serdes.check(File("<s>", b"1\n<u>\n"), "CREATE TABLE t (a INT)")._repr_html_()
    assert "&lt;u&gt;" in report and "&lt;s&gt;" in report
    assert "<u>" not in report and "<s>" not in report


@pytest.mark.parametrize(
    ("frame", "row"),
    [
        (pd.DataFrame([[1, 2, 3]], columns=["a", "A", "B c"]), {"a": 1, "a_2": 2, "b_c": 3}),
        (pd.DataFrame({"k": ["x"], "v": [1]}).groupby("k").sum(), {"k": "x", "v": 1}),
        (pd.DataFrame({"k": ["x"], "v": [1]}).set_index("k", drop=False), {"k": "x", "v": 1}),
        (pd.DataFrame({"k": ["x"], "v": [1]}).groupby("k").v.sum(), {"k": "x", "v": 1}),
        (pd.DataFrame({"k": ["x"]}).set_index("k"), {"k": "x"}),
        (pd.DataFrame({"k": [1]}, pd.Index(["x"], name="k")), {"k_index": "x", "k": 1}),
        (pd.DataFrame([[1, 2, 3]], columns=[*"abc"]).set_index([*"ab"]), {"a": 1, "b": 2, "c": 3}),
    ],
)
def test_a_frame_keeps_every_column(tmp_path, frame, row):
    serdes.write(frame, design := serdes.detect(frame), tmp_path / "f")
    assert list(serdes.read(tmp_path / "f", design)) == [row]
