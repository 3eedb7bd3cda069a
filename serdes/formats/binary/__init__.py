"""Code shared by the SerDes for binary file formats."""
