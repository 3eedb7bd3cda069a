"""Proposes a design for files that come without one."""
