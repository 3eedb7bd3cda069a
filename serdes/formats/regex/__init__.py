"""SerDes that cut a line with a regular expression."""
