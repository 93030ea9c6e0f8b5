"""Trying a contract's clauses on a plugin, and saying what came of each.

A clause is a function whose docstring is what `check` prints. Where it does not apply, it returns the reason.
"""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from textgan_bench.core.plugins.base import Plugin
from textgan_bench.core.plugins.registry import describe_error

type Clause[Case] = Callable[[Case], str | None]
type Status = Literal["ok", "FAILED", "skipped"]


class BreachError(Exception):
    """A clause does not hold. The message says how, and what to do."""


class Outcome(NamedTuple):
    clause: str
    claim: str
    status: Status
    reason: str


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BreachError(otherwise)


def try_clauses[Case](
    plugin: type[Plugin],
    clauses: Sequence[Clause[Case]],
    cases: Mapping[str, Case],
    essential: Collection[Clause[Case]],
) -> Iterator[Outcome]:
    """Try each clause on every case. Once an `essential` one has failed, the rest are skipped."""
    blocked = ""
    status: Status
    for clause in clauses:
        status, reason = ("skipped", blocked) if blocked else _try(plugin, clause, cases)
        if status == "FAILED" and clause in essential:
            blocked = f"{clause.__name__} failed"
        yield Outcome(clause.__name__, clause.__doc__ or "", status, reason)


def _try[Case](plugin: type[Plugin], clause: Clause[Case], cases: Mapping[str, Case]) -> tuple[Status, str]:
    skip_reasons = []
    for name, case in cases.items():
        try:
            skip_reasons.append(clause(case))
        except BreachError as error:
            return "FAILED", f"On {name}: {error}"
        except Exception as error:
            return "FAILED", f"On {name}: {describe_error(error, Path(inspect.getfile(plugin)).parent)}"
    return ("skipped", skip_reasons[0] or "") if all(skip_reasons) else ("ok", "")
