import json
import subprocess
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

import pytest

from tests.plugin_files import write_method, write_suite
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry

pytestmark = pytest.mark.usefixtures("plugin_folder")


@pytest.fixture
def run(cli, tmp_path):
    write_suite(tmp_path)
    return lambda method: cli("run", "tiny.yaml", "--budget", "smoke", "--method", method)


@pytest.fixture
def methods_folder(tmp_path, monkeypatch):
    """A second folder of the package that methods/ is, so that the checkout stays as it is."""
    package, folder = import_module("textgan_bench.methods"), tmp_path / "methods"
    folder.mkdir()
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
    invalidate_caches()
    return folder


def scored(cli):
    rows = json.loads(cli("table", "--suite", "tiny.yaml", "--format", "json").out)
    return {row["method"] for row in rows if row["metric"] == "nll_test" and row["mean"]}


def test_a_file_runs_by_its_path(run, cli):
    write_method("my plugins/counts.py")
    assert run("my plugins/counts.py").code == 0
    assert scored(cli) == {"counts"}


def test_a_file_in_methods_runs_while_a_broken_one_shows_its_error(run, cli, methods_folder):
    write_method(methods_folder / "counts.py")
    (methods_folder / "faulty.py").write_text("import a_missing_library\n")
    outcome = run("counts")
    assert outcome.code == 0 and scored(cli) == {"counts"}
    assert "methods/faulty.py failed to import" in outcome.err and "a_missing_library" in outcome.err
    assert "a_missing_library" in cli("list", "methods").out


def test_an_installed_package_runs_through_its_entry_point(run, cli, tmp_path, monkeypatch):
    project = tmp_path / "project"
    write_method(project / "lab_methods" / "counts.py", "from lab_methods.shared import TITLE as title")
    (project / "lab_methods" / "__init__.py").touch()
    (project / "lab_methods" / "shared.py").write_text("TITLE = 'Lab counts'\n")
    (project / "pyproject.toml").write_text(
        '[project]\nname = "lab-methods"\nversion = "1"\n'
        '[project.entry-points."textgan_bench.methods"]\n'
        'counts = "lab_methods.counts:Unigram"\ngone = "lab_methods.gone"\n'
    )
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", *offline]
    subprocess.run([*pip, "--target", tmp_path / "site", project], check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path / "site")

    outcome = run("counts")
    assert outcome.code == 0 and "Lab counts" in outcome.out and scored(cli) == {"counts"}
    assert "lab_methods.gone failed to import" in outcome.err


@pytest.mark.parametrize("name", ["mle", "RNNLM"])
def test_a_file_cannot_take_a_registered_name_or_alias(run, name):
    write_method("counts.py", name=name)
    outcome = run("counts.py")
    assert outcome.code == 2 and "Two methods are named" in outcome.err
    assert "mle.py" in outcome.err and "counts.py" in outcome.err


def test_two_plugins_with_one_name_are_an_error(run, cli, methods_folder):
    for file in ("first.py", "second.py"):
        write_method(file, name="counts")
        write_method(methods_folder / file, name="twin")
    outcome = run("mle")
    assert outcome.code == 2 and "first.py" in outcome.err and "second.py" in outcome.err

    (methods_folder / "second.py").unlink()
    invalidate_caches()
    outcome = cli("run", "tiny.yaml", "--budget", "smoke", "--method", "first.py", "--method", "second.py")
    assert outcome.code == 2 and "'counts'" in outcome.err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\n1 / 0\n", "ZeroDivisionError: division by zero (mine.py, line 2)"),
        ("def broken(:\n", "SyntaxError"),
        ("raise SystemExit(0)\n", "failed to import"),
        ("x = 1\n", "holds no method"),
        ("from textgan_bench import Method\nclass M(Method):\n    name = 'm'\n", "M lacks fit and sample"),
    ],
)
def test_a_named_file_that_is_no_method_gets_one_message(run, source, message):
    Path("mine.py").write_text(source)
    outcome = run("mine.py")
    assert outcome.code == 2 and message in outcome.err and "Traceback" not in outcome.err


def test_new_writes_a_short_method_and_overwrites_nothing(cli):
    assert cli("new", "method", "my-gan").code == 0
    assert len(Path("my-gan.py").read_text().splitlines()) < 50
    assert "my-gan.KEY=VALUE" in cli("list", "methods", "my-gan.py").out
    Path("my-gan.py").write_text("mine")
    assert cli("new", "method", "my-gan").code == 2
    assert Path("my-gan.py").read_text() == "mine"
    assert "my-gan" not in registry(Method).plugins


@pytest.mark.parametrize("arguments", ["method mle", "method real", "method a/b", "method a'b", "suite sstb"])
def test_new_refuses_a_name_that_is_taken_or_unusable(cli, arguments, tmp_path):
    assert cli("new", *arguments.split()).code == 2
    assert not list(tmp_path.iterdir())
