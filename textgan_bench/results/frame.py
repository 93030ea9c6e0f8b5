"""Results for Python users."""

from pathlib import Path
from typing import TYPE_CHECKING, get_args

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.settings import BUDGETS
from textgan_bench.results.comparison import compare
from textgan_bench.results.entries import KEYS, SEED_KEYS, entries, seed_entries
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.selection import find_runs
from textgan_bench.results.store import read_records, results_folder
from textgan_bench.results.suites import StoredSuite, stored_suites

if TYPE_CHECKING:
    from pandas import DataFrame


def load_results(
    suite: str | Path | None = None,
    *,
    results: str | Path | None = None,
    budget: str | None = None,
    checkpoint: Checkpoint = "final",
    published: bool = False,
    reference: bool = False,
    earlier: bool = False,
    per_seed: bool = False,
) -> DataFrame:
    """What `table --format json` prints, with one row for each method and metric.

    With no suite, it holds every suite that has runs in the results folder. `earlier` is the option `--all`.
    With `per_seed` it has a row for each seed too, and that seed's `value` in place of the mean and interval.
    """
    from pandas import DataFrame

    if budget is not None and budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    if checkpoint not in get_args(Checkpoint):
        raise unknown("checkpoint", checkpoint, get_args(Checkpoint))
    if per_seed and published:
        raise InputError("Published figures have no seeds. Choose one of per_seed and published.")
    folder = results_folder(results)
    if suite is None:
        stored = {
            at: record for at, record in read_records(folder).items() if budget in (None, record.budget)
        }
        suites = stored_suites(folder, stored)
    else:
        suites = [StoredSuite.named(suite, folder)]
    rows = []
    for one in suites:
        selections = find_runs(one, budget, reference=reference, earlier=earlier)
        comparisons = [compare(selection, checkpoint) for selection in selections]
        rows += seed_entries(comparisons) if per_seed else entries(comparisons, published)
    if per_seed:
        return DataFrame(rows, columns=list(SEED_KEYS)).astype({"seed": int, "value": float})
    return DataFrame(rows, columns=list(KEYS)).astype(
        dict.fromkeys(["mean", "low", "high", "p_value"], float)
    )
