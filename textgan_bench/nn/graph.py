"""Running a training step as one CUDA graph, since these small networks otherwise wait for launches."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

import torch

from textgan_bench.nn.device import training_precision

Result = TypeVar("Result")


class GraphedStep[Result]:
    """Each call does exactly one step: plainly at first, which warms the libraries up, then by replay.

    The warm-up is real training and capturing executes nothing, so neither leaves a trace of its own.
    """

    WARM_UP_CALLS = 2

    def __init__(self, function: Callable[[], Result], device: torch.device, eager: bool = False) -> None:
        self.function = function
        self.on_gpu = device.type == "cuda"
        self.graphed = self.on_gpu and not eager
        self.reset()

    def reset(self) -> None:
        """Capture afresh, because tensors that the step uses may have been replaced."""
        self.calls = 0
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> Result:
        if self.graph is None:
            self.calls += 1
            if not self.graphed or self.calls <= self.WARM_UP_CALLS:
                with training_precision() if self.on_gpu else nullcontext():
                    return self.function()
            graph = torch.cuda.CUDAGraph()
            # cuBLAS has one workspace for each stream, which runs that share a GPU must not share.
            stream = torch.cuda.current_stream()
            own = None if stream == torch.cuda.default_stream() else stream
            with training_precision(), torch.cuda.graph(graph, stream=own, capture_error_mode="thread_local"):
                self.result = self.function()
            self.graph = graph
        self.graph.replay()
        return self.result
