"""Scheduled Sampling for Sequence Prediction with Recurrent Neural Networks (Bengio et al., NIPS 2015).

The schedule is that of the baseline published with SeqGAN, ε = 1 − 0.002 · epoch for 300 epochs, except that
ε falls a little with every batch. A coin is tossed for each token, where that code tosses one for all.
"""

import torch
from torch import Tensor

from textgan_bench import Corpus, Count, Field, GeneratorSettings, Range, Rate, Run, Share
from textgan_bench.nn import Adam, Batches, fixed_shapes, trimmed

from .mle import LanguageModelMethod


class ScheduledSampling(LanguageModelMethod):
    """Likelihood training in which ever more inputs are the model's own samples (Bengio et al., 2015)."""

    name = "scheduled-sampling"
    title = "Scheduled Sampling"
    search_space = {
        "generator_rate": Range(3e-4, 3e-2, log=True),
        "final_epsilon": Range(0.0, 1.0),
        "dropout": Range(0.0, 0.6),
    }

    class Settings(GeneratorSettings):
        epochs: Count = Field(default=300, description="Passes over the training data.")
        steps: Count | None = Field(default=None, description="Batches for the whole schedule, if fewer.")
        generator_rate: Rate = Field(default=0.001, description="Adam's rate.")
        final_epsilon: Share = Field(
            default=0.4, description="The chance of a true input falls in a straight line from 1 to this."
        )

        budgets = {"quick": {"steps": 3120, "generator_rate": 0.01}, "smoke": {"steps": 10}}

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        batches = Batches(data.tokens, settings.batch_size)
        optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        epsilon = torch.ones((), device=run.device)
        run.keep(batches=batches, optimiser=optimiser)

        @run.step
        def likelihood_step() -> dict[str, Tensor]:
            return {"nll_train": optimiser.minimise(self.loss(batches.next(), epsilon)), "epsilon": epsilon}

        steps = settings.epochs * batches.epoch
        steps = steps if settings.steps is None else min(steps, settings.steps)
        for step in run.phase("scheduled", steps, epoch=batches.epoch):
            epsilon.fill_(1 - (1 - settings.final_epsilon) * step / steps)
            likelihood_step()

    def loss(self, tokens: Tensor, epsilon: Tensor) -> Tensor:
        """The NLL of the true tokens, each predicted from a mixture of true and sampled ones."""
        tokens = trimmed(tokens, self.vocabulary)
        hidden = self.generator.hidden(self.mixed(tokens, epsilon), self.settings.dropout)
        return self.generator.output.nll(hidden, tokens)

    @torch.no_grad()
    def mixed(self, tokens: Tensor, epsilon: Tensor) -> Tensor:
        """Each token with probability ε, or else a sample given the mixture so far. The last is unused."""
        generator, mixed = self.generator, tokens.clone()
        sampled = torch.rand(tokens[:, 1:].shape, device=tokens.device) >= epsilon
        sampled &= tokens[:, 1:] != self.vocabulary.pad
        previous, state = torch.full_like(tokens[:, 0], self.vocabulary.start), generator.initial(len(tokens))
        for time, rows in enumerate(sampled.T):
            hidden, state = generator.advance(previous, state, time)
            previous = mixed[:, time]
            if fixed_shapes(tokens):
                previous.copy_(torch.where(rows, generator.output.sample(hidden), previous))
            elif rows.any():
                previous[rows] = generator.output.sample(hidden[rows])
        return mixed
