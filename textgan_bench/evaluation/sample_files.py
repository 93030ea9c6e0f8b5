"""The samples that are stored beside a record, for the report and for raters."""

from collections.abc import Iterable
from pathlib import Path

import torch

from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.core.metric import MetricInputs
from textgan_bench.core.settings import Evaluation
from textgan_bench.results.store import SAMPLES, SKETCHES
from textgan_bench.training.samplers import evaluating

SKETCHES_KEPT = 50


def has_samples(folder: Path, evaluation: Evaluation) -> bool:
    path = folder / SAMPLES
    return path.exists() and path.read_bytes().count(b"\n") == evaluation.samples


def write_samples(folder: Path, inputs: MetricInputs) -> None:
    inputs = inputs.in_words or inputs
    _write_lines(folder / SAMPLES, inputs.dataset.decode(inputs.samples()))


def write_sketches(folder: Path, method: Method, seed: int, device: torch.device) -> None:
    """Both passes of a two-pass method. Any other method has none."""
    if method.can("sample_sketched"):
        with evaluating(method.networks(), seed, device):
            both = method.sample_sketched(SKETCHES_KEPT)
        vocabulary = method.vocabulary
        passes = (
            vocabulary.decode(vocabulary.trimmed(one.cpu().numpy()))
            for one in (both.sketches, both.sentences)
        )
        _write_lines(folder / SKETCHES, map("\t".join, zip(*passes, strict=True)))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    write_atomically(path, "".join(f"{line}\n" for line in lines))
