from tests.pages.app import labelled, opened

TABLE = "CREATE EXTERNAL TABLE logs (id INT) LOCATION '/old'"


def import_sql(page, sql):
    labelled(page.text_area, "A script").input(sql).run()
    labelled(page.button, "Import").click().run()


def test_an_edit_as_sql_keeps_the_imported_table_as_the_baseline_for_alter():
    page = opened("ddl")
    import_sql(page, TABLE)
    labelled(page.checkbox, "ALTER").check().run()
    labelled(page.button, "Start from").click().run()
    import_sql(page, labelled(page.text_area, "A script").value.replace("/old", "/new"))
    assert "ALTER TABLE `logs` SET LOCATION '/new'" in " ".join(code.value for code in page.code)

    labelled(page.checkbox, "This SQL is an edit").uncheck().run()
    labelled(page.button, "Import").click().run()
    assert "ALTER TABLE" not in " ".join(code.value for code in page.code)
