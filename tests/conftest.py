import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from tests import pretrained_models
from tests.workshop import furnish, numbers, run
from textgan_bench.cli.app import main
from textgan_bench.core.plugins.registry import discover

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's results or corpora."""
    monkeypatch.setenv("TEXTGAN_BENCH_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("TEXTGAN_BENCH_DATA", str(tmp_path / "data"))


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Fast operations are compared with their plain definitions once, and not in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTGAN_BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the corpora and reference values in ../shared")
    return folder


@pytest.fixture(scope="session")
def distilgpt2():
    return pretrained_models.from_hub("distilbert/distilgpt2")


@pytest.fixture(scope="session")
def minilm():
    return pretrained_models.from_hub("sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="session")
def tiny_lm(tmp_path_factory):
    """The folder of a random language model, for tests that need no real one."""
    return pretrained_models.random_language_model(tmp_path_factory.mktemp("models") / "tiny")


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


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish(tmp_path)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The numbers of the tiny suite, run plainly."""
    with chdir(folder := tmp_path_factory.mktemp("undisturbed")):
        furnish(folder)
        run(results="results")
        found = numbers()
    assert len(found) == 4
    return found


@pytest.fixture
def plugin_folder(tmp_path, monkeypatch):
    """Plugins are written into the current folder, and no other test finds them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    discover.cache_clear()
    yield
    discover.cache_clear()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
