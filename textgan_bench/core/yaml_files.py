"""Reading the YAML that users write: suites, and the values of --set."""

from pathlib import Path
from typing import Any

import yaml

from textgan_bench.core.errors import InputError

MAX_BYTES = 1_000_000
MAX_ALIAS_EXPANSION = 100_000  # values and characters that aliases may repeat
MAX_DEPTH = 40


class _CheckedLoader(yaml.SafeLoader):
    """Refuses duplicate keys, deep nesting and aliases that expand far, before any value is built."""

    def __init__(self, content: bytes | str, source: str) -> None:
        super().__init__(content)
        self._source = source
        self._depth = self._repeated = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # size and depth, with aliases written out

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        self._depth += 1
        self._check_depth(self._depth, event)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._extents[node] = self._extent(node)
            self._check_keys(node)
            return node
        if node not in self._extents:
            raise self._refusal(
                event, f"the alias *{event.anchor} is inside its own anchor. Write the value out."
            )
        size, depth = self._extents[node]
        self._check_depth(self._depth + depth, event)
        self._repeated += size
        if self._repeated > MAX_ALIAS_EXPANSION:
            raise self._refusal(
                event, f"its aliases repeat more than {MAX_ALIAS_EXPANSION:,} characters. Use fewer."
            )
        return node

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1 + len(node.value), 1
        is_mapping = isinstance(node, yaml.MappingNode)
        children = [child for pair in node.value for child in pair] if is_mapping else node.value
        extents = [self._extents[child] for child in children]
        return 1 + sum(size for size, _ in extents), 1 + max((depth for _, depth in extents), default=0)

    def _check_depth(self, depth: int, event: yaml.Event) -> None:
        if depth > MAX_DEPTH:
            raise self._refusal(event, f"the values nest more than {MAX_DEPTH} deep. Check the brackets.")

    def _check_keys(self, node: yaml.Node) -> None:
        lines: dict[str, int] = {}
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in lines:
                    problem = f"the key {key.value[:60]!r} is also on line {lines[key.value]}. Give it once."
                    raise self._refusal(key, problem)
                lines[key.value] = key.start_mark.line + 1

    def _refusal(self, place: Any, problem: str) -> InputError:
        return InputError(f"{self._source}, line {place.start_mark.line + 1}: {problem}")


def parse_yaml(content: bytes | str, source: str) -> Any:
    """`source` names the content in error messages."""
    try:
        return _CheckedLoader(content, source).get_single_data()
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:  # an impossible date is a ValueError
        raise InputError(f"{source} cannot be read as YAML: {' '.join(str(error).split())[:500]}") from None


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} has more than {MAX_BYTES:,} bytes, which is the limit for YAML.")
    return parse_yaml(content, str(path))
