"""The app as pip installs it, run away from the checkout."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from pages.state.samples import samples
from tests.browser.server import CHECKOUT, serving
from tests.helpers import save_examples

pytestmark = pytest.mark.browser


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def built_wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_serdes_ui_serves_the_app_with_its_samples(source, tmp_path, open_app, expect):
    site = tmp_path / "site"
    pip("install", "--no-deps", "--target", site, source(tmp_path))
    installed = site / "serdes" / "_app" / "pages" / "lessons" / "samples"
    for sample in samples().values():
        for file in sample.files:
            assert (installed / sample.key / "data" / file.name).read_bytes() == file.content
    with serving([site / "bin" / "serdes"], tmp_path, python_path=site) as url:
        app = open_app(url)
        for sample in (samples()["accounts"], samples()["codecs"]):
            app.page.goto(f"{url}?sample={sample.key}")
            expect(app.ddl).to_contain_text(f"`{sample.design.table.name}`")
            expect(app.detail).to_be_visible()
        app.page.goto(f"{url}?sample=jobs")
        project = zipfile.ZipFile(io.BytesIO(app.download("Java SerDes")))
    assert sum(name.endswith((".java", "pom.xml")) for name in project.namelist()) == 4
    assert "URL: http://127.0.0.1:" in (tmp_path / "server.log").read_text()


def test_a_plugin_from_its_own_wheel_shows_up_with_its_controls(tmp_path, open_app, expect):
    save_examples("writing-a-serde.md", tmp_path)
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path)
    pip("install", "--target", tmp_path / "site", next(tmp_path.glob("*.whl")))
    python_path = os.pathsep.join([str(tmp_path / "site"), str(CHECKOUT)])
    with serving([sys.executable, "-m", "serdes"], tmp_path / "site", python_path) as url:
        app = open_app(url)
        app.upload({"hits.ltsv": b"host=a\tstatus=200\nstatus=404\thost=b\n"})
        app.choose("SerDe", "LTSV")
        app.choose("Label separator", "=")
        app.expect_rows([["1", "a", "200"], ["2", "b", "404"]])
        expect(app.ddl).to_contain_text("'ltsv.separator' = '='")
        expect(app.ddl).to_contain_text("`status` INT")
