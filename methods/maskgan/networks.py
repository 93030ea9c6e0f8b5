"""MaskGAN's networks: an encoder that reads a sentence with gaps, and a decoder that attends to it.

`gaps` is a boolean (batch, time). A fully masked row has gaps over its padding too, which hides its length.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.layers import Embedding, dropped, initialise
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, State
from textgan_bench.nn.sampling import Decoder
from textgan_bench.nn.tokens import shifted


class EncoderDecoder(nn.Module):
    """Two stacks of LSTMs with one embedding, and Luong's attention between them.

    A state holds the encoder's outputs, −∞ where they are padding and else 0, then each layer's h and c.
    """

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size + 1, width)  # the last row stands for a gap
        self.encoder = nn.ModuleList(LSTM(width, width) for _ in range(layers))
        self.decoder = nn.ModuleList(LSTM(width, width) for _ in range(layers))
        self.score = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)

    def encode(self, tokens: Tensor, gaps: Tensor, dropout: float = 0.0) -> State:
        masked = torch.where(gaps, self.vocabulary.input_size, tokens)
        real = masked != self.vocabulary.pad
        values = self.embedding(masked)
        last: list[Tensor] = []
        for lstm in self.encoder:
            assert isinstance(lstm, LSTM)
            values, state = lstm.read(dropped(values, dropout, same_over_time=True), real)
            last.extend(state)
        return dropped(values, dropout, same_over_time=True), real.to(values.dtype).log(), *last

    def decoder_states(self, inputs: Tensor, state: State | None = None, dropout: float = 0.0) -> Tensor:
        """The decoder's LSTMs alone over (batch, time) ids; without a state, from zero."""
        values = self.embedding(inputs)
        for layer, lstm in enumerate(self.decoder, 1):
            start = state and state[2 * layer : 2 * layer + 2]
            values = lstm(dropped(values, dropout, same_over_time=True), start)
        return values

    def attend(self, hidden: Tensor, state: State) -> Tensor:
        """A linear map of each h and its context, added to h so that zero weights leave h unchanged."""
        outputs, blocked = state[:2]
        attention = torch.baddbmm(blocked[:, None], self.score(hidden), outputs.mT).softmax(2)
        return hidden + self.combine(torch.cat([hidden, attention @ outputs], 2))

    def decode(self, inputs: Tensor, state: State, dropout: float = 0.0) -> Tensor:
        """(batch, time, width), each position having read its own input."""
        return dropped(
            self.attend(self.decoder_states(inputs, state, dropout), state), dropout, same_over_time=True
        )


class Infiller(EncoderDecoder, Decoder):
    """The generator. Until `start_encoder` it is exactly the language model that its decoder makes."""

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__(vocabulary, width, layers)
        self.output = Softmax(width, vocabulary, self.embedding.get_parameter("weight"))
        initialise(self, width)
        for weights in (*self.encoder.parameters(), self.combine.weight):
            nn.init.zeros_(weights)

    def language_model(self) -> nn.Module:
        """The parts that `nll` depends on."""
        return nn.ModuleList([self.embedding, self.decoder, self.output])

    def nll(self, tokens: Tensor, dropout: float) -> Tensor:
        hidden = self.decoder_states(shifted(tokens, self.vocabulary), dropout=dropout)
        return self.output.nll(dropped(hidden, dropout, same_over_time=True), tokens)

    def start_encoder(self) -> None:
        self.encoder.load_state_dict(self.decoder.state_dict())

    def fully_masked_state(self, n: int) -> State:
        """The state under a full mask, which is the same for every sentence."""
        shape, device = (1, self.vocabulary.max_length), self.output.bias.device
        gaps = torch.ones(shape, dtype=torch.bool, device=device)
        return tuple(part.expand(n, *part.shape[1:]).contiguous() for part in self.encode(gaps.long(), gaps))

    def hidden(self, state: State, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, time, width): the state from which each token is predicted."""
        return self.decode(shifted(tokens, self.vocabulary), state, dropout)

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        values, advanced = self.embedding(previous), state[:2]
        for layer, lstm in enumerate(self.decoder, 1):
            assert isinstance(lstm, LSTM)
            advanced += lstm.step(values, state[2 * layer : 2 * layer + 2])
            values = advanced[-2]
        return self.attend(values[:, None], state)[:, 0], advanced

    @torch.no_grad()
    def fill(self, state: State, tokens: Tensor, gaps: Tensor, draw: Callable[[Tensor], Tensor]) -> Tensor:
        """Copy kept tokens and `draw` the others from their states. Padding follows an end token."""
        previous, columns = torch.full_like(tokens[:, 0], self.vocabulary.start), []
        for time, (kept, missing) in enumerate(zip(tokens.T, gaps.T, strict=True)):
            unfinished = self._unfinished(previous)
            column, wanted = torch.where(unfinished, kept, self.vocabulary.pad), missing & unfinished
            if fixed_shapes(tokens):
                hidden, state = self.advance(previous, state, time)
                column = torch.where(wanted, draw(hidden), column)
            elif (gaps[:, time:].any(1) & unfinished).any():
                hidden, state = self.advance(previous, state, time)
                if wanted.any():
                    column[wanted] = draw(hidden[wanted])
            columns.append(previous := column)
        return torch.stack(columns, 1)


class TokenDiscriminator(EncoderDecoder):
    """Encodes the masked sentence, reads a filled one, and gives the logit of P(real) for every token."""

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__(vocabulary, width, layers)
        self.output = nn.Linear(width, 1)
        initialise(self, width)

    def forward(self, state: State, filled: Tensor, dropout: float = 0.0) -> Tensor:
        return self.output(self.decode(filled, state, dropout))[..., 0]

    def realness(self, tokens: Tensor) -> Tensor:
        """(batch,): the mean reward, log P(real), of sentences that were written under a full mask."""
        state = self.encode(tokens, torch.ones_like(tokens, dtype=torch.bool))
        return nn.functional.logsigmoid(self(state, tokens)).mean(1)


class Critic(nn.Linear):
    """v_t: a linear head on the discriminator's decoder, run from a zero state over the tokens before t."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 1)

    def values(self, discriminator: TokenDiscriminator, filled: Tensor) -> Tensor:
        with torch.no_grad():
            hidden = discriminator.decoder_states(shifted(filled, discriminator.vocabulary))
        return self(hidden)[..., 0]
