"""Rows for `list methods`."""

import json
from collections.abc import Iterator

from textgan_bench.cli.listing import Rows
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.base import summary
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.settings import BUDGETS


def method_rows(methods: list[type[Method]] | None = None) -> Rows:
    """These methods, or every registered one and the plugins that failed to import."""
    rows: Rows = [("Method", "Abilities", "Description")]
    for method in methods or registry(Method).plugins.values():
        aliases = f" ({', '.join(method.aliases)})" if method.aliases else ""
        rows.append((method.name + aliases, ", ".join(_abilities(method)), summary(method)))
    if not methods:
        rows += [(source, "broken", error) for source, error in registry(Method).broken.items()]
    return rows


def _abilities(method: type[Method]) -> list[str]:
    abilities = {
        "likelihood" if method.likelihood == "exact" else "estimated likelihood": method.can("log_prob"),
        "sketch": method.can("sample_sketched"),
        "label": method.can("sample_label"),
        "fill": method.can("fill"),
        "tune": bool(method.search_space),
    }
    return [name for name, has in abilities.items() if has]


def setting_lines(method: type[Method]) -> Iterator[str]:
    """The method's own values, as --set takes them. A smaller budget's is shown where it differs."""
    for name, field in method.Settings.model_fields.items():
        default = "required" if field.is_required() else field.get_default(call_default_factory=True)
        values = {
            budget: method.Settings.for_budget(budget).get(name, default) for budget in reversed(BUDGETS)
        }
        paper = values["paper"]
        smaller = "; ".join(
            f"{budget}: {_typed(value)}" for budget, value in values.items() if value != paper
        )
        yield f"{name} = {_typed(paper)}" + (f"  ({smaller})" if smaller else "")
        if field.description:
            yield f"    {field.description}"


def _typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
