"""RankGAN: Adversarial Ranking for Language Generation (Lin, Li, He, Zhang and Sun, NIPS 2017).

This follows desire2020/RankGAN, which ranks a sentence within its batch rather than against a comparison set
from the opposite source. It runs SeqGAN's 200 rounds, where that code stops at 10,000.
"""

from functools import partial
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from textgan_bench import Corpus, Count, Field, Range, Rate, Run, Size
from textgan_bench.nn import (
    REAL,
    Adam,
    Contest,
    SentenceFeatures,
    controlled,
    dropped,
    in_batches,
    masked_mean,
)
from textgan_bench.nn.discriminator import MANY_SENTENCES
from textgan_bench.nn.sampling import rollout_scores

from .mle import MLE
from .seqgan import SeqGAN


class Ranker(nn.Module):
    """Ranks the sentences of a batch by the likeness of their features to those of real references."""

    def __init__(self, data: Corpus, settings: RankGAN.Settings) -> None:
        super().__init__()
        self.real, self.settings = data.tokens, settings
        length, filters = data.vocabulary.max_length, settings.discriminator_filters
        if settings.long_filters:
            filters += tuple((width, settings.long_filters) for width in ((20 + length) // 2, length))
        widened = settings.model_copy(update={"discriminator_filters": filters})
        self.features = SentenceFeatures(data.vocabulary, widened)

    def forward(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, size) features of length 1, whose products are cosines."""
        return normalize(dropped(self.features(tokens), dropout), dim=1)

    def references(self, sets: int) -> Tensor:
        """(sets * references, time) real sentences."""
        rows = torch.randint(len(self.real), (sets * self.settings.references,), device=self.real.device)
        return self.real.index_select(0, rows)

    def log_ranks(self, features: Tensor, references: Tensor) -> Tensor:
        """log R: (..., batch, size) and (..., references, size) -> (..., batch)."""
        mean_cosines = (features @ references.mean(-2)[..., None])[..., 0]
        return (self.settings.gamma * mean_cosines).log_softmax(-1)

    def likeness(self, tokens: Tensor) -> Tensor:
        """(batch,): the mean cosine with real sentences, by which a batch is ranked on average."""
        return self(tokens) @ self(self.real[:: len(self.real) // 256 + 1]).mean(0)

    def loss(self, tokens: Tensor, classes: Tensor) -> Tensor:
        """The mean log R of generated sentences less that of real ones, for each reference."""
        features = self(torch.cat([tokens, self.references(1)]), self.settings.discriminator_dropout)
        log_ranks = self.log_ranks(features[: len(tokens)], features[len(tokens) :])
        gap = masked_mean(log_ranks, classes != REAL) - masked_mean(log_ranks, classes == REAL)
        return gap / self.settings.references


class RankGAN(SeqGAN):
    """Policy gradients from a ranker that compares sentences with real references (Lin et al., 2017)."""

    name = "rankgan"
    starts_from = (MLE,)
    search_space = SeqGAN.search_space | {"gamma": Range(1.0, 16.0, log=True)}

    class Settings(SeqGAN.Settings):
        references: Size = Field(default=4, description="Real sentences behind each ranking.")
        gamma: Rate = Field(default=1.0, description="Multiplies the cosines before their softmax.")
        long_filters: Count = Field(
            default=160, description="Further filters of each of the widths (20 + length) / 2 and length."
        )
        # No setting, as the ranker has no output layer.
        discriminator_l2: ClassVar[float] = 0.0  # type: ignore[misc]

        budgets = {
            "quick": {"rounds": 120, "rollouts": 4, "long_filters": 16, "generator_rate": 0.01},
            "smoke": {"long_filters": 2},
        }

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(MLE).generator
        ranker = Ranker(data, settings)
        contest = Contest(run, settings, data, ranker, self.sample, realness=ranker.likeness)
        optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        run.keep(optimiser=optimiser)

        @run.step
        def generator_step() -> dict[str, Tensor]:
            tokens = self.sample(settings.batch_size)
            loss = self.loss(tokens, controlled(self.ranks(tokens, ranker), settings))
            return {"generator_loss": optimiser.minimise(loss)}

        contest.alternate(generator_step)

    @torch.no_grad()
    def ranks(self, tokens: Tensor, ranker: Ranker) -> Tensor:
        """Q_t: the mean R of a completion among the batch's completions, with new references each time."""
        start = self.generator.initial(len(tokens))
        read = partial(in_batches, ranker, vocabulary=self.vocabulary, on_cpu=MANY_SENTENCES)
        features = rollout_scores(self.generator, start, tokens, self.settings.rollouts, read)
        time, rollouts, _, size = features.shape
        references = read(ranker.references(time * rollouts)).view(time, rollouts, -1, size)
        return ranker.log_ranks(features, references).exp().mean(1).T
