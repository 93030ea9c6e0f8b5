"""The `run` that a method is handed: phases, evaluation, checkpoints and resumption.

A checkpoint is taken between two steps, and names its place as one (phase, step) pair for each level of
nesting. To resume, `fit` runs again from its top: earlier phases yield nothing, and on reaching that place
everything gets its saved value, which undoes whatever ran on the way.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from torch import Tensor

from textgan_bench.core.method import Losses, Method, Stage
from textgan_bench.core.progress import progress
from textgan_bench.core.score import Curve, Training
from textgan_bench.nn.fast.graph import GraphedStep
from textgan_bench.results.store import DamagedFileError
from textgan_bench.training.clock import Clock
from textgan_bench.training.monitor import Monitor, refuse_nan
from textgan_bench.training.randomness import random_state, set_random_state
from textgan_bench.training.samplers import sentence_scorer
from textgan_bench.training.sharing import between_steps
from textgan_bench.training.state import restore, state_of
from textgan_bench.training.tensor_files import Snapshot, load_state

CHECKPOINT = "checkpoint.safetensors"
BACKGROUND_BYTES = 20_000_000  # a larger checkpoint is written while training goes on

Observer = Callable[[list[Curve]], None]  # is told all curves so far after each evaluation

log = logging.getLogger(__name__)


@dataclass
class Level:
    """An open phase, or `fit` itself."""

    name: str = ""
    number: int = 0  # among the phases that its parent's current step has opened
    step: int = 0
    opened: int = 0  # phases opened in its own current step


class TrainingRun:
    checkpoint_seconds: float = 45

    def __init__(
        self,
        title: str,
        monitor: Monitor,
        folder: Path,
        device: torch.device,
        train_stage: Callable[[type[Method]], tuple[Any, Training]],
        shared_by: int = 1,
        observer: Observer | None = None,
    ) -> None:
        self.title, self.monitor, self.device = title, monitor, device
        self._train_stage, self._shared_by, self._observer = train_stage, shared_by, observer
        self.checkpoint = folder / CHECKPOINT
        self.levels = [Level()]
        self._kept: dict[str, Any] = {}
        self._steps: list[GraphedStep[Losses]] = []
        self._losses: dict[str, Tensor | float] = {}
        self._stage_curves: list[Curve] = []
        self._phase_began = self._evaluation_seconds = 0.0
        self._seconds_per_epoch: float | None = None
        self._saved = self._read_checkpoint()
        self._saved_at = monotonic()
        self._writing: Future[None] | None = None
        self._clock = Clock(device)

    def release(self) -> None:
        """Free the steps' CUDA graphs. Call this when the run ends, on failure too."""
        for step in self._steps:
            step.release()

    def keep(self, **state: Any) -> None:
        state_of(state)  # fails now rather than at the first checkpoint
        self._kept |= state

    def watch(self, discriminator: torch.nn.Module, realness: Callable[[Tensor], Tensor]) -> None:
        self.monitor.realness = sentence_scorer(discriminator, realness, self.monitor.method, self.device)

    def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
        graphed = GraphedStep(function, self.device)
        self._steps.append(graphed)

        def step() -> None:
            losses = graphed()
            named = {"loss": losses} if isinstance(losses, Tensor) else losses or {}
            self._losses |= {name: loss.detach() for name, loss in named.items()}
            between_steps()

        return step

    def pretrained(self, stage: type[Stage]) -> Stage:
        seconds = self._clock.read()
        method, training = self._train_stage(stage)
        self._clock.set(seconds + training.train_seconds)
        self._shared_by = max(self._shared_by, training.shared_by)
        self._stage_curves += [curve.model_copy(update={"pretraining": True}) for curve in training.curves]
        return method

    def phase(
        self,
        name: str,
        steps: int,
        *,
        epoch: int = 1,
        evaluate: bool = True,
        every: int | None = None,
        patience: int | None = None,
    ) -> Iterator[int]:
        depth, parent = len(self.levels) - 1, self.levels[-1]
        level = Level(name, number=parent.opened)
        parent.opened += 1
        outermost, evaluated = depth == 0, evaluate and depth == 0
        if self._saved:
            number, level.step = self._saved["place"][depth]
            if level.number < number:
                return
            if depth + 1 == len(self._saved["place"]):
                self._restore()
        elif outermost:
            self._losses, self._phase_began = {}, self._clock.read()
            if evaluated:
                self.monitor.begin(name, epoch)

        interval = max(1, min(every or steps, ceil(steps / self.monitor.inputs.evaluation.curve_points)))
        self.levels.append(level)
        try:
            with progress(f"{self.title}, {name}", steps) if outermost else nullcontext() as report:
                while True:
                    if not self._saved:
                        self._checkpoint_if_due()
                        if evaluated and (level.step % interval == 0 or level.step == steps):
                            self._evaluate(level.step, thorough=level.step in (0, steps))
                            if patience and self.monitor.evaluations_since_best() >= patience:
                                break
                    if level.step == steps:
                        break
                    if report:
                        report(level.step)
                    level.opened = 0
                    yield level.step
                    level.step += 1
            if evaluated and patience:
                self.monitor.go_back_to_best()
            if outermost:
                refuse_nan(self._loss_values(), name, level.step)
            if evaluated and level.step:
                self._seconds_per_epoch = (self._clock.read() - self._phase_began) / level.step * epoch
        finally:
            del self.levels[depth + 1 :]

    def finish(self) -> Training:
        if self._saved:
            raise RuntimeError(
                f"fit never came back to the place of {self.checkpoint}. Delete it to start afresh."
            )
        with self._clock.stopped():
            self._await_checkpoint()
        return Training(
            curves=self._stage_curves + self.monitor.curves,
            train_seconds=self._clock.read(),
            seconds_per_epoch=self._seconds_per_epoch,
            evaluation_seconds=self._evaluation_seconds,
            shared_by=self._shared_by,
            parameters=self.monitor.method.parameter_count(),
            selected_by=self.monitor.selected_by,
            selected_at=self.monitor.selected_at(),
        )

    def _loss_values(self) -> dict[str, float]:
        return {name: float(loss) for name, loss in self._losses.items()}

    def _evaluate(self, step: int, thorough: bool) -> None:
        with self._clock.stopped() as seconds:
            self.monitor.evaluate(step, seconds, self._loss_values(), thorough)
            self._evaluation_seconds += self._clock.read() - seconds
            if self._observer:
                self._observer(self._stage_curves + self.monitor.curves)

    def _checkpoint_if_due(self) -> None:
        if monotonic() - self._saved_at >= self.checkpoint_seconds:
            self.save_checkpoint()

    def save_checkpoint(self) -> None:
        with self._clock.stopped() as seconds:
            losses = self._loss_values()
            refuse_nan(losses, self.levels[1].name, self.levels[1].step)
            state = {
                "place": [(level.number, level.step) for level in self.levels[1:]],
                "method": self.monitor.method.state(),
                "kept": state_of(self._kept),
                "random": random_state(self.device),
                "monitor": self.monitor.state_dict(),
                "losses": losses,
                "times": (seconds, self._phase_began, self._seconds_per_epoch, self._evaluation_seconds),
                "shared_by": self._shared_by,
            }
            self._await_checkpoint()
            snapshot = Snapshot(state)
            if snapshot.bytes < BACKGROUND_BYTES:
                self._write(snapshot)
            else:
                writer = ThreadPoolExecutor(1)
                self._writing = writer.submit(self._write, snapshot)
                writer.shutdown(wait=False)
        self._saved_at = monotonic()

    def _write(self, snapshot: Snapshot) -> None:
        try:
            snapshot.write(self.checkpoint)
        except OSError as error:
            log.warning("%s goes on without a new checkpoint: %s", self.title, error)

    def _await_checkpoint(self) -> None:
        if self._writing:
            self._writing.result()

    def _read_checkpoint(self) -> dict[str, Any]:
        if not self.checkpoint.exists():
            return {}
        try:
            return load_state(self.checkpoint)
        except DamagedFileError as error:
            log.warning("%s. Training starts afresh.", error)
            return {}

    def _restore(self) -> None:
        saved, self._saved = self._saved, {}
        log.info("%s: resuming from its checkpoint", self.title)
        self.monitor.method.load_state(saved["method"])
        restore(self._kept, saved["kept"])
        self.monitor.load_state_dict(saved["monitor"])
        self._losses = saved["losses"]
        seconds, self._phase_began, self._seconds_per_epoch, self._evaluation_seconds = saved["times"]
        self._shared_by = max(self._shared_by, saved["shared_by"])
        for step in self._steps:
            step.release()  # tensors that it uses may have been replaced
        set_random_state(saved["random"], self.device)
        self._clock.set(seconds)
