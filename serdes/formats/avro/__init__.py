"""Avro: schemas, files, schema resolution and the SerDe."""
