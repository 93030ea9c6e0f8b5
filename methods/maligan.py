"""MaliGAN: Maximum-Likelihood Augmented Discrete Generative Adversarial Networks (Che et al., 2017).

This is the basic estimator, with no rollouts, and its baseline is constant. The networks and the schedule
are SeqGAN's, with Texygen's 50 generator batches in each of 100 rounds.
"""

import torch
from torch import Tensor

from textgan_bench import AdversarialSettings, Corpus, Count, Field, Range, Run, Share, Size
from textgan_bench.nn import (
    REAL,
    Adam,
    Contest,
    ConvolutionalDiscriminator,
    ConvolutionSettings,
    controlled,
    without_graph,
)

from .mle import MLE, LanguageModelMethod
from .seqgan import SeqGAN


class MaliGAN(LanguageModelMethod):
    """The likelihood of its own samples, weighted by a discriminator's odds (Che et al., 2017)."""

    name = "maligan"
    starts_from = (MLE,)
    search_space = SeqGAN.search_space | {"baseline": Range(0.0, 1.0)}

    class Settings(AdversarialSettings, ConvolutionSettings):
        rounds: Count = Field(default=100, description="Rounds of generator and discriminator training.")
        generator_steps: Size = Field(default=50, description="Generator batches in a round.")
        baseline: Share = Field(default=1.0, description="Subtracted from the weights, in units of 1/batch.")

        budgets = {"quick": {"rounds": 100, "generator_steps": 15}, "smoke": {"generator_steps": 2}}

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(MLE).generator
        discriminator = ConvolutionalDiscriminator(self.vocabulary, settings)
        contest = Contest(run, settings, data, discriminator, self.sample)
        optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        run.keep(optimiser=optimiser)

        @run.step
        @without_graph  # on a GPU, its weights have come out differently with one: see docs/devices.md
        def generator_step() -> dict[str, Tensor]:
            tokens = self.sample(settings.batch_size)
            with torch.no_grad():
                logits = discriminator(tokens)
            loss = self.loss(tokens, controlled(self.weights(logits), settings))
            return {"generator_loss": optimiser.minimise(loss), "reward": logits.softmax(1)[:, REAL].mean()}

        contest.alternate(generator_step)

    def weights(self, logits: Tensor) -> Tensor:
        """r / Σ r − b for the odds r = D / (1 − D), which are taken from D's logits and cannot overflow."""
        log_odds = logits[:, REAL] - logits[:, -1]
        return log_odds.softmax(0) - self.settings.baseline / len(logits)

    def loss(self, tokens: Tensor, weights: Tensor) -> Tensor:
        """−Σ w log G(x)."""
        return -weights @ self.log_prob(tokens).sum(1)
