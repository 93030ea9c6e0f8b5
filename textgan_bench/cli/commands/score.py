"""textgan-bench score"""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from textgan_bench.cli.commands.table import table
from textgan_bench.cli.options import (
    SUITE_HELP,
    BudgetName,
    ColumnOption,
    DataDirOption,
    DeviceOption,
    EagerOption,
    Format,
    PlainOption,
    ResultsOption,
    TokenizerOption,
)
from textgan_bench.core.errors import InputError

if TYPE_CHECKING:
    from textgan_bench.core.score import Score

MODEL_HELP = "A Hugging Face name or folder."

log = logging.getLogger(__name__)


def score(
    samples: Annotated[
        list[str], Argument(help="Text, CSV, TSV or JSON files. With --as, each may be VALUE=FILE.")
    ],
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP)] = None,
    test: Annotated[
        list[Path] | None,
        Option("--test", help="Real sentences, in place of a suite; repeat it to join files."),
    ] = None,
    train: Annotated[
        list[Path] | None, Option("--train", help="The sentences that the model learned from; repeatable.")
    ] = None,
    label: Annotated[
        str | None, Option("--as", metavar="LABEL", help="Store the files as one row of the suite's table.")
    ] = None,
    seed: Annotated[
        int | None, Option("--seed", help="With --as: which run wrote them.", show_default="0")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="An id or a .py file; repeat it.", show_default="the quick ones"),
    ] = None,
    tokenizer: TokenizerOption = None,
    column: ColumnOption = None,
    form: Annotated[Format, Option("--format")] = "rich",
    budget: Annotated[
        BudgetName | None,
        Option(
            "--budget",
            help="How much work eWMD and WMD do. With --as: which table to join.",
            show_default="paper, or the table's",
        ),
    ] = None,
    data_dir: DataDirOption = None,
    device: DeviceOption = None,
    eager: EagerOption = False,
    plain: PlainOption = False,
    language_model: Annotated[
        str | None,
        Option(
            "--language-model",
            help=f"For gen_ppl, precision, recall and mauve. {MODEL_HELP}",
            show_default="GPT-2 large",
        ),
    ] = None,
    encoder: Annotated[
        str | None, Option("--encoder", help=f"For fbd. {MODEL_HELP}", show_default="BERT base")
    ] = None,
    mauve_model: Annotated[
        str | None,
        Option("--mauve-model", help=f"For mauve alone. {MODEL_HELP}", show_default="the language model"),
    ] = None,
    results: ResultsOption = None,
) -> None:
    """Score files of samples from any tool."""
    models = {"language_model": language_model, "encoder": encoder, "mauve_model": mauve_model}
    options: dict[str, Any] = {
        "tokenizer": tokenizer,
        "column": column,
        "data_dir": data_dir,
        "device": device,
    }
    options |= {"eager": eager, "plain": plain}
    if label is not None:
        if suite is None or test or train:
            raise InputError(
                "--as adds a row to a suite's table. Give --suite, which may be your own corpus, "
                "and no --test or --train."
            )
        files = _by_value(samples)
        from textgan_bench.launchers.outside import score_as

        options |= models | {"metrics": metrics or (), "budget": budget, "results": results}
        record = score_as(suite, label, files, seed=seed or 0, **options)
        table(suite, form=form, budget=record.budget, results=results)
        return
    if seed is not None:
        raise InputError("--seed goes with --as, which stores a row.")
    for argument in samples:
        if _value_and_file(argument)[0] is not None:
            raise InputError(f"{argument}: VALUE=FILE goes with --as, which stores a row.")
    options |= {"metrics": metrics, "budget": budget or "paper", "models": models}
    _print_scores([Path(name) for name in samples], form, suite=suite, test=test, train=train, **options)


def _value_and_file(argument: str) -> tuple[float | None, Path]:
    """A file whose own name holds = is that file."""
    value, equals, file = argument.partition("=")
    if equals and not Path(argument).is_file():
        with suppress(ValueError):
            return float(value), Path(file)
    return None, Path(argument)


def _by_value(arguments: list[str]) -> dict[float, Path]:
    files: dict[float, Path] = {}
    for value, file in map(_value_and_file, arguments):
        if (value := 1.0 if value is None else value) in files:
            raise InputError(
                f"{files[value]} and {file} both have the value {value:g}. Give each its own, as in "
                "0.7=cold.txt 1=warm.txt, and score each seed with a command of its own."
            )
        files[value] = file
    return files


def _print_scores(samples: list[Path], form: Format, **options: Any) -> None:
    from textgan_bench.evaluation.files import signed_scores
    from textgan_bench.report.tables.latex import latex
    from textgan_bench.report.tables.plain import csv_text, markdown
    from textgan_bench.report.tables.score_table import score_table
    from textgan_bench.report.tables.terminal import print_tables

    paths = list(dict.fromkeys(samples))
    scored, columns = signed_scores(paths, **options)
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
        table = score_table(options["suite"] or " and ".join(map(str, options["test"] or ())), files, columns)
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
