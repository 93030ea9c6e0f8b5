"""ScratchGAN's networks: stacked LSTMs with tied embeddings, and an LSTM that classifies every prefix."""

import math

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.generator import Autoregressive
from textgan_bench.nn.layers import Embedding, dropped
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, State
from textgan_bench.nn.tokens import shifted, trimmed, widened

EMBEDDING_STD = 0.3836  # GloVe's, which the authors give their learned dimensions too
POSITION_WAVES = 8


class StackedGenerator(Autoregressive):
    """Every layer reads the input beside the layer below, and the output reads every layer."""

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, width)
        self.project = nn.Linear(width, width, bias=False)
        self.layers = [LSTM(2 * width if depth else width, width) for depth in range(layers)]
        self.stack = nn.ModuleList(self.layers)
        self.merge = nn.Linear(layers * width, width, bias=False)
        self.output = Softmax(width, vocabulary, self.embedding.get_parameter("weight"))
        nn.init.normal_(self.embedding.weight, std=EMBEDDING_STD)
        nn.init.xavier_uniform_(self.project.weight)
        nn.init.xavier_uniform_(self.merge.weight)
        nn.init.zeros_(self.output.bias)
        for layer in self.layers:
            _open_forget_gate(layer.weights[2])

    def initial(self, n: int) -> State:
        return tuple(part for layer in self.layers for part in layer.initial(n))

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        inputs = self.project(self.embedding(previous))
        advanced: State = ()
        for layer, h, c in zip(self.layers, state[::2], state[1::2], strict=True):
            advanced += layer.step(torch.cat([inputs, advanced[-2]], -1) if advanced else inputs, (h, c))
        return self.merge(torch.cat(advanced[::2], -1)), advanced

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        inputs = self.project(dropped(self.embedding(shifted(tokens, self.vocabulary)), dropout))
        outputs: list[Tensor] = []
        for layer in self.layers:
            outputs.append(layer(torch.cat([inputs, outputs[-1]], -1) if outputs else inputs))
        return self.merge(torch.cat(outputs, -1))


class PrefixDiscriminator(nn.Module):
    """An LSTM with layer norm on its gates, over embeddings joined with a position signal."""

    def __init__(self, vocabulary: Vocabulary, embedding: int, width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, embedding)
        self.project = nn.Linear(embedding + POSITION_WAVES, width)
        self.input_gates = nn.Linear(width, 4 * width, bias=False)
        self.state_gates = nn.Linear(width, 4 * width, bias=False)
        self.norm = nn.LayerNorm(4 * width)
        self.output = nn.Linear(width, 1)
        nn.init.normal_(self.embedding.weight, std=EMBEDDING_STD)
        _open_forget_gate(self.norm.bias)
        self.positions: Tensor
        self.register_buffer("positions", position_signal(vocabulary.max_length), persistent=False)

    def forward(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, time): the logit that the sentence is real up to each token. Meaningless at padding."""
        short = trimmed(tokens, self.vocabulary)
        # One mask for the table, so that a word loses the same dimensions wherever it stands.
        table = dropped(self.embedding.weight, dropout)
        words = table.index_select(0, short.T.flatten()).unflatten(0, short.T.shape)
        inputs = torch.cat([words, self.positions[: len(words), None].expand(-1, len(short), -1)], -1)
        # Two linear maps in a row. Their product is far narrower than the second.
        input_terms = nn.functional.linear(
            inputs, self.input_gates.weight @ self.project.weight, self.input_gates(self.project.bias)
        )
        h = c = input_terms.new_zeros(len(short), self.output.in_features)
        states = []
        for terms in input_terms:
            i, f, g, o = self.norm(torch.addmm(terms, h, self.state_gates.weight.T)).chunk(4, 1)
            c = torch.addcmul(f.sigmoid() * c, i.sigmoid(), g.tanh())
            h = o.sigmoid() * c.tanh()
            states.append(h)
        return widened(self.output(torch.stack(states, 1))[..., 0], tokens.shape[1])


def position_signal(length: int) -> Tensor:
    """(length, waves): shifted cosines whose half-periods rise geometrically from 2 to `length`."""
    half_periods = torch.logspace(1, math.log2(length), POSITION_WAVES, base=2)
    shifts = torch.linspace(0, 2, POSITION_WAVES)
    return torch.cos(math.pi * (torch.arange(length)[:, None] / half_periods + shifts))


def _open_forget_gate(bias: Tensor) -> None:
    bias.detach().zero_().chunk(4)[1].fill_(1)
