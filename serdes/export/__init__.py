"""Writes the scripts that deploy a table on an engine."""
