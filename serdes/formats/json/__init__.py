"""SerDes for one JSON object on each line."""
