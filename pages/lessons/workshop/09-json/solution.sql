CREATE EXTERNAL TABLE plays (user_id INT, track STRING, seconds INT)
ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'
WITH SERDEPROPERTIES ('ignore.malformed.json' = 'true', 'mapping.user_id' = 'user-id');
