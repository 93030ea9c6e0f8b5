"""Finding a stored run, and loading its model."""

import logging
from pathlib import Path

import torch

from textgan_bench.core.errors import InputError, require_choice, unknown, validated
from textgan_bench.core.method import Method, MethodName
from textgan_bench.core.plugins.registry import checked_class, find, registry
from textgan_bench.core.suite import YAML_SUFFIXES, load_suite
from textgan_bench.results.record import Checkpoint, Record
from textgan_bench.results.selection import select
from textgan_bench.results.store import SAMPLES, DamagedFileError, results_folder
from textgan_bench.results.suites import StoredSuite
from textgan_bench.training.weights import load_method, weights_path

CPU = torch.device("cpu")

log = logging.getLogger(__name__)


def load_model(
    suite: str | Path,
    method: MethodName,
    *,
    seed: int | None = None,
    checkpoint: Checkpoint = "final",
    budget: str | None = None,
    results: str | Path | None = None,
) -> Method:
    """A stored run's trained model, on the CPU and with dropout off. It needs no corpus."""
    model, _ = stored_model(str(suite), method, results_folder(results), budget, seed, checkpoint)
    model.networks().eval()
    return model


def stored_model(
    suite: str, method: MethodName, results: Path, budget: str | None, seed: int | None, checkpoint: str
) -> tuple[Method, Record]:
    """The latest run of a label, id, alias or plugin file, at the highest budget where it has one."""
    require_choice("checkpoint", checkpoint, ("final", "selected"))
    if isinstance(method, str | Path):
        reference = str(method)
        in_file = find(Method, reference) if reference.endswith(".py") else []
    else:
        in_file = [checked_class(Method, method)]
        reference = method.name
    stored = StoredSuite.named(suite, results)
    records = {folder: record for folder, record in stored.records().items() if record.position >= 0}
    if not records:
        raise InputError(
            f"There are no runs of {stored.name} in {results}. Make one with: "
            f"textgan-bench run {suite} --method {reference}"
        )
    label = _label(reference, in_file, list(records.values()), suite)
    folder, record = _run({at: one for at, one in records.items() if one.label == label}, budget, seed)
    if record.source == "samples":
        raise InputError(f"{label} was trained elsewhere. Only its samples are here, in {folder / SAMPLES}.")
    log.info(
        "%s, seed %d: the %s checkpoint at the %s budget.", label, record.seed, checkpoint, record.budget
    )
    return _loaded(_kind(record, in_file, suite), record, weights_path(folder, checkpoint)), record


def _label(reference: str, in_file: list[type[Method]], records: list[Record], suite: str) -> str:
    labels = {record.label for record in records}
    if reference in labels:
        return reference
    registered = registry(Method).get(reference)
    ids = {kind.name for kind in ([registered] if registered else in_file)}
    if not ids:
        raise unknown("method", reference, labels)
    found = labels & ids or {record.label for record in records if record.method in ids}
    if len(found) > 1:
        raise InputError(f"{reference} has several rows: {', '.join(sorted(found))}. Name one of them.")
    if not found:
        raise InputError(
            f"There are no runs of {reference} on {suite}, only of: {', '.join(sorted(labels))}. "
            f"Make one with: textgan-bench run {suite} --method {reference}"
        )
    return found.pop()


def _run(records: dict[Path, Record], budget: str | None, seed: int | None) -> tuple[Path, Record]:
    selection = select(records, budget)
    if not selection:
        label, budgets = next(iter(records.values())).label, {record.budget for record in records.values()}
        raise InputError(f"{label} has no run at the {budget} budget, only at: {', '.join(sorted(budgets))}.")
    series = selection.series[0]
    runs = (series.finished or series.runs) if seed is None else series.runs
    for folder, record in runs.items():
        if seed in (None, record.seed):
            if record.error:
                raise InputError(f"The run of {record.label} with seed {record.seed} failed. {record.error}")
            return folder, record
    seeds = ", ".join(str(record.seed) for record in runs.values())
    raise InputError(
        f"{series.latest.label} has no run with seed {seed} at the {selection.budget} budget, only: {seeds}."
    )


def _kind(record: Record, in_file: list[type[Method]], suite: str) -> type[Method]:
    """Only files that the user names are imported, never one that a stored record points to."""
    if not in_file and (registered := registry(Method).get(record.method)):
        return registered
    if not in_file and Path(suite).suffix.lower() in YAML_SUFFIXES and Path(suite).is_file():
        paths = [entry.method for entry in load_suite(suite).entries if entry.method.endswith(".py")]
        in_file = [kind for path in paths if Path(path).is_file() for kind in find(Method, path)]
    for kind in in_file:
        if kind.name == record.method:
            return kind
    raise InputError(
        f"The method {record.method} is not installed. If it is a plugin, name its file, "
        f"as in --method ./{record.method}.py, or give its class in Python."
    )


def _loaded(kind: type[Method], record: Record, path: Path) -> Method:
    """Settings that the method has dropped since are left out, and new ones take their defaults."""
    values = {key: value for key, value in record.settings.items() if key in kind.Settings.model_fields}
    try:
        return load_method(kind, validated(kind.Settings, values, "Its stored settings"), path, CPU)
    except DamagedFileError as error:
        raise InputError(str(error)) from error
    except (RuntimeError, ValueError, KeyError) as error:
        raise InputError(
            f"{kind.name} has changed since this run, and {path} no longer loads into it. Run it again, "
            f"or go back to the earlier code. {' '.join(str(error).split())[:300]}"
        ) from error
