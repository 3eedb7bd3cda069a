"""Writes rows in another format, and reports what that loses."""
