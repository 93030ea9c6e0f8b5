"""RelGAN's networks: a relational memory that writes relaxed tokens, and a CNN that reads them."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.convolution import Filters, PooledConvolutions
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.discriminator import Highway
from textgan_bench.nn.generator import Autoregressive
from textgan_bench.nn.layers import Embedding, dropped
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import State
from textgan_bench.nn.tokens import shifted, trimmed

CPU_SEQUENCES = 256  # scored at a time, since a whole batch's filter scores would overflow the cache


class Relaxed(NamedTuple):
    """Sentences, with a distribution over the vocabulary in place of each token."""

    tokens: Tensor  # (batch, time): each distribution's mode, padded after the end token
    weights: Tensor  # (rows, vocabulary)
    places: Tensor  # (rows,) indices into the flattened tokens. Padding may be left out.


class RelationalMemory(nn.Module):
    """One slot, which attends to itself and to the input and is then updated through two gates."""

    def __init__(self, input_size: int, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.scale = (3 * width / heads) ** -0.5  # the authors count query, key and value together
        self.project = nn.Linear(input_size, width)
        self.attention = nn.Sequential(nn.Linear(width, 3 * width, bias=False), nn.LayerNorm(3 * width))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.input_gates = nn.Linear(width, 2 * width, bias=False)
        self.memory_gates = nn.Linear(width, 2 * width, bias=False)
        self.gate_bias: Tensor
        self.register_buffer("gate_bias", torch.tensor([0.0, 1.0]).repeat_interleave(width), persistent=False)

    def input_terms(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The inputs' keys, values and gate terms. They need no memory, so all positions can go at once."""
        projected = self.project(inputs)
        _, keys, values = self._attention(projected)
        return keys, values, self.input_gates(projected) + self.gate_bias

    def forward(self, memory: Tensor, input_key: Tensor, input_value: Tensor, gates: Tensor) -> Tensor:
        """(batch, width) and one position's `input_terms` -> the next memory."""
        query, key, value = self._attention(memory)
        # A softmax over two scores is the sigmoid of their difference.
        on_memory = ((query * (key - input_key)).sum(-1, keepdim=True) * self.scale).sigmoid()
        attended = self.attention_norm(memory + torch.lerp(input_value, value, on_memory).flatten(1))
        proposal = self.mlp_norm(attended + self.mlp(attended))
        admit, retain = torch.addmm(gates, memory.tanh(), self.memory_gates.weight.T).sigmoid().chunk(2, 1)
        return torch.addcmul(retain * memory, admit, proposal.tanh())

    def _attention(self, rows: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values, each (..., heads, width / heads)."""
        return self.attention(rows).unflatten(-1, (3, self.heads, -1)).unbind(-3)


class RelationalGenerator(Autoregressive):
    def __init__(self, vocabulary: Vocabulary, embedding: int, width: int, heads: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, embedding)
        self.memory = RelationalMemory(embedding, width, heads)
        self.output = Softmax(width, vocabulary)
        _initialise(self)

    def initial(self, n: int) -> State:
        """The first row of the identity matrix."""
        weight = self.output.weight
        return (torch.eye(1, weight.shape[1], dtype=weight.dtype, device=weight.device).expand(n, -1),)

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        memory = self.memory(*state, *self.memory.input_terms(self.embedding(previous)))
        return memory, (memory,)

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        inputs = dropped(self.embedding(shifted(tokens, self.vocabulary)), dropout, same_over_time=True)
        memories = list(self.initial(len(tokens)))
        for terms in zip(*(part.unbind(1) for part in self.memory.input_terms(inputs)), strict=True):
            memories.append(self.memory(memories[-1], *terms))
        return dropped(torch.stack(memories[1:], 1), dropout, same_over_time=True)

    def relax(self, n: int, beta: Tensor | float) -> Relaxed:
        """softmax(β (logits + Gumbel noise)) at each step. Its mode is an exact sample, and is fed back."""
        vocabulary, state = self.vocabulary, self.initial(n)
        starts = torch.arange(n, device=state[0].device) * vocabulary.max_length  # of rows being written
        previous = torch.full_like(starts, vocabulary.start)
        drop_finished = vocabulary.has_end and not fixed_shapes(starts)
        steps = []
        for time in range(vocabulary.max_length):
            memory, state = self.advance(previous, state, time)
            logits = self.output(memory)
            perturbed = logits - torch.rand_like(logits).log_().neg_().log_()
            drawn = perturbed.detach().max(1).indices
            if vocabulary.has_end and not drop_finished:
                drawn = torch.where(self._unfinished(previous), drawn, vocabulary.pad)
            steps.append((drawn, (perturbed * beta).softmax(1), starts + time))
            previous = drawn
            if drop_finished:
                alive = self._unfinished(previous)
                starts, previous, state = starts[alive], previous[alive], (memory[alive],)
                if not len(starts):
                    break
        modes, weights, places = map(torch.cat, zip(*steps, strict=True))
        tokens = modes.new_full((n * vocabulary.max_length,), vocabulary.pad).index_copy_(0, places, modes)
        return Relaxed(tokens.view(n, -1), weights, places)

    @torch.no_grad()
    def relaxed_batches(self, count: int, n: int, beta: Tensor | float) -> Iterator[Relaxed]:
        """`count` results of `relax`, with no gradient. A GPU samples them all in one batch."""
        if not fixed_shapes(self.output.weight):
            yield from (self.relax(n, beta) for _ in range(count))
            return
        tokens, weights, places = self.relax(count * n, beta)
        by_batch = (-1, count, n)  # rows are in order of time, then of sentence
        places = places.view(by_batch)[:, 0].flatten()
        for batch, rows in zip(tokens.split(n), weights.unflatten(0, by_batch).unbind(1), strict=True):
            yield Relaxed(batch, rows.flatten(0, 1), places)


class RepresentationDiscriminator(nn.Module):
    """Each dimension of the embeddings is a sequence of its own, and one CNN classifies them all."""

    def __init__(self, vocabulary: Vocabulary, representations: int, filters: Filters) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, representations)
        self.convolutions = PooledConvolutions(1, filters)
        self.highway = Highway(self.convolutions.size)
        self.output = nn.Sequential(nn.Linear(self.convolutions.size, 100), nn.Linear(100, 1))
        _initialise(self)
        nn.init.zeros_(self.convolutions.bias)
        for matrix in self.convolutions.matrices():
            _truncated_normal(matrix.detach(), (2 / matrix.shape[1]) ** 0.5)

    def forward(self, sentences: Tensor | Relaxed, dropout: float = 0.0) -> Tensor:
        """(batch, representations) logits."""
        if isinstance(sentences, Relaxed):
            tokens, weights, places = sentences
            rows = weights @ self.embedding.weight[: self.vocabulary.size]
            embedded = rows.new_zeros(tokens.numel(), rows.shape[1]).index_copy(0, places, rows)
            embedded = embedded.unflatten(0, tokens.shape)
        else:
            tokens, embedded = sentences, self.embedding(sentences)
        mask = trimmed(tokens, self.vocabulary) != self.vocabulary.pad
        sequences = embedded[:, : mask.shape[1]].transpose(1, 2)  # (batch, representations, time)
        masks = mask[:, None].expand_as(sequences)
        sequences, masks = sequences.flatten(0, 1)[..., None], masks.flatten(0, 1)
        at_once = len(masks) if fixed_shapes(tokens) else CPU_SEQUENCES
        logits = [
            self.output(dropped(self.highway(self.convolutions(*part)), dropout))
            for part in zip(sequences.split(at_once), masks.split(at_once), strict=True)
        ]
        return torch.cat(logits).view(len(tokens), -1)


def _truncated_normal(weights: Tensor, std: float) -> None:
    nn.init.trunc_normal_(weights, std=std, a=-2 * std, b=2 * std)


def _initialise(network: nn.Module) -> None:
    """As the authors do: weights of variance 1 / inputs, where an embedding's input is one-hot; no bias."""
    for layer in network.modules():
        if isinstance(layer, nn.Embedding):
            _truncated_normal(layer.weight, layer.num_embeddings**-0.5)
        elif isinstance(layer, nn.Linear):
            _truncated_normal(layer.weight, layer.in_features**-0.5)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
