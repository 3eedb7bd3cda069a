"""SerDes that Hive does not ship, and the base class for plug-ins."""
