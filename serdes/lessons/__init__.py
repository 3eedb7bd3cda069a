"""Loads and grades the lessons of the workshop."""
