"""Running a training step as one CUDA graph, since these small networks otherwise wait for launches."""

import gc
from collections.abc import Callable
from functools import cache

import torch

from textgan_bench.nn.device import current_device, is_eager, precision


def without_graph[Step](function: Step) -> Step:
    """Put under `@run.step`, this keeps the step's logging and precision, and never captures it."""
    vars(function)["without_graph"] = True
    return function


class GraphedStep[Result]:
    """Each call does exactly one step: eagerly at first, which warms the libraries up, then by replay.

    The warm-up is real training and capturing executes nothing, so neither changes the result. On a GPU the
    step multiplies in TF32. Its owner must call `release` when it is done.
    """

    WARM_UP_CALLS = 2

    def __init__(self, function: Callable[[], Result], device: torch.device) -> None:
        self.function, self.device = function, device
        self.graphed = device.type == "cuda" and not (is_eager() or hasattr(function, "without_graph"))
        self.calls = 0
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> Result:
        if self.device.type != "cuda":
            return self.function()
        if self.graph is None:
            self.calls += 1
            with current_device(self.device), precision(tf32=True):
                if not self.graphed or self.calls <= self.WARM_UP_CALLS:
                    return self.function()
                self.graph = self._capture()
        self.graph.replay()
        return self.result

    def release(self) -> None:
        """Free the graph now. Left to the garbage collector, that could happen during another capture."""
        if self.graph is not None:
            self.graph.reset()
            del self.result
        self.calls, self.graph = 0, None

    def _capture(self) -> torch.cuda.CUDAGraph:
        # cuBLAS has one workspace for each stream, so runs that share a GPU capture on their own streams.
        stream = torch.cuda.current_stream(self.device)
        if stream == torch.cuda.default_stream(self.device):
            stream = _capture_stream(self.device)
        graph, collecting = torch.cuda.CUDAGraph(), gc.isenabled()
        gc.disable()  # a plugin may have left graphs of its own
        try:
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                self.result = self.function()
        except BaseException:
            graph.reset()
            raise
        finally:
            if collecting:
                gc.enable()
        return graph


@cache
def _capture_stream(device: torch.device) -> torch.cuda.Stream:
    """torch's own is made once, on whichever GPU captures first."""
    return torch.cuda.Stream(device)
