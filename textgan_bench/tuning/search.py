"""One row's search for settings.

The study is never stored. Its sampler is seeded and each trial's score is kept beside its weights, so the
same command replays the finished trials in a moment, and edited code or data never meets a stale one.
"""

import logging
import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from textgan_bench.core.errors import InputError, unknown, validated
from textgan_bench.core.method import Method, Range
from textgan_bench.core.score import Score
from textgan_bench.planning.experiment import Job

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

RANDOM_TRIALS = 5  # before the sampler follows the scores; fixed, so that a longer search extends a shorter

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    number: int
    job: Job
    score: Score


def changed(job: Job, values: dict[str, Any]) -> Job:
    where = f"Settings of {job.label}, from a search space"
    return replace(job, settings=validated(job.method.Settings, dict(job.settings) | values, where))


class Space:
    """A method's `search_space`, less the keys that must stay as they are."""

    def __init__(self, job: Job, fixed: Collection[str] = ()) -> None:
        self.options = {key: option for key, option in job.method.search_space.items() if key not in fixed}
        self.distributions = {key: _distribution(job.method, key) for key in self.options}
        for key, option in self.options.items():
            for value in option[:2] if isinstance(option, Range) else option:
                changed(job, {key: value})

    def values(self, drawn: dict[str, Any]) -> dict[str, Any]:
        return {
            key: drawn[key] if isinstance(option, Range) else option[drawn[key]]
            for key, option in self.options.items()
        }

    def drawn(self, values: dict[str, Any]) -> dict[str, Any]:
        """The inverse of `values`."""
        return {
            key: values[key] if isinstance(option, Range) else option.index(values[key])
            for key, option in self.options.items()
        }


def _distribution(method: type[Method], key: str) -> BaseDistribution:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    where, option = f"The search space of {method.name}", method.search_space[key]
    if key not in method.Settings.model_fields:
        raise InputError(f"{where}: {unknown('key', key, method.Settings.model_fields)}")
    try:
        if isinstance(option, Range):
            if isinstance(option.low, int) and isinstance(option.high, int):
                return IntDistribution(option.low, option.high, log=option.log)
            return FloatDistribution(option.low, option.high, log=option.log)
        if isinstance(option, list):  # by index, since Optuna takes only scalars as choices
            return CategoricalDistribution(range(len(option)))
    except ValueError as error:
        raise InputError(f"{where}, {key}: {error}") from None
    raise InputError(f"{where}, {key}: give a Range or a list of choices.")


def search(
    job: Job, space: Space, trials: int, score: Callable[[Job], Score], higher_is_better: bool
) -> tuple[Trial, Trial | None]:
    """Trial 0, which is the job as it stands, and the earliest of the best. None if every one failed."""
    import optuna  # an extra, which `tune` has asked for by now

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=RANDOM_TRIALS))

    def cost(trial: Trial) -> float:
        value = trial.score.value
        return math.inf if value is None else -value if higher_is_better else value

    def tried(number: int, values: dict[str, Any]) -> Trial:
        try:
            candidate = changed(job, values)
        except InputError as error:  # values that are each allowed, but not together
            trial = Trial(number, job, Score(value=None, signature="", reason=str(error)))
        else:
            trial = Trial(number, candidate, score(candidate))
        outcome = f"failed. {trial.score.reason}" if trial.score.value is None else f"{trial.score.value:.6g}"
        log.info("%s, trial %d (%s): %s", job.label, number, shown(values) or "defaults", outcome)
        return trial

    done = [tried(0, {})]
    with suppress(ValueError, TypeError):  # the defaults may lie outside the space
        drawn = space.drawn(dict(job.settings))
        study.add_trial(
            optuna.trial.create_trial(params=drawn, distributions=space.distributions, value=cost(done[0]))
        )
    for number in range(1, trials if space.options else 1):
        asked = study.ask(space.distributions)
        done.append(tried(number, space.values(asked.params)))
        study.tell(asked, cost(done[-1]))
    best = min(done, key=cost)
    if len(done) > 1 and best.score.value is not None and len({cost(trial) for trial in done}) == 1:
        log.warning("Every trial of %s scored the same. Try a longer budget or another objective.", job.label)
    return done[0], None if best.score.value is None else best


def shown(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={value:.3g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in values.items()
    )
