import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

import textgan_bench
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import open_task
from textgan_bench.tasks import grammar
from textgan_bench.tasks.automaton import Automaton

# Ambiguous on purpose: "x y" has two derivations, and is also the beginning of longer sentences.
RULES = {"S": {"X P": 2, "X Y": 1, "Y": 1}, "P": {"Y": 1, "Y X Y": 3}}
CLASSES = {"X": {"x": 3, "z": 1}, "Y": {"y": 1}}


def derived(rules, classes, symbols=("S",)):
    """Each sentence's probability, summed over all its derivations."""
    if not symbols:
        return {(): 1.0}
    choices = rules.get(symbols[0]) or classes[symbols[0]]
    found, rests = defaultdict(float), derived(rules, classes, symbols[1:])
    for choice, weight in choices.items():
        heads = derived(rules, classes, choice.split()) if symbols[0] in rules else {(choice,): 1.0}
        for (head, first), (rest, second) in product(heads.items(), rests.items()):
            found[head + rest] += weight / sum(choices.values()) * first * second
    return found


def log_probs(automaton, sentences, temperature=1.0):
    vocabulary = automaton.vocabulary
    tokens = np.full((len(sentences), vocabulary.max_length), vocabulary.pad)
    ids = {word: number for number, word in enumerate(vocabulary.tokens)}
    for row, words in zip(tokens, sentences, strict=True):
        written = [*map(ids.get, words), vocabulary.end][: len(row)]
        row[: len(written)] = written
    return automaton.log_prob(tokens, temperature).sum(1)


def test_every_string_has_the_probability_of_its_derivations():
    automaton, truth = Automaton(RULES, CLASSES), derived(RULES, CLASSES)
    assert truth["x", "y"] == pytest.approx(3 / 4 * (1 / 2 * 1 / 4 + 1 / 4))
    strings = [words for length in range(6) for words in product(("x", "y", "z", "<unk>"), repeat=length)]
    assert np.exp(log_probs(automaton, strings)) == pytest.approx([truth.get(one, 0) for one in strings])


@pytest.mark.parametrize("temperature", [1.0, 0.5, 2.0])
def test_temperature_acts_on_each_next_word_and_samples_and_entropy_follow(temperature):
    automaton, truth = Automaton(RULES, CLASSES), derived(RULES, CLASSES)
    following = defaultdict(Counter)
    for words, chance in truth.items():
        for place, word in enumerate([*words, None]):
            following[words[:place]][word] += chance

    def tempered(prefix, word):
        masses = {one: chance ** (1 / temperature) for one, chance in following[prefix].items()}
        return masses[word] / sum(masses.values())

    chances = np.array(
        [math.prod(tempered(one[:place], word) for place, word in enumerate([*one, None])) for one in truth]
    )
    assert np.exp(log_probs(automaton, list(truth), temperature)) == pytest.approx(chances)
    lengths = [len(one) + 1 for one in truth]
    assert automaton.entropy(temperature) == pytest.approx((-chances @ np.log(chances), chances @ lengths))
    drawn = automaton.vocabulary.trimmed(automaton.sample(20_000, temperature, np.random.RandomState(0)))
    counts = Counter(tuple(text.split()) for text in automaton.vocabulary.decode(drawn))
    assert counts.keys() <= truth.keys()
    assert [counts[one] / 20_000 for one in truth] == pytest.approx(chances, abs=0.012)


def test_the_real_rules_by_enumeration_on_a_few_words(monkeypatch):
    monkeypatch.setattr(grammar, "KINDS", {"beast": ("furry", "dog", "growl", "bite")})
    rules = grammar.rules()
    classes = {name: dict([next(iter(words.items()))]) for name, words in grammar.word_classes().items()}
    automaton, truth = Automaton(rules, classes), derived(rules, classes)
    chances = np.array(list(truth.values()))
    assert len(truth) > 5000 and chances.sum() == pytest.approx(1)
    np.testing.assert_allclose(np.exp(log_probs(automaton, list(truth))), chances)
    assert automaton.entropy()[0] == pytest.approx(-chances @ np.log(chances))


def test_a_probability_worked_by_hand():
    # Kind and number, a bare subject, no adjective, "the", the first noun, a bare intransitive verb.
    chance = 1 / 16 * 1 / 12 * 3 / 4 * 1 / 2 * 6 / 9 * 1 / 5
    assert log_probs(grammar.automaton(), [("the", "dog", "growls")]) == pytest.approx(math.log(chance))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("the dogs that a crow that some wasps sting pecks growl", True),
        ("the girl near the cars greets an owl", False),  # "an" is not among the words
        ("the girl near the cars greets a shark and laughs", True),
        ("the girl near the cars greet a shark and laughs", False),
        ("the dogs that a crow that some wasps pecks sting growl", False),
        ("the dogs that a crow pecks chirp", False),
        ("the dogs that a crow pecks", False),
        ("a dogs growl", False),
        ("the dog growls " * 10, False),
    ],
)
def test_validity_of_another_tools_sample(text, valid):
    assert textgan_bench.score([text], suite="grammar", metrics=["validity"])["validity"] == valid


def test_the_splits_are_frozen_and_have_the_grammars_entropy():
    task = open_task(load_suite("grammar"))
    assert task.dataset.digest[:12] == "1bf0ad0ff3b5"
    surprises = -task.log_prob(task.vocabulary.padded(task.dataset.test), 1.0).sum(1)
    assert surprises.mean() == pytest.approx(grammar.automaton().entropy()[0], abs=4 * surprises.std() / 100)
