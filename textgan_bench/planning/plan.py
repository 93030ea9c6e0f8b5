"""From a suite and the user's choices to a list of runs, each with its resolved settings."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from textgan_bench.core.errors import InputError, unknown, validated
from textgan_bench.core.method import Method, Sweep
from textgan_bench.core.plugins.registry import find, registry
from textgan_bench.core.settings import Budget, GeneratorSettings, PretrainingSettings, Settings
from textgan_bench.core.suite import EVERY_METHOD, Entry, Suite
from textgan_bench.core.yaml_files import parse_yaml
from textgan_bench.planning.experiment import Job

RESERVED_LABELS = (EVERY_METHOD, "oracle", "real")
# Shared settings that no method may have its own value of. The others may be tuned for each.
SIZES = ("width", "batch_size", "pretrain_epochs", "pretrain_steps")

Sections = Mapping[str, Mapping[str, Any]]  # settings by method id, label or "all"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    label: str
    method: type[Method]
    settings: Mapping[str, Any]  # from its entry in the suite
    option: str | None = field(default=None, compare=False)  # what --method takes for it
    sweep: Sweep | None = None  # from its entry, in place of its method's

    @property
    def names(self) -> list[str]:
        """The names that its settings may be given under. A later one overrides an earlier one."""
        return list(dict.fromkeys([*self.method.aliases, self.method.name, self.label]))

    def values_in(self, sections: Sections) -> dict[str, Any]:
        fields = self.method.Settings.model_fields
        values = {key: value for key, value in sections.get(EVERY_METHOD, {}).items() if key in fields}
        for name in self.names:
            values |= sections.get(name, {})
        return values


def parse_overrides(assignments: Sequence[str]) -> dict[str, Any]:
    """METHOD.KEY=VALUE, as typed after --set."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        target, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not text:
            raise InputError(f"--set {assignment}: write METHOD.KEY=VALUE, such as seqgan.rollouts=8.")
        value = parse_yaml(text, f"--set {target}")
        if target in overrides and overrides[target] != value:
            raise InputError(f"--set gives {target} two values. Give it once.")
        overrides[target] = value
    return overrides


