"""Athena and Impala, by their manuals. Neither was run."""

import re

from serdes.advice.engines.engine import FAILS, MISSES, Engine, Field
from serdes.advice.engines.trino import Trino
from serdes.ddl.targets.athena import ORC_BY_POSITION
from serdes.formats import lazy_simple
from serdes.formats.json_text import Node
from serdes.model.table import TEXTFILE
from serdes.model.types import INTEGER_BITS, Primitive
from serdes.storage.codecs import codec_of
from serdes.storage.files import File
from serdes.storage.lines import FOOTER
from serdes.values.encoding import ENCODING


class Athena(Trino):
    """Its query engine is built on Trino."""

    rounds = "rounds times to milliseconds"

    def of_file(self, file: File) -> str | None:
        codec = codec_of(file.name)
        if not codec or self.table.stored_as != TEXTFILE:
            return None
        if codec.suffix == ".deflate":
            return f"{FAILS}, or returns garbage: it has no DEFLATE for text. Use gzip"
        if not file.name.endswith(codec.suffix):
            return f"reads a file as plain text unless its {codec.suffix} is in lower case"
        return None

    def of_folder(self, name: str, field: Field) -> str | None:
        if name != name.lower():
            return f"{MISSES} whose name has capitals, unless ADD PARTITION names it"
        return super().of_folder(name, field)

    def of_stored_name(self, name: str, stored_name: str) -> str | None:
        by_name = self.table.properties.get(ORC_BY_POSITION, "").lower() == "false"
        if self.table.stored_as == "ORC" and by_name and name != stored_name.lower():
            return (
                f"reads the file's column of that name, as {ORC_BY_POSITION} says. The preview "
                f"goes by position, as Hive does, and shows the file's {stored_name}"
            )
        return None

    def of_cast(self, field: Field) -> str | None:
        return super().of_cast(field) or self.of_stored(field)


class Impala(Engine):
    def ignored(self) -> dict[str, str]:
        return {
            FOOTER.key: "returns footer lines as rows",
            ENCODING.key: "does not decode the file",
            lazy_simple.TAKES_REST.key: "drops extra fields",
        }

    def of_file(self, file: File) -> str | None:
        codec = codec_of(file.name)
        needs_plugin = codec and codec.suffix.startswith((".lz4", ".lzo"))
        return f"{FAILS} without a plug-in for {codec.name}" if codec and needs_plugin else None

    def of_folder(self, name: str, field: Field) -> str | None:
        return None

    def of_field(self, field: Field) -> str | None:
        is_float = field.type in (Primitive.FLOAT, Primitive.DOUBLE)
        if is_float and field.is_null and re.fullmatch(r"(?i)-?inf|nan", field.text):
            return "reads inf and nan as numbers"
        if field.type in INTEGER_BITS and field.is_null and re.fullmatch(r"[+-]?\d+", field.text):
            return "gives a number for an integer that overflows, unless strict_mode is on"
        return self.of_stored(field)

    def of_stored(self, field: Field) -> str | None:
        is_early = field.type is Primitive.TIMESTAMP and str(field.value) < "1400"
        return "gives NULL for a time before the year 1400" if is_early else None

    def of_json_value(self, field: Field, node: Node) -> str | None:
        if isinstance(node, tuple | list) and not field.is_null:
            return "is not documented to read an object or array as text. Convert the files"
        return self.of_stored(field)
