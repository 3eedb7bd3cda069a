CREATE EXTERNAL TABLE reviews (id STRING, stars STRING, remark STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
TBLPROPERTIES ('textinputformat.record.delimiter' = '<EOR>');

CREATE VIEW reviews_typed AS
SELECT CAST(id AS INT) AS id, CAST(stars AS INT) AS stars, remark
FROM reviews;
