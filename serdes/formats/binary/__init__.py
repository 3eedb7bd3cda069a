"""What the SerDes share whose files store columns, and not lines."""
