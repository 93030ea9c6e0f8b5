"""Giving each row of a comparison its verdict and reason, and its cells their p-values and marks."""

from typing import TYPE_CHECKING, get_args

from textgan_bench.core.score import Frontier
from textgan_bench.core.wording import counted, listing
from textgan_bench.results import statistics
from textgan_bench.results.cells import Cell, gain_cell, seed_frontiers, stored_cells
from textgan_bench.results.columns import FRONTIER_GAIN
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.rows import Row
from textgan_bench.results.verdicts.conditions import mismatch
from textgan_bench.results.verdicts.decision import Evidence
from textgan_bench.results.verdicts.failures import find_faults, suspicion
from textgan_bench.results.verdicts.training import discriminator_near_chance, selected_before_training

if TYPE_CHECKING:
    from textgan_bench.results.comparison import Comparison

# The margin is the larger of these shares of the baseline's scores.
SHARE_OF_SCORE = 0.01
SHARE_OF_SWEEP = 0.05  # of the quality that its temperatures span
NEAR_CHANCE_NOTE = "its discriminator stayed near chance, so it shows nothing about adversarial training"
OUTSIDE_NOTE = "this speaks of the samples alone, as the two were not trained under equal conditions"


def judge(comparison: Comparison) -> None:
    anchor, baseline, columns = comparison.anchor, comparison.baseline, comparison.columns
    for row in comparison.rows:
        row.mismatch = mismatch(row, comparison.selection.baseline)
        if anchor and not row.series.is_anchor and row.series.latest.data == anchor.series.latest.data:
            find_faults(row, anchor, columns)
    judged = [row for row in comparison.rows if not row.series.is_anchor and row is not baseline]
    rivals = [row for row in judged if row.competes]
    evidence: dict[int, Evidence] = {}
    if baseline:
        comparison.margin = _margin(comparison, baseline)
        evidence = _evidence(comparison, rivals, baseline)
        _test_cells(comparison, rivals, baseline)
    p_values = dict(zip(evidence, _corrected([one.p_value for one in evidence.values()]), strict=True))
    tests = sum(one.seeds > 0 for one in evidence.values())
    for row in judged:
        _decide(row, comparison, evidence.get(id(row), Evidence([], 0)), p_values.get(id(row)), tests)
        if discriminator_near_chance(row.series):
            row.reason = f"{row.reason}; {NEAR_CHANCE_NOTE}"
        if row.series.is_outside or (baseline and baseline.series.is_outside):
            row.reason = f"{row.reason}; {OUTSIDE_NOTE}"
        if baseline:
            _mark(row, baseline, comparison)


def sweep_margin(baseline: Frontier) -> float:
    """The largest frontier gain over this curve that is too small to matter."""
    span = max(baseline.quality) - min(baseline.quality)
    return max(SHARE_OF_SWEEP * span, SHARE_OF_SCORE * abs(statistics.mean(baseline.quality)))


def _margin(comparison: Comparison, baseline: Row) -> float:
    if comparison.criterion != FRONTIER_GAIN:
        return SHARE_OF_SCORE * abs(baseline.mean(comparison.criterion) or 0)
    margins = [sweep_margin(one) for one in seed_frontiers(baseline.series, "selected") if one.quality]
    return statistics.mean(margins) if margins else 0.0


def _gains(ours: Cell | None, theirs: Cell | None, direction: int) -> list[float]:
    """Paired by seed, and signed so that positive is better."""
    if not (ours and theirs and ours.signature == theirs.signature):
        return []
    seeds = sorted(ours.values.keys() & theirs.values)
    return [direction * (ours.values[seed] - theirs.values[seed]) for seed in seeds]


def _evidence(comparison: Comparison, rivals: list[Row], baseline: Row) -> dict[int, Evidence]:
    """For each rival, by its id. A checkpoint that the baseline has no score for is left out."""
    criterion, columns, selection = comparison.criterion, comparison.columns, comparison.selection
    gains: dict[int, list[list[float]]] = {id(row): [] for row in rivals}
    target: Checkpoint
    for target in get_args(Checkpoint):
        if criterion == FRONTIER_GAIN and seed_frontiers(baseline.series, target):
            for row in rivals:
                cell = gain_cell(row.series, selection, comparison.checkpoint, target)
                gains[id(row)].append(list(cell.values.values()))
        elif theirs := stored_cells(baseline.series, target, columns, starred=False).get(criterion):
            for row in rivals:
                gains[id(row)].append(_gains(row.cells.get(criterion), theirs, columns[criterion].direction))
    return {key: Evidence(found if all(found) else [], comparison.margin) for key, found in gains.items()}


def _test_cells(comparison: Comparison, rivals: list[Row], baseline: Row) -> None:
    for metric in baseline.cells:
        if comparison.columns[metric].is_ranked:
            scored = [row for row in rivals if metric in row.cells]
            p_values = [
                statistics.p_value(_column_gains(row, baseline, metric, comparison)) for row in scored
            ]
            for row, corrected in zip(scored, _corrected(p_values), strict=True):
                row.cells[metric].p_value = corrected


def _corrected(p_values: list[float | None]) -> list[float | None]:
    """Holm's correction, for the rows that could be tested."""
    corrected = iter(statistics.holm([one for one in p_values if one is not None]))
    return [None if one is None else next(corrected) for one in p_values]


