import re
import shlex
import subprocess
import sys

import pytest

import serdes
from serdes.cli import commands, main
from serdes.export.script import USUAL_PARTS

COMMANDS = [[], *([name] for name in commands.command_line.commands)]


def test_help_imports_neither_pyarrow_nor_pandas():
    code = f"""
import sys
from serdes.cli import main
assert not any(main([*command, "--help"]) for command in {COMMANDS})
assert main(["--version"]) == 0
assert not {{"pyarrow", "pandas"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("command", COMMANDS, ids=str)
def test_each_help_has_an_example_that_parses(command, capsys):
    assert main([*command, "-h"]) == 0
    examples = re.findall(r"(?m)^    serdes (.+?)(?: > .*)?$", capsys.readouterr().out)
    assert examples
    for words in map(shlex.split, examples):
        assert words[: len(command)] == command
        assert callable(commands.command_line.main(words, standalone_mode=False))


def test_the_help_lists_what_the_library_has():
    assert list(serdes.PRESETS) == commands.PRESETS
    assert list(serdes.TARGETS) == commands.TARGETS
    assert list(serdes.KIT_PARTS) == list(commands.PARTS)
    assert list(serdes.FORMATS) == list(commands.FORMATS)
    assert commands.DEFAULT_PARTS == USUAL_PARTS
    for to, codecs in commands.CODECS.items():
        assert codecs == ", ".join(serdes.codecs_for(to))


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"serdes {serdes.__version__}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("serdes ch", "plain,check"),
        ("serdes ddl --tar", "plain,--target"),
        ("serdes ddl --target tr", "plain,trino"),
        ("serdes read ord", "file,ord"),
    ],
)
def test_shell_completion(monkeypatch, capsys, typed, offered):
    monkeypatch.setenv("_SERDES_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    with pytest.raises(SystemExit):
        main([])
    assert capsys.readouterr().out.split() == [offered]
