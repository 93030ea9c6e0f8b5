"""The synthetic Turing test: published oracle LSTMs, generated from their seeds, and draws from them."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from textgan_bench.core.files import write_atomically
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.tasks.oracle import OracleTask
from textgan_bench.text.downloads import cache_folder

if TYPE_CHECKING:
    from textgan_bench.core.method import Method

TOKENS = 5000
ROWS = 32  # sentences whose logits are held at once
GROUP = 64  # tokens; a draw picks a group first, and then a token within it


class Published(NamedTuple):
    """What decided the weights that TensorFlow drew for an oracle."""

    width: int
    seed: int
    first_operation: int  # the number of the embedding's random operation in the authors' graph
    skips_every: int | None = None  # counters, after which the authors' draw left one out


class SyntheticTest(OracleTask):
    """The oracle LSTM published with SeqGAN (Yu et al., 2017): 5,000 tokens, length 20.

    The splits come from this file's own double-precision LSTM, so that no faster code can change them.
    """

    name = "oracle"
    vocabulary = Vocabulary.of_numbers(TOKENS, 20)
    published = Published(width=32, seed=66, first_operation=2126)

    def sample(self, n: int, temperature: float, random: np.random.RandomState) -> np.ndarray:
        tokens, step = np.zeros((n, self.vocabulary.max_length), np.int32), _lstm(self.published, n)
        layer = _output_layer(self.published)
        for time in range(self.vocabulary.max_length):
            hidden, uniform = step(tokens[:, time - 1]), _uniform(random, 2, n, 1)
            for start in range(0, n, ROWS):
                rows = slice(start, start + ROWS)
                tokens[rows, time] = _draw(_masses(hidden[rows], layer, temperature), *uniform[:, rows])
        return tokens

    def log_prob(self, tokens: np.ndarray, temperature: float) -> np.ndarray:
        import torch

        return self.oracle().log_prob(torch.from_numpy(tokens).long(), temperature).numpy()

    def oracle(self) -> Method:
        from textgan_bench.tasks.oracle_models import LSTMOracle

        return LSTMOracle(self.vocabulary, oracle_weights(self.published))

    def draw_splits(self) -> np.ndarray:
        """They take seconds to draw, so they are cached."""
        path = cache_folder() / f"{self.name}-{self.settings.sentences}-v2.safetensors"
        try:
            return load(path.read_bytes())["splits"]
        except FileNotFoundError, SafetensorError:
            splits = super().draw_splits()
        with suppress(OSError):  # a cluster's nodes may have no writable cache
            write_atomically(path, save({"splits": splits}))
        return splits


class LongSyntheticTest(SyntheticTest):
    """The oracle LSTM behind the samples published with LeakGAN (Guo et al., 2018): length 40."""

    name = "oracle-40"
    vocabulary = Vocabulary.of_numbers(TOKENS, 40)
    published = Published(width=64, seed=233, first_operation=7804, skips_every=57_344)


def _lstm(published: Published, n: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function that reads the next token of each of n sentences, and returns their (n, width) states."""
    weights = {
        name.rpartition("layer.")[2]: values.astype(float)
        for name, values in oracle_weights(published).items()
    }
    h = c = np.zeros((n, published.width))

    def step(tokens: np.ndarray) -> np.ndarray:
        nonlocal h, c
        gates = (
            weights["embedding.weight"][tokens] @ weights["weight_ih_l0"].T + h @ weights["weight_hh_l0"].T
        )
        gates += weights["bias_ih_l0"]
        i, f, _, o = np.split(1 / (1 + np.exp(-gates)), 4, axis=1)
        c = f * c + i * np.tanh(np.split(gates, 4, axis=1)[2])
        h = o * np.tanh(c)
        return h

    return step


def _masses(hidden: np.ndarray, layer: np.ndarray, temperature: float) -> np.ndarray:
    """(rows, groups, GROUP): the next token's distribution, not normalised, and zero past the last one."""
    # A logit stays below 70, so double precision holds its exponential at any temperature above 0.1.
    logits = np.column_stack([hidden, np.ones(len(hidden))]) / temperature @ layer
    np.exp(logits, out=logits)[:, TOKENS:] = 0
    return logits.reshape(len(hidden), -1, GROUP)


def _output_layer(published: Published) -> np.ndarray:
    """The weights with the bias as a last row, filled up to whole groups."""
    weights = oracle_weights(published)
    layer = np.vstack([weights["output.weight"].T, weights["output.bias"]])
    return np.pad(layer.astype(float), ((0, 0), (0, -TOKENS % GROUP)))


def _uniform(random: np.random.RandomState, *shape: int) -> np.ndarray:
    """Numbers in (0, 1], each from the low 53 bits of two outputs of the Mersenne Twister."""
    high, low = np.frombuffer(random.bytes(8 * prod(shape)), "<u4").reshape(-1, 2).T
    return 1 - ((high & 0x1FFFFF) * 2.0**32 + low).reshape(shape) / 2**53


def _draw(masses: np.ndarray, for_group: np.ndarray, for_token: np.ndarray) -> np.ndarray:
    def pick(masses: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        running = masses.cumsum(1)
        return (running < uniform * running[:, -1:]).sum(1)

    groups = pick(masses.sum(2), for_group)
    return groups * GROUP + pick(masses[np.arange(len(masses)), groups], for_token)


def _philox(counters: np.ndarray, key: tuple[int, int]) -> np.ndarray:
    """Philox4x32-10 (Salmon et al., 2011) on (4, n) counters. NumPy has only the 4x64 variant."""
    low = 0xFFFFFFFF
    a, b, c, d = counters.astype(np.uint64)
    for done in range(10):
        first_key, second_key = (key[0] + done * 0x9E3779B9) & low, (key[1] + done * 0xBB67AE85) & low
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (right >> 32) ^ b ^ first_key, right & low, (left >> 32) ^ d ^ second_key, left & low
    return np.stack([a, b, c, d], 1).ravel()


def _published_array(published: Published, index: int, *shape: int) -> np.ndarray:
    """The N(0, 1) values that TensorFlow drew for the oracle's array number `index`."""
    groups = np.arange(prod(shape) // 4)
    counters = np.zeros((4, len(groups)), np.uint64)
    counters[0] = groups + (groups // published.skips_every if published.skips_every else 0)
    counters[2] = published.first_operation + 9 * index
    first, second = ((_philox(counters, (published.seed, 0)) & 0x7FFFFF) / 2**23).reshape(-1, 2).T
    radius, angle = np.sqrt(-2 * np.log(np.maximum(first, 1e-7))), 2 * np.pi * second
    return np.stack([radius * np.sin(angle), radius * np.cos(angle)], 1).reshape(shape).astype(np.float32)


@cache
def oracle_weights(published: Published) -> dict[str, np.ndarray]:
    """The oracle, as the state of a `LanguageModel`."""
    gates = (1, 4, 10, 7)  # published in the order i, f, o, g
    array, width = partial(_published_array, published), published.width
    return {
        "embedding.weight": np.pad(array(0, TOKENS, width), ((0, 2), (0, 0))),  # the pad and start symbols
        "lstm.layer.weight_ih_l0": np.concatenate([array(i, width, width).T for i in gates]),
        "lstm.layer.weight_hh_l0": np.concatenate([array(i + 1, width, width).T for i in gates]),
        "lstm.layer.bias_ih_l0": np.concatenate([array(i + 2, width) for i in gates]),
        "lstm.layer.bias_hh_l0": np.zeros(4 * width, np.float32),
        "output.weight": array(13, width, TOKENS).T,
        "output.bias": array(14, TOKENS),
    }
