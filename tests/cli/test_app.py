import tomllib
from pathlib import Path

import pytest
import typer
import yaml

from textgan_bench.cli.app import build_app

ROOT = Path(__file__).parents[2]


def test_one_version_is_printed_cited_and_in_the_changelog(cli):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert cli("--version").out == f"textgan-bench {version}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == version
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("typed", "offered"), [("tu", "tune"), ("list su", "suites"), ("sample --sk", "--sketch")]
)
def test_a_shell_gets_completions(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_TEXTGAN_BENCH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"textgan-bench {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [offered]


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in typer.main.get_command(build_app()).commands if f"| `{name}" not in manual] == []
