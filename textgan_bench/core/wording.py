"""Lists and counts in plain English."""

from collections.abc import Iterable


def listing(names: Iterable[str]) -> str:
    """Such as "a, b and c". A name that comes twice is given once."""
    *most, last = dict.fromkeys(names)
    return f"{', '.join(most)} and {last}" if most else last


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
