"""The papers' tables, from suites/published/: their layouts, figures and sources."""

from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel

from textgan_bench.core.suite import BUILT_IN


class Figure(NamedTuple):
    text: str  # as printed
    unchecked: bool


class PaperTable(BaseModel):
    name: str
    suite: str
    metrics: list[str]
    rows: dict[str, list[str]]  # by method id, starred where the row is
    notes: list[str] = []

    def figures(self, method: str) -> dict[str, Figure]:
        cells = zip(self.metrics, self.rows[method], strict=True)
        return {metric: Figure(text.rstrip("?"), text.endswith("?")) for metric, text in cells if text}


class Paper(BaseModel):
    name: str
    citation: str
    titles: dict[str, str]
    tables: list[PaperTable]
    dash_for_pretraining: bool = False  # whether it leaves out a best value that pre-training reached

    def tables_of(self, suite: str) -> list[PaperTable]:
        return [table for table in self.tables if table.suite == suite]


def load_papers() -> dict[str, Paper]:
    """Each paper by its file's name, which is also the name of its table style."""
    paths = sorted((BUILT_IN / "published").glob("*.yaml"))
    return {path.stem: Paper.model_validate(yaml.safe_load(path.read_bytes())) for path in paths}


def published_entries(suite: str) -> list[dict[str, Any]]:
    """The figures for a suite, with the keys of measured entries. They have no budget or seeds of ours."""
    return [
        {
            "method": method,
            "metric": metric,
            "mean": float(figure.text),
            **dict.fromkeys(["low", "high", "seeds", "budget", "checkpoint", "verdict", "verdict_reason"]),
            "source": "published",
            "citation": f"{paper.citation}, {table.name}",
            "suite": suite,
            "title": paper.titles[method],
            "note": " ".join(["Not checked against the paper."] * figure.unchecked + table.notes),
        }
        for paper in load_papers().values()
        for table in paper.tables_of(suite)
        for method in table.rows
        for metric, figure in table.figures(method).items()
    ]
