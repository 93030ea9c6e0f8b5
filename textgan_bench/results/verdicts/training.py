"""What a row's training says about the adversarial part of its method."""

from textgan_bench.results import statistics
from textgan_bench.results.columns import DISCRIMINATOR_AUC
from textgan_bench.results.record import Record
from textgan_bench.results.selection import Series

NEAR_CHANCE = 0.6  # an AUC; chance is 0.5


def selected_before_training(series: Series) -> bool:
    """Whether, on every seed, validation data chose the pre-trained model that the method started from."""
    trainings = [record.training for record in series.finished.values()]
    return bool(trainings) and all(
        training.selected_at is not None
        and training.selected_at.step == 0
        and any(curve.pretraining for curve in training.curves)
        for training in trainings
    )


def discriminator_near_chance(series: Series) -> bool:
    """Whether it never told validation sentences from samples. To end at chance is not enough."""
    peaks = [max(values) for record in series.finished.values() if (values := _aucs(record))]
    return bool(peaks) and statistics.mean(peaks) < NEAR_CHANCE


def _aucs(record: Record) -> list[float]:
    values = [value for curve in record.training.curves for value in curve.values.get(DISCRIMINATOR_AUC, ())]
    values += [
        scores[DISCRIMINATOR_AUC].value for scores in record.scores.values() if DISCRIMINATOR_AUC in scores
    ]
    return [value for value in values if value is not None]
