"""Scoring saved weights. A stored score is kept as long as its signature holds."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import NoReturn

from textgan_bench.core.files import write_atomically
from textgan_bench.core.score import Frontier, Score
from textgan_bench.evaluation.frontier import frontier_signature, measure_frontier
from textgan_bench.evaluation.sample_files import has_samples, write_samples, write_true_samples
from textgan_bench.evaluation.scores import compute, signature
from textgan_bench.metrics.evidence import Evidence, Writer
from textgan_bench.metrics.registry import METRICS, OUTPUT_RATES, get_metric
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.record import Checkpoint, Record
from textgan_bench.results.store import SAMPLES
from textgan_bench.training.models import held_out_writer, method_writer
from textgan_bench.training.weights import BALANCED, FINAL, SELECTED, load_method, weights_path

CONSERVATIVE_TEMPERATURE = 2 / 3
CHECKPOINTS: tuple[Checkpoint, ...] = ("final", "selected")
DRAFT = "scoring.json"  # the record so far, while scoring takes long
DRAFT_SECONDS = 10.0

# Scores that are sums of others at a checkpoint chosen on validation data.
AT_BEST = {"nll_test_best": (SELECTED, ["nll_test"]), "nll_sum_best": (BALANCED, ["nll_oracle", "nll_test"])}
FROM_TRAINING = ("parameters", "seconds_per_epoch", "train_seconds")


def columns(experiment: Experiment) -> list[str]:
    rates = OUTPUT_RATES if experiment.dataset.vocabulary.has_end else ()
    return [get_metric(id).id for id in dict.fromkeys([*experiment.suite.metrics, *rates])]


class Sitting:
    """One set of weights and all that is known of it, so that equal checkpoints are measured once."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.known: dict[str, Score] = {}  # by signature
        self.frontier: Frontier | None = None

    def remember(self, scores: dict[str, Score], frontier: Frontier | None = None) -> None:
        self.known |= {score.signature: score for score in scores.values()}
        self.frontier = self.frontier or frontier

    def scores(self, ids: Iterable[str], temperature: float = 1.0) -> dict[str, Score]:
        evidence = replace(self.evidence, temperature=temperature)
        signatures = {id: signature(id, evidence) for id in ids if METRICS[id].computed}
        self.remember(
            compute([id for id, signed in signatures.items() if signed not in self.known], evidence)
        )
        return {id: self.known[signed] for id, signed in signatures.items()}

    def summed(self, id: str) -> Score:
        ids, signed = AT_BEST[id][1], _summed_signature(id, self.evidence)
        if signed not in self.known:
            parts = self.scores(ids).values()
            reason = next((part.reason for part in parts if part.value is None), None)
            value = None if reason else sum(part.value or 0 for part in parts)
            self.known[signed] = Score(value=value, signature=signed, reason=reason)
        return self.known[signed]

    def measured_frontier(self) -> Frontier | None:
        if not self.frontier or self.frontier.signature != frontier_signature(self.evidence):
            self.frontier = measure_frontier(self.evidence)
        return self.frontier


def is_scored(record: Record, job: Job, experiment: Experiment) -> bool:
    """Whether the record holds all that the suite asks for now. It takes no model and no GPU."""
    if record.error or not record.scores or not has_samples(experiment.folder(job), experiment):
        return False
    # Signatures depend on what a writer can do, and never call it.
    writer = Writer(_never, _never if job.method.can("log_prob") else None)
    oracle = None if experiment.dataset.vocabulary.has_end else Writer(_never, _never)
    evidence = Evidence(writer, experiment.dataset, experiment.evaluation, oracle)
    cooler = replace(evidence, temperature=CONSERVATIVE_TEMPERATURE)
    for checkpoint in CHECKPOINTS:
        scores, starred = record.scores.get(checkpoint, {}), record.conservative_scores.get(checkpoint, {})
        for id in columns(experiment):
            found: list[tuple[Score | Frontier | None, str]] = []
            if METRICS[id].computed or id in FROM_TRAINING:
                found.append((scores.get(id), signature(id, evidence)))
            if METRICS[id].computed and job.method.conservative:
                found.append((starred.get(id), signature(id, cooler)))
            if id in AT_BEST:
                found.append((scores.get(id), _summed_signature(id, evidence)))
            if id == "frontier_gain" and (writer.log_prob or not oracle):  # the oracle's needs likelihoods
                found.append((record.frontiers.get(checkpoint), frontier_signature(evidence)))
            if any(stored is None or stored.signature != signed for stored, signed in found):
                return False
    return True


