CREATE EXTERNAL TABLE shipments (id BIGINT, day DATE, cargo STRING, port STRING, tonnes DECIMAL(7,1))
STORED AS PARQUET
TBLPROPERTIES ('parquet.compression' = 'SNAPPY');
