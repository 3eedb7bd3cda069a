CREATE EXTERNAL TABLE parts (id STRING, name STRING, qty STRING, price STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE VIEW parts_typed AS
SELECT CAST(id AS INT) AS id, name, CAST(qty AS INT) AS qty, CAST(price AS DECIMAL(6,2)) AS price
FROM parts;
