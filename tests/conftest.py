from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from textgan_bench.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's results or corpora."""
    monkeypatch.setenv("TEXTGAN_BENCH_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("TEXTGAN_BENCH_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the corpora and reference values in ../shared")
    return folder


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command in this process: cli("table", "--suite", "synthetic")."""

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call
