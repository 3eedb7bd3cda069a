"""Parses SQL into a Design, and writes a Design as SQL."""
