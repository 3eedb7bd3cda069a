import serdes

# Only the last row, which is beyond the quick sample, shows that `code` is not a number.
FILE = serdes.File("f.csv", b"code,note\n" + b"1,abc\n2,5\n" * 10_000 + b"x7,abc\n")


def types(design):
    return [str(column.type) for column in design.table.columns]


def test_columns_that_a_setting_does_not_affect_keep_their_fully_detected_type():
    full = serdes.detect(FILE)
    quick = serdes.quick_detect(FILE, full)
    assert types(quick)[0] != "STRING"
    assert types(serdes.merge_detected(quick, quick=quick, full=full)) == types(full)

    edited = serdes.with_properties(full.table, {"serialization.null.format": "abc"})
    found = serdes.quick_detect(FILE, serdes.Design(edited))
    merged = serdes.merge_detected(found, quick=quick, full=full)
    assert types(merged) == ["STRING", types(found)[1]]
    assert types(found)[1] != "STRING"
    assert merged.table.properties == edited.properties
