"""What GANs share: the discriminator's training, and the controls on rewards."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch
from torch import Tensor

from textgan_bench.core.method import Corpus, Run
from textgan_bench.core.settings import AdversarialSettings, RewardSettings
from textgan_bench.nn.batches import Batches
from textgan_bench.nn.discriminator import REAL
from textgan_bench.nn.optimisers import Adam


class Discriminator(Protocol):
    """A torch module with a loss on sentences and their classes."""

    def loss(self, tokens: Tensor, classes: Tensor) -> Tensor: ...


class Contest:
    """A discriminator's training against a generator, on the schedule of `AdversarialSettings`.

    `sample(n)` gives generated sentences. Real ones have the class `REAL` and generated ones 1, unless
    `classes` is more than 1: then real ones have their corpus label and generated ones the class `classes`.

    `realness` scores sentences for `discriminator_auc`. By default it is the discriminator's `probability`
    method or, if it has none, is worked out from its loss, which is slower.
    """

    def __init__(
        self,
        run: Run,
        settings: AdversarialSettings,
        data: Corpus,
        discriminator: Discriminator,
        sample: Callable[[int], Tensor],
        classes: int = 1,
        realness: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        assert isinstance(discriminator, torch.nn.Module)
        self.run, self.settings = run, settings
        side = settings.discriminator_sentences
        real = Batches(data.tokens, side)
        sentences = data.tokens.new_zeros(2 * side, data.tokens.shape[1])
        labels = torch.full((2 * side,), classes, device=run.device)
        labels[:side] = REAL
        self.batches = Batches(sentences, settings.batch_size)
        optimiser = Adam(discriminator.to(run.device), settings.discriminator_rate)
        run.keep(
            discriminator=discriminator,
            discriminator_optimiser=optimiser,
            discriminator_data=[real, sentences, labels, self.batches],
        )
        if realness is None and classes == 1:
            realness = getattr(discriminator, "probability", None)
        run.watch(
            discriminator, realness or partial(_realness_by_loss, discriminator, data.tokens[0], classes)
        )

        @run.step
        @torch.no_grad()
        def draw() -> None:
            rows = real.next_indices()
            sentences[:side], sentences[side:] = data.tokens[rows], sample(side)
            if classes > 1 and data.labels is not None:
                labels[:side] = data.labels[rows]

        @run.step
        def discriminator_step() -> dict[str, Tensor]:
            rows = self.batches.next_indices()
            loss = discriminator.loss(sentences.index_select(0, rows), labels.index_select(0, rows))
            return {"discriminator_loss": optimiser.minimise(loss)}

        self._draw, self._step = draw, discriminator_step

    def train_discriminator(self, draws: int) -> None:
        """Train on `draws` fresh sets of real and generated sentences."""
        each_pass = self.batches.epoch
        each_draw = each_pass * self.settings.discriminator_passes
        for step in self.run.phase("discriminator", draws * each_draw, epoch=each_pass, evaluate=False):
            if step % each_draw == 0:
                self._draw()
            if step % each_pass == 0:
                self.batches.shuffle()
            self._step()

    def alternate(self, generator_step: Callable[[], None]) -> None:
        """Pre-train the discriminator, then alternate generator and discriminator training."""
        self.train_discriminator(self.settings.discriminator_pretraining)
        for _ in self.run.phase("adversarial", self.settings.rounds):
            for _ in range(self.settings.generator_steps):
                generator_step()
            self.train_discriminator(self.settings.discriminator_draws)


def _realness_by_loss(discriminator: Discriminator, other: Tensor, classes: int, tokens: Tensor) -> Tensor:
    """How much more it costs to call each sentence generated than real, in a batch with one `other`.

    The other one has the opposite class, since a loss may need both.
    """
    as_real = tokens.new_tensor([[label, classes] for label in range(classes)])
    scores = []
    for sentence in tokens:
        pair = torch.stack([sentence, other])
        cheapest = torch.stack([discriminator.loss(pair, labels) for labels in as_real]).min()
        scores.append(discriminator.loss(pair, as_real[REAL].flip(0)) - cheapest)
    return torch.stack(scores)


def controlled(rewards: Tensor, settings: RewardSettings) -> Tensor:
    """Rewards (batch, ...), shuffled or constant if the settings ask for it. Apply after any baseline."""
    if settings.reward == "shuffled":
        return rewards[torch.rand(len(rewards), device=rewards.device).argsort()]
    if settings.reward == "constant":
        return torch.full_like(rewards, settings.reward_constant)
    return rewards
