"""LeakGAN: Long Text Generation via Adversarial Training with Leaked Information (Guo et al., AAAI 2018).

Pre-training keeps to the suite's one schedule and rate. Unlike in the authors' code, ranks are sorted, every
token has its own reward, there is one first goal, padding adds no features, the discriminator gets no new
real data, and policy gradients use samples at temperature 1 throughout.
"""

from collections.abc import Callable
from math import ceil

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from textgan_bench import (
    AdversarialSettings,
    Corpus,
    Count,
    Field,
    Range,
    Rate,
    Run,
    Share,
    Size,
    Vocabulary,
)
from textgan_bench.nn import (
    Adam,
    Batches,
    Contest,
    ConvolutionalDiscriminator,
    ConvolutionSettings,
    controlled,
    masked_mean,
    pretraining_steps,
    trimmed,
)
from textgan_bench.nn.sampling import rollout_scores
from textgan_bench.nn.training import pretraining_phase

from ..mle import GeneratorMethod
from .networks import HierarchicalGenerator, HierarchySettings
from .prefix_features import PrefixFeatures, repeated_after

LossPair = tuple[Tensor, Tensor]  # the manager's and the worker's


class LeakGAN(GeneratorMethod):
    """A manager sets goals in the discriminator's feature space for a worker to follow (Guo et al., 2018)."""

    name = "leakgan"
    conservative = True
    search_space = {
        "generator_rate": Range(1e-4, 1e-2, log=True),
        "discriminator_rate": Range(1e-5, 1e-3, log=True),
        "interleaved_share": [0.0, 0.05],
    }
    generator: HierarchicalGenerator

    class Settings(AdversarialSettings, ConvolutionSettings, HierarchySettings):
        stretches: Size = Field(default=10, description="Equal parts of the likelihood schedule.")
        discriminator_pretraining: Count = Field(default=5, description="Draws before each of those parts.")
        rounds: Count = Field(default=800, description="Rounds of generator and discriminator training.")
        rollouts: Size = Field(default=4, description="Completions after each block.")
        generator_rate: Rate = Field(default=0.0015, description="The manager's and worker's rate in rounds.")
        discriminator_rate: Rate = Field(default=5e-5, description="Adam's rate for the discriminator.")
        discriminator_dropout: Share = Field(default=0.0, description="On its features while it learns.")
        discriminator_l2: float = Field(default=0.0, ge=0, description="Weight of its output's squared norm.")
        fake_temperature: Rate = Field(default=2 / 3, description="Of the samples that it learns from.")
        interleave_every: Size = Field(default=15, description="Rounds between returns to pre-training.")
        interleaved_share: Share = Field(default=0.0, description="The share of an epoch that each lasts.")

        budgets = {
            "quick": {
                "discriminator_pretraining": 2,
                "discriminator_filters": ((1, 32), (2, 32), (3, 32)),
                "rollouts": 2,
            },
            "smoke": {"stretches": 2, "interleave_every": 2, "interleaved_share": 0.01},
        }

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.discriminator = ConvolutionalDiscriminator(vocabulary, settings)
        leak = PrefixFeatures(self.discriminator.features)
        self.generator = HierarchicalGenerator(vocabulary, settings, leak)

    def parameter_count(self) -> int:
        return super().parameter_count() - sum(map(torch.numel, self.discriminator.output.parameters()))

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        real = Batches(data.tokens, settings.batch_size)
        run.keep(real=real)
        contest = Contest(
            run, settings, data, self.discriminator, lambda n: self.sample(n, settings.fake_temperature)
        )

        def supervised() -> LossPair:
            return self.pretraining_losses(real.next())

        def adversarial() -> LossPair:
            tokens = self.sample(settings.batch_size)
            return self.adversarial_losses(tokens, rescaled(self.values(tokens)))

        supervised_step = self._step(run, supervised, settings.pretrain_rate, ("goal_loss", "nll_train"))
        generator_step = self._step(
            run, adversarial, settings.generator_rate, ("manager_loss", "worker_loss")
        )

        stretch = ceil(pretraining_steps(settings, real) / settings.stretches)
        for step in pretraining_phase(run, settings, real):
            if step % stretch == 0:
                contest.train_discriminator(settings.discriminator_pretraining)
            supervised_step()

        for done in run.phase("adversarial", settings.rounds):
            for _ in range(settings.generator_steps):
                generator_step()
            contest.train_discriminator(settings.discriminator_draws)
            if (done + 1) % settings.interleave_every == 0:
                for _ in run.phase("interleaved", ceil(settings.interleaved_share * real.epoch)):
                    supervised_step()

    def _step(
        self, run: Run, losses: Callable[[], LossPair], rate: float, names: tuple[str, str]
    ) -> Callable[[], None]:
        """One update of the manager and one of the worker, each with an optimiser of its own."""
        parts = self.generator.manager, self.generator.worker_parameters()
        optimisers = [Adam(part, rate, clip=self.settings.clip) for part in parts]
        run.keep(**{f"{losses.__name__}_optimisers": optimisers})

        def manager_and_worker_step() -> dict[str, Tensor]:
            updates = zip(names, optimisers, losses(), strict=True)
            return {name: optimiser.minimise(loss) for name, optimiser, loss in updates}

        return run.step(manager_and_worker_step)

    def pretraining_losses(self, tokens: Tensor) -> LossPair:
        """On real sentences: the manager's loss with Q̃ = 1, and the worker's NLL."""
        tokens, features, goals = self._features_and_goals(tokens)
        hidden = self.generator.hidden_given_goals(tokens, goals.detach(), self.settings.dropout)
        return self._manager_loss(tokens, features, goals, 1.0), self.generator.output.nll(hidden, tokens)

    def adversarial_losses(self, tokens: Tensor, values: Tensor) -> LossPair:
        """The manager's loss for Q̃ = `values`, and the worker's: −mean r_t log π_t."""
        tokens, features, goals = self._features_and_goals(tokens)
        values = controlled(values[:, : goals.shape[1]], self.settings)
        rewards = controlled(self._intrinsic_rewards(tokens, features, goals.detach()), self.settings)
        log_prob = self.generator.output.log_prob(
            self.generator.hidden_given_goals(tokens, goals.detach()), tokens
        )
        of_worker = -masked_mean(rewards * log_prob, tokens != self.vocabulary.pad)
        return self._manager_loss(tokens, features, goals, values), of_worker

    def values(self, tokens: Tensor) -> Tensor:
        """(batch, blocks): the mean of D over completions after each block."""
        settings, start = self.settings, self.generator.initial(len(tokens))
        scores = rollout_scores(
            self.generator, start, tokens, settings.rollouts, self.discriminator.probability, settings.block
        )
        return scores.mean(1).T

    def _features_and_goals(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The tokens without spare padding, their features f_0 … f_T, and each block's goal γ."""
        tokens = trimmed(tokens, self.vocabulary)
        features = self.generator.leak.read(tokens)
        return tokens, features, self.generator.manager(features, tokens.shape[1])

    def _manager_loss(
        self, tokens: Tensor, features: Tensor, goals: Tensor, values: Tensor | float
    ) -> Tensor:
        """−mean Q̃_j cos(f at block j's end − f at its start, γ_j), over the blocks that hold a token."""
        block = self.settings.block
        borders = torch.cat([features[:, :-1:block], features[:, -1:]], 1)
        agreement = cosine_similarity(borders.diff(dim=1), goals, dim=-1)
        return -masked_mean(values * agreement, tokens[:, ::block] != self.vocabulary.pad)

    def _intrinsic_rewards(self, tokens: Tensor, features: Tensor, goals: Tensor) -> Tensor:
        """r_t = cos(f_t − f at its block's start, γ). Padding keeps the last, for reward=shuffled."""
        by_token, length = self.generator.manager.by_token, tokens.shape[1]
        moves = features[:, 1:] - by_token(features[:, : -1 : self.settings.block], length)
        rewards = cosine_similarity(moves, by_token(goals, length), dim=-1)
        return repeated_after(rewards, (tokens != self.vocabulary.pad).sum(1) - 1)


def rescaled(values: Tensor) -> Tensor:
    """Q̃ = σ(16 · rank / batch − 8) in each column. The lowest has rank 1, and ties share their mean rank."""
    batch = len(values)
    ranks = ((values[:, None] - values).sign().sum(1) + batch + 1) / 2
    return (16 * ranks / batch - 8).sigmoid()
