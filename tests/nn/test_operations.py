"""Every declared operation against its plain definition, and the comparison that guards real runs."""

import random
from dataclasses import replace
from itertools import islice

import pytest
import torch
from torch import nn

from tests.nn.support import HAS_KERNELS, random_sentences, words
from textgan_bench.nn import LSTM, LanguageModel, Softmax
from textgan_bench.nn.device import running_on
from textgan_bench.nn.fast import comparison, examples, logits, onednn, operation
from textgan_bench.nn.fast.comparison import compare, moved, operations_used
from textgan_bench.nn.fast.operation import OPERATIONS, tensors_in
from textgan_bench.nn.output import draw_tokens, token_log_prob

CPU = torch.device("cpu")
BACKENDS = {"cpu": "cpu"} | ({"kernels": "triton"} if HAS_KERNELS else {})
VERSIONS = [
    (name, way) for name, one in OPERATIONS.items() for way, kind in BACKENDS.items() if kind in one.versions
]
WITH_GRADIENTS = [
    (name, way)
    for name, way in VERSIONS
    if any(x.requires_grad for x in tensors_in(next(OPERATIONS[name].examples())))
]


@pytest.fixture
def fast_version(request, device, monkeypatch):
    """An operation, and the backend that the `device` fixture stands for."""
    declared, kind = OPERATIONS[request.param], operation.backend(device)
    monkeypatch.setattr(onednn, "_AVAILABLE", torch.backends.mkldnn.is_available())
    if kind == "triton" and device.type == "cpu":  # the interpreter is too slow for a real run's sizes
        monkeypatch.setattr(examples, "DRAWS", 60)
        return replace(declared, examples=lambda: islice(declared.examples(), 1)), kind
    return declared, kind


@pytest.mark.parametrize(("fast_version", "device"), VERSIONS, indirect=True)
def test_values_and_gradients(fast_version, device):
    assert compare(*fast_version, device) == ""


@pytest.mark.parametrize(("fast_version", "device"), WITH_GRADIENTS, indirect=True)
def test_second_derivatives(fast_version, device):
    declared, kind = fast_version
    arguments, found = next(declared.examples()), []
    for function in (lambda *given: declared.unchecked(kind, *given), declared.plain):
        given = moved(arguments, device, torch.float32)
        sources = [tensor for tensor in tensors_in(given) if tensor.requires_grad]
        value = sum(output.sin().sum() for output in tensors_in(function(*given)))
        (slope,) = torch.autograd.grad(value, sources[0], create_graph=True)
        found.append(torch.autograd.grad(slope.square().sum(), sources))
    for ours, exact in zip(*found, strict=True):
        assert (ours - exact).norm() < 1e-3 * exact.norm()


def test_a_gradient_penalty_through_an_lstm_is_right_or_raises(device):
    lstm, inputs, found = LSTM(4, 5).to(device), torch.randn(3, 6, 4, device=device, requires_grad=True), []
    for plain in (False, True):
        with running_on(device, plain=plain), torch.backends.cudnn.flags(enabled=False):  # cuDNN raises
            (slope,) = torch.autograd.grad(lstm(inputs).sum(), inputs, create_graph=True)
            found.append(torch.autograd.grad(slope.square().sum(), lstm.weights[1])[0])
    assert found[1].norm() > 0
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-5)


@pytest.fixture
def first_run(tmp_path, monkeypatch):
    """An empty cache and two operations. Calling it forgets what this process knows, as a new one would."""

    def forget():
        comparison.admitted.cache_clear()
        operation._admitted.cache_clear()
        operation._load.cache_clear()

    small = {
        one.plain.__name__: replace(one, examples=lambda one=one: islice(one.examples(), 1))
        for one in (token_log_prob, draw_tokens)
    }
    monkeypatch.setattr(comparison, "OPERATIONS", small)
    monkeypatch.setattr(operation, "OPERATIONS", small)
    monkeypatch.setenv("TEXTGAN_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TEXTGAN_BENCH_PLAIN", raising=False)
    forget()
    yield forget
    forget()


def broken(*arguments):
    raise RuntimeError("in line 3\nno C compiler")


