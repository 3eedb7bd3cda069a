CREATE EXTERNAL TABLE jobs (job STRING, state STRING, ms STRING)
ROW FORMAT SERDE 'com.example.logs.PairsSerDe';

CREATE VIEW jobs_typed AS
SELECT job, state, CAST(ms AS INT) AS ms
FROM jobs;