def plan(
    suite: Suite,
    budget: Budget,
    methods: Sequence[str | type[Method]] = (),
    seeds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> list[Job]:
    """The jobs, by seed, so that a first whole table comes early. `overrides` maps METHOD.KEY to a value."""
    if seeds is not None and seeds < 1:
        raise InputError(f"The number of seeds cannot be {seeds}; it is at least 1.")
    rows = _rows(suite, methods)
    asked = _sections(overrides or {})
    _refuse_unknown(asked, rows, "--set, for the methods of this run")
    known = [*rows, *(Row(name, method, {}) for name, method in registry(Method).plugins.items())]
    listed = [entry.label or entry.method for entry in suite.entries]
    inherited = [entry for file in suite.files for entry in file.methods or ()]
    # The settings of a plugin that is not loaded just now cannot be told from a typo.
    if not registry(Method).broken and not any(entry.method.endswith(".py") for entry in inherited):
        labels = {entry.label or entry.method for entry in inherited}
        for layer in suite.layers(budget):
            sections = {name: values for name, values in layer.settings.items() if name not in labels}
            _refuse_unknown(sections, known, f"Suite {suite.name}, settings")

    order = list(dict.fromkeys([*listed, *registry(Method).plugins, *(row.label for row in rows)]))
    jobs = []
    for row in rows:
        kind, where = row.method.Settings, f"Settings of {row.label}"
        values = kind.for_budget(budget)
        for layer in suite.layers(budget):
            values |= row.values_in(layer.settings)
        values |= row.settings
        settings = validated(kind, values | row.values_in(asked), where)
        before, after = (
            validated(kind, values, where).model_dump(mode="json"),
            settings.model_dump(mode="json"),
        )
        changed = tuple((key, value) for key, value in after.items() if value != before[key])
        shared = _shared_settings(
            row, settings, budget, [*(one.settings for one in suite.layers(budget)), asked]
        )
        sweep = row.method.sweep if row.sweep is None else row.sweep
        if problem := row.method.sweep_problem(sweep):
            raise InputError(f"The sweep of {row.label} {problem}.")
        for seed in range(seeds or suite.seeds(budget)):
            place = order.index(row.label)
            jobs.append(Job(row.label, row.method, settings, seed, place, changed, shared, row.option, sweep))
    return sorted(jobs, key=lambda job: job.seed)


def _shared_settings(row: Row, settings: Settings, budget: Budget, layers: list[Sections]) -> dict[str, Any]:
    """The shared settings that the suite and --set give this row, ignoring its method's own defaults."""
    if not isinstance(settings, GeneratorSettings):
        return {}
    keys = PretrainingSettings.model_fields.keys() & type(settings).model_fields.keys()
    values = PretrainingSettings.for_budget(budget)
    for sections in layers:
        values |= {key: value for key, value in sections.get(EVERY_METHOD, {}).items() if key in keys}
    stated = {key for sections in layers for key in row.values_in(sections)} | row.settings.keys()
    values |= {key: getattr(settings, key) for key in keys if key in SIZES and key in stated}
    return validated(PretrainingSettings, values, f"Settings of {row.label}").model_dump(include=keys)


def every_method() -> list[str]:
    """What `all` stands for. It downloads nothing, and is the same on every machine."""
    methods = registry(Method).plugins
    for name in (left_out := [name for name, method in methods.items() if method.pretrained_elsewhere]):
        log.info("`all` leaves out %s, which needs a pretrained model. Name it to include it.", name)
    return [name for name in methods if name not in left_out]


def _rows(suite: Suite, methods: Sequence[str | type[Method]]) -> list[Row]:
    by_label = {entry.label or entry.method: entry for entry in suite.entries}

    def rows_of(name: Entry | str | type[Method]) -> list[Row]:
        if isinstance(name, type):
            return [Row(name.name, name, {})]
        entry = name if isinstance(name, Entry) else by_label.get(name, Entry(method=name))
        if not entry.method.endswith(".py") and not registry(Method).get(entry.method):
            raise unknown("method", entry.method, {*registry(Method).plugins, *by_label} - {entry.method})
        return [
            Row(entry.label or one.name, one, entry.settings, entry.label or entry.method, entry.sweep)
            for one in find(Method, entry.method)
        ]

    names = [one for name in methods for one in (every_method() if name == EVERY_METHOD else [name])]
    rows: dict[str, Row] = {}
    for name in names or suite.entries:
        for row in rows_of(name):
            if row.label in RESERVED_LABELS:
                raise InputError(f"{row.label!r} cannot name a method: the harness uses that word itself.")
            if rows.setdefault(row.label, row) != row:
                raise InputError(f"Two rows are labelled {row.label!r}. Give each its own label.")
    if not rows:
        raise InputError(f"The suite {suite.name} lists no methods. Add some, or name one with --method.")
    return list(rows.values())


def _sections(overrides: Mapping[str, Any]) -> Sections:
    sections: dict[str, dict[str, Any]] = {}
    for target, value in overrides.items():
        name, _, key = target.rpartition(".")
        if not name:
            raise InputError(f"--set {target}: name the method too, as in mle.{key} or {EVERY_METHOD}.{key}.")
        sections.setdefault(name, {})[key] = value
    return sections


def _refuse_unknown(sections: Sections, rows: Sequence[Row], where: str) -> None:
    names = {EVERY_METHOD, *(name for row in rows for name in row.names)}
    keys = {key for row in rows for key in row.method.Settings.model_fields}
    for name in sections.keys() - names:
        raise InputError(f"{where}: {unknown('method', name, names)}")
    for key in sections.get(EVERY_METHOD, {}).keys() - keys:
        raise InputError(f"{where}: {unknown('key', key, keys)}")
