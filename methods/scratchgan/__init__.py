"""ScratchGAN: Training Language GANs from Scratch (de Masson d'Autume, Rosca, Rae and Mohamed, NeurIPS 2019).

The generator has the suite's width instead of 512, all embeddings are learned, and training is a tenth as
long. Means leave padding out, rewards are computed without dropout, and the generator's gradient is clipped.
"""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from textgan_bench import (
    Corpus,
    Count,
    Field,
    GeneratorSettings,
    Range,
    Rate,
    RewardSettings,
    Run,
    Share,
    Size,
    Vocabulary,
)
from textgan_bench.nn import Adam, Batches, controlled, masked_mean

from ..mle import GeneratorMethod
from .networks import PrefixDiscriminator, StackedGenerator

BETAS = (0.5, 0.999)


class ScratchGAN(GeneratorMethod):
    """Dense rewards and large batches, with no pre-training (de Masson d'Autume et al., 2019)."""

    name = "scratchgan"
    search_space = {
        "generator_rate": Range(3e-5, 1e-2, log=True),
        "discriminator_rate": Range(3e-4, 3e-2, log=True),
        "discount": Range(0.0, 0.9),
    }

    class Settings(GeneratorSettings, RewardSettings):
        layers: Size = Field(default=2, description="The generator's LSTM layers.")
        batch_size: Size = Field(default=512, description="Sentences in a batch.")
        iterations: Count = Field(default=20_000, description="Updates of each network.")
        generator_rate: Rate = Field(default=9.59e-5, description="Adam's rate for the generator.")
        discriminator_rate: Rate = Field(default=9.38e-3, description="Adam's rate for the discriminator.")
        discount: Share = Field(default=0.23, description="γ: what a reward counts for one token earlier.")
        baseline_decay: Share = Field(default=0.08, description="What an update keeps of the old baseline.")
        discriminator_embedding: Size = Field(default=64, description="Size of its embeddings.")
        discriminator_width: Size = Field(default=512, description="Size of its states.")
        discriminator_dropout: Share = Field(default=0.1, description="On its embeddings, while it learns.")
        discriminator_l2: float = Field(default=1e-6, ge=0, description="Weight of half its squared norm.")

        budgets = {
            "quick": {
                "batch_size": 64,
                "iterations": 1300,
                "generator_rate": 0.003,
                "discriminator_embedding": 32,
                "discriminator_width": 32,
            },
            "smoke": {
                "batch_size": 16,
                "iterations": 4,
                "discriminator_embedding": 8,
                "discriminator_width": 8,
            },
        }

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = StackedGenerator(vocabulary, settings.width, settings.layers)

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        discriminator = PrefixDiscriminator(
            self.vocabulary, settings.discriminator_embedding, settings.discriminator_width
        ).to(run.device)
        real = Batches(data.tokens, settings.batch_size)
        discriminator_optimiser = Adam(discriminator, settings.discriminator_rate, betas=BETAS)
        generator_optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip, betas=BETAS)
        baseline = torch.zeros((), device=run.device)
        optimisers = [discriminator_optimiser, generator_optimiser]
        run.keep(discriminator=discriminator, real=real, optimisers=optimisers, baseline=baseline)
        pad = self.vocabulary.pad
        run.watch(discriminator, lambda tokens: masked_mean(discriminator(tokens), tokens != pad, 1))

        @run.step
        def iteration() -> dict[str, Tensor]:
            # The generator is the same for both updates, so their two batches are drawn in one go.
            fake, tokens = self.sample(2 * settings.batch_size).chunk(2)
            judged = discriminator_optimiser.minimise(
                self.discriminator_loss(discriminator, real.next(), fake)
            )
            with torch.no_grad():
                advantages = self.advantages(tokens, discriminator(tokens), baseline)
            loss = generator_optimiser.minimise(self.loss(tokens, controlled(advantages, settings)))
            return {"discriminator_loss": judged, "generator_loss": loss, "baseline": baseline.clone()}

        for _ in run.phase("adversarial", settings.iterations, epoch=real.epoch):
            iteration()

    def discriminator_loss(self, discriminator: PrefixDiscriminator, real: Tensor, fake: Tensor) -> Tensor:
        """The cross-entropy of every prefix, and an L2 penalty."""
        tokens = torch.cat([real, fake])
        logits = discriminator(tokens, self.settings.discriminator_dropout)
        mistakes = softplus(torch.cat([-logits[: len(real)], logits[len(real) :]]))
        weights = torch.cat([part.flatten() for part in discriminator.parameters()])
        penalty = self.settings.discriminator_l2 / 2 * (weights @ weights)
        return masked_mean(mistakes, tokens != self.vocabulary.pad) + penalty

    def advantages(self, tokens: Tensor, logits: Tensor, baseline: Tensor) -> Tensor:
        """R_t − b, with R_t = Σ_{s≥t} γ^(s−t) (2 d_s − 1). First b moves towards the mean R, in place."""
        written = tokens != self.vocabulary.pad
        time = torch.arange(tokens.shape[1], device=tokens.device)
        delays = (time[:, None] - time).clamp(min=0).to(logits.dtype)
        returns = torch.where(written, 2 * logits.sigmoid() - 1, 0) @ (self.settings.discount**delays).tril()
        baseline.lerp_(masked_mean(returns, written), 1 - self.settings.baseline_decay)
        # Padding repeats the last token's value, since reward=shuffled may give it to a longer sentence.
        return returns.gather(1, written.cumsum(1) - 1) - baseline

    def loss(self, tokens: Tensor, advantages: Tensor) -> Tensor:
        """−mean (R_t − b) log π_t."""
        return -masked_mean(advantages * self.log_prob(tokens), tokens != self.vocabulary.pad)
