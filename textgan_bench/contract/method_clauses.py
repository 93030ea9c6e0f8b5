"""A method's contract, one function for each clause.

A docstring is the clause as `check` prints it. A clause that does not apply returns the reason.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from textgan_bench.contract.capture import CaptureError, watched
from textgan_bench.contract.outcomes import BreachError, Outcome, require, try_clauses
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies
from textgan_bench.contract.trial import CPU, Trial
from textgan_bench.core.method import Losses, Method
from textgan_bench.core.score import Training
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import as_on_gpu
from textgan_bench.training.phases import TrainingRun
from textgan_bench.training.randomness import random_state
from textgan_bench.training.samplers import evaluating
from textgan_bench.training.weights import FINAL, load_method, weights_path

SAMPLES = 6000
BOUND_DRAWS = 200


def training(trial: Trial) -> None:
    """It trains at the smoke budget, and its state can be saved."""
    try:
        _ = trial.first
    except Exception:
        # The harness saves and evaluates during training, where these faults would show far from their cause.
        for part in (_state, shapes, _score_shape):
            try:
                part(trial.untrained())
            except BreachError:
                raise
            except Exception:
                continue  # an untrained model need not work
        raise


def _state(trial: Trial) -> None:
    for name, value in trial.method.state().items():
        require(
            isinstance(value, Tensor), f"state()[{name!r}] is of type {type(value).__name__}, not a tensor."
        )


def _require_ids(tokens: Any, n: int, vocabulary: Vocabulary, source: str) -> None:
    require(
        isinstance(tokens, Tensor) and tokens.dtype == torch.long,
        f"{source} must return a tensor of torch.long{' or a list of strings' * (source == 'sample')}.",
    )
    require(
        tokens.ndim == 2 and len(tokens) == n and tokens.shape[1] <= vocabulary.max_length,
        f"{source} gave the shape {tuple(tokens.shape)} for n = {n}; max_length is {vocabulary.max_length}.",
    )
    for stray in tokens[(tokens < 0) | (tokens > vocabulary.pad)].tolist():
        raise BreachError(
            f"{source} wrote the id {stray}. Only ids below vocabulary.size ({vocabulary.size}), and "
            "vocabulary.pad, may appear."
        )


def _require_sentences(tokens: Tensor, vocabulary: Vocabulary, source: str) -> None:
    tokens = pad(tokens, (0, vocabulary.max_length - tokens.shape[1]), value=vocabulary.pad)
    proper = (tokens[:, None] == every_sentence(vocabulary)).all(2).any(1)
    ending = f"{vocabulary.end} is the end token" if vocabulary.has_end else "there is no end token"
    for row in tokens[~proper].tolist():
        raise BreachError(
            f"{source} wrote {row}, where {ending} and {vocabulary.pad} is padding. A sentence runs to its "
            "end token or to max_length, and only padding follows it."
        )


def shapes(trial: Trial) -> None:
    """sample(n) gives (n, time) ids that can be written."""
    for n in (1, 200):
        _require_ids(trial.sample(n), n, trial.vocabulary, "sample")


def end_tokens(trial: Trial) -> None:
    """Padding follows the end token, and stands nowhere else."""
    _require_sentences(trial.sample(200), trial.vocabulary, "sample")


def seeding(trial: Trial) -> None:
    """The seed alone decides training and samples."""
    advice = "Draw from the global generators of torch, NumPy or random, and do not seed them yourself."
    streams = []

    class RecordsRandomState(TrainingRun):
        def finish(self) -> Training:
            state = random_state(CPU)
            streams.append((state["python"], state["numpy"], state["cpu"].tolist()))
            return super().finish()

    again = trial.train("again", RecordsRandomState)
    require(trial.matches_first_run(*again), f"One seed gave two different models. {advice}")
    trial.train("other", RecordsRandomState, seed=1)
    require(
        all(one != other for one, other in zip(*streams, strict=True)),
        f"Training with two seeds drew the same random numbers. {advice}",
    )
    require(trial.rows(50) == trial.rows(50), f"One seed gave different samples. {advice}")
    require(
        trial.rows(50, 5.0) != trial.rows(50, 5.0, seed=1),
        f"Two seeds gave the same samples. {advice}",
    )


def temperature(trial: Trial) -> None:
    """A lower temperature gives less varied samples."""
    cold, hot = (sum(count**2 for count in Counter(trial.rows(500, heat)).values()) for heat in (0.01, 5.0))
    require(
        cold > 1.2 * hot,
        "Samples at temperature 0.01 vary as much as at 5. Divide the logits by the temperature.",
    )


def _score_shape(trial: Trial) -> None:
    sentences = every_sentence(trial.vocabulary)
    shape = tuple(trial.log_prob(sentences).shape)
    require(
        shape == sentences.shape,
        f"log_prob gave the shape {shape} for {tuple(sentences.shape)} ids. It scores each token.",
    )


def likelihood(trial: Trial) -> str | None:
    """log_prob is the distribution that sample draws from."""
    if not trial.job.method.can("log_prob"):
        return "it has no log_prob"
    _score_shape(trial)
    vocabulary, sentences = trial.vocabulary, every_sentence(trial.vocabulary)
    slack = 1e-4 if trial.job.method.likelihood == "exact" else 0.05
    scores = trial.log_prob(sentences)
    require((scores[sentences == vocabulary.pad] == 0).all(), "log_prob must be zero after the end token.")
    if trial.job.method.likelihood == "bound":
        _bound(trial)
        return None
    if vocabulary.has_end:
        short = sentences[sentences[:, -1] == vocabulary.pad]
        require(
            torch.allclose(trial.log_prob(short)[:, :-1], trial.log_prob(short[:, :-1]), atol=slack),
            "Extra padding changes log_prob. Mask it wherever a network looks ahead or pools over time.",
        )
    for temperature in (1.0, 0.3):
        probabilities = trial.log_prob(sentences, temperature).double().sum(1).exp()
        total = float(probabilities.sum())
        require(
            abs(total - 1) < slack,
            f"At temperature {temperature}, all sentences' probabilities sum to {total:.4f}, not 1.",
        )
        shares = frequencies(trial.sample(SAMPLES, temperature), vocabulary)
        gaps = (shares - probabilities).abs()
        allowed = 5 * (probabilities / SAMPLES).sqrt() + 3 / SAMPLES + 5 * slack * probabilities
        worst = int((gaps - allowed).argmax())
        require(
            (gaps <= allowed).all(),
            f"At temperature {temperature}, log_prob gives {sentences[worst].tolist()} the probability "
            f"{probabilities[worst]:.3f}, but its share of the samples is {shares[worst]:.3f}.",
        )
    return None


def _bound(trial: Trial) -> None:
    """A bound may be drawn at random, as an ELBO is, so it has to hold only in the mean."""
    sentences = every_sentence(trial.vocabulary)
    scores = trial.log_prob(sentences.repeat(BOUND_DRAWS, 1)).double().sum(1).view(BOUND_DRAWS, -1)
    chances = (scores.mean(0) - 4 * scores.std(0).nan_to_num() / BOUND_DRAWS**0.5).exp()
    shares = frequencies(trial.sample(SAMPLES), trial.vocabulary)
    excess = chances - shares - 5 * (chances / SAMPLES).sqrt() - 3 / SAMPLES - 0.05 * chances
    worst = int(excess.argmax())
    require(
        excess[worst] <= 0 and chances.sum() < 1.05,
        f"log_prob is no lower bound: it gives {sentences[worst].tolist()} the probability "
        f"{chances[worst]:.3f}, where its share of the samples is {shares[worst]:.3f}, and all sentences "
        f"{chances.sum():.3f}.",
    )


def abilities(trial: Trial) -> str | None:
    """sample_sketched and fill give proper sentences."""
    method, vocabulary = trial.method, trial.vocabulary
    if not (method.can("sample_sketched") or method.can("fill")):
        return "it has neither"
    with evaluating(method.networks(), 0, CPU):
        if method.can("sample_sketched"):
            both = method.sample_sketched(50)
            for tokens, weights in (both[:2], both[2:]):
                _require_ids(tokens, 50, vocabulary, "sample_sketched")
                _require_sentences(tokens, vocabulary, "sample_sketched")
                require(weights.shape == tokens.shape, "sample_sketched must give one weight for each token.")
        if method.can("fill"):
            given = every_sentence(vocabulary)
            given = given[(given[:, 0] == 1) & (given[:, 1] == 2)]
            filled = method.fill(given, (torch.arange(given.shape[1]) == 1).expand_as(given).clone())
            _require_ids(filled, len(given), vocabulary, "fill")
            _require_sentences(filled, vocabulary, "fill")
            # An end token in the gap rightly takes the rest of the sentence with it.
            kept = filled[:, 0] == given[:, 0]
            kept &= (filled[:, 2] == given[:, 2]) | ((filled[:, 1] == 0) & vocabulary.has_end)
            require(kept.all(), "fill changed a token outside the gaps.")
    return None


def reloading(trial: Trial) -> None:
    """Saved weights give the same model again."""
    path = weights_path(trial.first[0], FINAL)
    loaded = load_method(trial.job.method, trial.job.settings, path, CPU)
    same = trial.rows(300, method=loaded) == trial.rows(300)
    if same and loaded.can("log_prob"):
        tokens = trial.sample(300)
        same = torch.equal(trial.log_prob(tokens, method=loaded), trial.log_prob(tokens))
    require(
        same,
        "The reloaded model differs from the trained one. Build every network in __init__, and for "
        "anything that is no torch module implement state and load_state.",
    )


def resuming(trial: Trial) -> str | None:
    """A run that is stopped in any phase resumes to the same numbers."""
    _ = trial.first
    for phases, checkpoints in trial.checkpoints.items():
        for checkpoint in {checkpoints[min(1, len(checkpoints) - 1)], checkpoints[-2:][0], checkpoints[-1]}:
            require(
                trial.matches_first_run(*trial.train("resumed", checkpoint=checkpoint)),
                f"Stopped in {' > '.join(phases[1:])!r} and resumed, the run ends differently. "
                "Hand run.keep all that changes from step to step: optimisers, batches, networks, means.",
            )
    return None if trial.checkpoints else "it has no phases"


def graphs(trial: Trial) -> str | None:
    """Each run.step could be replayed as a CUDA graph."""
    steps = []

    class Watched(TrainingRun):
        def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
            steps.append(function)
            return super().step(watched(function))

    try:
        with as_on_gpu():
            trial.train("watched", Watched)
    except CaptureError as error:
        raise BreachError(
            f"{error} A step that cannot avoid this, as with torch.optim, must do without run.step."
        ) from error
    return None if steps else "it has no run.step"


CLAUSES: tuple[Callable[[Trial], str | None], ...] = (
    training,
    shapes,
    end_tokens,
    seeding,
    temperature,
    likelihood,
    abilities,
    reloading,
    resuming,
    graphs,
)


def outcomes(method: type[Method]) -> Iterator[Outcome]:
    """Each clause is tried on sentences that end and on ones of a fixed length."""
    with TemporaryDirectory() as scratch:
        corpora = {"text": TEXT} | ({} if method.pretrained_elsewhere else {"numbers": NUMBERS})
        trials = {
            name: Trial(method, vocabulary, Path(scratch, name)) for name, vocabulary in corpora.items()
        }
        yield from try_clauses(method, CLAUSES, trials, essential=(training, shapes))
