"""data fetch, show and export."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textgan_bench.cli.options import (
    SUITE_HELP,
    ColumnOption,
    DataDirOption,
    LabelColumnOption,
    MaxLengthOption,
    TokenizerOption,
)
from textgan_bench.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from textgan_bench.core.sentences import Dataset

log = logging.getLogger(__name__)

SuiteArgument = Annotated[str, typer.Argument(metavar="SUITE", help=SUITE_HELP, show_default=False)]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    group.command()(fetch)
    group.command()(show)
    group.command()(export)
    app.add_typer(group, name="data", help="Download, describe or export a suite's data.")


def fetch(suite: SuiteArgument, data_dir: DataDirOption = None) -> None:
    """Download and check a suite's files, for a machine with no network. Prints their paths."""
    from textgan_bench.core.suite import load_suite
    from textgan_bench.core.task import open_task

    paths = open_task(load_suite(suite), data_dir).fetch()
    if not paths:
        log.info("Nothing to fetch: this suite's data is generated.")
    for path in paths:
        print(path)


def show(
    suite: SuiteArgument,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    tokenizer: TokenizerOption = None,
    max_length: MaxLengthOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Print sizes, lengths, vocabulary, unknown-word rate, overlap between the splits and a few lines."""
    from textgan_bench.core.suite import load_suite
    from textgan_bench.core.task import open_task
    from textgan_bench.report.tables.layout import printable

    loaded = load_suite(
        suite, column=column, label_column=label_column, tokenizer=tokenizer, max_length=max_length
    )
    dataset = open_task(loaded, data_dir).dataset
    title = f"{loaded.name}: {loaded.description}" if loaded.description else loaded.name
    for line in (title, "", *_split_table(dataset), "", *_facts(dataset)):
        print(printable(line))


def export(
    suite: SuiteArgument,
    output: Annotated[
        Path, typer.Option("-o", "--output", file_okay=False, help="The folder to write into.")
    ],
    column: ColumnOption = None,
    tokenizer: TokenizerOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Write the three splits as tokenised text, to train a model elsewhere. Prints their paths."""
    from textgan_bench.core.files import write_atomically
    from textgan_bench.core.suite import load_suite
    from textgan_bench.core.task import open_task

    paths = [output / f"{split}.txt" for split in ("train", "validation", "test")]
    for path in filter(Path.exists, paths):
        raise InputError(f"{path} is already there. Choose another folder.")
    dataset = open_task(load_suite(suite, column=column, tokenizer=tokenizer), data_dir).dataset
    for path in paths:
        write_atomically(path, "".join(f"{line}\n" for line in dataset.decode(getattr(dataset, path.stem))))
        print(path)


def _split_table(dataset: Dataset) -> Iterator[str]:
    from textgan_bench.report.data_summary import summarise

    summaries = summarise(dataset)
    splits = summaries.values()
    rows = {
        "": list(summaries),
        "Sentences": [f"{split.sentences:,}" for split in splits],
        "Tokens": [f"{split.tokens:,}" for split in splits],
        "Shortest": [f"{split.shortest:,}" for split in splits],
        "Median length": [f"{split.median:,g}" for split in splits],
        "Longest": [f"{split.longest:,}" for split in splits],
        "Unknown words": [f"{split.unknown_rate:.1%}" for split in splits],
        "Repeated sentences": [f"{split.repeats:,}" for split in splits],
    }
    for other in summaries:
        rows[f"Also in {other}"] = [
            f"{split.shared[other]:,}" if other in split.shared else "-" for split in splits
        ]
    for title, cells in rows.items():
        yield f"{title:<18}" + "".join(f"{cell:>13}" for cell in cells)


def _facts(dataset: Dataset) -> Iterator[str]:
    from textgan_bench.report.data_summary import class_sizes, first_lines

    vocabulary = dataset.vocabulary
    if vocabulary.subwords:
        yield f"Vocabulary: {vocabulary.size - 2:,} subwords, the end and <unk>"
        yield f"Tokenizer: {dataset.tokenizer}"
    elif dataset.tokenizer:
        yield f"Vocabulary: {vocabulary.size - 2:,} of {len(dataset.lexicon) - 2:,} words, the end and <unk>"
        yield f"Tokenizer: {dataset.tokenizer}"
    else:
        yield f"Vocabulary: {vocabulary.size:,} tokens"
    yield f"Padded length: {vocabulary.max_length}"
    if classes := class_sizes(dataset):
        yield "Training classes: " + ", ".join(f"{name} ({size:,})" for name, size in classes.items())
    yield f"Digest: {dataset.digest[:12]}"
    yield from dataset.notes
    if dataset.untrainable:
        yield f"`run` will refuse this data. {dataset.untrainable}"
    yield ""
    yield from first_lines(dataset, 5)
