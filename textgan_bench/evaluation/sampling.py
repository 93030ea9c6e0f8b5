"""Sentences from a trained model: plain, with their sketches, of one class, or filled into a text."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.method import Method, MethodName
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.sentences import END, Vocabulary
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import open_task
from textgan_bench.evaluation.stored_models import CPU, stored_model
from textgan_bench.nn.device import running_on
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.store import results_folder
from textgan_bench.text.encoding import Encoder
from textgan_bench.text.tokenizers import TOKENIZERS
from textgan_bench.training.samplers import CPU_SENTENCES, evaluating

GAP = "_"
COLDEST, HOTTEST = 0.001, 1000

Draw = Callable[[int], list[str]]  # the lines to print for so many samples


def sample(
    suite: str | Path,
    method: MethodName,
    n: int = 10,
    *,
    temperature: float = 1.0,
    seed: int | None = None,
    sketch: bool = False,
    label: str | None = None,
    fill: str | None = None,
    validity: bool = False,
    checkpoint: Checkpoint = "final",
    budget: str | None = None,
    plain: bool = False,
    results: str | Path | None = None,
) -> list[str]:
    """Sentences from a stored run. `seed` chooses the run, by default the first, and seeds the draw."""
    if n < 1:
        raise InputError(f"The number of samples cannot be {n}; it is at least 1.")
    if not COLDEST <= temperature <= HOTTEST:
        raise InputError(f"The temperature cannot be {temperature}; it lies from {COLDEST} to {HOTTEST}.")
    if sum([sketch, label is not None, fill is not None]) > 1:
        raise InputError("Choose one of --sketch, --label and --fill.")
    if sketch and validity:
        raise InputError("Choose one of --sketch and --validity.")
    model, record = stored_model(str(suite), method, results_folder(results), budget, seed, checkpoint)
    oracle = _oracle_of(suite, model) if validity else None
    with running_on(CPU, plain=plain):
        return list(sampled_lines(model, n, temperature, record.seed, sketch, label, fill, oracle))


def sampled_lines(
    method: Method,
    n: int,
    temperature: float,
    seed: int,
    sketch: bool = False,
    label: str | None = None,
    fill: str | None = None,
    oracle: Method | None = None,
) -> Iterator[str]:
    """In the batches and on the random stream that the run's own samples came from.

    With an `oracle`, each line begins by saying whether it is valid.
    """
    if sketch:
        draw: Draw = _sketched(method, temperature)
    else:
        if label is not None:
            sample: Callable[[int], Any] = _labelled(method, label, temperature)
        elif fill is not None:
            sample = _filled(method, fill, temperature)
        else:
            sample = partial(method.sample, temperature=temperature)
        draw = _with_validity(sample, oracle) if oracle else _decoded(sample, method.vocabulary)
    with evaluating(method.networks(), seed, CPU):
        for done in range(0, n, CPU_SENTENCES):
            yield from draw(min(CPU_SENTENCES, n - done))


def _decoded(sample: Callable[[int], Any], vocabulary: Vocabulary) -> Draw:
    def draw(n: int) -> list[str]:
        if isinstance(samples := sample(n), Tensor):
            return vocabulary.decode(vocabulary.trimmed(samples.numpy()))
        return [" ".join(text.split()) for text in samples]

    return draw


def _with_validity(sample: Callable[[int], Any], oracle: Method) -> Draw:
    """An asterisk stands before the first token that the oracle cannot write there, which may be the end."""
    vocabulary = oracle.vocabulary

    def draw(n: int) -> list[str]:
        if not isinstance(tokens := sample(n), Tensor):
            raise InputError("--validity marks tokens, and this method writes strings.")
        sentences, lines = vocabulary.trimmed(tokens.numpy()), []
        impossible = oracle.log_prob(torch.from_numpy(vocabulary.padded(sentences))).isinf()
        for sentence, wrong in zip(sentences, impossible.tolist(), strict=True):
            words = [vocabulary.tokens[token] for token in sentence]
            if any(wrong):
                place = wrong.index(True)
                words[place : place + 1] = ["*" + [*words, END][place]]
            lines.append(f"{'invalid' if any(wrong) else 'valid':9}{vocabulary.separator.join(words)}")
        return lines

    return draw


def _oracle_of(suite: str | Path, method: Method) -> Method:
    """The oracle of the suite that the method was trained on."""
    oracle = open_task(load_suite(suite)).oracle()
    if not oracle:
        raise InputError(f"--validity needs a task with an oracle, such as grammar, and {suite} has none.")
    if oracle.vocabulary != method.vocabulary:
        raise InputError(f"--validity: the task of {suite} has other words than this run. Run it again.")
    return oracle


def _require(
    method: Method, ability: Literal["sample_sketched", "sample_label", "fill"], option: str
) -> None:
    if not method.can(ability):
        others = (
            ", ".join(name for name, kind in registry(Method).plugins.items() if kind.can(ability)) or "none"
        )
        raise InputError(f"{method.name} cannot sample with {option}. Methods that can: {others}.")


def _sketched(method: Method, temperature: float) -> Draw:
    _require(method, "sample_sketched", "--sketch")

    def draw(n: int) -> list[str]:
        both = method.sample_sketched(n, temperature)
        firsts = _weighted(both.sketches, both.sketch_weights, method.vocabulary)
        seconds = _weighted(both.sentences, both.sentence_weights, method.vocabulary)
        pairs = zip(firsts, seconds, strict=True)
        return [line for first, second in pairs for line in (f"sketch:   {first}", f"sentence: {second}", "")]

    return draw


def _weighted(tokens: Tensor, weights: Tensor, vocabulary: Vocabulary) -> Iterator[str]:
    """Each word with P(real) behind it, unless that is NaN because there is no discriminator."""
    for sentence, row in zip(vocabulary.trimmed(tokens.numpy()), weights.tolist(), strict=True):
        yield vocabulary.separator.join(
            vocabulary.tokens[token] + ("" if math.isnan(weight) else f"[{weight:.2f}]")
            for token, weight in zip(sentence, row, strict=False)
        )


def _labelled(method: Method, label: str, temperature: float) -> Callable[[int], Tensor]:
    _require(method, "sample_label", "--label")
    labels = method.vocabulary.labels
    if not labels:
        raise InputError("This run's corpus has no classes. Name their column with `run --label-column`.")
    alike = [name for name in labels if name.casefold() == label.casefold()]
    if label not in labels and len(alike) != 1:
        raise unknown("label", label, labels)
    number = labels.index(label if label in labels else alike[0])
    return lambda n: method.sample_label(n, number, temperature)


def _filled(method: Method, text: str, temperature: float) -> Callable[[int], Tensor]:
    _require(method, "fill", "--fill")
    tokens, gaps = gapped(text, method.vocabulary)
    return lambda n: method.fill(tokens.repeat(n, 1), gaps.repeat(n, 1), temperature)


def gapped(text: str, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
    """A text as (1, max_length) ids, and where its gaps are. A gap holds id 1, which is never the end."""
    known = [*vocabulary.tokens, GAP]
    if not vocabulary.separator and "'" not in known:  # earlier releases kept this character curly
        known = ["'" if token == "’" else token for token in known]
    # The weights do not name their tokenizer, so the one that finds every word is taken.
    for tokenizer in ("whitespace", "words", "nltk") if vocabulary.separator else ("char", "smiles", "mixed"):
        encoder = Encoder(TOKENIZERS[tokenizer], known)
        sentence = encoder.encode([text])
        if not (strange := encoder.words[len(known) :]):
            break
    else:
        raise InputError(
            f"--fill: the model's vocabulary lacks {', '.join(map(repr, strange[:10]))}. "
            f"Use another word, or {GAP} for each gap."
        )
    length, room = len(sentence.ids), vocabulary.max_length - vocabulary.has_end
    if length > room or (length < room and not vocabulary.has_end):
        limit = "at most" if vocabulary.has_end else "exactly"
        raise InputError(f"--fill: the text has {length} tokens, and this model writes {limit} {room}.")
    gaps = torch.zeros(1, vocabulary.max_length, dtype=torch.bool)
    gaps[0, :length] = torch.from_numpy(sentence.ids == vocabulary.size)
    if not gaps.any():
        raise InputError(f'--fill: the text has no gap. Write {GAP} for each, as in "the film is _ _ ."')
    return torch.from_numpy(vocabulary.padded(sentence)).masked_fill(gaps, 1), gaps
