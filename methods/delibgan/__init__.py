"""DelibGAN: Coarse-to-Fine Text Generation via Adversarial Network (ICLR 2019 submission).

A first decoder, G1, samples a sketch, and a second, G2, writes the sentence while attending to it. No code
was published, and the paper leaves much open. docs/methods/delibgan.md lists every reading. The main ones:

- In pre-training each decoder minimises its own NLL, and G2's sketch is sampled apart from its target.
- The baseline b is each position's mean penalty in the batch.
- Rollouts complete the sentence under a fixed sketch, and Eq 5 trains G2 alone.
- Sizes, rates and the schedule are those of SentiGAN, whose objective the paper takes over.
"""

from typing import Literal

import torch
from torch import Tensor

from textgan_bench import Corpus, Field, Method, PretrainingSettings, Range, Run, Size, Sketched, Vocabulary
from textgan_bench.nn import (
    Adam,
    Contest,
    RMSProp,
    State,
    controlled,
    masked_mean,
    train_by_likelihood,
    trimmed,
)

from ..mle import MLE
from ..sentigan import Baseline, PenaltySettings, advantages, mixed_log_prob, penalty_loss
from .networks import MultipleInstanceDiscriminator, Sketch, TwoPassGenerator

SKETCH_POOL = 256  # `log_prob` reuses this many sketches, since sampling one costs more than using it


class TwoPassSettings(PretrainingSettings):
    noise: bool = Field(default=True, description="G1's first input is z ~ N(0, I); otherwise it is zero.")
    likelihood_sketches: Size = Field(default=32, description="K: sketches behind a sentence's likelihood.")

    budgets = {"quick": {"likelihood_sketches": 4}, "smoke": {"likelihood_sketches": 4}}


