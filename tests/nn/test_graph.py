import gc
from contextlib import nullcontext
from unittest.mock import MagicMock, patch

import pytest
import torch

from textgan_bench.contract.toy import NUMBERS, TEXT, toy_experiment, toy_settings
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.nn import Adam, without_graph
from textgan_bench.nn.device import running_on
from textgan_bench.nn.fast import graph
from textgan_bench.nn.fast.graph import GraphedStep
from textgan_bench.nn.fast.operation import tensors_in
from textgan_bench.planning.experiment import Job
from textgan_bench.planning.plan import every_method
from textgan_bench.training.phases import TrainingRun
from textgan_bench.training.randomness import random_state, set_random_state
from textgan_bench.training.state import state_of
from textgan_bench.training.train import trained

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


@pytest.mark.parametrize("device", DEVICES)
def test_warm_up_and_capture_leave_no_trace(device):
    weights = torch.zeros(1, device=device, requires_grad=True)
    optimiser = Adam([weights], 1.0)
    step = GraphedStep(lambda: optimiser.minimise(weights.sum()), torch.device(device))
    for calls in range(1, 7):
        step()
        assert weights.item() == pytest.approx(-calls, abs=1e-2)  # Adam moves by its rate on a steady slope
    assert (step.graph is not None) == (device == "cuda")


@pytest.mark.parametrize("device", DEVICES)
def test_replays_draw_new_random_numbers(device):
    step = GraphedStep(lambda: torch.rand(4, device=device), torch.device(device))
    assert len({tuple(step().tolist()) for _ in range(8)}) == 8


def differing_tensors(eager, replay, state, device):
    """Where one replay differs from one eager step, from the same state and random numbers.

    A GPU adds in any order, so a second eager step measures how much each tensor differs by itself.
    """
    start, random = [tensor.clone() for tensor in state], random_state(device)

    def change(step):
        set_random_state(random, device)
        for tensor, value in zip(state, start, strict=True):
            tensor.detach().copy_(value)
        step()
        return [tensor.detach().double() - value.double() for tensor, value in zip(state, start, strict=True)]

    changes = enumerate(zip(change(eager), change(eager), change(replay), strict=True))
    return [
        place
        for place, (first, again, replayed) in changes
        if not (replayed - first).norm() <= 1e-3 * first.norm() + 10 * (again - first).norm()
    ]


def train_comparing(name, vocabulary, folder, device, replay_of):
    """Train, and give the differing tensors of each step that has been called."""
    found = {}

    class Comparing(TrainingRun):
        def step(self, function):
            replay, eager = replay_of(function), GraphedStep(function, self.device)
            eager.graphed = False
            self._steps.append(replay)

            def step():
                state = list(tensors_in([dict(self.monitor.method.state()), state_of(self._kept)]))
                differing = differing_tensors(eager, replay, state, self.device)
                found.setdefault(function.__name__, set()).update(differing)

            return step

    method = registry(Method).plugins[name]
    longer = {key: 6 for key in ("rounds", "iterations") if key in method.Settings.model_fields}
    job = Job(name, method, toy_settings(method, **longer), seed=0)
    trained(job, toy_experiment(vocabulary, folder, device), Comparing)
    return found


@needs_gpu
@pytest.mark.parametrize("vocabulary", [TEXT, NUMBERS], ids=["text", "numbers"])
@pytest.mark.parametrize("name", every_method())
def test_each_replay_changes_each_tensor_as_an_eager_step_does(name, vocabulary, tmp_path):
    def replay_of(function):
        step = GraphedStep(function, torch.device("cuda:0"))
        step.graphed = True  # those that are marked `without_graph` too
        return step

    found = train_comparing(name, vocabulary, tmp_path, "cuda:0", replay_of)
    assert found and not any(found.values())


@pytest.mark.parametrize("error", [0, 0.01])
def test_that_comparison_catches_one_wrong_tensor(error, tmp_path):
    update = Adam._update

    def wrong_update(optimiser, gradients):
        before = optimiser.parameters[-1].clone()
        update(optimiser, gradients)
        optimiser.parameters[-1].add_(optimiser.parameters[-1] - before, alpha=error)

    def replay_of(function):
        return GraphedStep(patch.object(Adam, "_update", wrong_update)(function), torch.device("cpu"))

    found = train_comparing("maligan", NUMBERS, tmp_path, "cpu", replay_of)
    counts = {name: len(places) for name, places in found.items()}
    assert counts == {"draw": 0, "discriminator_step": bool(error), "generator_step": bool(error)}


@pytest.fixture
def mock_gpu(monkeypatch):
    """torch.cuda as a mock, in which device 1's current stream is its default one."""
    cuda = MagicMock()
    cuda.current_stream = cuda.default_stream
    monkeypatch.setattr(torch, "cuda", cuda)
    yield cuda
    graph._capture_stream.cache_clear()


def test_a_step_is_captured_on_its_own_gpu_while_no_garbage_is_collected(mock_gpu):
    device = torch.device("cuda:1")
    step = GraphedStep(gc.isenabled, device)
    assert [step() for _ in range(4)] == [True, True, False, False] and gc.isenabled()
    assert {call.args for call in mock_gpu.device.call_args_list} == {(device,)}
    mock_gpu.Stream.assert_called_once_with(device)
    assert mock_gpu.graph.call_args.kwargs["stream"] is mock_gpu.Stream.return_value
    step.release()
    mock_gpu.CUDAGraph.return_value.reset.assert_called_once()


@pytest.mark.parametrize("option", ["eager", "plain"])
def test_options_and_the_mark_turn_graphs_off(option):
    gpu = torch.device("cuda:0")
    with running_on(torch.device("cpu"), **{option: True}):
        assert not GraphedStep(print, gpu).graphed
    assert GraphedStep(print, gpu).graphed and not GraphedStep(without_graph(lambda: None), gpu).graphed


@pytest.mark.parametrize("fails", [False, True])
def test_graphs_are_released_when_a_run_ends(fails, tmp_path):
    method = registry(Method).plugins["mle"]
    with (
        patch.object(GraphedStep, "release") as release,
        patch.object(method, "loss", side_effect=OverflowError) if fails else nullcontext(),
        pytest.raises(OverflowError) if fails else nullcontext(),
    ):
        trained(Job("mle", method, toy_settings(method), seed=0), toy_experiment(NUMBERS, tmp_path))
    release.assert_called_once()
