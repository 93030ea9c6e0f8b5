"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

BudgetName = Literal["smoke", "quick", "paper"]  # as in core/settings.py, whose import would slow --help
Format = Literal["rich", "markdown", "latex", "csv", "json"]

SUITE_HELP = "A built-in suite, a YAML file or your own corpus file."

SuiteOption = Annotated[str, Option("--suite", help=SUITE_HELP, show_default=False)]
StoredBudgetOption = Annotated[
    BudgetName | None,
    Option("--budget", help="Which runs to read.", show_default="the highest that has any"),
]
CheckpointOption = Annotated[
    Literal["final", "selected"],
    Option("--checkpoint", help="The last checkpoint, or the one selected on validation data."),
]
ResultsOption = Annotated[
    Path | None,
    Option(
        "--results", envvar="TEXTGAN_BENCH_RESULTS", help="The results folder.", show_default="results/runs"
    ),
]
DataDirOption = Annotated[
    Path | None,
    Option("--data-dir", envvar="TEXTGAN_BENCH_DATA", help="Where corpora are kept.", show_default="a cache"),
]
ColumnOption = Annotated[str | None, Option("--column", help="The column or key that holds the text.")]
LabelColumnOption = Annotated[
    str | None, Option("--label-column", help="The column or key that holds each sentence's class.")
]
TokenizerOption = Annotated[
    str | None,
    Option(
        "--tokenizer",
        help="words, mixed, nltk, whitespace, char, smiles, bpe, or a Hugging Face name or folder.",
        show_default="the suite's, or by the text",
    ),
]
MaxLengthOption = Annotated[
    int | None,
    Option(
        "--max-length",
        metavar="N",
        help="The most tokens in a sentence, its end included.",
        show_default="the suite's, or by the text",
    ),
]
DeviceOption = Annotated[
    str | None, Option("--device", help="cpu, cuda or cuda:N.", show_default="cuda if there is a GPU")
]
PublishedOption = Annotated[bool, Option("--published", help="Add the papers' figures, labelled apart.")]
ReferenceOption = Annotated[bool, Option("--reference", help="Add the runs that ship with the package.")]
MethodsOption = Annotated[
    list[str] | None, Option(help="An id, a label, a .py file or 'all'.", show_default="the suite's")
]
EagerOption = Annotated[bool, Option("--eager", help="Do without CUDA graphs.")]
PlainOption = Annotated[
    bool, Option("--plain", help="Use plain torch for everything, as TEXTGAN_BENCH_PLAIN=1 does.")
]
