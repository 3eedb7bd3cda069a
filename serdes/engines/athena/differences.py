"""Where Athena reads differently from Hive. Based on its user guide, and not tested on Athena."""

from serdes.engines.athena.sql import ORC_BY_POSITION
from serdes.engines.differences import FAILS, MISSES, ReadValue
from serdes.engines.trino.differences import TrinoDifferences
from serdes.model.table import TEXTFILE
from serdes.storage.codecs import codec_of
from serdes.storage.files import File


class AthenaDifferences(TrinoDifferences):
    """Its query engine is built on Trino."""

    rounds = "rounds timestamps to milliseconds"

    def of_file(self, file: File) -> str | None:
        codec = codec_of(file.name)
        if not codec or self.table.stored_as != TEXTFILE:
            return None
        if codec.suffix == ".deflate":
            return (
                f"{FAILS} or returns garbage, because it does not support DEFLATE for text "
                "files. Use gzip"
            )
        if not file.name.endswith(codec.suffix):
            return (
                f"reads a compressed file as plain text unless the extension {codec.suffix} is "
                "in lower case"
            )
        return None

    def of_folder(self, name: str, field: ReadValue) -> str | None:
        if name != name.lower():
            return (
                f"{MISSES} whose name has upper-case letters, unless you add it with ADD PARTITION"
            )
        return super().of_folder(name, field)

    def of_stored_name(self, name: str, stored_name: str) -> str | None:
        by_name = self.table.properties.get(ORC_BY_POSITION, "").lower() == "false"
        if self.table.stored_as == "ORC" and by_name and name != stored_name.lower():
            return (
                f"reads the file's column with the same name, because of {ORC_BY_POSITION}. The "
                "preview matches columns by position, as Hive does, and shows the file's column "
                f"{stored_name}"
            )
        return None

    def of_cast(self, field: ReadValue) -> str | None:
        return super().of_cast(field) or self.of_stored(field)
