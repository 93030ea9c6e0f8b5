"""A small causal Transformer (Vaswani et al., NeurIPS 2017), trained by maximum likelihood.

It is a decoder alone, with layer norm before each sublayer, learned positions, GELU and a constant rate.
"""

from typing import ClassVar, Self

from pydantic import model_validator
from torch import Tensor, cat, nn
from torch.nn.functional import scaled_dot_product_attention

from textgan_bench import (
    Corpus,
    Field,
    PretrainingSettings,
    Range,
    Rate,
    Run,
    Share,
    Size,
    Vocabulary,
)
from textgan_bench.nn import Adam, Embedding, Softmax, State, dropped, shifted, train_by_likelihood, widened
from textgan_bench.nn.generator import Autoregressive

from .mle import GeneratorMethod


class Transformer(GeneratorMethod):
    """A causal Transformer trained by teacher forcing (Vaswani et al., 2017)."""

    name = "transformer"
    search_space = {"rate": Range(1e-4, 1e-2, log=True), "dropout": Range(0.0, 0.5)}

    class Settings(PretrainingSettings):
        layers: Size = Field(default=2, description="Blocks of attention and a feed-forward network.")
        heads: Size = Field(default=4, description="Attention heads, which share the width equally.")
        dropout: Share = Field(default=0.1, description="Dropout on the inputs and each sublayer's output.")
        rate: Rate = Field(default=0.001, description="AdamW's rate.")
        weight_decay: float = Field(default=0.01, ge=0, description="AdamW's decay of every weight.")

        # A suite's rate is chosen for LSTMs. It is no setting here, so that it cannot be set in vain.
        pretrain_rate: ClassVar[None] = None  # type: ignore[assignment, misc]

        @model_validator(mode="after")
        def _heads_divide_width(self) -> Self:
            if self.width % self.heads:
                raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")
            return self

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = CausalTransformer(vocabulary, settings.width, settings.layers, settings.heads)

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        optimiser = Adam(
            self.generator, settings.rate, clip=settings.clip, weight_decay=settings.weight_decay
        )
        train_by_likelihood(run, settings, data.tokens, self.loss, optimiser)

    def loss(self, tokens: Tensor) -> Tensor:
        return self.generator.nll(tokens, self.settings.dropout)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        positioned = tokens[:, : self.vocabulary.max_length]  # only padding lies beyond
        return widened(self.generator.log_prob(positioned, temperature), tokens.shape[1])


class Block(nn.Module):
    """Causal self-attention, then a feed-forward network four times as wide, each added to its input."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, inputs: Tensor, cache: State = (), dropout: float = 0.0) -> tuple[Tensor, State]:
        """(batch, time, width), and the keys and values so far. Only a single position may follow a cache."""
        # Each is (batch, heads, time, width / heads).
        queries, keys, values = self.project(inputs).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if cache:
            keys, values = cat([cache[0], keys], 2), cat([cache[1], values], 2)
        attended = scaled_dot_product_attention(queries, keys, values, is_causal=not cache)
        inputs = inputs + dropped(self.merge(attended.transpose(1, 2).flatten(2)), dropout)
        return inputs + dropped(self.feed_forward(inputs), dropout), (keys, values)


class CausalTransformer(Autoregressive):
    """Its state is the key-value cache: the first block's keys and values, then the second's, and so on."""

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int, heads: int) -> None:
        super().__init__()
        self.vocabulary, self.heads = vocabulary, heads
        self.embedding = Embedding(vocabulary.input_size, width)
        self.positions = nn.Embedding(vocabulary.max_length, width)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.output = Softmax(width, vocabulary)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Embedding):
                nn.init.normal_(layer.weight, std=0.02)
            if isinstance(layer, nn.Linear):
                nn.init.zeros_(layer.bias)

    def initial(self, n: int) -> State:
        empty = self.embedding.weight.new_zeros(n, self.heads, 0, self.embedding.embedding_dim // self.heads)
        return (empty, empty) * len(self.blocks)

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        hidden = (self.embedding(previous) + self.positions.weight[time])[:, None]
        extended: State = ()
        for block, keys, values in zip(self.blocks, state[::2], state[1::2], strict=True):
            hidden, cache = block(hidden, (keys, values))
            extended += cache
        return self.norm(hidden[:, 0]), extended

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        inputs = self.embedding(shifted(tokens, self.vocabulary)) + self.positions.weight[: tokens.shape[1]]
        hidden = dropped(inputs, dropout)
        for block in self.blocks:
            hidden, _ = block(hidden, dropout=dropout)
        return self.norm(hidden)