def _never(*_: object) -> NoReturn:
    raise AssertionError("A signature must not run the model.")


def _summed_signature(id: str, evidence: Evidence) -> str:
    return f"{id}|{'+'.join(signature(part, evidence) for part in AT_BEST[id][1])}"


def forget_scores(record: Record, folder: Path) -> None:
    record.scores, record.conservative_scores, record.frontiers, record.scoring_seconds = {}, {}, {}, 0.0
    (folder / SAMPLES).unlink(missing_ok=True)


def score_run(record: Record, job: Job, experiment: Experiment) -> None:
    """Bring the record's scores up to date with the suite, and write the samples beside it."""
    folder, began = experiment.folder(job), perf_counter()
    with suppress(OSError, ValueError):
        draft = Record.model_validate_json((folder / DRAFT).read_bytes())
        if draft.training == record.training:
            record.scores, record.conservative_scores = draft.scores, draft.conservative_scores
            record.frontiers, record.scoring_seconds = draft.frontiers, draft.scoring_seconds

    def keep_draft() -> None:
        nonlocal began
        if (seconds := perf_counter() - began) >= DRAFT_SECONDS:
            record.scoring_seconds, began = record.scoring_seconds + seconds, began + seconds
            write_atomically(folder / DRAFT, record.model_dump_json())

    by_content: dict[bytes, Sitting] = {}
    sittings = {}
    for checkpoint in (FINAL, SELECTED, BALANCED):
        path = weights_path(folder, checkpoint)
        if checkpoint == BALANCED and not experiment.oracle:
            path = weights_path(folder, FINAL)
        method = load_method(job.method, job.settings, path, experiment.device)
        sitting = Sitting(
            experiment.evidence(method_writer(method, job.seed, experiment.device, remember=True))
        )
        sittings[checkpoint] = by_content.setdefault(path.read_bytes(), sitting)
        if checkpoint == FINAL and not has_samples(folder, experiment):
            write_samples(folder, method, sitting.evidence, job, experiment)
    _fill(record, sittings, job.method.conservative, measured=keep_draft)
    for id in record.metrics:
        if id in FROM_TRAINING:
            value = getattr(record.training, id)
            signed = signature(id, sittings[FINAL].evidence)
            for scores in (*record.scores.values(), *record.conservative_scores.values()):
                scores[id] = Score(
                    value=value, signature=signed, reason="no steps" if value is None else None
                )
    record.scoring_seconds += perf_counter() - began


def score_truth(record: Record, folder: Path, experiment: Experiment) -> None:
    """The same for the row that a table starts with: the oracle, or held-out text."""
    sitting = Sitting(experiment.evidence(experiment.oracle or held_out_writer(experiment.dataset)))
    _fill(
        record,
        dict.fromkeys((FINAL, SELECTED, BALANCED), sitting),
        False,
        sweep=experiment.oracle is not None,
    )
    if not has_samples(folder, experiment):
        write_true_samples(folder, sitting.evidence)


def _fill(
    record: Record,
    sittings: dict[str, Sitting],
    conservative: bool,
    sweep: bool = True,
    measured: Callable[[], None] = lambda: None,
) -> None:
    for checkpoint in CHECKPOINTS:
        stored = record.scores.setdefault(checkpoint, {})
        sittings[checkpoint].remember(stored, record.frontiers.get(checkpoint))
        sittings[checkpoint].remember(record.conservative_scores.get(checkpoint, {}))
        for id in stored.keys() & AT_BEST:
            sittings[AT_BEST[id][0]].remember({id: stored[id]})
    for checkpoint in CHECKPOINTS:
        sitting = sittings[checkpoint]
        record.scores[checkpoint] |= sitting.scores(record.metrics)
        measured()
        if conservative:
            record.conservative_scores[checkpoint] = sitting.scores(record.metrics, CONSERVATIVE_TEMPERATURE)
            measured()
        if sweep and "frontier_gain" in record.metrics:
            record.frontiers.pop(checkpoint, None)
            if frontier := sitting.measured_frontier():
                record.frontiers[checkpoint] = frontier
            measured()
    for id in record.metrics:
        if id in AT_BEST:
            for scores in record.scores.values():
                scores[id] = sittings[AT_BEST[id][0]].summed(id)
