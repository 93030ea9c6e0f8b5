"""textgan-bench sample"""

from typing import Annotated

from typer import Option, Typer

from textgan_bench.cli.options import (
    CheckpointOption,
    DataDirOption,
    PlainOption,
    ResultsOption,
    StoredBudgetOption,
    SuiteOption,
)
from textgan_bench.core.errors import InputError

COLDEST, HOTTEST = 0.001, 1000


def sample(
    suite: SuiteOption,
    method: Annotated[str, Option("--method", help="A label, an id or a .py file.", show_default=False)],
    n: Annotated[int, Option("-n", min=1, help="How many samples.")] = 10,
    temperature: Annotated[float, Option("--temperature", help="Below 1 is safer and less varied.")] = 1.0,
    seed: Annotated[
        int | None, Option("--seed", help="Which run; it also seeds the draw.", show_default="the first")
    ] = None,
    sketch: Annotated[
        bool, Option("--sketch", help="Show both passes, with the discriminator's weight for each word.")
    ] = False,
    label: Annotated[str | None, Option("--label", help="Write sentences of this class.")] = None,
    fill: Annotated[str | None, Option("--fill", metavar="TEXT", help="Fill each _ in this text.")] = None,
    checkpoint: CheckpointOption = "final",
    budget: StoredBudgetOption = None,
    plain: PlainOption = False,
    results: ResultsOption = None,
    data_dir: DataDirOption = None,  # taken so that run's options can be reused; the weights hold the words
) -> None:
    """Print sentences from a stored run. Needs no corpus."""
    if not COLDEST <= temperature <= HOTTEST:
        raise InputError(f"The temperature cannot be {temperature}; it lies from {COLDEST} to {HOTTEST}.")
    if sum([sketch, label is not None, fill is not None]) > 1:
        raise InputError("Choose one of --sketch, --label and --fill.")

    from textgan_bench.evaluation.sampling import sampled_lines
    from textgan_bench.evaluation.stored_models import CPU, stored_model
    from textgan_bench.nn.device import running_on
    from textgan_bench.report.tables.layout import printable
    from textgan_bench.results.store import results_folder

    model, record = stored_model(suite, method, results_folder(results), budget, seed, checkpoint)
    with running_on(CPU, plain=plain):
        for line in sampled_lines(model, n, temperature, record.seed, sketch, label, fill):
            print(printable(line))


def register(app: Typer) -> None:
    app.command()(sample)
