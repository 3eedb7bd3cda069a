import doctest
import io
import os
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import EntryPoint

import pytest
from streamlit.web import cli as streamlit_cli

import serdes
from docs import reference
from serdes import cli, formats
from tests.helpers import DOCS, save_examples
from tests.oracle import recorded

PAGES = {path.name: path for path in (DOCS.parent / "README.md", *DOCS.glob("*.md"))}
SAMPLES = DOCS.parent / "pages" / "lessons" / "samples"


def commands_in(name):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"))
    return [
        shlex.split(line, comments=True) for line in re.findall(r"(?m)^serdes .*", "".join(blocks))
    ]


@pytest.mark.parametrize("name", list(filter(commands_in, PAGES)))
def test_the_commands_run(name, tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLES / "orders" / "data", tmp_path / "orders")
    for sample in ("orders", "trips"):
        shutil.copytree(SAMPLES / sample / "data", tmp_path, dirs_exist_ok=True)
    save_examples(PAGES[name], tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(streamlit_cli.main, "main", lambda *_, **__: None)
    for _, *words in commands_in(name):
        arguments, out = (words[:-2], words[-1]) if ">" in words else (words, "out.txt")
        status, printed = cli.main(arguments), capsys.readouterr()
        assert status in ((0, 1) if words[0] == "check" else (0,)), (words, printed.err)
        (tmp_path / out).write_text(printed.out, encoding="utf-8")


def sessions_in(name):
    """Each command that a page shows with its output."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"))
    return re.findall(r"(?ms)^\$ (serdes [^\n]*)\n(.*?)(?=^\$ |\Z)", "".join(blocks))


@pytest.mark.parametrize("name", list(filter(sessions_in, PAGES)))
def test_the_commands_print_what_is_shown(name, tmp_path, monkeypatch):
    """A line of three dots stands for any lines."""
    save_examples(PAGES[name], tmp_path)
    monkeypatch.chdir(tmp_path)
    for line, shown in sessions_in(name):
        command, _, saved = line.partition(" > ")
        screen, out = io.StringIO(), io.StringIO()
        with redirect_stdout(out if saved else screen), redirect_stderr(screen):
            cli.main(shlex.split(command)[1:])
        (tmp_path / (saved or "out.txt")).write_text(out.getvalue(), encoding="utf-8")
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert re.fullmatch(pattern, screen.getvalue(), re.DOTALL), f"{line}\n{screen.getvalue()}"


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.reference(), "Run `make docs`."


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    text = PAGES[name].read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = PAGES[name].parent / (path or name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES["README.md"].read_text(encoding="utf-8")
    assert [name for name in PAGES if f"(docs/{name})" not in readme] == ["README.md"]


def test_the_library_examples_run():
    result = doctest.testfile(str(DOCS / "library.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


def test_every_exported_function_is_documented():
    page = (DOCS / "library.md").read_text(encoding="utf-8")
    assert [name for name in serdes.__all__ if name.islower() and f"`{name}`" not in page] == []


def test_every_departure_is_listed():
    page = (DOCS / "agreement.md").read_text(encoding="utf-8").lower()
    named = {case["departure"] for case in recorded.all_cases().values() if "departure" in case}
    assert [name for name in named if name.lower() not in page] == []


def test_the_plugin_page_runs(tmp_path, monkeypatch):
    save_examples("writing-a-serde.md", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    point = EntryPoint("ltsv", "ltsv_serde:LtsvSerDe", formats.ENTRY_POINT_GROUP)
    monkeypatch.setattr(formats, "entry_points", lambda group: [point])
    monkeypatch.setitem(vars(formats.SERDES), "_serdes", formats.Registry()._serdes)
    page = str(DOCS / "writing-a-serde.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


def test_every_serde_and_preset_is_documented():
    page = (DOCS / "serdes.md").read_text(encoding="utf-8")
    names = [*(name.rpartition(".")[2] for name in serdes.SERDES), *serdes.PRESETS]
    assert [name for name in names if name not in page] == []
