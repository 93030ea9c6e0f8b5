import math
from contextlib import nullcontext

import pytest
import torch
from torch.nn.functional import conv1d, one_hot, pad

from tests.methods.support import assert_learns, built, chances, gradient, sharpened
from textgan_bench import InputError
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.suite import load_suite
from textgan_bench.methods.relgan import RelGAN, networks
from textgan_bench.methods.relgan.networks import RelationalMemory, Relaxed, RepresentationDiscriminator
from textgan_bench.nn.device import as_on_gpu
from textgan_bench.planning.plan import plan

either_path = pytest.mark.parametrize("path", [nullcontext, as_on_gpu])


def judge_of(vocabulary):
    return sharpened(RepresentationDiscriminator(vocabulary, 4, [(1, 3), (2, 3)]))


def hard(tokens, vocabulary):
    weights = one_hot(tokens.flatten(), vocabulary.input_size)[:, : vocabulary.size].double()
    return Relaxed(tokens, weights, torch.arange(tokens.numel()))


@either_path
def test_both_losses_are_ln_2_at_equal_logits(path):
    method, judge, tokens = built(RelGAN, TEXT, discriminator_dropout=0), judge_of(TEXT), every_sentence(TEXT)
    with path():
        for loss in (method.discriminator_loss, method.generator_loss):
            assert loss(judge, tokens, hard(tokens, TEXT)).item() == pytest.approx(math.log(2), abs=1e-12)


def test_each_side_wants_its_sentences_to_look_more_real():
    method, judge = built(RelGAN, discriminator_dropout=0), judge_of(NUMBERS)
    real, fake = every_sentence(NUMBERS)[:2], every_sentence(NUMBERS)[-2:]
    real_wins = (judge(real) - judge(fake)).sigmoid()
    losses = [
        loss(judge, real, hard(fake, NUMBERS)) for loss in (method.discriminator_loss, method.generator_loss)
    ]
    torch.testing.assert_close(losses, [-real_wins.log().mean(), -(1 - real_wins).log().mean()])


def test_the_memory_follows_its_formula():
    torch.manual_seed(0)
    cell = sharpened(RelationalMemory(3, 4, heads=2))
    memory, inputs = torch.randn(5, 4, dtype=torch.double), torch.randn(5, 3, dtype=torch.double)
    rows = torch.stack([memory, cell.project(inputs)], 1)
    q, k, v = cell.attention(rows).view(5, 2, 3, 2, 2).permute(2, 0, 3, 1, 4)
    attended = ((q @ k.mT / math.sqrt(6)).softmax(-1) @ v).transpose(1, 2).flatten(2)
    attended = cell.attention_norm(rows + attended)
    proposal = cell.mlp_norm(attended + cell.mlp(attended))[:, 0]
    i, f = (cell.input_gates(rows[:, 1]) + cell.memory_gates(memory.tanh())).chunk(2, 1)
    expected = i.sigmoid() * proposal.tanh() + (f + 1).sigmoid() * memory
    torch.testing.assert_close(cell(memory, *cell.input_terms(inputs)), expected)


def test_one_cnn_judges_each_dimension_alone_and_ignores_padding():
    judge, sentence = judge_of(TEXT), torch.tensor([2, 3, 0])
    sequences = judge.embedding(sentence).T[:, None]
    maxima = [conv1d(sequences, matrix[:, None]).amax(2) for matrix in judge.convolutions.matrices()]
    expected = judge.output(judge.highway((torch.cat(maxima, 1) + judge.convolutions.bias).relu()))
    with as_on_gpu():
        torch.testing.assert_close(judge(pad(sentence, (0, 2), value=TEXT.pad)[None]), expected.T)


@either_path
@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT])
@torch.no_grad()
def test_modes_of_the_relaxation_are_exact_samples(vocabulary, path):
    method, n = built(RelGAN, vocabulary), 20_000
    with path():
        tokens, weights, places = method.generator.relax(n, 0.5)
    exact = chances(method)
    assert ((frequencies(tokens, vocabulary) - exact).abs() < 5 * (exact / n).sqrt() + 3 / n).all()
    placed = tokens.flatten()[places]
    written = placed != vocabulary.pad
    assert written.sum() == (tokens != vocabulary.pad).sum()
    assert torch.equal(weights.argmax(1)[written], placed[written])


@either_path
def test_batches_drawn_together_differ_and_keep_their_own_weights(path):
    generator = built(RelGAN, TEXT).generator
    with path():
        batches = list(generator.relaxed_batches(3, 50, 2.0))
    assert len({tuple(batch.tokens.flatten().tolist()) for batch in batches}) == 3
    for tokens, weights, places in batches:
        placed = tokens.flatten()[places]
        written = placed != TEXT.pad
        assert len(tokens) == 50 and written.sum() == (tokens != TEXT.pad).sum()
        assert torch.equal(weights.argmax(1)[written], placed[written])
        assert not weights.requires_grad


def test_judging_in_parts_changes_no_logit(monkeypatch):
    judge, tokens = judge_of(TEXT), every_sentence(TEXT)
    whole = judge(tokens)
    monkeypatch.setattr(networks, "CPU_SEQUENCES", 7)
    torch.testing.assert_close(judge(tokens), whole)


def test_beta_multiplies_the_perturbed_logits():
    generator, weights = built(RelGAN).generator, []
    for beta in (1.0, 3.0):
        torch.manual_seed(0)
        weights.append(generator.relax(8, beta).weights)
    torch.testing.assert_close(weights[1], (3 * weights[0].log()).softmax(1))


@either_path
def test_the_gradient_passes_through_the_relaxation_and_the_memory(path):
    method, judge = built(RelGAN, TEXT, discriminator_dropout=0), judge_of(TEXT)

    def loss():
        torch.manual_seed(1)
        with path():
            return method.generator_loss(judge, every_sentence(TEXT)[-8:], method.generator.relax(8, 2.0))

    slope = gradient(loss(), method.generator)
    weights = torch.nn.utils.parameters_to_vector(method.generator.parameters())
    direction, ends = torch.randn_like(weights), []
    for step in (1e-7, -1e-7):
        torch.nn.utils.vector_to_parameters(weights + step * direction, method.generator.parameters())
        ends.append(loss().item())
    assert slope.norm() > 1e-3
    assert (ends[0] - ends[1]) / 2e-7 == pytest.approx((slope @ direction).item(), rel=1e-4)


def test_beta_rises_exponentially():
    method = built(RelGAN, beta_max=100, rounds=10)
    assert [method.beta(done) for done in (0, 5, 10)] == pytest.approx([1, 10, 100])
    assert built(RelGAN, beta_max=100, rounds=10, annealing_rounds=20).beta(10) == pytest.approx(10)


def test_the_memory_has_the_suites_width_unless_set():
    assert built(RelGAN, width=6).generator.initial(1)[0].tolist() == [[1, 0, 0, 0, 0, 0]]
    assert built(RelGAN, width=7, memory_width=4).generator.initial(1)[0].shape == (1, 4)
    with pytest.raises(InputError, match=r"width \(7\) must be a multiple of heads \(2\)"):
        plan(load_suite("synthetic"), "smoke", ["relgan"], overrides={"relgan.width": 7})


def test_pretraining_learns_and_is_no_row():
    assert_learns(RelGAN.Pretraining, TEXT, by=0.3, pretrain_steps=60)
    assert RelGAN.Pretraining not in registry(Method).plugins.values()


def test_learns():
    assert_learns(
        RelGAN, rounds=60, batch_size=64, generator_rate=0.003, discriminator_rate=0.01, beta_max=10
    )
