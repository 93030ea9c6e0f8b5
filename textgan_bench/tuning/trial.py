"""One trial of tuning: a run that never meets the test split or the oracle, and is in no table."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pydantic import ValidationError

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.core.metric import Sampler
from textgan_bench.core.score import Score
from textgan_bench.core.task import find_metrics
from textgan_bench.evaluation.scores import compute
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.training.locks import locked
from textgan_bench.training.monitor import DivergedError
from textgan_bench.training.samplers import method_sampler, metric_inputs
from textgan_bench.training.train import trained
from textgan_bench.training.weights import FINAL, load_method, weights_path

Objective = Literal["ms_jaccard", "reverse_ppl", "nll_validation"]

# Only metrics that a collapsed generator cannot win. Each meets validation data in the test split's place.
METRIC_OF: dict[Objective, str] = {
    "ms_jaccard": "ms_jaccard",
    "reverse_ppl": "reverse_ppl",
    "nll_validation": "nll_test",
}
FOLDER = "_tuning"
SEED = 9999  # beyond any table's seeds, or the luck that made a trial win would be reported as well


def for_tuning(experiment: Experiment) -> Experiment:
    """The experiment with no oracle, validation data in the test split's place, and a folder of its own."""
    words = experiment.dataset.words
    dataset = replace(
        experiment.dataset,
        test=experiment.dataset.validation,
        words=words and replace(words, test=words.validation),
    )
    store = replace(experiment.store, results=experiment.store.results / FOLDER)
    return replace(experiment, dataset=dataset, store=store, oracle=None)


def trial_score(job: Job, experiment: Experiment, objective: Objective) -> Score:
    """Of the final checkpoint: the selected one is often the pre-trained start, whatever the settings.

    A failure has no value, and a reason.
    """
    folder, (metric,) = experiment.folder(job), find_metrics([METRIC_OF[objective]])
    path = folder / f"{objective}.json"
    signed = metric.signature(metric_inputs(Sampler.of(experiment.dataset.validation), experiment))
    with locked(folder), experiment.running():
        with suppress(FileNotFoundError, ValidationError):
            if (stored := Score.model_validate_json(path.read_bytes())).signature == signed:
                return stored
        try:
            trained(job, experiment)
            method = load_method(job.method, job.settings, weights_path(folder, FINAL), experiment.device)
            inputs = metric_inputs(
                method_sampler(method, job.seed, experiment.device, experiment.dataset, frozen=True),
                experiment,
            )
            score = compute([metric], inputs)[metric.name]
        except InputError, OSError:
            raise
        except Exception as error:
            score = Score(value=None, signature=signed, reason=f"{type(error).__name__}: {error}")
            if not isinstance(error, DivergedError):  # a lack of memory, say, may pass, so it is not stored
                return score
        write_atomically(path, score.model_dump_json())
    return score
