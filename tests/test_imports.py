"""Imports run in one direction, and whatever only reads results or text never loads torch."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import textgan_bench
from tests.results.records import store_seeds

ROOT = Path(__file__).parents[1]

LAYERS = (
    "core text nn tasks metrics results planning training evaluation launchers tuning report contract cli"
)
ORDER = LAYERS.split()
BELOW = {layer: set(ORDER[:place]) for place, layer in enumerate(ORDER)}
BELOW["report"] = BELOW["planning"]  # it reads records, and runs nothing
BELOW["methods"] = {"core", "nn"}


def imported(file, package):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def layer_of(name):
    """Of a module, or of a name that the top package hands on. None for another project's."""
    top, part, *_ = [*name.split("."), ""]
    if top != "textgan_bench":
        return None
    if part in textgan_bench.__all__:
        home = textgan_bench._HOME_OF[part]
        return home.split(".")[1] if home.startswith(".") else None
    return part


def test_every_package_has_its_place():
    assert {path.parent.name for path in ROOT.glob("textgan_bench/*/__init__.py")} == BELOW.keys() - {
        "methods"
    }


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_from_below(layer):
    folder = ROOT / "methods" if layer == "methods" else ROOT / "textgan_bench" / layer
    upward = [
        f"{file.name} imports {name}"
        for file in folder.rglob("*.py")
        if file.parent.name != "templates"
        for name in imported(file, ".".join(["textgan_bench", *file.parent.relative_to(folder.parent).parts]))
        if layer_of(name) not in {None, layer, *BELOW[layer]}
    ]
    assert upward == []


WITHOUT_TORCH = """
import pkgutil, sys
from importlib import import_module
from textgan_bench.cli.app import main

def succeeds(command, without="torch"):
    try:
        main(command.split())
    except SystemExit as stop:
        assert stop.code == 0, command
    for library in without.split():
        assert library not in sys.modules, f"{command} loads {library}"

succeeds("--help", "torch pandas scipy matplotlib nltk")
succeeds("run --help", "torch pandas scipy matplotlib nltk")
for command in ("table --suite synthetic", "list runs", "list suites", "list metrics"):
    succeeds(command)
succeeds("score text.txt --test text.txt --train text.txt")
succeeds("score text.txt --suite text.txt")
for package in ("textgan_bench.results", "textgan_bench.report"):
    for module in pkgutil.walk_packages(import_module(package).__path__, package + "."):
        import_module(module.name)
        assert "torch" not in sys.modules, f"{module.name} loads torch"
"""


def test_reading_results_and_scoring_text_load_no_torch(tmp_path):
    for label in ("mle", "cot"):
        store_seeds(tmp_path / "results", label, {"nll_oracle": [9.0, 9.1 + len(label)]})
    (tmp_path / "text.txt").write_text("".join(f"Dog number {n % 20} sleeps, I think.\n" for n in range(60)))
    done = subprocess.run([sys.executable, "-c", WITHOUT_TORCH], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
