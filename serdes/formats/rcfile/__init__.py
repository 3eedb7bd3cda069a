"""The SerDes of RCFile."""
