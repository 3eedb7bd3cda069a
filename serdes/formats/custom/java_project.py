"""The Java versions of KeyValueSerDe and ColumnarMapSerDe, as a Maven project to download."""

import io
import zipfile
from pathlib import Path

from serdes.formats.custom.examples import EXAMPLES_JAR

_FOLDER = Path(__file__).with_name("java")


def java_project() -> bytes:
    """A zip archive of the project."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as files:
        for path in [_FOLDER / "README.md", _FOLDER / "pom.xml", *sorted(_FOLDER.rglob("*.java"))]:
            files.write(path, Path(EXAMPLES_JAR).stem / path.relative_to(_FOLDER))
    return archive.getvalue()
