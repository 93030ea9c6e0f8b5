"""The LSTM language model that most methods train."""

from torch import Tensor

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.layers import Embedding, dropped, initialise
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, State
from textgan_bench.nn.sampling import Decoder
from textgan_bench.nn.tokens import shifted, trimmed, widened


class Autoregressive(Decoder):
    """An unconditional decoder. A subclass also defines `initial` and `hidden`, and inherits likelihoods."""

    def initial(self, n: int) -> State:
        raise NotImplementedError

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        raise NotImplementedError

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        """(batch, time), zero after the end token."""
        short = trimmed(tokens, self.vocabulary)
        return widened(self.output.log_prob(self.hidden(short), short, temperature), tokens.shape[1])

    def nll(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """The mean negative log-likelihood of the tokens that are not padding."""
        tokens = trimmed(tokens, self.vocabulary)
        return self.output.nll(self.hidden(tokens, dropout), tokens)

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        return self.generate(self.initial(n), temperature)


class LanguageModel(Autoregressive):
    """An embedding, one LSTM layer from a zero state, and a softmax, all of one width."""

    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, width)
        self.lstm = LSTM(width, width)
        self.output = Softmax(width, vocabulary)
        initialise(self, width)

    def initial(self, n: int) -> State:
        return self.lstm.initial(n)

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        state = self.lstm.step(self.embedding(previous), state)
        return state[0], state

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, time, width): the state from which each token is predicted."""
        inputs = dropped(self.embedding(shifted(tokens, self.vocabulary)), dropout, same_over_time=True)
        return dropped(self.lstm(inputs), dropout, same_over_time=True)
