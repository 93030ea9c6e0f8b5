"""Making every source's sentences look alike, but for their quality.

A model writes <unk> for a rare word and stops at the length limit. Real text must do the same.
"""

import json
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError, safe_open

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import UNKNOWN, Vocabulary
from textgan_bench.results.selection import Selection

RARE_WORD = "___"


def blinder(selection: Selection) -> Callable[[str], str]:
    """A function that shows any sentence as the trained models could have written it."""
    trained = [series for series in selection.current if not series.is_anchor]
    paths = [
        path for series in trained for folder in series.finished for path in folder.glob("*.safetensors")
    ]
    if vocabulary := next(filter(None, map(_stored_vocabulary, paths)), None):
        return _masking(vocabulary)
    if any(UNKNOWN in line for series in trained for lines in series.samples().values() for line in lines):
        raise InputError(
            f"The models' samples hold {UNKNOWN}, and the weights that tell which words are rare are gone, "
            f"so the sheets could not be blind. Make them again with: textgan-bench run {selection.typed}"
        )
    return str


def _masking(vocabulary: Vocabulary) -> Callable[[str], str]:
    known, separator = set(vocabulary.tokens) - {UNKNOWN}, vocabulary.separator
    if not separator and any(len(token) > 1 for token in vocabulary.tokens[2:]):
        return lambda line: line.replace(UNKNOWN, RARE_WORD)  # pieces that were joined cannot be told apart

    def masked(line: str) -> str:
        tokens = line.split(separator) if separator else [*line.replace(UNKNOWN, "\n")]
        shown = [token if token in known else RARE_WORD for token in tokens if token]
        return separator.join(shown[: vocabulary.max_length])

    return masked


def _stored_vocabulary(path: Path) -> Vocabulary | None:
    """From the outline in the header of a run's weights. Reading it takes no torch."""
    try:
        with safe_open(path, "numpy") as file:
            outline = json.loads(file.metadata()["outline"])
        fields = dict(dict(outline["dict"])["vocabulary"]["dict"])
        return Vocabulary(
            tuple(fields["tokens"]["tuple"]), fields["max_length"], separator=fields["separator"]
        )
    except SafetensorError, OSError, ValueError, KeyError, TypeError:
        return None