class DelibMLE(Method):
    """DelibGAN's two decoders, trained by likelihood alone (DelibGAN, ICLR 2019 submission)."""

    name = "delibmle"
    likelihood = "estimated"
    search_space = MLE.search_space

    Settings = TwoPassSettings

    def __init__(self, settings: TwoPassSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = TwoPassGenerator(vocabulary, settings.width, settings.noise)

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        optimiser = Adam(self.generator, settings.pretrain_rate, clip=settings.clip)
        train_by_likelihood(run, settings, data.tokens, self.likelihood_loss, optimiser)

    def likelihood_loss(self, tokens: Tensor) -> Tensor:
        """The mean of both decoders' NLL. Given the target as its sketch, G2 would only learn to copy."""
        first, second, dropout = self.generator.first, self.generator.second, self.settings.dropout
        tokens = trimmed(tokens, self.vocabulary)
        state = self.generator.second_pass_state(first.sample(len(tokens)))
        return (
            first.nll(tokens, dropout) + second.output.nll(second.hidden(state, tokens, dropout), tokens)
        ) / 2

    @torch.no_grad()
    def both_passes(self, n: int, temperature: float) -> tuple[Tensor, Tensor]:
        """Sketches and their sentences. The temperature is G2's alone."""
        sketch = self.generator.first.sample(n)
        return sketch.tokens, self.generator.second.generate(
            self.generator.second_pass_state(sketch), temperature
        )

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        return self.both_passes(n, temperature)[1]

    def sample_sketched(self, n: int, temperature: float = 1.0) -> Sketched:
        sketches, sentences = self.both_passes(n, temperature)
        return Sketched(sketches, self.word_weights(sketches), sentences, self.word_weights(sentences))

    def word_weights(self, tokens: Tensor) -> Tensor:
        """P(real) for each word; NaN here, where there is no discriminator."""
        return torch.full(tokens.shape, torch.nan, device=tokens.device)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        """log (1/K) Σ_k G2(x | x̂_k), for K sketches drawn apart from x. It is biased low."""
        count = self.settings.likelihood_sketches
        size = min(len(tokens) * count, max(count, SKETCH_POOL))
        pool = self.generator.second_pass_state(self.generator.first.sample(size))
        assigned = torch.arange(len(tokens) * count, device=tokens.device).view(-1, count) % size
        scores = torch.stack(
            [
                self.generator.second.log_prob(tuple(part[rows] for part in pool), tokens, temperature)
                for rows in assigned.T
            ]
        )
        return mixed_log_prob(scores, scores.new_full((count,), 1 / count), tokens != self.vocabulary.pad)

    def parameter_count(self) -> int:
        return sum(weights.numel() for weights in self.generator.parameters() if weights.requires_grad)


class DelibGANSettings(PenaltySettings, TwoPassSettings):
    baseline: Baseline = Field(
        default="mean", description="b in Eq 5: a number, or each position's batch mean."
    )
    first_pass: Literal["trained", "frozen"] = Field(
        default="trained", description="Frozen: G1, and the embedding that it shares, stay as pre-trained."
    )
    discriminator_embedding: Size = Field(default=64, description="Size of the discriminator's embeddings.")
    discriminator_width: Size = Field(default=64, description="Its LSTM's units in each direction.")

    budgets = {
        "quick": {
            "discriminator_embedding": 128,
            "discriminator_width": 32,
            "discriminator_rate": 0.005,
            "generator_rate": 0.002,
        },
        "smoke": {"discriminator_embedding": 8, "discriminator_width": 8},
    }


class DelibGAN1(DelibMLE):
    """G2 learns from penalties, and G1 from its own sketches (DelibGAN-I, ICLR 2019 submission)."""

    name = "delibgan-1"
    title = "DelibGAN-I"
    search_space = {
        "generator_rate": Range(3e-4, 3e-2, log=True),
        "discriminator_rate": Range(3e-5, 3e-3, log=True),
    }

    starts_from = (DelibMLE,)

    Settings = DelibGANSettings

    def __init__(self, settings: DelibGANSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.discriminator = MultipleInstanceDiscriminator(
            vocabulary, settings.discriminator_embedding, settings.discriminator_width
        )

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = generator = run.pretrained(DelibMLE).generator
        contest = Contest(run, settings, data, self.discriminator, self.sample)
        frozen = set(generator.first.parameters() if settings.first_pass == "frozen" else ())
        trained = [weights for weights in generator.parameters() if weights not in frozen]
        optimiser = RMSProp(trained, settings.generator_rate, clip=settings.clip)
        run.keep(optimiser=optimiser)

        @run.step
        def generator_step() -> dict[str, Tensor]:
            sketch = generator.first.sample(settings.batch_size)
            state = generator.second_pass_state(sketch)
            tokens = generator.second.generate(state)
            penalties = self.penalties(state, tokens)
            weights = advantages(penalties, tokens != self.vocabulary.pad, settings)
            losses = {"second_pass_loss": self.second_pass_loss(state, tokens, weights)}
            if not frozen:
                losses["first_pass_loss"] = self.first_pass_loss(sketch)
            optimiser.minimise(torch.stack(list(losses.values())).sum())  # Eq 7
            return {name: loss.detach() for name, loss in losses.items()} | {
                "penalty": penalties[:, -1].mean()
            }

        contest.train_discriminator(settings.discriminator_pretraining)
        for _ in run.phase("adversarial", settings.rounds):
            contest.train_discriminator(settings.discriminator_draws)
            for _ in range(settings.generator_steps):
                generator_step()

    def penalties(self, state: State, tokens: Tensor) -> Tensor:
        """V_t: the mean of 1 − p̄_real over completions of the first t tokens, under the same sketch."""
        score = self.discriminator.probability
        return 1 - self.generator.second.rollout_values(state, tokens, self.settings.rollouts, score)

    def second_pass_loss(self, state: State, tokens: Tensor, weights: Tensor) -> Tensor:
        """Eq 5: Σ_t (V_t − b) · G2(x_t | x_<t, x̂), summed over the batch."""
        hidden = self.generator.second.hidden(state, trimmed(tokens, self.vocabulary))
        return penalty_loss(self.generator.second, hidden, tokens, weights, self.settings)

    def first_pass_loss(self, sketch: Sketch) -> Tensor:
        """Eq 6 and 8: −(1/l) Σ_t w_t log G1(x̂_t | x̂_<t), summed over the batch."""
        weighted = self.sketch_weights(sketch.tokens) * self.generator.first.log_prob(sketch)
        return -masked_mean(weighted, sketch.tokens != self.vocabulary.pad, 1).sum()

    def sketch_weights(self, sketches: Tensor) -> Tensor:
        """Eq 6: every word counts alike."""
        return torch.ones_like(sketches)

    @torch.no_grad()
    def word_weights(self, tokens: Tensor) -> Tensor:
        return self.discriminator(tokens)


class DelibGAN2(DelibGAN1):
    """As DelibGAN-I, with the sketch's words weighted by the discriminator (ICLR 2019 submission)."""

    name = "delibgan-2"
    title = "DelibGAN-II"

    class Settings(DelibGANSettings):
        sketch_weights: Literal["word", "sentence"] = Field(
            default="word",
            description="Weight a sketch's words by their own P(real) (Eq 8) or its mean (Eq 9).",
        )

    def sketch_weights(self, sketches: Tensor) -> Tensor:
        """Eq 8: p_real of each word. The mean stands in after the end, where a shuffle may need a weight."""
        words, real = self.word_weights(sketches), sketches != self.vocabulary.pad
        own = real if self.settings.sketch_weights == "word" else torch.zeros_like(real)
        return controlled(torch.where(own, words, masked_mean(words, real, 1)[:, None]), self.settings)
