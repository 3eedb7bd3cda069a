"""Where Impala reads differently from Hive. Based on its manual, and not tested on Impala."""

import re

from serdes.engines.differences import FAILS, DifferenceRules, ReadValue
from serdes.formats.delimited import lazy_simple
from serdes.formats.json.strict_parser import Node
from serdes.model.file_properties import FOOTER
from serdes.model.types import INTEGER_BITS, Primitive
from serdes.storage.codecs import codec_of
from serdes.storage.files import File
from serdes.values.encoding import ENCODING


class ImpalaDifferences(DifferenceRules):
    def ignored(self) -> dict[str, str]:
        return {
            FOOTER.key: "returns footer lines as rows",
            ENCODING.key: "ignores the table's encoding setting",
            lazy_simple.TAKES_REST.key: "drops extra fields",
        }

    def of_file(self, file: File) -> str | None:
        codec = codec_of(file.name)
        needs_plugin = codec and codec.suffix.startswith((".lz4", ".lzo"))
        return f"{FAILS} without a plug-in for {codec.name}" if codec and needs_plugin else None

    def of_folder(self, name: str, field: ReadValue) -> str | None:
        return None

    def of_field(self, field: ReadValue) -> str | None:
        is_float = field.type in (Primitive.FLOAT, Primitive.DOUBLE)
        if is_float and field.is_null and re.fullmatch(r"(?i)-?inf|nan", field.text):
            return "reads inf and nan as numbers"
        if field.type in INTEGER_BITS and field.is_null and re.fullmatch(r"[+-]?\d+", field.text):
            return (
                "returns a number instead of NULL for an integer that overflows, unless "
                "strict_mode is on"
            )
        return self.of_stored(field)

    def of_stored(self, field: ReadValue) -> str | None:
        is_early = field.type is Primitive.TIMESTAMP and str(field.value) < "1400"
        return "returns NULL for a timestamp before the year 1400" if is_early else None

    def of_json_value(self, field: ReadValue, node: Node) -> str | None:
        if isinstance(node, tuple | list) and not field.is_null:
            return (
                "may not read a JSON object or array as text, because its manual does not "
                "document this. Convert the files"
            )
        return self.of_stored(field)
