"""Accounts for every line: which are rows, which are headers or footers, and which are lost."""
