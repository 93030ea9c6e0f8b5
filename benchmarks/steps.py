"""A method's own training steps, taken out of its `fit` so that they can be timed one by one."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import torch

from benchmarks.timing import seconds
from textgan_bench.core.method import Corpus, Losses, Method, Stage
from textgan_bench.core.plugins.registry import find
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.fast.graph import GraphedStep

VOCABULARY_SIZE, SENTENCES = 5000, 10_000


class Steps:
    """A `run` that only counts the calls of each step, through the method's whole published schedule."""

    def __init__(
        self, name: str, length: int, device: torch.device, size: int = VOCABULARY_SIZE, **settings: Any
    ) -> None:
        torch.manual_seed(0)
        self.device = device
        self.steps: dict[str, GraphedStep[Losses]] = {}
        self.calls: Counter[str] = Counter()
        vocabulary = Vocabulary.of_numbers(size, length)
        self.data = Corpus(torch.randint(size, (SENTENCES, length), device=device), vocabulary)
        (kind,) = find(Method, name)
        self.method: Method = kind(kind.Settings(**settings), vocabulary).to(device)
        self.method.fit(self.data, self)

    def phase(self, name: str, steps: int, **options: Any) -> Iterator[int]:
        return iter(range(steps))

    def keep(self, **state: Any) -> None:
        pass

    def watch(self, discriminator: torch.nn.Module, realness: object) -> None:
        pass

    def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
        name = function.__name__
        while name in self.steps:
            name += "'"
        self.steps[name] = GraphedStep(function, self.device)

        def count() -> None:
            self.calls[name] += 1

        return count

    def pretrained(self, stage: type[Stage]) -> Stage:
        shared = self.method.settings.model_dump(include=set(stage.Settings.model_fields))
        method = stage(stage.Settings(**shared), self.data.vocabulary).to(self.device)
        method.fit(self.data, self)
        return method

    def release(self) -> None:
        for step in self.steps.values():
            step.release()

    def seconds(self, name: str, calls: int = 1, patience: float = 1.0) -> float:
        """For `calls` calls in a row, once the step is compiled and captured."""
        step = self.steps[name]
        while step.graphed and step.graph is None:
            step()
        return seconds(lambda: [step() for _ in range(calls)], self.device, patience)
