"""A method and a corpus so small that a run takes a moment."""

import random
from pathlib import Path
from textwrap import dedent, indent

UNIGRAM = '''\
import torch
from textgan_bench import Field, Method, Range, Settings, Sketched


class Base(Method):
    class Settings(Settings):
        smoothing: float = Field(default=1.0, gt=0, description="Added to every count.")

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)
        self.counts = torch.zeros(vocabulary.size)

    def fit(self, data, run):
        self.counts = self.counted(data.tokens)

    def counted(self, tokens):
        return tokens[tokens != self.vocabulary.pad].bincount(minlength=self.vocabulary.size).float()

    def table(self, temperature):
        return ((self.counts + self.settings.smoothing).log() / temperature).log_softmax(0)

    def drawn(self, n, temperature):
        return self.table(temperature).exp().expand(n, -1).multinomial(self.vocabulary.max_length, True)

    def sample(self, n, temperature=1.0):
        vocabulary = self.vocabulary
        return torch.from_numpy(vocabulary.padded(vocabulary.trimmed(self.drawn(n, temperature).numpy())))

    def log_prob(self, tokens, temperature=1.0):
        return torch.cat([self.table(temperature), torch.zeros(1)])[tokens]

    def state(self):
        return {"counts": self.counts}

    def load_state(self, state):
        self.counts = state["counts"]


class Unigram(Base):
    """Word counts."""

'''


def write_method(path, body="", name=None):
    """A unigram model named after its file. `body` overrides parts of it."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{UNIGRAM}    name = {name or path.stem!r}\n{indent(dedent(body), '    ')}\n")
    return path


def reviews(n=120, seed=0):
    """(sentence, label) pairs."""
    draw = random.Random(seed)
    words = {"good": ["fine", "great", "warm"], "bad": ["dull", "poor", "slow"]}
    return [
        (f"the {draw.choice(['film', 'plot', 'cast'])} is {draw.choice(words[label])} .", label)
        for label in draw.choices(list(words), k=n)
    ]


def write_suite(folder, rest="", name="tiny"):
    for seed, split in enumerate(("train", "validation", "test")):
        rows = reviews(120 if split == "train" else 30, seed)
        lines = ["text,mood", *(f"{sentence},{label}" for sentence, label in rows)]
        (folder / f"{split}.csv").write_text("\n".join(lines) + "\n")
    path = folder / f"{name}.yaml"
    path.write_text(
        "extends: text\n"
        "data: {train: train.csv, validation: validation.csv, test: test.csv, column: text,\n"
        "  label_column: mood, tokenizer: whitespace, max_length: 8, keep_overlap: true}\n"
        "metrics: [nll_test]\n" + dedent(rest)
    )
    return path
