"""Apache Hive 4.1."""
