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
    validity: Annotated[
        bool, Option("--validity", help="Say which samples the task's grammar rejects, and at which word.")
    ] = False,
    checkpoint: CheckpointOption = "final",
    budget: StoredBudgetOption = None,
    plain: PlainOption = False,
    results: ResultsOption = None,
    data_dir: DataDirOption = None,  # taken so that run's options can be reused; the weights hold the words
) -> None:
    """Print sentences from a stored run. Needs no corpus."""
    from textgan_bench.evaluation import sampling
    from textgan_bench.report.tables.layout import printable

    lines = sampling.sample(
        suite,
        method,
        n,
        temperature=temperature,
        seed=seed,
        sketch=sketch,
        label=label,
        fill=fill,
        validity=validity,
        checkpoint=checkpoint,
        budget=budget,
        plain=plain,
        results=results,
    )
    for line in lines:
        print(printable(line))


def register(app: Typer) -> None:
    app.command()(sample)
