"""SerDes that split a line with a regular expression."""
