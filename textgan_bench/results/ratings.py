"""Human ratings: <results>/<suite>/<budget>/ratings/<export>-<rater>.json, one file for each filled sheet."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from textgan_bench.results.store import folder_name

log = logging.getLogger(__name__)


class Item(BaseModel):
    """A sentence to be rated, and the run that wrote it."""

    label: str
    recipe: str
    data: str
    seed: int
    line: int  # in the run's samples

    model_config = {"frozen": True}


class Rating(BaseModel):
    item: Item
    scores: dict[str, int]  # by criterion


class Sheet(BaseModel):
    format_version: int = 1
    rater: str
    ratings: list[Rating]


def ratings_folder(budget_folder: Path) -> Path:
    return budget_folder / "ratings"


def sheet_path(budget_folder: Path, export: str, rater: str) -> Path:
    return ratings_folder(budget_folder) / f"{folder_name(export)}-{folder_name(rater)}.json"


def read_sheets(budget_folder: Path) -> list[Sheet]:
    sheets = []
    for path in sorted(ratings_folder(budget_folder).glob("*.json")):
        try:
            sheets.append(Sheet.model_validate_json(path.read_bytes()))
        except ValidationError, OSError:
            log.warning("Skipped %s, which is damaged. Import its sheet again.", path)
    return sheets


def scores_by_item(sheets: Iterable[Sheet], criterion: str) -> dict[Item, list[int]]:
    scores = defaultdict(list)
    for sheet in sheets:
        for rating in sheet.ratings:
            if criterion in rating.scores:
                scores[rating.item].append(rating.scores[criterion])
    return scores
