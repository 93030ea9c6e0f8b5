"""A comparison's verdicts in plain sentences, for the terminal, the papers and the HTML report alike."""

import shlex
from collections.abc import Iterable

from textgan_bench.core.wording import listing
from textgan_bench.report.tables.layout import Advice
from textgan_bench.results.columns import FRONTIER_GAIN
from textgan_bench.results.comparison import Comparison
from textgan_bench.results.durations import roughly
from textgan_bench.results.rows import Row
from textgan_bench.results.verdicts.more_seeds import more_seeds
from textgan_bench.results.verdicts.training import discriminator_near_chance

_BUDGETS = {
    "smoke": "The smoke budget only shows that the code runs.",
    "quick": "Quick runs settle nothing about a paper.",
}


def summary(comparison: Comparison, details: bool = False) -> list[str]:
    """The answer to "does anything beat the baseline?", then what qualifies it: in short, or row by row."""
    rows, baseline = [row for row in comparison.rows if row.is_current], comparison.baseline
    sentences = [" ".join(filter(None, [headline(comparison), _BUDGETS.get(comparison.selection.budget)]))]
    if details:
        return sentences + excluded([row for row in rows if row is baseline]) + reasons(rows)
    sentences += excluded(rows)
    if _has_baseline(comparison):
        stuck = [(row, row.obstacle) for row in rows if row.obstacle and row.series.finished]
        sentences += _by_reason("Undecided", stuck)
    if idle := [row.name for row in rows if discriminator_near_chance(row.series)]:
        so = f"so {'this row shows' if len(idle) == 1 else 'these rows show'} nothing"
        sentences.append(
            f"{listing(idle)}: the discriminator stayed near chance, {so} about adversarial training."
        )
    return sentences


def headline(comparison: Comparison) -> str:
    baseline = comparison.baseline
    if not (baseline and _has_baseline(comparison)):
        label = comparison.selection.baseline_label
        return f"The baseline, {label}, has no finished run to judge the others by."
    rivals = [row for row in comparison.rows if row.verdict and row.is_current and row.series.finished]
    if not rivals:
        return f"Only {baseline.name} has finished, so there is nothing to compare yet."
    better, worse = ([row.name for row in rivals if row.verdict == one] for one in ("better", "worse"))
    title = comparison.columns[comparison.criterion].title
    how = "at equal coverage" if comparison.criterion == FRONTIER_GAIN else f"by {title}"
    winners = f"{listing(better)} beat{'s' * (len(better) == 1)}" if better else "No method is shown to beat"
    losers = f" {listing(worse)} {'is' if len(worse) == 1 else 'are'} worse." if worse else ""
    stale = better and not any(
        (sign := comparison.columns[metric].failure) and sign.strict_tolerance for metric in baseline.cells
    )
    unchecked = " These runs were not checked for copying; scoring them again does that." * bool(stale)
    return f"{winners} {baseline.name} {how}.{losers}{unchecked}"


def excluded(rows: list[Row]) -> list[str]:
    """Who is broken, by the first sign of it, and who is not comparable."""
    current = [row for row in rows if row.is_current]
    return [
        *_by_reason("Broken", [(row, row.faults[0].short) for row in current if row.faults and row.competes]),
        *_by_reason("Not comparable", [(row, row.mismatch) for row in current if row.mismatch]),
    ]


def reasons(rows: list[Row]) -> list[str]:
    """Each row's verdict with its whole reason."""
    return [f"{row.name} – {row.verdict}: {row.reason}." for row in rows if row.verdict and row.is_current]


def advice(comparison: Comparison) -> Advice | None:
    if not (more := more_seeds(comparison)):
        return _outside_advice(comparison)
    cost = f" (roughly {roughly(more.seconds)})" if more.seconds else ""
    return Advice(f"{more.seeds} seeds may decide more{cost}:", [shlex.join(words) for words in more.options])


def _outside_advice(comparison: Comparison) -> Advice | None:
    """Only the user can add seeds to a model that was trained elsewhere."""
    selection = comparison.selection
    for row in comparison.rows:
        if row.seeds_wanted and row.series.latest.source == "samples":
            seed = max(record.seed for record in row.series.runs.values()) + 1
            options = [
                ["textgan-bench", "score"],
                ["--suite", selection.typed or selection.suite],
                ["--as", row.label],
                ["--seed", str(seed)],
            ]
            sentence = (
                f"{row.seeds_wanted} seeds of {row.name} and of the baseline may decide it. To add one:"
            )
            return Advice(sentence, [*map(shlex.join, options), "VALUE=FILE..."])
    return None


def _has_baseline(comparison: Comparison) -> bool:
    return bool(comparison.baseline and comparison.baseline.series.finished)


def _by_reason(heading: str, rows: Iterable[tuple[Row, str]]) -> list[str]:
    names: dict[str, list[str]] = {}
    for row, reason in rows:
        names.setdefault(reason, []).append(row.name)
    parts = [f"{listing(some)} ({reason})" for reason, some in names.items()]
    return [f"{heading}: {'; '.join(parts)}."] if parts else []
