"""One module for each engine that DDL is exported for."""

from serdes.ddl.target import Target
from serdes.engines.athena.sql import AthenaTarget
from serdes.engines.hive.sql import HiveTarget
from serdes.engines.impala.sql import ImpalaTarget
from serdes.engines.spark.sql import SparkTarget
from serdes.engines.trino.sql import TrinoTarget

TARGETS: dict[str, type[Target]] = {
    "hive": HiveTarget,
    "athena": AthenaTarget,
    "trino": TrinoTarget,
    "spark": SparkTarget,
    "impala": ImpalaTarget,
}
