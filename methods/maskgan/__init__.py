"""MaskGAN: Better Text Generation via Filling in the ______ (Fedus, Goodfellow and Dai, ICLR 2018).

The rates are those of the authors' code for the Penn Treebank. That code's unconditional samples open with
two real tokens. Here samples and likelihoods have everything masked, so they hold no real token, and a share
of the training sentences is fully masked to match. docs/methods/maskgan.md lists the smaller departures.
"""

from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from textgan_bench import (
    Corpus,
    Count,
    Field,
    Method,
    PretrainingSettings,
    Range,
    Rate,
    RewardSettings,
    Run,
    Share,
    Size,
    Vocabulary,
)
from textgan_bench.nn import (
    Adam,
    Batches,
    State,
    controlled,
    masked_mean,
    train_by_likelihood,
    trimmed,
    widened,
)

from .networks import Critic, Infiller, TokenDiscriminator


class MaskGAN(Method):
    """An encoder-decoder that fills gaps, trained as an actor with a critic (Fedus et al., 2018)."""

    name = "maskgan"
    search_space = {
        "generator_rate": Range(1e-5, 3e-3, log=True),
        "discriminator_rate": Range(3e-5, 3e-3, log=True),
        "critic_rate": Range(3e-7, 3e-2, log=True),
    }

    class Settings(PretrainingSettings, RewardSettings):
        layers: Size = Field(default=2, description="LSTM layers in each encoder and decoder.")
        keep: Share = Field(default=0.5, description="Share of a sentence that a partial mask keeps.")
        fully_masked: Share = Field(
            default=0.25, description="Share of training sentences with nothing kept."
        )
        masked_batch_size: Size = Field(default=128, description="Sentences in a batch of stages 2 and 3.")
        masked_clip: Rate = Field(default=10.0, description="Largest gradient norm in stages 2 and 3.")
        encoder_start: Literal["language_model", "zero"] = Field(
            default="language_model",
            description="The encoder's weights as stage 2 begins. Zero leaves stage 1's model as it was.",
        )
        infill_steps: Count | None = Field(
            default=None, description="End stage 2 after this many batches, if before `pretrain_epochs`."
        )
        infill_rate: Rate = Field(default=7.5e-4, description="Adam's rate in stage 2.")
        rounds: Count = Field(default=10_000, description="Generator updates in stage 3.")
        discriminator_steps: Size = Field(default=2, description="Discriminator and critic updates for each.")
        discriminator_pretraining: Count = Field(default=0, description="Those before the first round.")
        generator_rate: Rate = Field(default=3.9e-5, description="Adam's rate for the generator in stage 3.")
        discriminator_rate: Rate = Field(default=5e-4, description="Adam's rate for the discriminator.")
        critic_rate: Rate = Field(default=5.2e-7, description="Adam's rate for the critic.")
        discriminator_dropout: Share = Field(default=0.28, description="Its dropout while it learns.")
        discount: Share = Field(default=0.89, description="γ: the weight of a reward one token later.")
        advantage_clip: Rate = Field(default=5.0, description="Largest size of an advantage.")

        budgets = {
            "quick": {
                "layers": 1,
                "encoder_start": "zero",
                "masked_batch_size": 64,
                "infill_steps": 250,
                "infill_rate": 0.003,
                "rounds": 80,
                "generator_rate": 3e-4,
                "discriminator_pretraining": 500,
                "discriminator_rate": 0.01,
                "discriminator_dropout": 0.0,
                "critic_rate": 0.05,
            },
            "smoke": {"masked_batch_size": 16, "infill_steps": 4, "rounds": 2},
        }

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = Infiller(vocabulary, settings.width, settings.layers)

    def fit(self, data: Corpus, run: Run) -> None:
        settings, generator = self.settings, self.generator
        optimiser = Adam(generator.language_model(), settings.pretrain_rate, clip=settings.clip)
        train_by_likelihood(run, settings, data.tokens, self.language_model_loss, optimiser)

        if settings.encoder_start == "language_model":
            generator.start_encoder()
        optimiser = Adam(generator, settings.infill_rate, clip=settings.masked_clip)
        schedule = settings.model_copy(
            update={"batch_size": settings.masked_batch_size, "pretrain_steps": settings.infill_steps}
        )
        train_by_likelihood(run, schedule, data.tokens, self.infilling_loss, optimiser, phase="infill")

        self.train_adversarially(data, run)

    def train_adversarially(self, data: Corpus, run: Run) -> None:
        settings, generator, clip = self.settings, self.generator, self.settings.masked_clip
        discriminator = TokenDiscriminator(self.vocabulary, settings.width, settings.layers).to(run.device)
        critic = Critic(settings.width).to(run.device)
        batches = Batches(data.tokens, settings.masked_batch_size)
        optimisers = {
            "generator": Adam(generator, settings.generator_rate, clip=clip),
            "discriminator": Adam(discriminator, settings.discriminator_rate, clip=clip),
            "critic": Adam(critic, settings.critic_rate, clip=clip),
        }
        run.keep(discriminator=discriminator, critic=critic, batches=batches, optimisers=optimisers)
        run.watch(discriminator, discriminator.realness)

        def minimise(**losses: Tensor) -> dict[str, Tensor]:
            return {f"{name}_loss": optimisers[name].minimise(loss) for name, loss in losses.items()}

        def filled_batch() -> tuple[Tensor, Tensor, State, Tensor]:
            """Real sentences, their gaps, the generator's first state, and the sentences as it fills them."""
            real = batches.next()
            gaps = self.random_gaps(real)
            state = generator.encode(real, gaps)
            return real, gaps, state, generator.fill(state, real, gaps, generator.output.sample)

        @run.step
        def discriminator_step() -> dict[str, Tensor]:
            with torch.no_grad():
                real, gaps, _, filled = filled_batch()
            dropout = settings.discriminator_dropout
            context = discriminator.encode(real, gaps, dropout)
            on_real, on_filled = (discriminator(context, tokens, dropout) for tokens in (real, filled))
            errors = self.returns(on_filled.detach(), gaps) - critic.values(discriminator, filled)
            return minimise(
                discriminator=-masked_mean(logsigmoid(on_real) + logsigmoid(-on_filled), gaps) / 2,
                critic=masked_mean(errors.square(), gaps),
            )

        @run.step
        def generator_step() -> dict[str, Tensor]:
            real, gaps, state, filled = filled_batch()
            with torch.no_grad():
                logits = discriminator(discriminator.encode(real, gaps), filled)
                advantages = self.advantages(
                    self.returns(logits, gaps), critic.values(discriminator, filled), gaps
                )
            loss = self.generator_loss(state, filled, gaps, advantages)
            return minimise(generator=loss) | {"reward": masked_mean(logsigmoid(logits), gaps)}

        for _ in run.phase("discriminator", settings.discriminator_pretraining, evaluate=False):
            discriminator_step()
        for _ in run.phase("adversarial", settings.rounds):
            for _ in range(settings.discriminator_steps):
                discriminator_step()
            generator_step()

    def random_gaps(self, tokens: Tensor) -> Tensor:
        """One span of ⌊(1 − keep) · words⌋ − 1 words, at least one and never the first; or the whole row."""
        is_word = self.is_word(tokens)
        words = is_word.sum(1, keepdim=True)
        # The 1e-4 undoes rounding: (1 − 0.9) · 20 must not come out just below 2.
        span = ((words * (1 - self.settings.keep) + 1e-4).floor() - 1).clamp(min=1)
        place, chance = torch.rand(2, len(tokens), 1, device=tokens.device)
        time = torch.arange(tokens.shape[1], device=tokens.device) - 1 - (place * (words - span)).floor()
        return ((time >= 0) & (time < span) & is_word) | (chance < self.settings.fully_masked)

    def is_word(self, tokens: Tensor) -> Tensor:
        real = tokens != self.vocabulary.pad
        return real if self.vocabulary.end is None else real & (tokens != self.vocabulary.end)

    def language_model_loss(self, tokens: Tensor) -> Tensor:
        return self.generator.nll(trimmed(tokens, self.vocabulary), self.settings.dropout)

    def infilling_loss(self, tokens: Tensor) -> Tensor:
        """The NLL of the masked tokens."""
        gaps, dropout = self.random_gaps(tokens), self.settings.dropout
        state = self.generator.encode(tokens, gaps, dropout)
        return self.generator.output.nll(*self.at_gaps(state, tokens, gaps, dropout))

    def returns(self, logits: Tensor, gaps: Tensor) -> Tensor:
        """R_t = Σ_{s≥t} γ^(s−t) m_s log d_s.

        Gaps after an end token count too. Every reward is negative, so otherwise stopping early would pay.
        """
        time = torch.arange(logits.shape[1], device=logits.device, dtype=logits.dtype)
        return (logsigmoid(logits) * gaps) @ (self.settings.discount ** (time[:, None] - time).abs()).tril()

    def advantages(self, returns: Tensor, values: Tensor, gaps: Tensor) -> Tensor:
        """clamp(R_t − v_t), under the chosen control."""
        advantages = (returns - values).clamp(-self.settings.advantage_clip, self.settings.advantage_clip)
        # Rows have different gaps. So a shuffle hands over each row's span, from its start and repeated.
        first, count = gaps.int().argmax(1, keepdim=True), gaps.sum(1, keepdim=True).clamp(min=1)
        time = torch.arange(gaps.shape[1], device=gaps.device)
        spans = controlled(advantages.gather(1, first + time % count), self.settings)
        return spans.gather(1, (time - first).clamp(min=0))

    def generator_loss(self, state: State, filled: Tensor, gaps: Tensor, advantages: Tensor) -> Tensor:
        """−Σ m_t A_t log π_t."""
        scores = self.generator.output.log_prob(*self.at_gaps(state, filled, gaps))
        return -(advantages * widened(scores, filled.shape[1])).sum()

    def at_gaps(
        self, state: State, tokens: Tensor, gaps: Tensor, dropout: float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """The generator's states, and as their targets the tokens in the gaps, with padding elsewhere."""
        tokens = trimmed(tokens, self.vocabulary)
        targets = torch.where(gaps[:, : tokens.shape[1]], tokens, self.vocabulary.pad)
        return self.generator.hidden(state, tokens, dropout), targets

    @torch.no_grad()
    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        return self.generator.generate(self.generator.fully_masked_state(n), temperature)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        short = trimmed(tokens, self.vocabulary)
        hidden = self.generator.hidden(self.generator.fully_masked_state(len(tokens)), short)
        return widened(self.generator.output.log_prob(hidden, short, temperature), tokens.shape[1])

    @torch.no_grad()
    def fill(self, tokens: Tensor, gaps: Tensor, temperature: float = 1.0) -> Tensor:
        """Each gap becomes a word, and never the end token, which would drop the words after it."""

        def word(hidden: Tensor) -> Tensor:
            logits = self.generator.output(hidden) / temperature
            if self.vocabulary.end is not None:
                logits[:, self.vocabulary.end] = -torch.inf
            return logits.softmax(1).multinomial(1)[:, 0]

        return self.generator.fill(self.generator.encode(tokens, gaps), tokens, gaps, word)
