"""textgan-bench score"""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from textgan_bench.cli.options import (
    SUITE_HELP,
    BudgetName,
    DataDirOption,
    DeviceOption,
    EagerOption,
    Format,
    PlainOption,
    TokenizerOption,
)

log = logging.getLogger(__name__)


def score(
    samples: Annotated[Path, Argument(help="One sample a line; token ids for the synthetic test.")],
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP)] = None,
    test: Annotated[Path | None, Option("--test", help="Real sentences, in place of a suite.")] = None,
    train: Annotated[
        Path | None, Option("--train", help="The sentences that the model learned from.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="An id or a .py file; repeat it.", show_default="the quick ones"),
    ] = None,
    tokenizer: TokenizerOption = None,
    form: Annotated[Format, Option("--format")] = "rich",
    budget: Annotated[BudgetName, Option("--budget", help="How much work eWMD and WMD do.")] = "paper",
    data_dir: DataDirOption = None,
    device: DeviceOption = None,
    eager: EagerOption = False,
    plain: PlainOption = False,
    mauve_model: Annotated[
        str | None, Option("--mauve-model", help="A Hugging Face name or folder.", show_default="GPT-2 large")
    ] = None,
) -> None:
    """Score a file of samples from any tool."""
    from textgan_bench.evaluation.files import signed_scores
    from textgan_bench.report.tables.latex import latex
    from textgan_bench.report.tables.plain import csv_text, markdown
    from textgan_bench.report.tables.score_table import score_table
    from textgan_bench.report.tables.terminal import print_tables

    scores, columns = signed_scores(
        samples, suite, test, train, metrics, tokenizer, budget, data_dir, device, mauve_model, eager, plain
    )
    for id, result in scores.items():
        if result.value is None:
            log.info("%s has no value: %s.", id, result.reason)
    if form == "json":
        values = {id: result.value for id, result in scores.items()}
        signatures = {id: result.signature for id, result in scores.items()}
        details = {id: result.details for id, result in scores.items()}
        print(json.dumps(values | {"signatures": signatures, "details": details}, indent=1))
    elif form == "csv":
        rows = [(id, result.value, columns[id].better, result.signature) for id, result in scores.items()]
        print(csv_text([("metric", "value", "better", "signature"), *rows]), end="")
    else:
        table = score_table(samples.name, suite or str(test), scores, columns)
        if form == "rich":
            print_tables([table])
        else:
            print((markdown if form == "markdown" else latex)(table))


def register(app: Typer) -> None:
    app.command()(score)
