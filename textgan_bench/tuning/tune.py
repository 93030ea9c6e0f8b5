"""Equal tuning: the same number of trials, and the same objective, for every row of a suite."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from textgan_bench.core.errors import InputError, require_choice, require_extra
from textgan_bench.core.method import Method, MethodName
from textgan_bench.core.plugins.live_code import has_file
from textgan_bench.core.plugins.registry import references, registry
from textgan_bench.core.settings import BUDGETS, Budget
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import find_metrics
from textgan_bench.nn.device import choose_device, is_plain
from textgan_bench.planning.experiment import Experiment, Job, default_budget
from textgan_bench.planning.plan import plan
from textgan_bench.planning.request import Request
from textgan_bench.results.store import results_folder
from textgan_bench.results.suites import StoredSuite
from textgan_bench.tuning.search import Space, Trial, changed, search
from textgan_bench.tuning.stages import first_stage
from textgan_bench.tuning.suite_file import check_output, pinned, write_suite
from textgan_bench.tuning.trial import METRIC_OF, SEED, Objective, for_tuning, trial_score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuned:
    first: Trial
    best: Trial | None  # None if every trial failed
    keys: tuple[str, ...]  # what was searched, or taken over from the row that it starts from

    @property
    def job(self) -> Job:
        return (self.best or self.first).job

    @property
    def values(self) -> dict[str, Any]:
        return {key: getattr(self.job.settings, key) for key in self.keys}


@dataclass(frozen=True)
class Tuning:
    rows: list[Tuned]
    objective: Objective
    budget: Budget
    file: Path


def tune(
    suite: str | Path,
    trials: int,
    methods: MethodName | Sequence[MethodName] = (),
    *,
    objective: Objective | None = None,
    output: str | Path | None = None,
    budget: Budget | None = None,
    device: str | None = None,
    eager: bool = False,
    plain: bool = False,
    results: str | Path | None = None,
    data_dir: str | Path | None = None,
    **data: str | int | None,
) -> Tuning:
    """Search, then write the suite file. `data` overrides keys of the suite's data section."""
    require_extra("Tuning", "tune", ("optuna",))
    if trials < 1:
        raise InputError(f"The number of trials cannot be {trials}; it is at least 1.")
    require_choice("objective", objective or "ms_jaccard", METRIC_OF)
    require_choice("budget", budget or "quick", BUDGETS)
    named = references(Method, methods)
    if any(isinstance(one, type) and not has_file(one) for one in named):
        raise InputError("Tuning writes a suite that names each method's file. Put the class in a file.")
    loaded, chosen = load_suite(suite, **data), choose_device(device)
    budget = budget or default_budget(chosen)
    output = Path(output or f"{Path(loaded.name).stem}-tuned.yaml")
    check_output(output, loaded)
    store = StoredSuite.of(loaded, results_folder(results))
    plain = plain or is_plain()
    request = Request(
        loaded,
        budget,
        store,
        named,
        seeds=1,
        eager=eager,
        plain=plain,
        data_dir=Path(data_dir) if data_dir else None,
    )
    jobs = [replace(job, seed=SEED) for job in request.jobs]
    experiment = for_tuning(request.experiment(chosen))
    objective = _objective(objective, jobs, experiment.dataset.vocabulary.has_end)
    starts = _starts(jobs, experiment)
    log.info(
        "%s on %s at the %s budget, by %s on validation data. Methods: %d. Trials for each: %d.",
        *(loaded.name, chosen, budget, objective, len(starts), trials),
    )
    rows = sorted(_search_all(starts, experiment, trials, objective), key=lambda row: row.job.position)
    keys: dict[str, set[str]] = {}
    for row in rows:
        keys.setdefault(row.job.method.name, set()).update(row.keys)
    description = f"{loaded.name}, tuned by {objective} with --trials {trials} --budget {budget}."
    write_suite(output, str(suite), data, loaded, budget, [row.job for row in rows], keys, description)
    return Tuning(rows, objective, budget, output)


def _objective(wanted: Objective | None, jobs: list[Job], has_end: bool) -> Objective:
    """One that every row has. Synthetic samples share next to no 4-gram with any split: no MS-Jaccard."""
    without = [job.label for job in jobs if not job.method.can("log_prob")]
    if wanted == "nll_validation" and without:
        raise InputError(f"{without[0]} has no likelihood, so nll_validation cannot be the objective.")
    if wanted == "ms_jaccard" and not has_end:
        raise InputError("On the synthetic test ms_jaccard is 0 for most models. Choose another objective.")
    return wanted or ("ms_jaccard" if has_end else "reverse_ppl" if without else "nll_validation")


def _starts(jobs: list[Job], experiment: Experiment) -> list[tuple[Job, Job | None]]:
    """Each row with the row that it starts from, which comes earlier and joins even if it was not named."""
    rows = {job.label: job for job in jobs}
    found: dict[str, tuple[Job, Job | None]] = {}

    def visit(job: Job) -> None:
        if job.label in found:
            return
        stage, start = first_stage(job, experiment), None
        if stage and registry(Method).get(stage.label) is stage.method:
            row = (
                rows.get(stage.label) or plan(experiment.suite, experiment.budget, [stage.label], seeds=1)[0]
            )
            if (row.method, row.settings) == (stage.method, stage.settings):
                start = replace(row, seed=SEED)
                visit(start)
        found[job.label] = job, start

    for job in jobs:
        visit(job)
    return list(found.values())


def _search_all(
    starts: list[tuple[Job, Job | None]], experiment: Experiment, trials: int, objective: Objective
) -> list[Tuned]:
    # What decides the start stays fixed, so that a GAN begins as the very model that it is compared with.
    spaces = [
        Space(
            job,
            fixed={*pinned(job, experiment.suite), *(start.method.Settings.model_fields if start else ())},
        )
        for job, start in starts
    ]
    score = partial(trial_score, experiment=experiment, objective=objective)
    higher_is_better = find_metrics([METRIC_OF[objective]])[0].better == "higher"
    done: dict[str, Tuned] = {}
    for (job, start), space in zip(starts, spaces, strict=True):
        inherited = done[start.label].values if start else {}
        inherited = {
            key: value for key, value in inherited.items() if key in job.method.Settings.model_fields
        }
        if not space.options:
            log.info("%s has nothing to search, and keeps its defaults.", job.label)
        first, best = search(changed(job, inherited), space, trials, score, higher_is_better)
        done[job.label] = Tuned(first, best, (*space.options, *inherited))
        if start and best and (before := done[start.label].best):
            gain = (best.score.value or 0) - (before.score.value or 0)
            if (gain if higher_is_better else -gain) <= 0:
                log.info("No trial of %s beat %s, which it starts from.", job.label, start.label)
    return list(done.values())
