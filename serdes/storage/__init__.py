"""Splits files into records, as Hadoop's TextInputFormat does."""
