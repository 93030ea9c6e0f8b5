"""CoT-strong, from Cooperative Training for Generative Modeling of Discrete Data (Lu et al., ICML 2019).

No code was published for it, so this is our reading: LeakGAN's manager and worker, with the mediator's state
in place of a discriminator's features, trained end to end by CoT's loss. Its prefixes are drawn just
before the mediator's update, and so under features that are one step old.
"""

import torch
from torch import Tensor

from textgan_bench import Vocabulary
from textgan_bench.nn import LanguageModel, State

from .cot import CoT
from .leakgan.networks import HierarchicalGenerator, HierarchySettings


class MediatorStates:
    """What the mediator leaks: its state after each prefix."""

    def __init__(self, mediator: LanguageModel) -> None:
        self.size = mediator.lstm.width
        self.mediator = mediator

    @torch.no_grad()
    def read(self, tokens: Tensor) -> Tensor:
        return self.mediator.hidden(tokens)

    def initial(self, n: int) -> State:
        return self.mediator.initial(n)

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        return self.mediator.advance(previous, state, time)


class CoTStrong(CoT):
    """CoT with a manager and a worker that see the mediator's state (Lu et al., 2019)."""

    name = "cot-strong"
    title = "CoT-strong"
    conservative = True
    generator: HierarchicalGenerator  # type: ignore[assignment]

    class Settings(CoT.Settings, HierarchySettings):
        budgets = {"quick": {"iterations": 550}}

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.mediator = super().mediator_to_train()
        self.generator = HierarchicalGenerator(vocabulary, settings, MediatorStates(self.mediator))

    def parameter_count(self) -> int:
        return super().parameter_count() - sum(map(torch.numel, self.mediator.output.parameters()))

    def mediator_to_train(self) -> LanguageModel:
        return self.mediator

    def generator_states(self, tokens: Tensor, mediator_states: Tensor) -> Tensor:
        return self.generator.hidden_given_goals(
            tokens, self.generator.manager(mediator_states, tokens.shape[1])
        )
