"""Finds out why a table misreads its files, and tries fixes."""
