CREATE EXTERNAL TABLE weekly_sales (shop STRING, sold INT, takings DECIMAL(8,2))
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('field.delim' = ';')
TBLPROPERTIES ('skip.header.line.count' = '2', 'skip.footer.line.count' = '1');
