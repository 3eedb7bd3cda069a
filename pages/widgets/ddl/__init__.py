"""The parts of the DDL page."""
