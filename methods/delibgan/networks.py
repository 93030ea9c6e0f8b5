"""DelibGAN's networks: a decoder that sketches, one that rewrites, and a discriminator of single words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.discriminator import REAL, in_batches
from textgan_bench.nn.layers import Embedding, dropped, initialise
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, BidirectionalLSTM, State
from textgan_bench.nn.sampling import Decoder
from textgan_bench.nn.tokens import masked_mean, shifted, trimmed, widened

STRETCH = 8  # on a CPU, G2 drops finished sentences after every so many tokens, since attention is costly


class Sketch(NamedTuple):
    noise: Tensor  # z, (batch, width)
    tokens: Tensor  # x̂, (batch, time)


class FirstPass(Decoder):
    """G1: an LSTM language model whose first input is z."""

    def __init__(self, vocabulary: Vocabulary, embedding: nn.Embedding, noisy: bool) -> None:
        super().__init__()
        self.vocabulary, self.embedding, self.noisy = vocabulary, embedding, noisy
        self.lstm = LSTM(embedding.embedding_dim, embedding.embedding_dim)
        self.output = Softmax(embedding.embedding_dim, vocabulary)

    def noise(self, n: int) -> Tensor:
        zeros = self.embedding.weight.new_zeros(n, self.lstm.width)
        return zeros.normal_() if self.noisy else zeros

    @torch.no_grad()
    def sample(self, n: int) -> Sketch:
        noise = self.noise(n)
        return Sketch(noise, self.generate(self.lstm.step(noise, self.lstm.initial(n))))

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        if time:  # the first state has already read z
            state = self.lstm.step(self.embedding(previous), state)
        return state[0], state

    def inputs(self, noise: Tensor, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        words = dropped(self.embedding(tokens[:, :-1]), dropout, same_over_time=True)
        return torch.cat([noise[:, None], words], 1)

    def log_prob(self, sketch: Sketch) -> Tensor:
        """log G1(x̂_t | x̂_<t, z), zero after the end token."""
        tokens = trimmed(sketch.tokens, self.vocabulary)
        hidden = self.lstm(self.inputs(sketch.noise, tokens))
        return widened(self.output.log_prob(hidden, tokens), sketch.tokens.shape[1])

    def nll(self, tokens: Tensor, dropout: float) -> Tensor:
        hidden = self.lstm(self.inputs(self.noise(len(tokens)), tokens, dropout))
        return self.output.nll(dropped(hidden, dropout, same_over_time=True), tokens)


class SecondPass(Decoder):
    """G2: an LSTM with additive attention over G1's states.

    Its state is (h, c, ĥ, Wĥ, blocked), where `blocked` is −∞ after the sketch's end token and 0 up to it.
    """

    def __init__(self, vocabulary: Vocabulary, embedding: nn.Embedding) -> None:
        super().__init__()
        width = embedding.embedding_dim
        self.vocabulary, self.embedding = vocabulary, embedding
        self.key = nn.Linear(width, width, bias=False)  # W
        self.query = nn.Linear(width, width, bias=False)  # U
        self.energy = nn.Parameter(torch.empty(width))  # v
        self.lstm = LSTM(2 * width, width)
        self.output = Softmax(width, vocabulary)

    def step(self, word: Tensor, state: State) -> State:
        """a_i ∝ exp(vᵀ tanh(Wĥ_i + Uh_{t−1})), c_t = Σ a_i ĥ_i, h_t = LSTM([f(x_{t−1}); c_t], h_{t−1})."""
        h, c, sketch_states, keys, blocked = state
        attention = ((keys + self.query(h)[:, None]).tanh_() @ self.energy + blocked).softmax(1)
        context = (attention[:, None] @ sketch_states).squeeze(1)
        return *self.lstm.step(torch.cat([word, context], 1), (h, c)), *state[2:]

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        state = self.step(self.embedding(previous), state)
        return state[0], state

    def hidden(self, state: State, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, time, width): the state from which each token is predicted; meaningless at padding."""
        words = dropped(self.embedding(shifted(tokens, self.vocabulary)), dropout, same_over_time=True)
        if fixed_shapes(tokens) or not self.vocabulary.has_end:
            return dropped(self._read(words, state)[0], dropout, same_over_time=True)
        rows, pieces = torch.arange(len(tokens), device=tokens.device), []
        for stretch, first in zip(words.split(STRETCH, 1), tokens.T[::STRETCH], strict=True):
            alive = (first[rows] != self.vocabulary.pad).nonzero()[:, 0]
            rows, state = rows[alive], tuple(part.index_select(0, alive) for part in state)
            hidden, state = self._read(stretch.index_select(0, rows), state)
            pieces.append(torch.zeros_like(stretch).index_copy(0, rows, hidden))
        return dropped(torch.cat(pieces, 1), dropout, same_over_time=True)

    def _read(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        """h at every step, and the last state."""
        steps = []
        for word in words.unbind(1):
            state = self.step(word, state)
            steps.append(state[0])
        return torch.stack(steps, 1), state

    def log_prob(self, state: State, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        """log G2(x_t | x_<t, x̂), zero after the end token."""
        short = trimmed(tokens, self.vocabulary)
        return widened(self.output.log_prob(self.hidden(state, short), short, temperature), tokens.shape[1])


class TwoPassGenerator(nn.Module):
    """Both decoders, with one embedding f and an output layer each."""

    def __init__(self, vocabulary: Vocabulary, width: int, noisy: bool) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        embedding = Embedding(vocabulary.input_size, width)
        self.first = FirstPass(vocabulary, embedding, noisy)
        self.second = SecondPass(vocabulary, embedding)
        initialise(self, width)

    def second_pass_state(self, sketch: Sketch) -> State:
        """G2's first state: G1's last h and c, and all its ĥ. No gradient flows back into G1."""
        tokens = trimmed(sketch.tokens, self.vocabulary)
        real = tokens != self.vocabulary.pad
        with torch.no_grad():
            states, last = self.first.lstm.read(self.first.inputs(sketch.noise, tokens), real)
        return *last, states, self.second.key(states), real.to(states.dtype).log()


class MultipleInstanceDiscriminator(nn.Module):
    """A bidirectional LSTM that classifies every word. A sentence's P(real) is the mean over its words."""

    def __init__(self, vocabulary: Vocabulary, embedding: int, width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, embedding)
        self.lstm = BidirectionalLSTM(embedding, width)
        self.output = nn.Linear(2 * width, 2)

    def forward(self, tokens: Tensor) -> Tensor:
        """(batch, time): the real class's share of p_t = softmax(tanh(W_d s_t + b_d)); zero at padding."""
        short = trimmed(tokens, self.vocabulary)
        real = short != self.vocabulary.pad
        logits = self.output(self.lstm(self.embedding(short), real)).tanh()
        # A softmax over two classes is the sigmoid of their difference.
        return widened((logits[..., 0] - logits[..., 1]).sigmoid() * real, tokens.shape[1])

    def mean_probability(self, tokens: Tensor) -> Tensor:
        """(batch,): p̄_real."""
        return masked_mean(self(tokens), tokens != self.vocabulary.pad, 1)

    def probability(self, tokens: Tensor) -> Tensor:
        """`mean_probability` with no gradient, for any number of sentences."""
        return in_batches(self.mean_probability, tokens, self.vocabulary)

    def loss(self, tokens: Tensor, classes: Tensor) -> Tensor:
        """Eq 10, −E log p̄_real(data) − E log p̄_fake(generated), on a batch that is half of each."""
        real = self.mean_probability(tokens)
        return -2 * torch.where(classes == REAL, real, 1 - real).log().mean()
