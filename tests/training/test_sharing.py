import random
from functools import partial

import numpy as np
import pytest
import torch

from textgan_bench.contract.toy import NUMBERS, toy_experiment, toy_settings
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.nn.fast.graph import GraphedStep
from textgan_bench.planning.experiment import Job
from textgan_bench.training import sharing
from textgan_bench.training.randomness import random_stream
from textgan_bench.training.sharing import between_steps, side_by_side
from textgan_bench.training.tensor_files import load_state
from textgan_bench.training.train import trained
from textgan_bench.training.weights import FINAL, weights_path


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request, monkeypatch):
    if request.param != "cpu" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    monkeypatch.setattr(sharing, "TURN_SECONDS", 0)
    return torch.device(request.param)


def test_each_run_draws_what_it_would_draw_alone(device):
    def draws(seed):
        with random_stream(seed, "test", device):
            step, drawn = GraphedStep(lambda: torch.rand(1, device=device), device), []
            for _ in range(50):
                drawn.append((step().clone(), random.random(), np.random.rand()))
                between_steps()
            return [(float(first), *rest) for first, *rest in drawn]

    tasks = [partial(draws, seed) for seed in range(5)]
    before = torch.get_rng_state()
    assert side_by_side(tasks, device, 3) == [task() for task in tasks]
    assert torch.equal(torch.get_rng_state(), before)


def test_a_failure_reaches_the_caller_and_stops_the_others(device):
    def endless():
        while True:
            between_steps()

    with pytest.raises(ZeroDivisionError):
        side_by_side([lambda: 1 / 0, endless], device, 2)


@pytest.mark.parametrize("name", ["seqgan", "cot"])
def test_seeds_end_alike_together_and_alone(name, device, tmp_path):
    method = registry(Method).plugins[name]
    longer = {key: 6 for key in ("rounds", "iterations") if key in method.Settings.model_fields}
    jobs, ends = [Job(name, method, toy_settings(method, **longer), seed) for seed in range(3)], []
    for at_once in (1, 3):
        experiment = toy_experiment(NUMBERS, tmp_path / str(at_once), str(device))
        for job in jobs:
            experiment.folder(job).mkdir(parents=True)
        assert experiment.corpus.tokens.device == device
        side_by_side([partial(trained, job, experiment) for job in jobs], device, at_once)
        saved = [load_state(weights_path(experiment.folder(job), FINAL))["weights"] for job in jobs]
        ends.append([part.float() for weights in saved for part in weights.values()])
    for alone, together in zip(*ends, strict=True):  # a GPU adds in any order
        assert (
            torch.equal(alone, together) if device.type == "cpu" else (alone - together).abs().median() < 1e-4
        )
