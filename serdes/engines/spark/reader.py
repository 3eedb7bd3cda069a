"""How Spark 4.3 reads a table, with Hive support, default settings and the time zone UTC."""

from dataclasses import replace
from functools import partial

from serdes.engines.hive.reader import file_warnings
from serdes.engines.hive3.reader import HIVE3
from serdes.engines.spark import hive_values
from serdes.engines.spark.hive_serdes import HIVE_SERDES
from serdes.engines.spark.messages import MESSAGES
from serdes.engines.spark.partitions import SparkPartitions
from serdes.engines.spark.sql import SparkTarget
from serdes.formats import SPARK_SOURCES
from serdes.model.edits import with_properties
from serdes.model.file_properties import FOOTER, HEADER
from serdes.model.table import Table
from serdes.storage.codecs import codec_of
from serdes.storage.content import text_problem
from serdes.storage.file_rules import FileRules
from serdes.storage.files import File, is_hidden
from serdes.storage.lines import Framing
from serdes.values.partitions import partition_cell
from serdes.values.rules import ValueRules
from serdes.values.spark import casts

# The codecs for which Spark's own readers need no library.
_BUILT_IN = (".gz", ".zst")


def _framing(table: Table) -> Framing:
    if source := SPARK_SOURCES.get(table.serde):
        return source(table).framing()
    return Framing.of(with_properties(table, dict.fromkeys((HEADER.key, FOOTER.key))))


def _is_recursive(table: Table) -> bool:
    options = {key.lower(): value.lower() for key, value in table.serde_properties.items()}
    return options.get("recursivefilelookup") == "true" and not table.partition_columns


def _warnings(file: File, framing: Framing) -> list[str]:
    """Spark skips a header only in the first split of a file, so a large file needs no warning."""
    if framing.codec_of and (codec := framing.codec_of(file.name)) and codec.suffix in _BUILT_IN:
        return list(filter(None, [text_problem(file, framing.codec_of)]))
    return list(file_warnings("Spark", file, Framing()))


SPARK = replace(
    HIVE3,
    name="spark",
    label="Spark",
    title="Spark 4.3",
    serdes={serde.class_name: serde for serde in HIVE_SERDES} | SPARK_SOURCES,
    values=ValueRules(
        hive_values.delimited_field,
        hive_values.regex_group,
        casts.view_cast,
        casts.parse_time,
        casts.from_epoch,
        partial(partition_cell, cast=casts.partition_rule),
        steps_keep_bytes=True,
    ),
    files=FileRules(
        _framing,
        codec_of,
        is_hidden,
        _warnings,
        opens_empty_folders=False,
        opens_empty_files=False,
        skips_subfolders=lambda table: table.serde in SPARK_SOURCES,
        reads_subfolders=_is_recursive,
    ),
    sql=SparkTarget,
    messages=MESSAGES,
    partitions=SparkPartitions(),
)
