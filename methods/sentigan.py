"""SentiGAN: Generating Sentimental Texts via Mixture Adversarial Networks (Wang and Wan, IJCAI 2018).

The objective is the paper's. The authors' code weights the probability of each step's input token, not of the
token that it wrote; `shifted_token` repeats that. The schedule is that code's for the synthetic test. The
generator is the shared one, so its output layer has a bias, which theirs lacks.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from textgan_bench import (
    AdversarialSettings,
    Corpus,
    Count,
    Field,
    InputError,
    Method,
    Range,
    Run,
    Size,
    Vocabulary,
)
from textgan_bench.nn import (
    Adam,
    Contest,
    ConvolutionalDiscriminator,
    ConvolutionSettings,
    Decoder,
    LanguageModel,
    RMSProp,
    controlled,
    fixed_shapes,
    masked_mean,
    shifted,
    train_by_likelihood,
    trimmed,
)

from .mle import MLE

Baseline = Literal["mean"] | float


class PenaltySettings(AdversarialSettings):
    """SentiGAN's objective and schedule, which DelibGAN takes over."""

    rounds: Count = Field(default=350, description="Rounds of generator and discriminator training.")
    discriminator_pretraining: Count = Field(default=10, description="Draws before the first round.")
    discriminator_draws: Count = Field(default=1, description="Draws in a round.")
    rollouts: Size = Field(default=16, description="Completions of each prefix.")
    baseline: Baseline = Field(
        default=0.0, description="Subtracted from the penalties: a number, or each position's batch mean."
    )
    objective: Literal["probability", "log"] = Field(
        default="probability", description="Whether a penalty weights a token's probability or its logarithm."
    )
    shifted_token: bool = Field(
        default=False, description="Weight the step's input token instead, as SentiGAN's code does."
    )

    # RMSProp's mean square starts at 1, so its first 60 or so updates are tiny.
    budgets = {
        "quick": {
            "rounds": 120,
            "rollouts": 1,
            "discriminator_sentences": 160,
            "discriminator_pretraining": 200,
        },
        "smoke": {"rollouts": 1},
    }


def advantages(penalties: Tensor, real: Tensor, settings: PenaltySettings) -> Tensor:
    """V_t − b, under the chosen control. A position's mean is over the sentences that reach it."""
    baseline = masked_mean(penalties, real, 0) if settings.baseline == "mean" else settings.baseline
    return controlled(penalties - baseline, settings)


def penalty_loss(
    decoder: Decoder, hidden: Tensor, tokens: Tensor, weights: Tensor, settings: PenaltySettings
) -> Tensor:
    """Σ weights_t · π_t over all sentences and positions. `hidden` may lack columns of padding alone."""
    pad, time = decoder.vocabulary.pad, hidden.shape[1]
    tokens = tokens[:, :time]
    if settings.shifted_token:  # on text the first input is no word, and so has no probability
        tokens = torch.where(tokens == pad, pad, shifted(tokens, decoder.vocabulary).clamp(max=pad))
    scores = decoder.output.log_prob(hidden, tokens)
    if settings.objective == "probability":
        scores = scores.exp() * (tokens != pad)
    return (weights[:, :time] * scores).sum()


