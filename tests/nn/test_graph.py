import pytest
import torch

from textgan_bench.contract.toy import NUMBERS, TEXT, toy_experiment, toy_settings
from textgan_bench.core.method import Method
from textgan_bench.core.registry import registry
from textgan_bench.nn import Adam
from textgan_bench.nn.fast.graph import GraphedStep
from textgan_bench.planning.experiment import Job
from textgan_bench.training.tensor_files import load_state
from textgan_bench.training.train import trained
from textgan_bench.training.weights import FINAL, weights_path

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


@needs_gpu
@pytest.mark.parametrize("vocabulary", [TEXT, NUMBERS], ids=["text", "numbers"])
@pytest.mark.parametrize("name", registry(Method).plugins)
def test_training_ends_alike_with_and_without_graphs(name, vocabulary, tmp_path):
    method = registry(Method).plugins[name]
    longer = {key: 6 for key in ("rounds", "iterations") if key in method.Settings.model_fields}
    job, ends = Job(name, method, toy_settings(method, **longer), seed=0), []
    for eager in (False, True):
        experiment = toy_experiment(vocabulary, tmp_path / str(eager), "cuda:0", eager)
        trained(job, experiment)
        weights = load_state(weights_path(experiment.folder(job), FINAL))["weights"]
        ends.append(torch.cat([part.flatten().float() for part in weights.values()]))
    # Sums on a GPU come in any order, and Adam magnifies that where a gradient is nearly zero.
    assert (ends[0] - ends[1]).abs().quantile(0.9) < 1e-4
