"""Checking a plugin of any kind."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

from textgan_bench.contract import method_clauses, metric_clauses, task_clauses
from textgan_bench.contract.outcomes import Outcome
from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.method import Method
from textgan_bench.core.metric import Metric
from textgan_bench.core.plugins.base import Plugin
from textgan_bench.core.plugins.registry import in_file, registry
from textgan_bench.core.task import Task

CONTRACTS: dict[type[Plugin], Callable[[Any], Iterator[Outcome]]] = {
    Method: method_clauses.outcomes,
    Task: task_clauses.outcomes,
    Metric: metric_clauses.outcomes,
}


def find_any(reference: str) -> list[type[Plugin]]:
    """Every plugin with this id, or in this .py file."""
    if reference.endswith(".py"):
        if found := [plugin for kind in CONTRACTS for plugin in in_file(kind, reference)]:
            return found
        raise InputError(f"{reference} holds no method, task or metric: a subclass of one, with a `name`.")
    if found := [plugin for kind in CONTRACTS if (plugin := registry(kind).get(reference))]:
        return found
    raise unknown("plugin", reference, (name for kind in CONTRACTS for name in registry(kind).plugins))


def check_plugin(plugin: type[Plugin]) -> Iterator[Outcome]:
    """Each clause's outcome, without the progress bars and notes of dozens of tiny runs."""
    notes = logging.getLogger("textgan_bench")
    level = notes.level
    notes.setLevel(logging.WARNING)
    try:
        yield from next(outcomes for kind, outcomes in CONTRACTS.items() if issubclass(plugin, kind))(plugin)
    finally:
        notes.setLevel(level)
