"""textgan-bench score"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from textgan_bench.cli.options import (
    SUITE_HELP,
    BudgetName,
    ColumnOption,
    DataDirOption,
    DeviceOption,
    EagerOption,
    Format,
    PlainOption,
    TokenizerOption,
)

if TYPE_CHECKING:
    from textgan_bench.core.score import Score

log = logging.getLogger(__name__)


def score(
    samples: Annotated[list[Path], Argument(help="Text, CSV, TSV or JSON files; each gets a row.")],
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP)] = None,
    test: Annotated[
        list[Path] | None,
        Option("--test", help="Real sentences, in place of a suite; repeat it to join files."),
    ] = None,
    train: Annotated[
        list[Path] | None, Option("--train", help="The sentences that the model learned from; repeatable.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="An id or a .py file; repeat it.", show_default="the quick ones"),
    ] = None,
    tokenizer: TokenizerOption = None,
    column: ColumnOption = None,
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
    """Score files of samples from any tool."""
    from textgan_bench.evaluation.files import signed_scores
    from textgan_bench.report.tables.latex import latex
    from textgan_bench.report.tables.plain import csv_text, markdown
    from textgan_bench.report.tables.score_table import score_table
    from textgan_bench.report.tables.terminal import print_tables

    paths = list(dict.fromkeys(samples))
    scored, columns = signed_scores(
        paths,
        suite=suite,
        test=test,
        train=train,
        metrics=metrics,
        tokenizer=tokenizer,
        column=column,
        budget=budget,
        data_dir=data_dir,
        device=device,
        mauve_model=mauve_model,
        eager=eager,
        plain=plain,
    )
    names_differ = len({path.name for path in paths}) == len(paths)
    files = dict(zip((path.name if names_differ else str(path) for path in paths), scored, strict=True))
    several = len(samples) > 1
    for name, scores in files.items():
        for id, result in scores.items():
            if result.value is None:
                log.info("%s has no value%s: %s.", id, f" for {name}" if several else "", result.reason)
    if form == "json":
        objects = {name: _json_object(scores) for name, scores in files.items()}
        print(json.dumps(objects if several else _json_object(scored[0]), indent=1))
    elif form == "csv":
        rows = [
            (name, id, result.value, columns[id].better, result.signature)
            for name, scores in files.items()
            for id, result in scores.items()
        ]
        heading = ("file", "metric", "value", "better", "signature")
        print(csv_text([row if several else row[1:] for row in (heading, *rows)]), end="")
    else:
        table = score_table(suite or " and ".join(map(str, test or ())), files, columns)
        if form == "rich":
            print_tables([table])
        else:
            print((markdown if form == "markdown" else latex)(table))


def _json_object(scores: dict[str, Score]) -> dict[str, Any]:
    return {id: result.value for id, result in scores.items()} | {
        "signatures": {id: result.signature for id, result in scores.items()},
        "details": {id: result.details for id, result in scores.items()},
    }


def register(app: Typer) -> None:
    app.command()(score)
