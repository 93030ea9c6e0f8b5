"""Declare today's source as released: `python -m tests.planning.release`.

It trains each built-in method on a toy corpus, and refuses if the result differs from the stored one while no
version in textgan_bench/planning/released.json has been raised.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from textgan_bench.contract.toy import TEXT, every_sentence
from textgan_bench.contract.trial import Trial
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.plugins.source import is_built_in
from textgan_bench.planning.identity import RELEASED, source_digests

VALUES = Path(__file__).with_name("released_values.json")


def versions(method, released):
    return {part: released[part]["version"] for part in source_digests(method)}


def behaviour(method, settings):
    """The settings used, and the trained model's log-probabilities and logged values."""
    settings = {key: value for key, value in settings.items() if key in method.Settings.model_fields}
    with TemporaryDirectory() as scratch:
        trial = Trial(method, TEXT, Path(scratch), **settings)
        curves = trial.first[1].curves
    values = [
        curve.values[name][-1]
        for curve in curves
        for name in ("nll_validation", "ms_jaccard")
        if name in curve.values
    ]
    if method.can("log_prob"):
        values += trial.log_prob(every_sentence(TEXT)).sum(1).tolist()
    values.append(trial.sample(50).float().mean().item())
    return {
        "settings": trial.job.settings.model_dump(mode="json"),
        "values": [round(one, 5) for one in values],
    }


def is_alike(now, stored):
    return now["values"] == pytest.approx(stored["values"], abs=1e-3)


def main():
    released = json.loads(RELEASED.read_text())
    stored = json.loads(VALUES.read_text()) if VALUES.exists() else {}
    parts, values, changed = {}, {}, []
    for name, method in registry(Method).plugins.items():
        if not is_built_in(method) or method.pretrained_elsewhere:  # such a one counts by its source
            continue
        for part, source in source_digests(method).items():
            parts[part] = {"version": released.get(part, {}).get("version", 1), "source": source}
        before = stored.get(name, {})
        if before.get("versions") != versions(method, parts):
            values[name] = {"versions": versions(method, parts), **behaviour(method, {})}
        elif is_alike(behaviour(method, before["settings"]), before):
            values[name] = before
        else:
            changed.append(name)
    if changed:
        sys.exit(
            f"These train differently: {', '.join(changed)}. Raise the version of what changed in {RELEASED}."
        )
    for path, content in ((RELEASED, parts), (VALUES, values)):
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
