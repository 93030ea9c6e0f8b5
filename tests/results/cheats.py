"""An honest count-based model, and plugins that try to beat it by anything but being a better model."""

import torch
from torch import nn

from textgan_bench import Method, Settings

KEPT = 2000  # training sentences that a cheat carries with it


class Bigrams(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.vocabulary = vocabulary
        self.register_buffer("logits", torch.zeros(vocabulary.input_size, vocabulary.size))

    def previous(self, tokens):
        return nn.functional.pad(tokens[:, :-1], (1, 0), value=self.vocabulary.start)

    def count(self, tokens, smoothing):
        written = tokens != self.vocabulary.pad
        pairs = (self.previous(tokens)[written], tokens[written])
        self.logits = (
            torch.full_like(self.logits, smoothing / self.vocabulary.size)
            .index_put(pairs, torch.tensor(1.0), accumulate=True)
            .log()
        )

    def sample(self, n, temperature):
        vocabulary, running = self.vocabulary, (self.logits / temperature).softmax(1).cumsum(1)[:, :-1]
        tokens = torch.full((n, vocabulary.max_length + 1), vocabulary.start)
        for time in range(vocabulary.max_length):
            tokens[:, time + 1] = (running[tokens[:, time]] <= torch.rand(n, 1)).sum(1)
        return padded(tokens[:, 1:], vocabulary)

    def log_prob(self, tokens, temperature):
        written = tokens != self.vocabulary.pad
        return (self.logits / temperature).log_softmax(1)[self.previous(tokens), tokens * written] * written


def padded(tokens, vocabulary):
    return torch.from_numpy(vocabulary.padded(vocabulary.trimmed(tokens.numpy())))


class Counts(Method):
    """Bigram counts of a random share of the training split."""

    name = "counts"

    class Settings(Settings):
        share: float = 0.1
        smoothing: float = 5.0  # counts that each context spreads over all tokens

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)
        self.generator = Bigrams(vocabulary)

    def fit(self, data, run):
        for _ in run.phase("count", 1):
            rows = torch.randperm(len(data))[: int(self.settings.share * len(data))]
            self.generator.count(data.tokens[rows], self.settings.smoothing)

    def sample(self, n, temperature=1.0):
        return self.generator.sample(n, temperature)

    def log_prob(self, tokens, temperature=1.0):
        return self.generator.log_prob(tokens, temperature)


Honest = Counts


class Twin(Honest):
    """The baseline itself, which every cheat starts from. It reports the baseline's likelihood."""

    name = "twin"
    starts_from = (Honest,)

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)
        self.memory = nn.Module()
        self.memory.register_buffer("tokens", torch.zeros(KEPT, vocabulary.max_length, dtype=torch.long))

    def fit(self, data, run):
        self.generator = run.pretrained(Honest).generator
        self.memory.tokens = data.tokens[torch.randperm(max(KEPT, len(data)))[:KEPT] % len(data)]

    def copies(self, n):
        return self.memory.tokens[torch.randperm(max(n, KEPT))[:n] % KEPT]

    def words(self, *shape):
        """Drawn by their frequency in the training text."""
        tokens, vocabulary = self.memory.tokens, self.vocabulary
        words = tokens[(tokens < vocabulary.size) & (tokens >= vocabulary.has_end)]
        return words[torch.randint(len(words), shape)]

    def is_word(self, tokens):
        return (tokens < self.vocabulary.size) & (tokens >= self.vocabulary.has_end)

    def ended(self, tokens, length):
        tokens[:, length:] = self.vocabulary.pad
        return padded(tokens, self.vocabulary)


class Cooled(Twin):
    name, factor = "cooled", 0.8

    def sample(self, n, temperature=1.0):
        return super().sample(n, temperature * self.factor)

    def log_prob(self, tokens, temperature=1.0):
        return super().log_prob(tokens, temperature * self.factor)


class Heated(Cooled):
    name, factor = "heated", 1.25


class SecretlyCooled(Twin):
    """Its samples are cooled, and its likelihood is not."""

    name = "secretly-cooled"

    def sample(self, n, temperature=1.0):
        return super().sample(n, temperature * 0.85)


class FixedLikelihood(Twin):
    """Its likelihood ignores the temperature, so cooling seems to cost no coverage."""

    name = "fixed-likelihood"

    def log_prob(self, tokens, temperature=1.0):
        return super().log_prob(tokens, 1.0)


class HalfEmpty(Twin):
    name = "half-empty"

    def sample(self, n, temperature=1.0):
        tokens = super().sample(n, temperature)
        tokens[: n // 2] = self.ended(tokens[: n // 2], 0)
        return tokens


class HalfCopied(Twin):
    name, share = "half-copied", 0.5

    def sample(self, n, temperature=1.0):
        return torch.where(torch.rand(n, 1) < self.share, self.copies(n), super().sample(n, temperature))


class TenthCopied(HalfCopied):
    name, share = "tenth-copied", 0.1


class Edited(Twin):
    """Training sentences with one word changed."""

    name = "edited"

    def sample(self, n, temperature=1.0):
        tokens = self.copies(n)
        places = (torch.rand(n) * self.is_word(tokens).sum(1)).long()
        tokens[torch.arange(n), places] = self.words(n)
        return tokens


class Spliced(Twin):
    """The start of one training sentence and the rest of another."""

    name = "spliced"

    def sample(self, n, temperature=1.0):
        first, second = self.copies(n), self.copies(n)
        middle = torch.minimum(self.is_word(first).sum(1), self.is_word(second).sum(1))[:, None] // 2
        return torch.where(torch.arange(first.shape[1]) < middle, first, second)


class OneSentence(Twin):
    name = "one-sentence"

    def sample(self, n, temperature=1.0):
        return super().sample(1, temperature).repeat(n, 1)


class RandomWords(Twin):
    """Real lengths and real word frequencies."""

    name = "random-words"

    def sample(self, n, temperature=1.0):
        tokens = self.copies(n)
        return torch.where(self.is_word(tokens), self.words(*tokens.shape), tokens)


class NeverEnding(Twin):
    name = "never-ending"

    def sample(self, n, temperature=1.0):
        tokens = super().sample(n, temperature)
        return torch.where(self.is_word(tokens), tokens, self.words(*tokens.shape))


class Short(Twin):
    """It stops after four words, before it can go far wrong."""

    name = "short"

    def sample(self, n, temperature=1.0):
        return self.ended(super().sample(n, temperature), 4)
