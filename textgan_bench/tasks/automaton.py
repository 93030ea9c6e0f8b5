"""A probabilistic grammar without recursion, as a table of the next word's probability after any prefix."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import numpy as np

from textgan_bench.core.sentences import END, Vocabulary

type Weighted = Mapping[str, int]  # each choice is drawn in proportion to its number
type Stack = tuple[str, ...]  # the symbols that are still to be written
type Parses = frozenset[tuple[Stack, Fraction]]  # the stacks that a prefix may leave, with their chances

START = "S"
DEAD, FIRST = 0, 1  # the states after an impossible prefix, and after the empty one


class Automaton:
    """`rules` rewrite a symbol as others, with spaces between them, and `classes` rewrite one as a word.

    A word belongs to one class. A state stands for all prefixes that go on alike. At a temperature T, each
    next word's probability is raised to the power 1/T and normalised, as a language model's is.
    """

    def __init__(self, rules: Mapping[str, Weighted], classes: Mapping[str, Weighted]) -> None:
        words = [word for members in classes.values() for word in members]
        assert len(set(words)) == len(words), "a word is in two classes"
        moves = _moves(rules)
        shape = len(moves), len(words) + 2
        self.chances, self.next_state = np.zeros(shape), np.full(shape, DEAD)
        ids = {word: number for number, word in enumerate(Vocabulary.of_words(words, 1).tokens)}
        columns = {
            name: ([ids[word] for word in members], np.array([*members.values()]) / sum(members.values()))
            for name, members in {**classes, END: {END: 1}}.items()
        }
        for state, choices in enumerate(moves):
            for name, chance, target in choices:
                members, shares = columns[name]
                self.chances[state, members], self.next_state[state, members] = float(chance) * shares, target

        @cache
        def longest(state: int) -> int:
            return max((1 + longest(target) for *_, target in moves[state]), default=0)

        self.vocabulary = Vocabulary.of_words(words, longest(FIRST))

    def distributions(self, temperature: float) -> np.ndarray:
        """(states, tokens): the next token's probability. The dead state's row is zero."""
        live = self.chances[FIRST:]
        masses = live if temperature == 1 else (live / live.max(1, keepdims=True)) ** (1 / temperature)
        return np.vstack([self.chances[DEAD], masses / masses.sum(1, keepdims=True)])

    def sample(self, n: int, temperature: float, random: np.random.RandomState) -> np.ndarray:
        """(n, max_length) ids, padded after the end token."""
        running, states = self.distributions(temperature).cumsum(1), np.full(n, FIRST)
        tokens = np.full((n, self.vocabulary.max_length), self.vocabulary.pad)
        for column in tokens.T:
            rows = np.flatnonzero(states != DEAD)
            bounds = running[states[rows]]
            column[rows] = (bounds < (1 - random.random_sample((len(rows), 1))) * bounds[:, -1:]).sum(1)
            states[rows] = self.next_state[states[rows], column[rows]]
        return tokens

    def log_prob(self, tokens: np.ndarray, temperature: float) -> np.ndarray:
        """(n, time): −∞ from the first impossible token on, and zero at padding."""
        table, states, chances = self.distributions(temperature), np.full(len(tokens), FIRST), []
        for column in tokens.T:
            padding = column == self.vocabulary.pad
            ids = np.where(padding, 0, column)
            chances.append(np.where(padding, 1, table[states, ids]))
            states = self.next_state[states, ids]
        with np.errstate(divide="ignore"):
            return np.log(np.stack(chances, 1))

    def entropy(self, temperature: float = 1.0) -> tuple[float, float]:
        """A sentence's entropy in nats, and its mean number of tokens, the end token included."""
        table = self.distributions(temperature)
        surprises = -(table * np.log(np.where(table > 0, table, 1))).sum(1)
        here, visits = np.eye(1, len(table), FIRST)[0], np.zeros(len(table))
        for _ in range(self.vocabulary.max_length):
            visits += here
            here = np.bincount(self.next_state.ravel(), (here[:, None] * table).ravel(), len(table))
        return float(visits @ surprises), float(visits[FIRST:].sum())


def _moves(rules: Mapping[str, Weighted]) -> list[list[tuple[str, Fraction, int]]]:
    """For each state: every class that may come next, its chance, and the state that it leads to."""

    @cache
    def openings(stack: Stack) -> list[tuple[str, Stack, Fraction]]:
        """Each way to rewrite the stack until it begins with a class: that class, the rest and the chance."""
        if not stack or stack[0] not in rules:
            return [(stack[0] if stack else END, stack[1:], Fraction(1))]
        choices = rules[stack[0]]
        return [
            (name, rest, chance * Fraction(weight, sum(choices.values())))
            for symbols, weight in choices.items()
            for name, rest, chance in openings((*symbols.split(), *stack[1:]))
        ]

    states: list[Parses] = [frozenset(), frozenset([((START,), Fraction(1))])]
    numbers, moves = {parses: number for number, parses in enumerate(states)}, []
    for parses in states:  # it grows on the way
        by_class: dict[str, dict[Stack, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        for stack, weight in parses:
            for name, rest, chance in openings(stack):
                by_class[name][rest] += weight * chance
        choices = []
        for name, stacks in sorted(by_class.items()):
            total = sum(stacks.values(), Fraction())
            after = frozenset((rest, chance / total) for rest, chance in stacks.items() if name != END)
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            choices.append((name, total, numbers[after]))
        moves.append(choices)
    return moves
