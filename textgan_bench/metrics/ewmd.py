"""Estimated Word Mover's Distance (Lu et al., 2019), as far as the authors' code defines it."""

from dataclasses import replace

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import Exam, Measured, Recipe, UndefinedError, evenly, remembered

FEWEST = 4  # on each side: two to train the critic, and two for a spread
LONGEST = 128  # tokens that the critic reads, or one stray line would set the cost of all


def recipe(id: str, evidence: Evidence) -> Recipe:
    return {"steps": evidence.evaluation.critic_steps, "n": evidence.evaluation.samples}


def measure(id: str, exam: Exam) -> Measured:
    split = exam.test if id == "ewmd_test" else exam.train
    n, steps, device = exam.evaluation.samples, exam.evaluation.critic_steps, exam.evidence.device
    samples = exam.written(at_least=FEWEST)
    if len(split) < 2 * FEWEST:
        raise UndefinedError(f"needs at least {2 * FEWEST} real sentences")
    value, spread = _estimate(evenly(split, n), samples, exam.dataset.vocabulary, steps, device)
    floor, floor_spread = _floor(exam.dataset, split, n, steps, device)
    details = {"spread": spread, "floor": floor, "floor_spread": floor_spread, "samples": len(samples)}
    return Measured(value, details)


@remembered
def _floor(dataset: Dataset, split: Sentences, n: int, steps: int, device: str) -> tuple[float, float]:
    """The same estimate between two random halves of the real text."""
    real = split[np.random.default_rng(0).permutation(len(split))[: 2 * n]]
    return _estimate(real[0::2], real[1::2], dataset.vocabulary, steps, device)


def _estimate(
    real: Sentences, generated: Sentences, vocabulary: Vocabulary, steps: int, device: str
) -> tuple[float, float]:
    from textgan_bench.metrics.critic import critic_gap

    view = replace(vocabulary, max_length=min(vocabulary.max_length, LONGEST))
    return critic_gap(view.padded(real), view.padded(generated), view.pad + 1, steps, device)
