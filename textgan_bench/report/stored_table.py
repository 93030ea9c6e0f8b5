"""A suite's stored runs as a table, in any format."""

import io
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from textgan_bench.core.errors import InputError, require_choice
from textgan_bench.report.stored_runs import open_comparisons
from textgan_bench.report.tables.columns import chosen_metrics
from textgan_bench.report.tables.comparisons import full_table, paper_tables
from textgan_bench.report.tables.latex import latex
from textgan_bench.report.tables.layout import Table
from textgan_bench.report.tables.plain import entries_csv, markdown
from textgan_bench.report.tables.terminal import print_tables
from textgan_bench.results.comparison import Comparison, with_labels
from textgan_bench.results.entries import entries
from textgan_bench.results.published import published_entries
from textgan_bench.results.record import Checkpoint

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class StoredTable:
    """What the command `table` prints. A notebook shows it as HTML, and `print` as plain text."""

    comparisons: list[Comparison]
    metrics: list[str]
    style: str
    details: bool
    published: bool

    @cached_property
    def tables(self) -> list[Table]:
        if self.style == "full":
            return [full_table(self.comparisons, self.published, self.details, self.metrics)]
        if self.metrics:
            raise InputError(
                f"--style {self.style} has the paper's own columns, so it does not go with --metric."
            )
        return paper_tables(self.comparisons, self.style, self.published)

    def markdown(self) -> str:
        return "\n\n".join(map(markdown, self.tables))

    def latex(self) -> str:
        return "\n\n".join(map(latex, self.tables))

    def json(self) -> str:
        return json.dumps(self._entries(), indent=1)

    def csv(self) -> str:
        return entries_csv(self._entries()).removesuffix("\n")

    def _entries(self) -> list[dict[str, Any]]:
        found = entries(self.comparisons, self.published)
        return [entry for entry in found if not self.metrics or entry["metric"] in self.metrics]

    def _repr_html_(self) -> str:
        from textgan_bench.report.html.page import fragment

        return fragment(self.tables)

    def __repr__(self) -> str:
        from rich.console import Console

        print_tables(self.tables, Console(file=(text := io.StringIO()), force_jupyter=False))
        return text.getvalue().removesuffix("\n")


def table(
    suite: str | Path,
    *,
    methods: Sequence[str] = (),
    metrics: Sequence[str] = (),
    details: bool = False,
    style: Literal["full", "delibgan", "cot"] = "full",
    checkpoint: Checkpoint = "final",
    published: bool = False,
    reference: bool = False,
    earlier: bool = False,
    budget: str | None = None,
    results: str | Path | None = None,
) -> StoredTable:
    """Compare stored runs. `methods` and `metrics` choose rows and columns, and `earlier` is --all."""
    require_choice("style", style, ("full", "delibgan", "cot"))
    labels, ids = ([names] if isinstance(names, str) else list(names) for names in (methods, metrics))
    comparisons = open_comparisons(suite, results, budget, checkpoint, reference=reference, earlier=earlier)
    comparisons = with_labels(comparisons, labels)
    if published and not published_entries(name := comparisons[0].selection.suite):
        log.info("There are no published figures for %s.", name)
    return StoredTable(comparisons, chosen_metrics(comparisons, ids), style, details, published)
