"""Several runs on one GPU at once, since one small network leaves most of it idle.

Each run has a thread, a CUDA stream and random state of its own. Only one thread runs Python at a time, and
they change over between steps, so that a method needs to know nothing of the others.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import perf_counter

import torch

from textgan_bench.training.randomness import random_state, set_random_state

TURN_SECONDS = 0.001
HOST = torch.device("cpu")

_own = threading.local()


class Slot:
    """The stream and random state of one of the runs that share a device, and its lock on Python."""

    def __init__(self, device: torch.device, turn: threading.Lock, stop: threading.Event) -> None:
        self.turn, self.stop = turn, stop
        self.random = random_state(HOST)
        # A graph draws on the generator state that it was captured with, whoever has the turn at replay.
        self.generator = torch.Generator(device) if device.type == "cuda" else None
        self.stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self.queued: torch.cuda.Event | None = None

    def take(self) -> None:
        self.turn.acquire()
        set_random_state(self.random, HOST)
        if self.generator:
            torch.cuda.default_generators[self.generator.device.index].graphsafe_set_state(self.generator)
        self.since = perf_counter()

    def leave(self) -> None:
        self.random = random_state(HOST)
        self.turn.release()


@contextmanager
def waiting() -> Iterator[None]:
    """Let the other runs work while this one only waits, for the GPU or for a lock."""
    slot: Slot | None = getattr(_own, "slot", None)
    if slot:
        slot.leave()
    try:
        yield
    finally:
        if slot:
            slot.take()
    if slot and slot.stop.is_set():
        raise KeyboardInterrupt


def between_steps() -> None:
    """Let another run work if this one's time slice is over. At most two slices queue on the GPU."""
    slot: Slot | None = getattr(_own, "slot", None)
    if slot and perf_counter() - slot.since > TURN_SECONDS:
        earlier, slot.queued = slot.queued, slot.stream.record_event() if slot.stream else None
        with waiting():
            if earlier:
                earlier.synchronize()


def side_by_side[Result](
    tasks: Sequence[Callable[[], Result]], device: torch.device, at_once: int
) -> list[Result]:
    """Each task's result, with up to `at_once` of them under way."""
    if min(at_once, len(tasks)) <= 1:
        return [task() for task in tasks]
    turn, stop = threading.Lock(), threading.Event()
    slots = [Slot(device, turn, stop) for _ in range(at_once)]

    def assign_slot() -> None:
        _own.slot = slots.pop()

    def work(task: Callable[[], Result]) -> Result:
        slot: Slot = _own.slot
        slot.take()
        try:
            if slot.stream:
                torch.cuda.set_device(device)
                torch.cuda.set_stream(slot.stream)
            return task()
        finally:
            slot.leave()

    with _callers_state_kept(device), ThreadPoolExecutor(at_once, initializer=assign_slot) as threads:
        try:
            return list(threads.map(work, tasks))
        finally:
            stop.set()


@contextmanager
def _callers_state_kept(device: torch.device) -> Iterator[None]:
    before = random_state(HOST)
    default = torch.cuda.default_generators[device.index] if device.type == "cuda" else None
    if default:
        generator = default.graphsafe_get_state()
        torch.cuda.synchronize(device)  # other streams are about to read what the caller has made
    try:
        yield
    finally:
        set_random_state(before, HOST)
        if default:
            default.graphsafe_set_state(generator)