def _column_gains(row: Row, baseline: Row, metric: str, comparison: Comparison) -> list[float]:
    if metric == FRONTIER_GAIN:  # already a paired difference
        return list(row.cells.get(metric, Cell()).values.values())
    return _gains(row.cells.get(metric), baseline.cells.get(metric), comparison.columns[metric].direction)


def _decide(row: Row, comparison: Comparison, evidence: Evidence, p_value: float | None, tests: int) -> None:
    baseline, faults = comparison.baseline, [fault.full for fault in row.faults]
    if row.mismatch:
        row.verdict, row.reason = "not comparable", "; ".join([row.mismatch, *faults])
        return
    if row.faults:
        row.verdict, row.reason = "broken", "; ".join(faults)
        return
    row.verdict = "undecided"
    row.reason = row.obstacle = _obstacle(row, comparison, evidence)
    if row.obstacle or not baseline:
        return
    verdict = evidence.verdict(p_value)
    if evidence.least_gain > evidence.margin and (doubt := _doubt(row, baseline, comparison)):
        row.reason = row.obstacle = doubt
        return
    behind = {"worse": [row], "better": [baseline], "no difference": [row, baseline]}.get(verdict, [])
    if bounded := [one.name for one in behind if _is_understated(one, comparison)]:
        row.reason = row.obstacle = f"the likelihood of {listing(bounded)} is only a bound, and may be better"
        return
    row.verdict = verdict
    title, seeds = comparison.columns[comparison.criterion].title, counted(evidence.seeds, "seed")
    if verdict == "no difference":
        row.reason = (
            f"by {title}, the 95% interval over {seeds} lies within {evidence.margin:.2g} of {baseline.name}"
        )
    elif verdict != "undecided":
        side = "ahead of" if verdict == "better" else "behind"
        row.reason = (
            f"by {title}, it is {abs(evidence.least_gain):.3g} {side} {baseline.name} over {seeds}"
            f" (corrected p = {p_value:.2g})"
        )
    else:
        needed = evidence.seeds_to_decide(tests)
        row.seeds_wanted = needed or 2 * evidence.seeds
        outlook = f"{needed} may" if needed else "it may take many more"
        row.reason = f"by {title}, {seeds} cannot settle how it stands to {baseline.name}, and {outlook}"


def _is_understated(row: Row, comparison: Comparison) -> bool:
    """Whether its criterion rests on a bound in the place of its likelihood."""
    metrics = [comparison.criterion]
    if comparison.criterion == FRONTIER_GAIN:
        curves = seed_frontiers(row.series, comparison.checkpoint)
        metrics = [axis for curve in curves for axis in (curve.quality_metric, curve.coverage_metric)]
    needs = {need for metric in metrics for need in comparison.columns[metric].needs}
    return row.series.latest.likelihood == "bound" and "likelihood" in needs


def _obstacle(row: Row, comparison: Comparison, evidence: Evidence) -> str | None:
    """Why no number of seeds would decide this row."""
    baseline, title = comparison.baseline, comparison.columns[comparison.criterion].title
    if not row.series.finished:
        return "no run finished"
    if not (baseline and baseline.series.finished):
        return f"the baseline, {comparison.selection.baseline_label}, has no finished run"
    if comparison.checkpoint == "selected" and selected_before_training(row.series):
        return "adversarial training never helped: validation chose the model that it started from"
    if not evidence.seeds or comparison.criterion not in row.cells:
        cell = row.cells.get(comparison.criterion, Cell(reason="it was not scored"))
        return f"no {title}, as {cell.reason or f'it does not compare with that of {baseline.name}'}"
    return None


def _doubt(row: Row, baseline: Row, comparison: Comparison) -> str | None:
    """Why a gain, however steady, is not a win."""
    columns, criterion = comparison.columns, comparison.criterion
    title = columns[criterion].title
    paired = {record.seed for record in baseline.series.finished.values()}
    lost = [
        record
        for record in row.series.runs.values()
        if record.seed in paired - row.cells[criterion].values.keys()
    ]
    if lost:
        return f"it has no {title} on {counted(len(lost), 'seed')}, and the rest may flatter it"
    aspect = columns[criterion].measures
    opposite = {"both": (), "quality": ("coverage",), "coverage": ("quality",)}.get(
        aspect or "", ("quality", "coverage")
    )
    losses = [
        columns[metric].title
        for metric in comparison.metrics
        if columns[metric].measures in opposite and sum(_column_gains(row, baseline, metric, comparison)) < 0
    ]
    if losses:
        return f"it gains in {title} but loses in {listing(losses)}"
    return suspicion(row, comparison.anchor, baseline, columns)


def _mark(row: Row, baseline: Row, comparison: Comparison) -> None:
    """Marks follow the verdict, so that a table of many columns errs no more often than its verdicts."""
    if row.verdict not in ("better", "worse", "broken"):
        return
    for metric, cell in row.cells.items():
        if cell.p_value is not None and cell.p_value < statistics.LEVEL:
            ahead = sum(_column_gains(row, baseline, metric, comparison)) > 0
            cell.verdict = int(row.verdict == "better") if ahead else -1
