"""Released code counts by its declared version, and trains as it did when that version was declared."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.planning.release import VALUES, behaviour, is_alike, versions
from tests.workshop import edit
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.planning.identity import RELEASED, SHARED, source_digests

ROOT = Path(__file__).parents[2]
STORED = json.loads(VALUES.read_text())
ADVICE = "Run: python -m tests.planning.release"


@pytest.mark.parametrize("name", STORED)
def test_a_version_keeps_its_behaviour(name):
    method, released = registry(Method).plugins[name], json.loads(RELEASED.read_text())
    assert is_alike(behaviour(method, STORED[name]["settings"]), STORED[name]), f"Raise a version. {ADVICE}"
    assert versions(method, released) == STORED[name]["versions"], ADVICE
    assert all(released[part]["source"] == source for part, source in source_digests(method).items()), ADVICE


IDENTITIES = """
import json, textgan_bench
from textgan_bench.core.plugins.registry import registry
from textgan_bench.planning.identity import code_identity, source_digests

methods = registry(textgan_bench.Method).plugins
print(json.dumps({name: [code_identity(one), source_digests(one)] for name, one in methods.items()}))
"""


def test_which_edits_retrain_which_methods(tmp_path):
    """On a copy of the package, laid out as a wheel has it."""
    package = tmp_path / "textgan_bench"
    shutil.copytree(ROOT / "textgan_bench", package)
    shutil.copytree(ROOT / "methods", package / "methods")
    manifest = package / "planning" / RELEASED.name

    def identities():
        done = subprocess.run(
            [sys.executable, "-c", IDENTITIES], cwd=tmp_path, capture_output=True, check=True
        )
        return json.loads(done.stdout)

    def retrained(now):
        return {name for name in now if now[name][0] != before[name][0]}

    def append(file):
        with (package / file).open("a") as opened:
            opened.write("\nHARMLESS = 1\n")

    before = identities()
    append("methods/scratchgan/networks.py")
    append("report/tables/latex.py")
    assert retrained(identities()) == {"scratchgan"}

    append("training/phases.py")
    now = identities()
    assert retrained(now) == set(before)

    # The next release declares that the shared code trains alike, and that RelGAN does not.
    released = json.loads(manifest.read_text())
    edit(manifest, released[SHARED]["source"], now["mle"][1][SHARED])
    edit(manifest, released["scratchgan"]["source"], now["scratchgan"][1]["scratchgan"])
    edit(manifest, f'"relgan": {{"version": {released["relgan"]["version"]}', '"relgan": {"version": 99')
    assert retrained(identities()) == {"relgan"}
