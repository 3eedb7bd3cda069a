"""The rules by which one engine turns text into typed values."""

from collections.abc import Callable
from dataclasses import dataclass

from serdes.model.types import HiveType, ScalarType
from serdes.values.casts import cast_rule
from serdes.values.partitions import partition_cell
from serdes.values.rule import Cells, Rule
from serdes.values.scalars import java_rule, lazy_rule
from serdes.values.time_steps import epoch_rule, parse_time_rule

# From a type, the table's escape character and its timestamp.formats.
FieldRule = Callable[[ScalarType, bytes | None, list[str]], Rule]
TypeRule = Callable[[ScalarType], Rule]


@dataclass(frozen=True)
class ValueRules:
    """An engine reads the same text differently in each of these places.

    `cast`, `parse_time` and `from_epoch` stand for the SQL that its Target writes in a view.
    """

    delimited_field: FieldRule
    regex_group: TypeRule
    cast: TypeRule
    parse_time: Callable[[str], Rule]
    from_epoch: Callable[[bool], Rule]
    partition_value: Callable[[str | None, HiveType], Cells]
    # Whether a view's steps, other than Translate, keep invalid UTF-8 instead of replacing it.
    steps_keep_bytes: bool = False
    # Whether Translate gives NULL for invalid UTF-8.
    translate_needs_utf8: bool = False
    # Whether a view's TIMESTAMP holds more than milliseconds.
    keeps_micros: bool = True


HIVE_VALUES = ValueRules(
    lazy_rule, java_rule, cast_rule, parse_time_rule, epoch_rule, partition_cell
)
