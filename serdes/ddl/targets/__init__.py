"""One module for each engine that DDL is exported for."""

from serdes.ddl.targets.athena import Athena
from serdes.ddl.targets.hive import Hive
from serdes.ddl.targets.impala import Impala
from serdes.ddl.targets.spark import Spark
from serdes.ddl.targets.target import Target
from serdes.ddl.targets.trino import Trino

TARGETS: dict[str, type[Target]] = {
    "hive": Hive,
    "athena": Athena,
    "trino": Trino,
    "spark": Spark,
    "impala": Impala,
}
