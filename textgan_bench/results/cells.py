"""One label's scores, pooled over its seeds."""

from dataclasses import dataclass, field
from math import isfinite

from textgan_bench.core.score import Frontier, Score
from textgan_bench.results import statistics
from textgan_bench.results.columns import Columns
from textgan_bench.results.record import Checkpoint, Record
from textgan_bench.results.selection import Selection, Series


@dataclass
class Cell:
    mean: float | None = None
    margin: float | None = None  # half the width of the 95% interval
    values: dict[int, float] = field(default_factory=dict)  # by seed
    scores: dict[int, Score] = field(default_factory=dict)  # the same, each with its own details
    signature: str = ""
    reason: str | None = None  # why there is no value, for some seeds or for all
    details: dict[str, float] = field(default_factory=dict)
    estimated: bool = False
    bound: bool = False  # whether the true value is at most this one
    p_value: float | None = None  # against the baseline, corrected for the number of rows tested
    verdict: int = 0  # its mark: 1 for better than the baseline, -1 for worse


def frontier_of(record: Record, checkpoint: Checkpoint) -> Frontier | None:
    return record.frontiers.get(_stored(record, checkpoint))


def seed_frontiers(series: Series, checkpoint: Checkpoint) -> list[Frontier]:
    """The curves that were measured like the latest one."""
    found = [frontier for record in series.newest_first if (frontier := frontier_of(record, checkpoint))]
    return [
        one
        for one in found
        if (one.signature, one.temperatures) == (found[0].signature, found[0].temperatures)
    ]


def _stored(record: Record, checkpoint: Checkpoint) -> Checkpoint:
    """The oracle and real text are not trained, so one set of scores stands for both checkpoints."""
    return "final" if record.position < 0 and checkpoint not in record.scores else checkpoint


def stored_cells(series: Series, checkpoint: Checkpoint, columns: Columns, starred: bool) -> dict[str, Cell]:
    by_metric: dict[str, dict[int, Score]] = {}
    for record in series.newest_first:
        scores = record.conservative_scores if starred else record.scores
        for metric, score in scores.get(_stored(record, checkpoint), {}).items():
            by_metric.setdefault(metric, {})[record.seed] = score
    cells = {metric: _pool(scores) for metric, scores in by_metric.items()}
    for metric, cell in cells.items():
        if "likelihood" in (needs := columns[metric].needs):
            # A bound on the likelihood bounds only what is a plain sum of it.
            cell.bound = (
                series.latest.likelihood == "bound"
                and "samples" not in needs
                and columns[metric].better == "lower"
            )
            cell.estimated = series.latest.likelihood in ("estimated", "bound") and not cell.bound
        if len(by_metric[metric]) < len(series.finished):
            cell.reason = cell.reason or "it was not scored"
    return cells


def _pool(scores: dict[int, Score]) -> Cell:
    """Pool the seeds whose signature is that of the first with a value."""
    cell = Cell()
    details: dict[str, list[float]] = {}
    for seed, score in scores.items():
        if score.value is None or not isfinite(score.value):
            cell.reason = cell.reason or score.reason or "the score is not finite"
        elif cell.values and score.signature != cell.signature:
            cell.reason = cell.reason or "it was scored with another signature"
        else:
            cell.values[seed], cell.signature = score.value, score.signature
            cell.scores[seed] = score
            for name, value in score.details.items():
                details.setdefault(name, []).append(value)
    if values := list(cell.values.values()):
        cell.mean, cell.margin = statistics.mean(values), statistics.margin(values)
        cell.details = {name: statistics.mean(values) for name, values in details.items()}
    return cell


def gain_cell(
    series: Series, selection: Selection, checkpoint: Checkpoint, against: Checkpoint = "selected"
) -> Cell:
    """The frontier gain over the baseline's run with the same seed, at its checkpoint `against`."""
    from textgan_bench.results.frontier_gain import frontier_gain  # brings NumPy

    baseline = selection.baseline
    targets = {
        record.seed: record.frontiers.get(against)
        for record in (baseline.finished.values() if baseline else ())
        if record.data == series.latest.data
    }
    records = {record.seed: record for record in series.newest_first}
    if series.is_anchor and targets:  # the oracle has no seed of its own, so it meets each of the baseline's
        records = dict.fromkeys(targets, series.latest)
    gains = {}
    for seed, record in records.items():
        frontier, target = frontier_of(record, checkpoint), targets.get(seed)
        if frontier and target:
            gains[seed] = frontier_gain(frontier, target, selection.columns, real_coverage(selection, target))
        else:
            reason = (
                "the baseline has no run with this seed and data"
                if frontier
                else "it has no temperature curve"
            )
            gains[seed] = Score(value=None, signature="", reason=reason)
    return _pool(gains)


def real_coverage(selection: Selection, baseline: Frontier) -> float | None:
    """Where real text lies on the frontier's coverage axis. None if the task has an oracle instead.

    Where no point of real text is stored, the baseline at temperature 1, which imitates it, stands in.
    """
    anchor = selection.anchor
    if anchor is None or anchor.has_likelihood:
        return None
    real = anchor.latest.frontiers.get("final")
    is_short = selection.baseline and "frontier_samples" in selection.baseline.latest.fewer_samples
    curve = real if real and real.coverage_metric == baseline.coverage_metric and not is_short else baseline
    return curve.coverage[curve.usual_point] if curve.coverage else None
