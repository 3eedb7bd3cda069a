"""Links and a cookie that release 0.1.0 wrote, and a lesson that it loads. People keep these."""

DESIGN_SQL = """CREATE EXTERNAL TABLE shop.sales (day STRING COMMENT 'é', tags ARRAY<STRING>)
COMMENT 'ours' PARTITIONED BY (p INT) CLUSTERED BY (day) INTO 4 BUCKETS
ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' COLLECTION ITEMS TERMINATED BY '|'
LOCATION '/data/sales' TBLPROPERTIES ('skip.header.line.count' = '1');
ALTER TABLE shop.sales ADD PARTITION (p = 1) LOCATION '/old';
CREATE VIEW shop.typed AS SELECT CAST(TRIM(day) AS DATE) AS day, tags, p FROM shop.sales;"""
DESIGN = (
    "1.eNptUcFKw0AQve9XzG0bkBTBW1TYJBNZ3GTL7tS2tw0m2GJtQpMeCv6Q3-GPuUlpFfU2zLx5b96bxKAgBFwSmkIoIB"
    "ErBNetm9aFriu3dedgwgBcVR4dWDKyeIBE5zkWBPzzg18Nw7588ThhjFjdnjD3LGAXWHPYd5zNhCFJUheYQryCiWsdyI"
    "I8Ts2t1z-3B6VgmGi4gXiePCJZZvQCMm1yQZCikrkkTL1yJlGlFvx2LgvvZKTgEfejRCuFyaAHHpz_Ab1zZkkPqmKYLS"
    "mTCpnSiRh3-LQq-3I6RsAZxWpm9Ay9A7RjILx73bThui6reh9uN7s6fG4Ou57DHfBrzoKICeUV_09UpCnIDApNPnppyc"
    "IlnFMuI0kAP65pthWPGEtOD3uSuLiQ9se2rjypZRYHy4N5YWnS7zdv5zi9x9QvjsXY-v7bWLWOZUbnvw6N2BcMUJj5"
)
# Lesson 2, with its field delimiter repaired.
WORK = (
    "1.eNpljcsKwjAQRff5itlVwYWuFSFtpjIwSWA6YAsiEakPVFy0_4-pLl2eew7cStAqAraKEiyD2pIR0nDrn5cEMwOQ7m"
    "P_StCoUNgtpmEY3-dHAgr6xfF0HRJYEdttftXWzI3EPdRRvFVwyORJ0eW6JmTXQH7zFPKzg7KD4rBcropsq8iMlVIMkH"
    "v_1x3LwjQaJaOdZKs1Ma7NBy6DNN4"
)
# Lessons 1 and 9 are done. Lesson 2 has a prediction, and two hints taken.
COOKIE = (
    "1.eNqrVkqqLEkt1i3J1y3KLy9WslKINtJRMNBRKCkqTY3VUVDKKs7PwxRNLinK0U0EiRvrKACl0hJzilNjawGtYBc7"
)
_PRICES = """CREATE EXTERNAL TABLE prices (item STRING, price {})
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';"""
LESSON = {
    "lesson.toml": """title = "Our price feed"
minutes = 5
explanation = 'The supplier sends prices such as `19.99`.'
question = 'What does a bare `DECIMAL` make of 19.99?'
choices = ["19.99", "20", "NULL"]
answer = 2
why = 'It means `DECIMAL(10,0)`.'
task = "Keep the cents."
hints = ["Give it a scale."]
takeaway = "Never leave a DECIMAL bare."
allows_loss = false
extras = ["follow"]
""",
    "start.sql": _PRICES.format("DECIMAL"),
    "solution.sql": _PRICES.format("DECIMAL(6,2)"),
    "data/prices.csv": "kettle,19.99\n",
}
