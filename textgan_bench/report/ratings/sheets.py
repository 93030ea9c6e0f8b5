"""Blind rating sheets, and the key that says who wrote each sentence."""

import logging
import random
from hashlib import sha256
from itertools import chain, zip_longest
from pathlib import Path

from pydantic import BaseModel, ValidationError

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.core.settings import Budget
from textgan_bench.report.ratings.blinding import RARE_WORD, blinder
from textgan_bench.report.tables.plain import csv_text
from textgan_bench.results.columns import CRITERIA
from textgan_bench.results.ratings import Item
from textgan_bench.results.selection import Selection, Series

KEY, SHEETS = "key.json", "sheets"
ID, SENTENCE = "id", "sentence"

# Consonants alone spell no number, date or truth value that a spreadsheet would rewrite.
_ID_LETTERS = "bcdfghjkmnpqrstvwxz"
_INSTRUCTIONS = f"""\
Give each sentence three whole scores from 1 (worst) to 5 (best):

grammaticality  Is it well formed?
topicality      Does it keep to the subject of this kind of text?
overall         How good is it, all things considered?

Work alone, and leave the id column as it is. {RARE_WORD} stands for a rare word, and is no fault.
Save the sheet as CSV or .xlsx, under a name that no other rater uses.
"""

log = logging.getLogger(__name__)


class Key(BaseModel):
    format_version: int = 1
    export: str
    suite: str
    suite_file: str | None = None  # as its records have it
    budget: Budget
    items: dict[str, Item]  # by the id that sheets show
    sentences: dict[str, str]


def read_key(path: Path) -> Key:
    try:
        return Key.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"The key {path} cannot be read: {error.strerror}.") from None
    except ValidationError:
        raise InputError(f"{path} is not a key that `rate export` wrote.") from None


def _draw(series: Series, count: int, chance: random.Random) -> list[tuple[Item, str]]:
    """Sentences at random, in equal shares from each seed. Empty and repeated ones count like any other."""
    record, recipes = series.latest, {run.seed: run.recipe for run in series.runs.values()}
    shares = [
        [
            (
                Item(label=record.label, recipe=recipes[seed], data=record.data, seed=seed, line=line),
                lines[line],
            )
            for line in chance.sample(range(len(lines)), min(count, len(lines)))
        ]
        for seed, lines in series.samples().items()
    ]
    drawn = [pair for pair in chain.from_iterable(zip_longest(*shares)) if pair][:count]
    if len(drawn) < count and (drawn or not series.is_anchor):
        log.info("%s has only %d stored samples.", record.label, len(drawn))
    return drawn


def export_sheets(selection: Selection, folder: Path, count: int, raters: int, seed: int) -> list[Path]:
    """Write the key and a sheet for each rater. All sheets hold the same sentences, each in its own order."""
    if selection.source == "reference":
        raise InputError(
            f"Reference runs hold no samples. Make some with: textgan-bench run {selection.suite}"
        )
    if (folder / KEY).exists() or (folder / SHEETS).exists():
        raise InputError(f"{folder} already holds sheets, which may be filled in. Choose another folder.")
    runs = [
        (record.label, record.recipe, record.seed)
        for one in selection.current
        for record in one.finished.values()
    ]
    export = sha256(repr((runs, count, seed)).encode()).hexdigest()[:8]
    chance = random.Random(export)
    drawn = [pair for series in selection.current for pair in _draw(series, count, chance)]
    if not drawn:
        raise InputError(f"No run of {selection.suite} has stored samples. Make some with: textgan-bench run")
    key = Key(
        export=export,
        suite=selection.suite,
        suite_file=selection.current[0].latest.suite_file,
        budget=selection.budget,
        items={},
        sentences={},
    )
    blind = blinder(selection)
    for item, sentence in drawn:
        while (name := "".join(chance.choices(_ID_LETTERS, k=6))) in key.items:
            pass
        key.items[name], key.sentences[name] = item, blind(sentence) or "(empty)"
    write_atomically(folder / KEY, key.model_dump_json(indent=1) + "\n")
    write_atomically(folder / SHEETS / "instructions.txt", _INSTRUCTIONS)
    paths = [folder / SHEETS / f"rater-{number}.csv" for number in range(1, raters + 1)]
    for path in paths:
        rows = [
            [name, key.sentences[name], *[""] * len(CRITERIA)]
            for name in chance.sample([*key.items], len(drawn))
        ]
        # Without the byte order mark, Excel reads UTF-8 as a local code page.
        write_atomically(path, csv_text([[ID, SENTENCE, *CRITERIA], *rows]).encode("utf-8-sig"))
    return paths
