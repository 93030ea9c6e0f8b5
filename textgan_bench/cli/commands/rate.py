"""textgan-bench rate export|import"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from textgan_bench.cli.options import ResultsOption, StoredBudgetOption, SuiteOption
from textgan_bench.report.stored_runs import open_comparisons, print_table

log = logging.getLogger(__name__)


def export(
    suite: SuiteOption,
    output: Annotated[Path, Option("-o", "--output", file_okay=False, help="The folder to write.")] = Path(
        "ratings"
    ),
    count: Annotated[int, Option("-n", min=1, help="Sentences from each method.")] = 100,
    raters: Annotated[int, Option("--raters", min=1, max=1000, help="Sheets to write.")] = 3,
    methods: Annotated[list[str] | None, Option("--method", help="Rate only these labels.")] = None,
    seed: Annotated[int, Option("--seed", help="Draws the sentences and their order.")] = 0,
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Write shuffled, blind sheets for raters, and a key to keep from them."""
    from textgan_bench.report.ratings.sheets import KEY, SHEETS, export_sheets

    selection = open_comparisons(suite, results, budget, "final")[0].selection.only(methods)
    print(*export_sheets(selection, output, count, raters, seed), sep="\n")
    log.info("Give raters the files in %s, and keep %s to yourself.", output / SHEETS, output / KEY)


def import_(
    sheets: Annotated[
        list[Path], Argument(exists=True, help="Filled sheets, one for each rater, or their folder.")
    ],
    key: Annotated[
        Path | None, Option("--key", help="The export's key.", show_default="key.json beside the sheets")
    ] = None,
    results: ResultsOption = None,
) -> None:
    """Read filled sheets, and add their ratings to the table."""
    from textgan_bench.report.ratings.filled_sheets import import_sheets
    from textgan_bench.results.store import results_folder
    from textgan_bench.results.suites import StoredSuite

    folder = results_folder(results)
    rated = import_sheets(sheets, key, folder)
    print_table(StoredSuite(folder, rated.suite, rated.suite_file), rated.budget)


def register(app: Typer) -> None:
    rate = Typer(no_args_is_help=True, rich_markup_mode=None, help="Collect human ratings of samples.")
    rate.command("export")(export)
    rate.command("import")(import_)
    app.add_typer(rate, name="rate")
