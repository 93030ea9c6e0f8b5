"""CoT: Cooperative Training for Generative Modeling of Discrete Data (Lu et al., ICML 2019).

The rates, and a mediator without dropout, follow the authors' PyTorch code.
"""

import torch
from torch import Tensor

from textgan_bench import Corpus, Count, Field, GeneratorSettings, Range, Rate, Run, Share
from textgan_bench.nn import Adam, Batches, LanguageModel, dropped, trimmed

from .mle import LanguageModelMethod


class CoT(LanguageModelMethod):
    """A generator that follows a mediator's model of (real + generated) / 2 (Lu et al., 2019)."""

    name = "cot"
    search_space = {
        "generator_rate": Range(3e-4, 3e-2, log=True),
        "mediator_rate": Range(3e-4, 3e-2, log=True),
        "mediator_dropout": Range(0.0, 0.6),
    }

    class Settings(GeneratorSettings):
        iterations: Count = Field(
            default=40_000, description="Updates of the mediator, and of the generator."
        )
        generator_rate: Rate = Field(default=0.001, description="Adam's rate for the generator.")
        mediator_rate: Rate = Field(default=0.001, description="Adam's rate for the mediator.")
        mediator_dropout: Share = Field(default=0.0, description="On its states, in its own update only.")

        budgets = {
            # A mediator that outruns the generator knows its prefixes from real ones, and only echoes it.
            "quick": {
                "iterations": 700,
                "generator_rate": 0.02,
                "mediator_rate": 0.01,
                "mediator_dropout": 0.3,
            },
            "smoke": {"iterations": 4},
        }

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        mediator = self.mediator_to_train().to(run.device)
        real = Batches(data.tokens, settings.batch_size)
        mediator_optimiser = Adam(mediator, settings.mediator_rate, clip=settings.clip)
        generator_optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        run.keep(mediator=mediator, real=real, optimisers=[mediator_optimiser, generator_optimiser])

        @run.step
        def iteration() -> dict[str, Tensor]:
            # The generator is the same for both updates, so their two batches are drawn in one go.
            generated, prefixes = self.sample(2 * settings.batch_size).chunk(2)
            return {
                "mediator_loss": mediator_optimiser.minimise(
                    self.mediator_loss(mediator, real.next(), generated)
                ),
                "generator_loss": generator_optimiser.minimise(self.generator_loss(mediator, prefixes)),
            }

        for _ in run.phase("cooperative", settings.iterations, epoch=real.epoch):
            iteration()

    def mediator_to_train(self) -> LanguageModel:
        return LanguageModel(self.vocabulary, 2 * self.settings.width)

    def mediator_loss(self, mediator: LanguageModel, real: Tensor, generated: Tensor) -> Tensor:
        """The NLL of equally many real and generated sentences, whose optimum is M = (P + G) / 2."""
        tokens = trimmed(torch.cat([real, generated]), self.vocabulary)
        return mediator.output.nll(dropped(mediator.hidden(tokens), self.settings.mediator_dropout), tokens)

    def generator_loss(self, mediator: LanguageModel, tokens: Tensor) -> Tensor:
        """The mean over prefixes s of Σ_v G(v|s) [log G(v|s) − log M(v|s)]."""
        tokens = trimmed(tokens, self.vocabulary)
        with torch.no_grad():
            target = mediator.hidden(tokens)
        return self.generator.output.divergence(
            self.generator_states(tokens, target), mediator.output, target, tokens
        )

    def generator_states(self, tokens: Tensor, mediator_states: Tensor) -> Tensor:
        """What the generator predicts each token from. The basic one does not see the mediator."""
        return self.generator.hidden(tokens)
