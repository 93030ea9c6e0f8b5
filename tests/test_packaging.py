"""pyproject.toml and constraints.txt agree with each other, and with the source."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = CONFIG["tool"]["setuptools"]["package-dir"]
EXTRAS = CONFIG["project"]["optional-dependencies"]
FOR_USERS = CONFIG["project"]["dependencies"] + [
    requirement for extra in EXTRAS.keys() - {"dev"} for requirement in EXTRAS[extra]
]


def normalised(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def versions(requirements):
    """The version that each library is bounded by or pinned to."""
    found = [re.match(r"([\w.-]+)(?:\[.*\])?(?:[>=]=([\w.]+))?", one).groups() for one in requirements]
    return {normalised(name): version for name, version in found if name != "textgan-bench"}


def top_level_imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_each_lower_bound_is_the_pinned_version():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in lines if line and not line.startswith("#")]
    assert versions(FOR_USERS + EXTRAS["dev"]) == versions(pins)


def test_every_installed_library_that_the_source_imports_is_declared():
    files = [file for folder in FOLDERS.values() for file in (ROOT / folder).rglob("*.py")]
    modules = {module for file in files for module in top_level_imports(file)}
    providers = packages_distributions()
    libraries = (modules & providers.keys()) - sys.stdlib_module_names - {"textgan_bench"}
    declared = versions(FOR_USERS).keys()
    assert "torch" in libraries
    assert [one for one in libraries if declared.isdisjoint(map(normalised, providers[one]))] == []
