"""Reading rating sheets back, as spreadsheets save them."""

import csv
import io
import logging
import math
from pathlib import Path
from zipfile import BadZipFile

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.report.ratings.sheets import ID, KEY, SENTENCE, SHEETS, Key, read_key
from textgan_bench.results.columns import CRITERIA
from textgan_bench.results.ratings import Rating, Sheet, sheet_path
from textgan_bench.results.selection import select
from textgan_bench.results.suites import StoredSuite

LARGEST_SHEET = 20_000_000  # bytes; 100 sentences of 17 methods take a hundredth of it

Grid = list[list[str]]

log = logging.getLogger(__name__)


def _grids(path: Path) -> list[Grid]:
    """Each way to read the file as cells: a workbook's tabs, or text under each separator."""
    try:
        if path.stat().st_size > LARGEST_SHEET:
            raise InputError(
                f"{path} is over {LARGEST_SHEET // 10**6} MB, which is too large for a rating sheet."
            )
        if path.suffix.lower() == ".xlsx":
            from openpyxl import load_workbook

            tabs = load_workbook(path, data_only=True).worksheets
            return [
                [["" if cell is None else str(cell) for cell in row] for row in tab.values] for tab in tabs
            ]
        # Ids and scores are ASCII, so sentences that Excel saved in a local code page do no harm.
        text = path.read_text("utf-8-sig", "replace")
        return [list(csv.reader(io.StringIO(text), delimiter=separator)) for separator in ",;\t|"]
    except (OSError, csv.Error, BadZipFile, KeyError) as error:
        raise InputError(
            f"{path} cannot be read: {getattr(error, 'strerror', error)}. Give a CSV or .xlsx file."
        ) from None


def _table(path: Path) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    """The header's columns by name, and the numbered rows under it."""
    tables = []
    for grid in _grids(path):
        for index, row in enumerate(grid):
            names = [cell.strip().casefold() for cell in row]
            if {ID, *CRITERIA} <= set(names):
                if twice := [name for name in (ID, *CRITERIA) if names.count(name) > 1]:
                    raise InputError(f"{path} has two columns named {twice[0]}. Give each rater a file.")
                columns = {name: column for column, name in enumerate(names)}
                padded = [row + [""] * (len(names) - len(row)) for row in grid[index + 1 :]]
                tables.append((columns, list(enumerate(padded, index + 2))))
                break
    if len(tables) > 1:
        raise InputError(f"{path} has ratings on several tabs. Give each rater a file.")
    if not tables:
        raise InputError(
            f"{path} has no header with the columns {', '.join([ID, *CRITERIA])}. "
            "Save it as CSV UTF-8 or .xlsx."
        )
    return tables[0]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def read_sheet(path: Path, key: Key) -> Sheet:
    from openpyxl.utils import get_column_letter

    columns, rows = _table(path)
    known = set(key.sentences.values())
    ratings: dict[str, Rating] = {}

    def wrong(number: int, column: str, problem: str) -> InputError:
        return InputError(f"{path}, cell {get_column_letter(columns[column] + 1)}{number}: {problem}")

    for number, row in rows:
        name = row[columns[ID]].strip().casefold()
        given = {criterion: text for criterion in CRITERIA if (text := row[columns[criterion]].strip())}
        if not given or name == ID:
            continue
        if name not in key.items:
            problem = f"the id {name!r} is not in the key." if name else "this row has scores and no id."
            raise wrong(number, ID, problem)
        if name in ratings:
            raise wrong(number, ID, f"the id {name!r} is scored twice.")
        sentence = row[columns[SENTENCE]] if SENTENCE in columns else None
        if sentence in known and sentence != key.sentences[name]:
            raise wrong(number, SENTENCE, "this sentence belongs to another id. Was one column sorted alone?")
        for criterion, text in given.items():
            if _number(text) not in range(1, 6):
                raise wrong(
                    number, criterion, f"{criterion} must be a whole number from 1 to 5, not {text!r}."
                )
        scores = {criterion: int(_number(text)) for criterion, text in given.items()}
        ratings[name] = Rating(item=key.items[name], scores=scores)
    return Sheet(rater=path.stem, ratings=[ratings[name] for name in sorted(ratings)])


def _sheet_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    folder = path / SHEETS if (path / SHEETS).is_dir() else path
    found = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in (".csv", ".tsv", ".xlsx")]
    return [file for file in found if not file.name.startswith((".", "~$"))]  # lock files of open sheets


def _find_key(path: Path) -> Path:
    for folder in [path, *path.resolve().parents[:2]]:
        if (folder / KEY).is_file():
            return folder / KEY
    raise InputError(f"There is no {KEY} beside {path}. Name the one that `rate export` wrote with --key.")


def import_sheets(paths: list[Path], key_path: Path | None, results: Path) -> Key:
    """Store every sheet, or none if one is wrong. A rater is known by the name of the file."""
    key = read_key(key_path or _find_key(paths[0]))
    rated = select(StoredSuite(results, key.suite, key.suite_file).records(), key.budget)
    if not rated:
        raise InputError(
            f"The rated runs of {key.suite} are not in {results}. Name their folder with --results."
        )
    sheets: dict[str, tuple[Path, Sheet]] = {}
    for file in dict.fromkeys(file for path in paths for file in _sheet_files(path)):
        sheet = read_sheet(file, key)
        if not sheet.ratings:
            log.info("Skipped %s, which has no scores.", file)
        elif sheet.rater in sheets:
            raise InputError(
                f"{sheets[sheet.rater][0]} and {file} name the same rater. Rename or leave out one."
            )
        else:
            sheets[sheet.rater] = file, sheet
    if not sheets:
        raise InputError("No sheet has any scores.")
    for file, sheet in sheets.values():
        target = sheet_path(rated.folder, key.export, sheet.rater)
        replaced = ", in place of this rater's earlier sheet" * target.exists()
        write_atomically(target, sheet.model_dump_json() + "\n")
        given = sum(len(rating.scores) for rating in sheet.ratings)
        log.info("Stored %d of %d scores from %s%s.", given, len(key.items) * len(CRITERIA), file, replaced)
    return key
