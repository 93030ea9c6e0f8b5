"""The suite file that tuning ends with."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.suite import YAML_SUFFIXES, Suite, built_in_suites, file_suite
from textgan_bench.planning.experiment import Job
from textgan_bench.results.suites import relative_path


def check_output(path: Path, suite: Suite) -> None:
    """Only a file that tuning wrote, and nobody has edited since, may be replaced."""
    if path.suffix.lower() not in YAML_SUFFIXES:
        raise InputError(f"-o {path}: a suite's file ends in .yaml.")
    if path.stem in (suite.name, *built_in_suites()):
        raise InputError(
            f"-o {path}: it would share results with the suite {path.stem}. Choose another name."
        )
    if path.exists():
        seal, _, rest = (path.read_text("utf-8", "replace") if path.is_file() else "").partition("\n")
        if seal != _seal(rest):
            raise InputError(f"{path} is already there, and is not as tune left it. Name another with -o.")


def _seal(text: str) -> str:
    digest = sha256(text.encode()).hexdigest()[:8]
    return f"# Written by textgan-bench tune, which replaces it unless it is edited ({digest})."


def pinned(job: Job, suite: Suite) -> dict[str, Any]:
    """The settings in the row's own entry, which are what makes it that row."""
    file = Path(inspect.getfile(job.method)).resolve()
    for entry in suite.entries:
        is_its_method = (
            registry(Method).get(entry.method) is job.method or Path(entry.method).resolve() == file
        )
        if is_its_method and (entry.label or job.method.name) == job.label:
            return entry.settings
    return {}


def write_suite(
    path: Path,
    source: str,
    data: Mapping[str, Any],
    suite: Suite,
    budget: str,
    jobs: Sequence[Job],
    keys: Mapping[str, Collection[str]],
    description: str,
) -> None:
    """`source` and `data` are as `load_suite` was given them. `keys` names what was tuned, by method id."""
    data = {key: value for key, value in data.items() if value is not None}
    if source in built_in_suites() or not Path(source).expanduser().is_file():
        extends = source
    elif Path(source).suffix.lower() in YAML_SUFFIXES:
        extends = _seen_from(path, source)
    else:
        extends, key = file_suite(Path(source))
        data = {key: _seen_from(path, source)} | data
    # A section under a method's id reaches its labelled rows too, so each row states every such key.
    settings = {
        job.label: job.settings.model_dump(mode="json", include=set(keys[job.method.name])) for job in jobs
    }
    content = {
        "description": description,
        "extends": extends,
        **({"data": data} if data else {}),
        "version": suite.version,
        "methods": [_entry(job, suite, path) for job in jobs],
        "budgets": {budget: {"settings": {label: values for label, values in settings.items() if values}}},
    }
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
    check_output(path, suite)  # again, since a search takes hours
    write_atomically(path, f"{_seal(text)}\n{text}")


def _entry(job: Job, suite: Suite, path: Path) -> str | dict[str, Any]:
    name = job.method.name
    method = (
        name if registry(Method).get(name) is job.method else _seen_from(path, inspect.getfile(job.method))
    )
    own = {
        "label": job.label != name and job.label,
        "settings": pinned(job, suite),
        "sweep": job.sweep != job.method.sweep and job.sweep,
    }
    return {"method": method} | given if (given := {key: one for key, one in own.items() if one}) else method


def _seen_from(path: Path, target: str) -> str:
    return relative_path(Path(target).expanduser(), path.parent)
