"""The samples that are stored beside a record, for the report and for raters."""

from collections.abc import Iterable
from pathlib import Path

from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.store import SAMPLES, SKETCHES
from textgan_bench.training.models import evaluating

SKETCHES_KEPT = 50


def has_samples(folder: Path, experiment: Experiment) -> bool:
    path = folder / SAMPLES
    return path.exists() and path.read_bytes().count(b"\n") == experiment.evaluation.samples


def write_samples(folder: Path, method: Method, evidence: Evidence, job: Job, experiment: Experiment) -> None:
    vocabulary = method.vocabulary
    if method.can("sample_sketched"):
        with evaluating(method.networks(), job.seed, experiment.device):
            both = method.sample_sketched(SKETCHES_KEPT)
        passes = (
            vocabulary.decode(vocabulary.trimmed(one.cpu().numpy()))
            for one in (both.sketches, both.sentences)
        )
        write_atomically(folder / SKETCHES, _lines(map("\t".join, zip(*passes, strict=True))))
    samples = evidence.writer.sample(evidence.evaluation.samples, 1.0)
    write_atomically(folder / SAMPLES, _lines(vocabulary.decode(samples)))


def write_true_samples(folder: Path, evidence: Evidence) -> None:
    """The oracle's, or held-out text with its rare words."""
    samples = evidence.writer.sample(evidence.evaluation.samples, 1.0)
    lexicon, separator = evidence.dataset.lexicon, evidence.dataset.vocabulary.separator
    write_atomically(folder / SAMPLES, _lines(separator.join(lexicon[id] for id in row) for row in samples))


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
