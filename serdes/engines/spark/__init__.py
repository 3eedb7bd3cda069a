"""Spark SQL, with Hive support."""
