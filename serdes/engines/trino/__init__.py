"""Trino, with its Hive connector."""
