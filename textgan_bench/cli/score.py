"""textgan-bench score"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from textgan_bench.cli.options import SUITE_HELP, DataDirOption, DeviceOption, TokenizerOption
from textgan_bench.metrics.registry import METRICS

if TYPE_CHECKING:
    from textgan_bench.core.score import Score
    from textgan_bench.report.layout import Table

log = logging.getLogger(__name__)
ARROWS = {"lower": "↓", "higher": "↑", None: ""}


def score(
    samples: Annotated[Path, Argument(help="One sample a line; token ids for the synthetic test.")],
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP)] = None,
    test: Annotated[Path | None, Option("--test", help="Real sentences, in place of a suite.")] = None,
    train: Annotated[
        Path | None, Option("--train", help="The sentences that the model learned from.")
    ] = None,
    metrics: Annotated[
        list[str] | None, Option("--metric", help="A metric's id; repeat it.", show_default="the quick ones")
    ] = None,
    tokenizer: TokenizerOption = None,
    form: Annotated[Literal["rich", "markdown", "latex", "csv", "json"], Option("--format")] = "rich",
    budget: Annotated[
        Literal["smoke", "quick", "paper"], Option("--budget", help="How much work eWMD and WMD do.")
    ] = "paper",
    data_dir: DataDirOption = None,
    device: DeviceOption = None,
    mauve_model: Annotated[
        str | None, Option("--mauve-model", help="A Hugging Face name or folder.", show_default="GPT-2 large")
    ] = None,
) -> None:
    """Score a file of samples from any tool."""
    from textgan_bench.report.latex import latex
    from textgan_bench.report.plain import csv_text, markdown
    from textgan_bench.report.terminal import print_tables
    from textgan_bench.runner.score_file import signed_scores

    scores = signed_scores(
        samples, suite, test, train, metrics, tokenizer, budget, data_dir, device, mauve_model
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
        rows = [(id, result.value, METRICS[id].better, result.signature) for id, result in scores.items()]
        print(csv_text([("metric", "value", "better", "signature"), *rows]), end="")
    elif form == "rich":
        print_tables([_table(samples.name, suite or str(test), scores)])
    else:
        print((markdown if form == "markdown" else latex)(_table(samples.name, suite or str(test), scores)))


def _table(name: str, against: str, scores: dict[str, "Score"]) -> "Table":
    from textgan_bench.report.layout import DASH, Column, Line, Section, Table, Value

    columns = [Column(id, METRICS[id].title, ARROWS[METRICS[id].better]) for id in scores]
    values = {id: Value(DASH if one.value is None else f"{one.value:z.4f}") for id, one in scores.items()}
    notes = [
        f"{METRICS[id].title}: standard error {one.details['spread']:z.4f}; "
        f"real against real text gives {one.details['floor']:z.4f}."
        for id, one in scores.items()
        if "floor" in one.details
    ]
    signatures = [one.signature for one in scores.values()]
    return Table(
        f"Samples against {against}", columns, [Section("", [Line(name, values)])], notes, signatures
    )


def register(app: Typer) -> None:
    app.command()(score)
