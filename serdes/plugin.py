"""The public contract for a SerDe of your own. docs/writing-a-serde.md builds one."""

from serdes.formats.custom.record_serde import RecordSerDe
from serdes.formats.serde import Layout, Rows, SerDe, Stats
from serdes.model.types import HiveType
from serdes.values.encoding import ENCODING
from serdes.values.rule import Cells

__all__ = ["ENCODING", "Cells", "HiveType", "Layout", "RecordSerDe", "Rows", "SerDe", "Stats"]
