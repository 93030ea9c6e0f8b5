"""The maximum-likelihood pre-training schedule that all methods share, each with its own loss."""

from collections.abc import Callable, Iterator

from torch import Tensor

from textgan_bench.core.method import Run
from textgan_bench.core.settings import PretrainingSettings
from textgan_bench.nn.batches import Batches
from textgan_bench.nn.optimisers import Optimiser


def pretraining_steps(settings: PretrainingSettings, batches: Batches) -> int:
    steps = settings.pretrain_epochs * batches.epoch
    return steps if settings.pretrain_steps is None else min(steps, settings.pretrain_steps)


def pretraining_phase(
    run: Run, settings: PretrainingSettings, batches: Batches, phase: str = "pretrain"
) -> Iterator[int]:
    steps = pretraining_steps(settings, batches)
    # A tiny corpus has so short an epoch that validation would stop on noise, and cost more than training.
    every = max(batches.epoch, 20)
    return run.phase(phase, steps, epoch=batches.epoch, every=every, patience=settings.patience)


def train_by_likelihood(
    run: Run,
    settings: PretrainingSettings,
    tokens: Tensor,
    loss: Callable[[Tensor], Tensor],
    optimiser: Optimiser,
    phase: str = "pretrain",
) -> None:
    """Minimise `loss` of batches of `tokens` on the suite's one pre-training schedule."""
    batches = Batches(tokens, settings.batch_size)
    run.keep(**{f"{phase}_batches": batches, f"{phase}_optimiser": optimiser})

    @run.step
    def likelihood_step() -> dict[str, Tensor]:
        return {"nll_train": optimiser.minimise(loss(batches.next()))}

    for _ in pretraining_phase(run, settings, batches, phase):
        likelihood_step()
