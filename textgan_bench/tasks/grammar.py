"""Sentences from a small probabilistic grammar, whose validity and probability are exact."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.tasks.automaton import START, Automaton, Weighted
from textgan_bench.tasks.oracle import OracleTask
from textgan_bench.text.samples import read_samples

# Each kind of thing has its own adjectives, nouns, intransitive verbs and transitive verbs.
KINDS = {
    "person": ("clever", "girl doctor", "laugh", "greet admire"),
    "beast": ("furry", "dog lion", "growl", "bite maul"),
    "bird": ("feathered", "crow owl", "chirp", "peck circle"),
    "insect": ("tiny", "wasp beetle", "swarm", "sting tickle"),
    "fish": ("slippery", "shark minnow", "swim", "nibble swallow"),
    "plant": ("leafy", "tree vine", "bloom", "shade strangle"),
    "vehicle": ("rusty", "car truck", "skid", "tow overtake"),
    "weather": ("bitter", "storm wind", "rage", "chill batter"),
}
NUMBERS = {"singular": ("a every this", "", "s"), "plural": ("some many these", "s", "")}
DEPTH = 2  # relative clauses within one another


def word_classes() -> dict[str, Weighted]:
    """Within a class, the first word is twice as common as the second and three times as the third."""
    lists = {
        "the": "the",
        "that": "that",
        "and": "and",
        "Preposition": "near behind",
        "Adverb": "today again",
    }
    for number, (determiners, noun_ending, verb_ending) in NUMBERS.items():
        lists[f"Determiner/{number}"] = determiners
        for kind, (adjectives, *stems) in KINDS.items():
            lists[f"Adjective/{kind}"] = adjectives
            endings = {"Noun": noun_ending, "Intransitive": verb_ending, "Transitive": verb_ending}
            for (name, ending), words in zip(endings.items(), stems, strict=True):
                lists[f"{name}/{kind}/{number}"] = " ".join(word + ending for word in words.split())
    return {name: dict(zip(words.split(), (6, 3, 2), strict=False)) for name, words in lists.items()}


def rules() -> dict[str, Weighted]:
    """A symbol's ending, such as /bird/plural, is what it must agree in."""
    endings = {f"{kind}/{number}": (kind, number) for kind, number in product(KINDS, NUMBERS)}
    found: dict[str, Weighted] = {
        START: {f"Subject0/{x} Predicate/{x}": 1 for x in endings},
        "Object": {f"Phrase/{x}": 1 for x in endings},
    }
    for depth in range(1, DEPTH + 1):
        found[f"Clause{depth}"] = {f"that Subject{depth}/{x} Transitive/{x}": 1 for x in endings}
    for x, (kind, number) in endings.items():
        found[f"Article/{number}"] = {"the": 1, f"Determiner/{number}": 1}
        found[f"Phrase/{x}"] = {
            f"Article/{number} Noun/{x}": 3,
            f"Article/{number} Adjective/{kind} Noun/{x}": 1,
        }
        for depth in range(DEPTH):
            found[f"Subject{depth}/{x}"] = {
                f"Phrase/{x}": 1,
                f"Phrase/{x} Clause{depth + 1}": (10, 3)[depth],
            }
        found[f"Subject0/{x}"] = {**found[f"Subject0/{x}"], f"Phrase/{x} Preposition Object": 1}
        found[f"Subject{DEPTH}/{x}"] = {f"Article/{number} Noun/{x}": 1}
        found[f"Predicate/{x}"] = {
            f"Intransitive/{x}": 1,
            f"Intransitive/{x} Adverb": 1,
            f"Transitive/{x} Object": 1,
            f"Transitive/{x} Object and Intransitive/{x}": 2,
        }
    return found


@cache
def automaton() -> Automaton:
    return Automaton(rules(), word_classes())


class Grammar(OracleTask):
    """English-like sentences whose verbs agree with their subjects across nested clauses."""

    name = "grammar"
    frontier = ("validity", "nll_test")
    metrics = (
        "validity",
        "nll_test",
        "jsd",
        "frontier_gain",
        "discriminator_auc",
        "parameters",
        "train_seconds",
    )
    sample_metrics = ("validity", "self_bleu4", "distinct2", "ms_jaccard", "copy_rate", "repeat_rate")

    @property
    def vocabulary(self) -> Vocabulary:  # type: ignore[override]
        return automaton().vocabulary

    def sample(self, n: int, temperature: float, random: np.random.RandomState) -> np.ndarray:
        return automaton().sample(n, temperature, random)

    def log_prob(self, tokens: np.ndarray, temperature: float) -> np.ndarray:
        return automaton().log_prob(tokens, temperature)

    def read_samples(self, samples: Path | Sequence[str], dataset: Dataset) -> tuple[Sentences, Dataset]:
        """A word that the grammar lacks makes its sample invalid, and is no error."""
        sentences, extended = read_samples(
            samples, replace(dataset, tokenizer="whitespace"), self.sample_columns
        )
        return sentences, replace(dataset, lexicon=extended.lexicon)
