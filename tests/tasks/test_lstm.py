from unittest import mock

import numpy as np
import pytest
import torch

from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import open_task
from textgan_bench.tasks import lstm


def oracle_model():
    return open_task(load_suite("synthetic")).oracle().generator


def oracle_dataset(cache, sentences):
    with mock.patch.object(lstm, "cache_folder", lambda: cache):
        return open_task(load_suite("synthetic", sentences=sentences)).dataset


@pytest.fixture(scope="module")
def oracle():
    return oracle_model()


def test_weights_are_the_published_ones(oracle):
    assert oracle.embedding.weight[0, :3].tolist() == pytest.approx(
        [-1.2031105, 0.2095012, 0.4958308], abs=1e-6
    )
    assert oracle.output.bias[:3].tolist() == pytest.approx([-0.5415917, -1.1914384, 1.2074875], abs=1e-6)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_likelihoods_are_the_published_oracles(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    oracle = oracle_model().to(device)
    sentences = torch.tensor([list(range(1, 21)), [0] * 20], device=device)
    assert (-oracle.log_prob(sentences).mean(1)).tolist() == pytest.approx([11.86507, 13.97423], abs=2e-4)
    first = oracle.output(oracle.hidden(sentences)[0, 0]).log_softmax(0)
    assert (first.argmax().item(), first.max().item()) == (3918, pytest.approx(-3.64287, abs=1e-4))


def test_the_draws_are_fixed_distinct_and_the_oracles(oracle, tmp_path):
    before = torch.get_rng_state()
    dataset = oracle_dataset(tmp_path / "one", 200)
    assert torch.equal(before, torch.get_rng_state())
    torch.rand(3)
    assert oracle_dataset(tmp_path / "other", 200).digest == dataset.digest
    assert oracle_dataset(tmp_path / "one", 200).digest == dataset.digest
    tokens = np.concatenate(
        [split.ids for split in (dataset.train, dataset.validation, dataset.test)]
    ).reshape(-1, 20)
    assert len(np.unique(tokens, axis=0)) == 600
    assert -oracle.log_prob(torch.from_numpy(tokens).long()).mean().item() == pytest.approx(5.75, abs=0.1)


def test_the_splits_are_those_of_the_reference_results():
    assert open_task(load_suite("synthetic")).dataset.digest[:12] == "32eea49d909e"


def test_the_sampler_of_the_splits_gives_the_same_tokens_as_ever(tmp_path):
    assert oracle_dataset(tmp_path, 50).digest[:12] == "4c13cd0e7983"


def test_a_damaged_cache_is_made_again(tmp_path):
    digest = oracle_dataset(tmp_path, 5).digest
    next(tmp_path.iterdir()).write_bytes(b"cut")
    assert oracle_dataset(tmp_path, 5).digest == digest


def test_the_length_40_oracle_is_leakgans():
    oracle = open_task(load_suite("synthetic_40")).oracle().generator
    corners = [
        (oracle.embedding.weight[0, :3], [0.3359740, 0.1574633, 1.5455658]),
        (oracle.embedding.weight[4999, -3:], [0.1957018, 0.6606806, -0.9728292]),
        (oracle.output.weight[-3:, 63], [0.6807677, 0.9162346, -0.2816408]),
        (oracle.output.bias[:3], [0.4915220, 0.3036569, 0.3426134]),
    ]
    for ours, published in corners:
        assert ours.tolist() == pytest.approx(published, abs=1e-6)
    sentences = torch.tensor([list(range(1, 41)), [0] * 40])
    assert (-oracle.log_prob(sentences).mean(1)).tolist() == pytest.approx([14.39981, 11.70837], abs=2e-3)
    first = oracle.output(oracle.hidden(sentences)[0, 0]).log_softmax(0)
    assert (first.argmax().item(), first.max().item()) == (171, pytest.approx(-3.27795, abs=1e-4))


def test_the_length_40_splits_are_frozen_and_score_as_the_authors_samples_do(tmp_path):
    with mock.patch.object(lstm, "cache_folder", lambda: tmp_path):
        task = open_task(load_suite("synthetic_40", sentences=100))
        assert task.dataset.digest[:12] == "c24443548cab"
    assert -task.log_prob(task.vocabulary.padded(task.dataset.train), 1.0).mean() == pytest.approx(
        4.18, abs=0.1
    )
