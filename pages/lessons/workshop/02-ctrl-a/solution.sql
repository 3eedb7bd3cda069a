-- Ctrl-A and Ctrl-B are the defaults, so no ROW FORMAT is needed.
CREATE EXTERNAL TABLE shelf (item STRING, stock INT, tags ARRAY<STRING>);
