"""Opening and printing stored runs, for the commands that read them."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from textgan_bench.core.errors import require_choice

if TYPE_CHECKING:
    from textgan_bench.results.comparison import Comparison
    from textgan_bench.results.record import Checkpoint
    from textgan_bench.results.selection import Selection
    from textgan_bench.results.suites import StoredSuite

log = logging.getLogger(__name__)


def open_comparisons(
    suite: str | Path,
    results: str | Path | None,
    budget: str | None,
    checkpoint: Checkpoint,
    *,
    reference: bool = False,
    earlier: bool = False,
) -> list[Comparison]:
    """Read the runs that a command's options name, and say where they are not simply those."""
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.selection import find_runs
    from textgan_bench.results.store import results_folder
    from textgan_bench.results.suites import StoredSuite

    require_choice("checkpoint", checkpoint, ("final", "selected"))
    stored = StoredSuite.named(suite, results_folder(results))
    name, folder = stored.name, stored.results
    selections = find_runs(stored, budget, reference=reference, earlier=earlier)
    first = selections[0]
    if first.source == "reference":
        log.info(
            "You have no such runs of %s in %s, so these are the package's reference runs.", name, folder
        )
    elif reference and len(selections) == 1:
        log.info("There are no reference runs of %s.", name)
    if first.other_budgets and not budget:
        log.info(
            "Showing the %s budget. --budget also takes: %s.", first.budget, ", ".join(first.other_budgets)
        )
    _note_hidden(first)
    return [compare(selection, checkpoint) for selection in selections]


def _note_hidden(selection: Selection) -> None:
    if selection.hidden:
        log.info(
            "The data has changed, so earlier runs of %s are hidden. `table --all` shows them.",
            ", ".join(selection.hidden),
        )


def print_table(suite: StoredSuite, budget: str) -> None:
    """Print the default table of a suite's stored runs."""
    from textgan_bench.report.tables.comparisons import full_table
    from textgan_bench.report.tables.terminal import print_tables
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.selection import find_runs

    selections = find_runs(suite, budget)
    _note_hidden(selections[0])
    print_tables([full_table([compare(selection, "final") for selection in selections])])
