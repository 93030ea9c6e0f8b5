"""Professor Forcing: A New Algorithm for Training Recurrent Networks (Lamb et al., NIPS 2016).

The generator starts from the MLE model, as every GAN here does. The behaviour that the discriminator sees is
the LSTM's states h_t. Its size, the mean over positions and the number of iterations are our choices.
"""

from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from textgan_bench import Corpus, Count, Field, PretrainingSettings, Range, Rate, Run, Share, Size
from textgan_bench.nn import Adam, Batches, masked_mean, reversed_sentences, trimmed

from .mle import MLE, LanguageModelMethod


class BehaviourDiscriminator(nn.Module):
    """A bidirectional GRU over a generator's states, and three layers on top of each position."""

    def __init__(self, input_size: int, width: int) -> None:
        super().__init__()
        self.forwards = nn.GRU(input_size, width, batch_first=True)
        self.backwards = nn.GRU(input_size, width, batch_first=True)
        both = 2 * width
        self.head = nn.Sequential(
            nn.Linear(both, both), nn.ReLU(), nn.Linear(both, both), nn.ReLU(), nn.Linear(both, 1)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(batch, time, width) -> (batch,) logits that the states came from teacher forcing."""
        backwards = reversed_sentences(self.backwards(reversed_sentences(states, mask))[0], mask)
        logits = self.head(torch.cat([self.forwards(states)[0], backwards], -1))[..., 0]
        return masked_mean(logits, mask, 1).clamp(-10, 10)


def minimise_unless(skipped: Tensor, optimiser: Adam, loss: Tensor) -> Tensor:
    """A graph cannot skip a step, and momentum outlasts a zero loss, so the step is taken and then undone."""
    tensors = [tensor.detach() for tensor in chain(optimiser.parameters, *optimiser.state_dict().values())]
    before = [tensor.clone() for tensor in tensors]
    loss = optimiser.minimise(loss)
    for tensor, old in zip(tensors, before, strict=True):
        torch.where(skipped, old, tensor, out=tensor)
    return loss


class ProfessorForcing(LanguageModelMethod):
    """Likelihood, plus free-running states that must pass for teacher-forced ones (Lamb et al., 2016)."""

    name = "professor-forcing"
    title = "Professor Forcing"
    starts_from = (MLE,)
    search_space = {
        "generator_rate": Range(3e-5, 3e-3, log=True),
        "discriminator_rate": Range(3e-5, 3e-3, log=True),
        "both_ways": [False, True],
    }

    class Settings(PretrainingSettings):
        iterations: Count = Field(default=10_000, description="Updates of each network.")
        generator_rate: Rate = Field(default=1e-4, description="Adam's rate for the generator in those.")
        discriminator_rate: Rate = Field(default=1e-4, description="Adam's rate for the discriminator.")
        discriminator_width: Size = Field(default=64, description="Its GRU units in each direction.")
        fool_above: Share = Field(
            default=0.75, description="The generator gets the adversarial term above this accuracy."
        )
        rest_above: Share = Field(default=0.99, description="The discriminator rests above this accuracy.")
        both_ways: bool = Field(
            default=False, description="Also make teacher-forced states pass for free-running ones."
        )

        budgets = {
            "quick": {
                "iterations": 1600,
                "generator_rate": 1e-3,
                "discriminator_rate": 1e-3,
                "discriminator_width": 32,
            },
            "smoke": {"iterations": 4, "discriminator_width": 8},
        }

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(MLE).generator
        discriminator = BehaviourDiscriminator(settings.width, settings.discriminator_width).to(run.device)
        real = Batches(data.tokens, settings.batch_size)
        generator_optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        discriminator_optimiser = Adam(discriminator, settings.discriminator_rate)
        run.keep(
            discriminator=discriminator, real=real, optimisers=[generator_optimiser, discriminator_optimiser]
        )

        def realness(tokens: Tensor) -> Tensor:
            return discriminator(self.generator.hidden(tokens), tokens != self.vocabulary.pad)

        run.watch(discriminator, realness)

        @run.step
        def iteration() -> dict[str, Tensor]:
            of_generator, of_discriminator, accuracy = self.losses(
                discriminator, real.next(), self.sample(settings.batch_size)
            )
            return {
                "generator_loss": generator_optimiser.minimise(of_generator, retain_graph=True),
                "discriminator_loss": minimise_unless(
                    accuracy > settings.rest_above, discriminator_optimiser, of_discriminator
                ),
                "accuracy": accuracy,
            }

        for _ in run.phase("adversarial", settings.iterations, epoch=real.epoch):
            iteration()

    def losses(
        self, discriminator: BehaviourDiscriminator, real: Tensor, generated: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """L_G, L_D and D's accuracy. Reading a sample again gives the states that wrote it."""
        settings, generator = self.settings, self.generator
        tokens = trimmed(torch.cat([real, generated]), self.vocabulary)
        states = generator.hidden(tokens)  # without dropout, by which D could tell the two apart
        forced, free = discriminator(states, tokens != self.vocabulary.pad).chunk(2)
        accuracy = torch.cat([forced > 0, free <= 0]).to(states.dtype).mean()
        if settings.dropout:
            nll = generator.nll(real, settings.dropout)
        else:
            nll = generator.output.nll(states[: len(real)], tokens[: len(real)])
        # −log D = softplus(−logit), and −log(1 − D) = softplus(logit).
        fooling = softplus(-free) + softplus(forced) if settings.both_ways else softplus(-free)
        of_generator = nll + (accuracy > settings.fool_above) * fooling.mean()
        return of_generator, (softplus(-forced) + softplus(free)).mean(), accuracy
