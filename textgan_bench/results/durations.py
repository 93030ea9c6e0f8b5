"""How long stored runs took, for saying how long others will."""

from textgan_bench.results.record import Record


def own_seconds(record: Record) -> float:
    """Without the stages, which are runs of their own, and with a shared GPU's time divided up."""
    training = record.training
    stages = max((max(curve.seconds, default=0) for curve in training.curves if curve.pretraining), default=0)
    seconds = training.train_seconds - stages + training.evaluation_seconds + record.scoring_seconds
    return seconds / (training.shared_by if record.device.startswith("cuda") else 1)


def roughly(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(5, 5 * round(seconds / 5))} seconds"
