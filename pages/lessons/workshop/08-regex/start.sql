CREATE EXTERNAL TABLE requests (client STRING, verb STRING, path STRING, status INT, millis INT)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex' = '(\S+) (\w+) (\S+) (\d+) (\d+)ms');
