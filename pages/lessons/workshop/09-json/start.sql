CREATE EXTERNAL TABLE plays (user_id INT, track STRING, seconds INT)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe';
