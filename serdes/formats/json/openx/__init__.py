"""The OpenX JSON SerDe, which Athena made popular."""