RIGHT = logits.Blocked().log_prob
WRONG = {
    "gives other values": lambda *given: 1.001 * RIGHT(*given),
    "gives other gradients": lambda hidden, weight, bias, tokens: RIGHT(
        hidden, weight, 0.99 * bias + 0.01 * bias.detach(), tokens
    ),
    "gives other values (relative error nan)": lambda *given: RIGHT(*given) * torch.nan,
    "gives other arguments": lambda *given: (RIGHT(*given[:3], given[3].clone()), given[3][:1].add_(1))[0],
    "does not run (RuntimeError: no C compiler)": broken,
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_version_is_replaced_with_one_line(fault, first_run, monkeypatch, caplog, cli):
    monkeypatch.setattr(logits.BLOCKED, "log_prob", WRONG[fault])
    arguments = next(examples.token_log_prob())
    for _ in range(2):
        assert torch.equal(token_log_prob(*arguments), token_log_prob.plain(*arguments))
    (line,) = caplog.messages
    assert f"token_log_prob {fault}" in line and "\n" not in line
    assert operations_used(CPU) == {"cuda_graphs": "plain", "draw_tokens": "fast", "token_log_prob": "plain"}
    outcome = cli("doctor", "--device", "cpu")
    assert outcome.code == 1 and f"FAILED: it {fault}" in outcome.out


@pytest.mark.parametrize(
    "change",
    [
        lambda draw, hidden, weight, bias, previous: draw(hidden / 1.3, weight, bias / 1.3, previous),
        lambda draw, hidden, weight, bias, previous: draw(hidden.roll(1, 0), weight, bias, previous),
        lambda draw, hidden, weight, bias, previous: draw(hidden, weight, bias, None),
        lambda draw, *given: draw(*given).clamp(min=1) - 1,
    ],
    ids=["temperature", "another row", "no padding", "off by one"],
)
def test_a_wrong_sampler_is_caught(change, first_run, monkeypatch):
    right = logits.draw
    monkeypatch.setattr(logits, "draw", lambda *given: change(right, *given))
    assert compare(draw_tokens, "cpu", CPU).startswith("draws other frequencies")


def test_the_answer_is_remembered_for_these_versions(first_run, monkeypatch):
    assert operations_used(CPU)["token_log_prob"] == "fast"
    monkeypatch.setattr(logits.BLOCKED, "log_prob", broken)
    first_run()
    assert operations_used(CPU)["token_log_prob"] == "fast"
    monkeypatch.setattr(torch, "__version__", "99.0")
    first_run()
    assert operations_used(CPU)["token_log_prob"] == "plain"


@pytest.mark.parametrize("trouble", ["damaged", "unwritable"])
def test_a_bad_cache_only_costs_time(trouble, first_run, tmp_path):
    path = comparison._cache_file(CPU) if trouble == "damaged" else tmp_path / "cache"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("[1")
    assert operations_used(CPU)["draw_tokens"] == "fast"


def test_the_first_use_disturbs_no_random_stream(first_run):
    def samples():
        torch.manual_seed(0)
        with torch.inference_mode():
            return LanguageModel(words(50), 4).sample(20), torch.rand(3)

    before = random.getstate()
    assert all(map(torch.equal, samples(), samples(), strict=True))
    assert random.getstate() == before and operations_used(CPU)["token_log_prob"] == "fast"


@pytest.mark.parametrize("by_variable", [False, True])
def test_plain_runs_no_fast_version(by_variable, no_fallback, monkeypatch):
    monkeypatch.setattr(operation, "_load", broken)
    layer, tokens = Softmax(4, words(9)), random_sentences(5, words(9))
    hidden = torch.randn(5, 12, 4)
    with pytest.raises(RuntimeError, match="no C compiler"):
        layer.nll(hidden, tokens)
    monkeypatch.setenv("TEXTGAN_BENCH_PLAIN", str(int(by_variable)))
    with running_on(CPU, plain=not by_variable):
        expected = nn.functional.cross_entropy(layer(hidden).mT, tokens, ignore_index=layer.vocabulary.pad)
        torch.testing.assert_close(layer.nll(hidden, tokens), expected)
        assert set(operations_used(CPU).values()) == {"plain"}


def test_doctor_reports_versions_and_each_operation(first_run, cli):
    outcome = cli("doctor", "--device", "cpu")
    assert outcome.code == 0 and torch.__version__ in outcome.out
    assert [line.split()[::2] for line in outcome.out.splitlines()[-2:]] == [
        ["draw_tokens", "agrees"],
        ["token_log_prob", "agrees"],
    ]
