"""Removing a text file's layout: separator lines, double spacing and quotes around every line."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from textgan_bench.core.errors import InputError

_RULE_MARK = r"[-=*_#~+─━═—]"
_RULE = re.compile(rf"{_RULE_MARK}{{3,}}")
_BANNER = re.compile(
    rf"(?:{_RULE_MARK}|[ \[])*+(?:generated )?(?:sample|sequence|output|example|generation|text|sentence)"
    rf" ?#?\d++(?: ?(?:/|of) ?\d++)?(?:{_RULE_MARK}|[ \]:])*+",
    re.IGNORECASE,
)
_DECORATION = re.compile(rf"{_RULE_MARK}{{2}}|\]$|\d:$")
_LONG_RULE = 8  # a shorter line of dashes may be a character model's sample
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def is_separator(line: str) -> bool:
    text = line.strip()
    return bool(_RULE.fullmatch(text) or (_BANNER.fullmatch(text) and _DECORATION.search(text)))


def between_separators(
    lines: Sequence[str], is_marker: Callable[[str], bool], real_length: float, name: str
) -> list[str] | None:
    """The samples between banners, rules or lines with only an end marker. None if there are none.

    `real_length` is the mean number of characters in a real sentence.
    """
    places = [place for place, line in enumerate(lines) if is_separator(line)]
    if not places:
        places = [place for place, line in enumerate(lines) if is_marker(line.strip())]
        # Where the marker also ends samples, a line with nothing else is an empty sample.
        if len(places) < 2 or sum(lines[places[0]].strip() in line for line in lines) > len(places):
            return None
    before, *blocks, after = (
        [line for line in lines[start + 1 : stop] if line.strip()]
        for start, stop in pairwise([-1, *places, len(lines)])
    )
    separators = [lines[place].strip() for place in places]
    numbered = all(map(_BANNER.fullmatch, separators))
    # Lines under a banner are one sample, unless that would be far too long: then it heads a batch.
    mean_length = sum(len(line) for block in [*blocks, after] for line in block) / len(places)
    is_wrapped = numbered and mean_length <= 2 * real_length
    one_line_each = max(map(len, [before, *blocks, after])) <= 1
    if (is_wrapped or one_line_each) and not (numbered and before):  # that may be a log's line
        blocks = [*([before] if before else []), *blocks, *([after] if after or numbered else [])]
        return [" ".join(block) for block in blocks]
    for place, separator in zip(places, separators, strict=True):
        if (numbered or len(separator) >= _LONG_RULE) and is_separator(separator):
            raise InputError(
                f"{name}, line {place + 1}: {separator[:40]!r} is a separator, but the lines around it may "
                "be one sample or several. Remove the separators, and put one sample on each line."
            )
    return None


def single_spaced(lines: Sequence[str]) -> list[str]:
    """Remove double spacing and trailing blank lines. Any other blank line stays, as an empty sample."""
    places = [place for place, line in enumerate(lines) if not line.isspace()]
    steps = [stop - start for start, stop in pairwise(places)]
    if not steps:
        return list(lines[: places[0] + 1]) if places else []
    [(step, times)] = Counter(steps).most_common(1)
    is_regular = 2 * times >= len(steps) and sum(one % step == 0 for one in steps) >= 0.9 * len(steps)
    if step == 1 or not is_regular or times + (len(lines) - places[-1] == step) < 2:
        return list(lines[: places[-1] + 1])
    kept = [""] * (places[0] // step) + [lines[places[0]]]
    for distance, place in zip(steps, places[1:], strict=True):
        kept += [""] * (distance // step - 1) + [lines[place]]
    return kept


def all_quoted(lines: Iterable[str]) -> bool:
    """Whether there are several lines, each of them one quoted cell."""
    count = 0
    for line in lines:
        if line.strip() and not is_separator(line):
            if unquoted(line) is line:
                return False
            count += 1
    return count > 1


def unquoted(line: str) -> str:
    """The text of a line that is quoted as in CSV or JSON. Any other line is returned itself."""
    text = line.strip()
    if text.startswith('"') and "\\" in text:
        with suppress(ValueError):
            return json.loads(text).encode().decode()
    return text[1:-1].replace('""', '"') if _QUOTED.fullmatch(text) else line
