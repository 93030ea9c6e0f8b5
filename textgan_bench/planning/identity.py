"""The code's part of a run's recipe.

released.json gives each built-in method, and the shared training code, a version and the digest of the source
that has that version. Source with that digest counts as its version, so an upgrade that trains alike retrains
nothing. Any other source counts as itself, so no edit leaves a stale result.
"""

import json
from collections import defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path

from textgan_bench.core.method import Method
from textgan_bench.core.plugins.source import METHODS_PACKAGE, bare_code, digest, plugin_sources

PACKAGE = Path(__file__).parents[1]
RELEASED = Path(__file__).with_name("released.json")
SHARED = "shared training code"
# All that runs between a method's settings and its weights. These metrics select checkpoints and stop early.
SHARED_FILES = (
    *("nn/**/*.py", "training/*.py", "core/method.py", "core/metric.py", "core/sentences.py"),
    *("metrics/ngrams.py", "metrics/overlap.py", "planning/experiment.py"),
)


@cache
def code_identity(method: type[Method]) -> str:
    released = json.loads(RELEASED.read_bytes())
    return digest(
        f"{part} {released[part]['version']}" if released.get(part, {}).get("source") == source else source
        for part, source in source_digests(method).items()
    )


def source_digests(method: type[Method]) -> dict[str, str]:
    """A hash for the shared code, and for each built-in method and other file that the method uses."""
    built_in = Path(str(files(METHODS_PACKAGE))).resolve()
    codes = defaultdict(list)
    for path, code in plugin_sources(method).items():
        if path != built_in / "__init__.py":
            in_methods = path.is_relative_to(built_in)
            codes[Path(path.relative_to(built_in).parts[0]).stem if in_methods else str(path)].append(code)
    return {SHARED: _shared_digest()} | {part: digest(sorted(found)) for part, found in codes.items()}


@cache
def _shared_digest() -> str:
    return digest(sorted(bare_code(path) for pattern in SHARED_FILES for path in PACKAGE.glob(pattern)))
