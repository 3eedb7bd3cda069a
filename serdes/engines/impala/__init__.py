"""Apache Impala."""
