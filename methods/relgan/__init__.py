"""RelGAN: Relational Generative Adversarial Networks for Text Generation (Nie, Narodytska, Patel, ICLR 2019).

The memory has the suite's width instead of 512, and pre-training follows the suite's schedule. Layer norm
treats the memory and the input apart. Sentences stop at their end token, and the discriminator sees no
padding.
"""

from typing import Self

import torch
from pydantic import model_validator
from torch import Tensor
from torch.nn.functional import softplus

from textgan_bench import (
    Corpus,
    Count,
    Field,
    PretrainingSettings,
    Range,
    Rate,
    Run,
    Share,
    Size,
    Vocabulary,
)
from textgan_bench.nn import Adam, Batches, train_by_likelihood

from ..mle import GeneratorMethod
from .networks import RelationalGenerator, Relaxed, RepresentationDiscriminator


class RelationalMethod(GeneratorMethod):
    """The generator, which RelGAN shares with its pre-training."""

    generator: RelationalGenerator

    class Settings(PretrainingSettings):
        memory_width: Size | None = Field(
            default=None, description="Size of the memory, if not `width`. The paper has 512."
        )
        heads: Size = Field(default=2, description="Attention heads, which share the memory equally.")

        @property
        def memory_size(self) -> int:
            return self.memory_width or self.width

        @model_validator(mode="after")
        def _heads_divide_memory(self) -> Self:
            if self.memory_size % self.heads:
                key = "memory_width" if self.memory_width else "width"
                raise ValueError(f"{key} ({self.memory_size}) must be a multiple of heads ({self.heads}).")
            return self

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = RelationalGenerator(vocabulary, settings.width, settings.memory_size, settings.heads)


class RelGAN(RelationalMethod):
    """Relational memory trained through a Gumbel-softmax relaxation (Nie et al., 2019)."""

    name = "relgan"
    search_space = {"beta_max": Range(1.0, 1000.0, log=True), "generator_rate": Range(3e-5, 1e-3, log=True)}

    class Settings(RelationalMethod.Settings):
        rounds: Count = Field(default=3000, description="Generator updates after pre-training.")
        discriminator_steps: Size = Field(default=5, description="Discriminator updates after each of them.")
        beta_max: float = Field(default=2.0, ge=1, description="The relaxation's last inverse temperature.")
        annealing_rounds: Size | None = Field(
            default=None, description="Rounds that β takes from 1 to `beta_max`, if not `rounds`."
        )
        generator_rate: Rate = Field(default=1e-4, description="The generator's rate in those rounds.")
        discriminator_rate: Rate = Field(default=1e-4, description="Adam's rate for the discriminator.")
        representations: Size = Field(default=64, description="Embeddings of a sentence, each of size 1.")
        discriminator_filters: tuple[tuple[Size, Size], ...] = Field(
            default=((2, 300), (3, 300), (4, 300), (5, 300)),
            min_length=1,
            description="The discriminator's filters, as pairs of a width and how many.",
        )
        discriminator_dropout: Share = Field(default=0.25, description="Dropout on its features.")

        budgets = {
            "quick": {
                "rounds": 80,
                "generator_rate": 1e-3,
                "discriminator_rate": 1e-3,
                "representations": 16,
                "discriminator_filters": ((2, 16), (3, 16), (4, 16), (5, 16)),
            },
            "smoke": {
                "rounds": 2,
                "discriminator_steps": 2,
                "representations": 4,
                "discriminator_filters": ((2, 8), (5, 8)),
            },
        }

    class Pretraining(RelationalMethod):
        """RelGAN's likelihood pre-training. It has no row in tables, and gives no selected checkpoint."""

        name = "relgan-pretraining"

        def fit(self, data: Corpus, run: Run) -> None:
            settings = self.settings
            optimiser = Adam(self.generator, settings.pretrain_rate, clip=settings.clip)
            train_by_likelihood(run, settings, data.tokens, self.loss, optimiser)

        def loss(self, tokens: Tensor) -> Tensor:
            return self.generator.nll(tokens, self.settings.dropout)

    starts_from = (Pretraining,)

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(self.Pretraining).generator
        discriminator = RepresentationDiscriminator(
            self.vocabulary, settings.representations, settings.discriminator_filters
        ).to(run.device)
        real = Batches(data.tokens, settings.batch_size)
        generator_optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        discriminator_optimiser = Adam(discriminator, settings.discriminator_rate, clip=settings.clip)
        beta = torch.ones((), device=run.device)
        optimisers = [generator_optimiser, discriminator_optimiser]
        run.keep(discriminator=discriminator, real=real, optimisers=optimisers, beta=beta)
        run.watch(discriminator, lambda tokens: discriminator(tokens).mean(1))

        @run.step
        def generator_step() -> dict[str, Tensor]:
            fake = self.generator.relax(settings.batch_size, beta)
            loss = self.generator_loss(discriminator, real.next(), fake)
            return {"generator_loss": generator_optimiser.minimise(loss)}

        @run.step
        def discriminator_step() -> dict[str, Tensor]:
            """All its updates of a round. The generator is the same for them, so they share one draw."""
            fakes = self.generator.relaxed_batches(settings.discriminator_steps, settings.batch_size, beta)
            losses = [
                discriminator_optimiser.minimise(self.discriminator_loss(discriminator, real.next(), fake))
                for fake in fakes
            ]
            return {"discriminator_loss": torch.stack(losses).mean()}

        for done in run.phase("adversarial", settings.rounds):
            beta.fill_(self.beta(done))
            generator_step()
            discriminator_step()

    def beta(self, done: int) -> float:
        """β_max ^ (n / N)."""
        return self.settings.beta_max ** min(
            1, done / (self.settings.annealing_rounds or self.settings.rounds)
        )

    def discriminator_loss(
        self, discriminator: RepresentationDiscriminator, real: Tensor, fake: Relaxed
    ) -> Tensor:
        """The relativistic loss: the mean of softplus(d_fake − d_real) over pairs and representations."""
        dropout = self.settings.discriminator_dropout
        return softplus(discriminator(fake, dropout) - discriminator(real, dropout)).mean()

    def generator_loss(
        self, discriminator: RepresentationDiscriminator, real: Tensor, fake: Relaxed
    ) -> Tensor:
        """The same with the sides swapped."""
        dropout = self.settings.discriminator_dropout
        with torch.no_grad():
            on_real = discriminator(real, dropout)
        return softplus(on_real - discriminator(fake, dropout)).mean()