class Generators(nn.Module):
    """One generator for each class, and each class's share of the training sentences."""

    shares: Tensor

    def __init__(self, vocabulary: Vocabulary, width: int, classes: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(LanguageModel(vocabulary, width) for _ in range(classes))
        self.register_buffer("shares", torch.full((classes,), 1 / classes))


class SentiGAN(Method):
    """A generator for each class, minimising penalties from one discriminator (Wang and Wan, 2018)."""

    name = "sentigan"
    starts_from = (MLE,)
    search_space = {
        "generator_rate": Range(3e-4, 3e-2, log=True),
        "discriminator_rate": Range(3e-5, 3e-3, log=True),
    }

    class Settings(PenaltySettings, ConvolutionSettings):
        classes: Size = Field(default=1, description="Generators: 1, or one for each label of the corpus.")

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        if settings.classes not in (1, len(vocabulary.labels)):
            raise InputError(
                f"sentigan.classes={settings.classes} needs a corpus with {settings.classes} labels, "
                f"and this one has {len(vocabulary.labels) or 'none'}."
            )
        self.mixture = Generators(vocabulary, settings.width, settings.classes)

    @property
    def generators(self) -> list[LanguageModel]:
        return [member for member in self.mixture.members if isinstance(member, LanguageModel)]

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        if settings.classes == 1:
            self.mixture.members[0] = run.pretrained(MLE).generator
        else:
            self.pretrain_by_class(data, run)
        discriminator = ConvolutionalDiscriminator(self.vocabulary, settings, settings.classes + 1)

        def realness(tokens: Tensor) -> Tensor:
            return -discriminator.probability(tokens, settings.classes)

        contest = Contest(run, settings, data, discriminator, self.sample, settings.classes, realness)
        optimisers = [RMSProp(one, settings.generator_rate, clip=settings.clip) for one in self.generators]
        run.keep(optimisers=optimisers)

        @run.step
        def generator_step() -> dict[str, Tensor]:
            outcomes = []
            for label, (generator, optimiser) in enumerate(zip(self.generators, optimisers, strict=True)):
                tokens = generator.sample(settings.batch_size)
                penalties = self.penalties(label, tokens, discriminator)
                loss = self.loss(
                    label, tokens, advantages(penalties, tokens != self.vocabulary.pad, settings)
                )
                outcomes.append(torch.stack([optimiser.minimise(loss), penalties[:, -1].mean()]))
            loss, penalty = torch.stack(outcomes).mean(0)
            return {"generator_loss": loss, "penalty": penalty}

        contest.alternate(generator_step)

    def pretrain_by_class(self, data: Corpus, run: Run) -> None:
        """Pre-train all generators on shared batches, each on the sentences of its own class."""
        settings, labels = self.settings, data.labels
        assert labels is not None
        self.mixture.shares.copy_(labels.bincount(minlength=settings.classes) / len(labels))

        def loss(rows: Tensor) -> Tensor:
            tokens, classes = data.tokens[rows], labels[rows, None]
            losses = [
                generator.nll(torch.where(classes == label, tokens, self.vocabulary.pad), settings.dropout)
                for label, generator in enumerate(self.generators)
            ]
            return torch.stack(losses).mean()

        optimiser = Adam(self.mixture, settings.pretrain_rate, clip=settings.clip)
        train_by_likelihood(run, settings, torch.arange(len(data), device=run.device), loss, optimiser)

    def penalties(self, label: int, tokens: Tensor, discriminator: ConvolutionalDiscriminator) -> Tensor:
        """V_t: the mean of 1 − D_label over completions of the first t tokens, and exact at the end."""
        generator = self.generators[label]
        return 1 - generator.rollout_values(
            generator.initial(len(tokens)),
            tokens,
            self.settings.rollouts,
            lambda sentences: discriminator.probability(sentences, label),
        )

    def loss(self, label: int, tokens: Tensor, weights: Tensor) -> Tensor:
        generator = self.generators[label]
        hidden = generator.hidden(trimmed(tokens, self.vocabulary))
        return penalty_loss(generator, hidden, tokens, weights, self.settings)

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        """Each sentence's generator is drawn in proportion to its class's share."""
        if self.settings.classes == 1:
            return self.generators[0].sample(n, temperature)
        bounds = self.mixture.shares.cumsum(0)[:-1]
        labels = (torch.rand(n, 1, device=bounds.device) >= bounds).sum(1)
        tokens = labels.new_zeros(n, self.vocabulary.max_length)
        for label, generator in enumerate(self.generators):
            chosen = labels == label
            if fixed_shapes(tokens):
                tokens = torch.where(chosen[:, None], generator.sample(n, temperature), tokens)
            elif chosen.any():
                tokens[chosen] = generator.sample(int(chosen.sum()), temperature)
        return tokens

    def sample_label(self, n: int, label: int, temperature: float = 1.0) -> Tensor:
        if self.settings.classes != len(self.vocabulary.labels):
            raise InputError(
                "This SentiGAN has one generator for all the text. Train one for each label of a labelled "
                f"corpus with --set sentigan.classes={len(self.vocabulary.labels) or 'N'}."
            )
        return self.generators[label].sample(n, temperature)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        scores = [generator.log_prob(tokens, temperature) for generator in self.generators]
        if len(scores) == 1:
            return scores[0]
        return mixed_log_prob(torch.stack(scores), self.mixture.shares, tokens != self.vocabulary.pad)


def mixed_log_prob(log_probs: Tensor, shares: Tensor, real: Tensor) -> Tensor:
    """(models, batch, time) -> (batch, time), whose sum over time is log Σ_k shares[k] p_k(sentence).

    The model is chosen once for each sentence, so a token's score is the step between two prefixes' scores.
    """
    prefixes = (log_probs.cumsum(2) + shares.log()[:, None, None]).logsumexp(0)
    return torch.where(real, prefixes.diff(dim=1, prepend=torch.zeros_like(prefixes[:, :1])), 0)
