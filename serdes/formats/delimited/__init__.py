"""SerDes for fields between delimiters, with or without quotes."""
