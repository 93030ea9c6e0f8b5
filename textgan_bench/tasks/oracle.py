"""The synthetic Turing test: SeqGAN's published oracle, generated from its seed, and draws from it."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from textgan_bench.core.files import write_atomically
from textgan_bench.core.sentences import Dataset, Vocabulary
from textgan_bench.text.section import SPLITS

if TYPE_CHECKING:
    from textgan_bench.nn import LanguageModel

VOCABULARY = Vocabulary.of_numbers(5000, 20)
WIDTH = 32


def _philox(counters: np.ndarray, key: tuple[int, int]) -> np.ndarray:
    """Philox4x32-10 (Salmon et al., 2011) on (4, n) counters. NumPy has only the 4x64 variant."""
    low = 0xFFFFFFFF
    a, b, c, d = counters.astype(np.uint64)
    for done in range(10):
        first_key, second_key = (key[0] + done * 0x9E3779B9) & low, (key[1] + done * 0xBB67AE85) & low
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (right >> 32) ^ b ^ first_key, right & low, (left >> 32) ^ d ^ second_key, left & low
    return np.stack([a, b, c, d], 1).ravel()


def _published_array(index: int, *shape: int) -> np.ndarray:
    """The N(0, 1) values that TensorFlow drew for the oracle's array number `index`, from the seed 66."""
    counters = np.zeros((4, np.prod(shape) // 4), np.uint64)
    counters[0], counters[2] = np.arange(counters.shape[1]), 2126 + 9 * index
    first, second = ((_philox(counters, (66, 0)) & 0x7FFFFF) / 2**23).reshape(-1, 2).T
    radius, angle = np.sqrt(-2 * np.log(np.maximum(first, 1e-7))), 2 * np.pi * second
    return np.stack([radius * np.sin(angle), radius * np.cos(angle)], 1).reshape(shape).astype(np.float32)


def oracle_weights() -> dict[str, np.ndarray]:
    """The oracle, as the state of a `LanguageModel`."""
    gates = (1, 4, 10, 7)  # published in the order i, f, o, g
    embedding = _published_array(0, VOCABULARY.size, WIDTH)
    return {
        "embedding.weight": np.pad(embedding, ((0, VOCABULARY.input_size - VOCABULARY.size), (0, 0))),
        "lstm.layer.weight_ih_l0": np.concatenate([_published_array(i, WIDTH, WIDTH).T for i in gates]),
        "lstm.layer.weight_hh_l0": np.concatenate([_published_array(i + 1, WIDTH, WIDTH).T for i in gates]),
        "lstm.layer.bias_ih_l0": np.concatenate([_published_array(i + 2, WIDTH) for i in gates]),
        "lstm.layer.bias_hh_l0": np.zeros(4 * WIDTH, np.float32),
        "output.weight": _published_array(13, WIDTH, VOCABULARY.size).T,
        "output.bias": _published_array(14, VOCABULARY.size),
    }


def oracle_model() -> LanguageModel:
    import torch

    from textgan_bench.nn import LanguageModel

    with torch.random.fork_rng(devices=[]):
        model = LanguageModel(VOCABULARY, WIDTH)
    model.load_state_dict({name: torch.from_numpy(values) for name, values in oracle_weights().items()})
    return model.requires_grad_(False)


def _draw(sentences: int) -> dict[str, np.ndarray]:
    """On a CPU and in double precision, so that no machine's rounding changes a token."""
    import torch

    model = oracle_model().double()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        return {split: model.sample(sentences).numpy().astype(np.int32) for split in SPLITS}


def oracle_dataset(cache: Path, sentences: int = 10_000) -> Dataset:
    """Three fixed draws. They take seconds to make, so they are kept in `cache`."""
    path = cache / f"oracle-{sentences}-v1.safetensors"
    try:
        draws = load(path.read_bytes())
    except FileNotFoundError, SafetensorError:
        draws = _draw(sentences)
        write_atomically(path, save(draws))
    train, validation, test = (VOCABULARY.trimmed(draws[split]) for split in SPLITS)
    digest = sha256(b"".join(draws[split].tobytes() for split in SPLITS)).hexdigest()
    return Dataset(VOCABULARY, VOCABULARY.tokens, train, validation, test, digest)
