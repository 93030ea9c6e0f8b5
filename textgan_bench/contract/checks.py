"""The contract, one function for each clause. A docstring is the clause as `check` prints it."""

import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import pad

from textgan_bench.contract.capture import watched
from textgan_bench.contract.toy import every_sentence, frequencies, toy_bench, toy_settings
from textgan_bench.core.method import Losses, Method
from textgan_bench.core.text import Vocabulary
from textgan_bench.nn.device import as_on_gpu
from textgan_bench.results.record import Training
from textgan_bench.runner.bench import Job
from textgan_bench.runner.phases import CHECKPOINT, TrainingRun
from textgan_bench.runner.train import TRAINING, trained
from textgan_bench.runner.weights import FINAL, SELECTED, load_method, weights_path
from textgan_bench.runner.writers import evaluating

CPU = torch.device("cpu")
SAMPLES = 6000


class BreachError(Exception):
    """A clause does not hold. The message says how, and what to do."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BreachError(otherwise)


class Trial:
    """A method trained on a toy corpus, with what it left at each place where it could have been stopped."""

    def __init__(self, kind: type[Method], vocabulary: Vocabulary, scratch: Path, **settings: object) -> None:
        self.vocabulary, self.scratch = vocabulary, scratch
        self.job = Job(kind.name, kind, toy_settings(kind, **settings), seed=0)
        self.stops: dict[tuple[str, ...], list[bytes]] = {}  # checkpoints, by the phases that were open
        self.model: Method  # the very object that was trained

    def train(
        self, name: str, run: type[TrainingRun] = TrainingRun, checkpoint: bytes = b""
    ) -> tuple[Path, Training]:
        bench = toy_bench(self.vocabulary, self.scratch / name)
        folder = bench.folder(self.job)
        if checkpoint:  # the first attempt's stages stay, as they would after a real stop
            shutil.copytree(self.scratch / "first", bench.results, dirs_exist_ok=True)
            (folder / TRAINING).unlink()
            (folder / CHECKPOINT).write_bytes(checkpoint)
        return folder, trained(self.job, bench, run)

    @cached_property
    def first(self) -> tuple[Path, Training]:
        trial = self

        class Recorded(TrainingRun):
            checkpoint_seconds = 0

            def save_checkpoint(self) -> None:
                stops = trial.stops.setdefault(tuple(level.name for level in self.levels), [])
                if len(stops) < 8:
                    super().save_checkpoint()
                    stops.append(self.checkpoint.read_bytes())

            def finish(self) -> Training:
                trial.model = self.monitor.method
                return super().finish()

        return self.train("first", Recorded)

    @cached_property
    def method(self) -> Method:
        _ = self.first
        return self.model

    def sample(self, n: int, temperature: float = 1.0, seed: int = 0, method: Method | None = None) -> Tensor:
        method = method or self.method
        with evaluating(method.networks(), seed, CPU):
            return method.sample(n, temperature)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0, method: Method | None = None) -> Tensor:
        method = method or self.method
        with evaluating(method.networks(), 0, CPU):
            return method.log_prob(tokens, temperature)

    def ends_as_at_first(self, folder: Path, training: Training) -> bool:
        paths = [
            (weights_path(folder, name), weights_path(self.first[0], name)) for name in (FINAL, SELECTED)
        ]
        curves = [[(curve.steps, curve.values) for curve in one.curves] for one in (training, self.first[1])]
        return curves[0] == curves[1] and all(new.read_bytes() == old.read_bytes() for new, old in paths)


def shapes(trial: Trial) -> None:
    """sample(n) gives (n, time) ids that can be written."""
    vocabulary = trial.vocabulary
    for n in (1, 200):
        tokens = trial.sample(n)
        require(
            isinstance(tokens, Tensor) and tokens.dtype == torch.long,
            "sample must return a tensor of torch.long.",
        )
        fits = tokens.ndim == 2 and len(tokens) == n and tokens.shape[1] <= vocabulary.max_length
        require(
            fits, f"sample({n}) has the shape {tuple(tokens.shape)}; max_length is {vocabulary.max_length}."
        )
        stray = tokens[(tokens < 0) | (tokens > vocabulary.pad)].tolist()
        require(
            not stray,
            f"sample wrote the id {stray[:1]}. Only ids below vocabulary.size, and padding, may appear.",
        )


def end_tokens(trial: Trial) -> None:
    """Padding follows the end token, and stands nowhere else."""
    vocabulary, tokens = trial.vocabulary, trial.sample(200)
    tokens = pad(tokens, (0, vocabulary.max_length - tokens.shape[1]), value=vocabulary.pad)
    proper = (tokens[:, None] == every_sentence(vocabulary)).all(2).any(1)
    require(
        proper.all(),
        f"sample wrote {tokens[~proper][:1].tolist()}, where {vocabulary.end} ends and padding is "
        f"{vocabulary.pad}. A sentence runs to its end token or to max_length, and only padding follows it.",
    )


def seeding(trial: Trial) -> None:
    """The seed alone decides training and samples."""
    advice = "Draw from the global generators of torch, NumPy or random, and do not seed them yourself."
    require(trial.ends_as_at_first(*trial.train("again")), f"One seed gave two different models. {advice}")
    require(torch.equal(trial.sample(50), trial.sample(50)), f"One seed gave different samples. {advice}")
    require(
        not torch.equal(trial.sample(50), trial.sample(50, seed=1)),
        f"Two seeds gave the same samples. {advice}",
    )


def temperature(trial: Trial) -> None:
    """A lower temperature gives less varied samples."""
    cold, hot = (frequencies(trial.sample(500, heat), trial.vocabulary) for heat in (0.01, 5.0))
    require(
        cold.square().sum() > 1.2 * hot.square().sum(),
        "Samples at temperature 0.01 vary as much as at 5. Divide the logits by the temperature.",
    )


def likelihood(trial: Trial) -> None:
    """log_prob, if there is one, is the distribution that sample draws from."""
    if not trial.job.method.can("log_prob"):
        return
    vocabulary, sentences = trial.vocabulary, every_sentence(trial.vocabulary)
    slack = 1e-4 if trial.job.method.likelihood == "exact" else 0.05
    scores = trial.log_prob(sentences)
    require(
        scores.shape == sentences.shape,
        f"log_prob gave {tuple(scores.shape)} for {tuple(sentences.shape)} ids.",
    )
    require((scores[sentences == vocabulary.pad] == 0).all(), "log_prob must be zero after the end token.")
    if vocabulary.is_text:
        wider = trial.log_prob(pad(sentences, (0, 2), value=vocabulary.pad))
        require(torch.allclose(wider, pad(scores, (0, 2)), atol=slack), "Extra padding changes log_prob.")
    for heat in (1.0, 0.3):
        chances = trial.log_prob(sentences, heat).double().sum(1).exp()
        total = float(chances.sum())
        require(
            abs(total - 1) < slack,
            f"At temperature {heat}, all sentences' probabilities sum to {total:.4f}, not 1.",
        )
        gaps = (frequencies(trial.sample(SAMPLES, heat), vocabulary) - chances).abs()
        allowed = 5 * (chances / SAMPLES).sqrt() + 3 / SAMPLES + 5 * slack * chances
        worst = int((gaps - allowed).argmax())
        require(
            (gaps <= allowed).all(),
            f"At temperature {heat}, log_prob gives {sentences[worst].tolist()} the probability "
            f"{chances[worst]:.3f}, but its share of the samples is {gaps[worst]:.3f} away from that.",
        )


def reloading(trial: Trial) -> None:
    """Saved weights give the same model again."""
    path = weights_path(trial.first[0], FINAL)
    loaded = load_method(trial.job.method, trial.job.settings, path, CPU)
    tokens = trial.sample(300)
    same = torch.equal(trial.sample(300, method=loaded), tokens)
    if same and loaded.can("log_prob"):
        same = torch.equal(trial.log_prob(tokens, method=loaded), trial.log_prob(tokens))
    require(
        same,
        "The reloaded model differs from the trained one. Build every network in __init__, and for "
        "anything that is no torch module implement state and load_state.",
    )


def resuming(trial: Trial) -> None:
    """A run that is stopped in any phase resumes to the same numbers."""
    _ = trial.first
    for phases, checkpoints in trial.stops.items():
        for checkpoint in {checkpoints[min(1, len(checkpoints) - 1)], checkpoints[-2:][0], checkpoints[-1]}:
            require(
                trial.ends_as_at_first(*trial.train("resumed", checkpoint=checkpoint)),
                f"Stopped in {' > '.join(phases[1:])!r} and resumed, the run ends differently. "
                "Hand run.keep all that changes from step to step: optimisers, batches, networks, means.",
            )


def graphs(trial: Trial) -> None:
    """Each run.step could be replayed as a CUDA graph."""

    class Watched(TrainingRun):
        def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
            return super().step(watched(function))

    with as_on_gpu():
        trial.train("watched", Watched)


CLAUSES: tuple[Callable[[Trial], None], ...] = (
    shapes,
    end_tokens,
    seeding,
    temperature,
    likelihood,
    reloading,
    resuming,
    graphs,
)
