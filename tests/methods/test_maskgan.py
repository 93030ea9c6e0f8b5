from math import log
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.methods.support import assert_learns, built, chances, fitted, gradient, sharpened
from textgan_bench import Vocabulary
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies
from textgan_bench.methods.maskgan import MaskGAN
from textgan_bench.methods.maskgan.networks import Critic, TokenDiscriminator
from textgan_bench.nn.device import as_on_gpu

both_kinds_of_text = pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])


def played(method, tokens, gaps):
    """The generator's state, and the gaps filled as in training."""
    state = method.generator.encode(tokens, gaps)
    return state, method.generator.fill(state, tokens, gaps, method.generator.output.sample)


@both_kinds_of_text
def test_an_empty_mask_returns_the_input_with_no_gradient(vocabulary):
    method, sentences = built(MaskGAN, vocabulary), every_sentence(vocabulary)
    gaps = torch.zeros_like(sentences, dtype=torch.bool)
    state, filled = played(method, sentences, gaps)
    assert filled.equal(sentences)
    assert method.fill(sentences, gaps).equal(sentences)
    loss = method.generator_loss(state, filled, gaps, torch.ones(gaps.shape))
    assert not gradient(loss, method.generator).any()


@both_kinds_of_text
def test_under_a_full_mask_neither_the_words_nor_the_length_show(vocabulary):
    method, sentences = built(MaskGAN, vocabulary), every_sentence(vocabulary)
    gaps = torch.ones_like(sentences, dtype=torch.bool)
    torch.testing.assert_close(
        method.generator.encode(sentences, gaps), method.generator.fully_masked_state(len(gaps))
    )
    outputs = []
    for tokens in (sentences, sentences.flip(0)):
        torch.manual_seed(0)
        outputs.append(played(method, tokens, gaps)[1])
    assert torch.equal(*outputs)


@both_kinds_of_text
@torch.no_grad()
def test_filling_draws_from_the_policy_that_the_loss_scores(vocabulary):
    method, sentences = built(MaskGAN, vocabulary), every_sentence(vocabulary)
    tokens, gaps = torch.tensor([[2, 2, 1]] * 10_000), torch.tensor([[False, True, False]] * 10_000)
    state, filled = played(method, tokens, gaps)
    with as_on_gpu():
        filled_on_gpu = played(method, tokens, gaps)[1]
    exact = torch.zeros(len(sentences), dtype=torch.double)
    for one in filled.unique(dim=0):
        loss = method.generator_loss([part[:1] for part in state], one[None], gaps[:1], torch.ones(1, 3))
        exact[(sentences == one).all(1)] = (-loss).exp()
    assert float(exact.sum()) == pytest.approx(1)
    for samples in (filled, filled_on_gpu):
        torch.testing.assert_close(frequencies(samples, vocabulary), exact, atol=0.02, rtol=0)


def test_a_users_gaps_become_words_and_the_rest_stays():
    tokens, gaps = torch.tensor([[1, 3, 0]] * 300), torch.tensor([[True, False, False]] * 300)
    filled = built(MaskGAN, TEXT).fill(tokens, gaps, temperature=5.0)
    assert filled.unique(dim=0).tolist() == [[1, 3, 0], [2, 3, 0], [3, 3, 0]]


@torch.no_grad()
def test_the_encoder_shows_later_words_and_ignores_padding():
    method, gaps = built(MaskGAN, TEXT), torch.tensor([[True, False, False, False]])

    def first_state(ids):
        tokens = torch.tensor([ids])
        return method.generator.hidden(method.generator.encode(tokens, gaps[:, : len(ids)]), tokens)[0, 0]

    torch.testing.assert_close(first_state([2, 3, 0]), first_state([3, 3, 0, TEXT.pad]))
    assert not torch.allclose(first_state([2, 3, 0]), first_state([2, 2, 0]))


@both_kinds_of_text
def test_stage_one_trains_the_very_model_that_is_scored(vocabulary):
    method = fitted(MaskGAN, vocabulary, rounds=0, infill_steps=0)
    for weights in method.generator.encoder.parameters():
        assert weights.any() == weights.requires_grad
        torch.nn.init.zeros_(weights)
    sentences = every_sentence(vocabulary)
    expected = -method.log_prob(sentences).sum() / (sentences != vocabulary.pad).sum()
    torch.testing.assert_close(method.language_model_loss(sentences), expected)
    assert method.generator.output.weight is method.generator.embedding.weight


@settings(derandomize=True, max_examples=25, deadline=None)
@given(words=st.integers(1, 20), tenths=st.integers(0, 10))
def test_a_mask_is_one_span_of_words_anywhere_after_the_first(words, tenths):
    vocabulary = Vocabulary.of_words(["a"], max_length=22)
    method = built(MaskGAN, vocabulary, keep=tenths / 10, fully_masked=0.0)
    gaps = method.random_gaps(torch.tensor([[2] * words + [0] + [vocabulary.pad] * (21 - words)] * 400))
    span = max(1, (10 - tenths) * words // 10 - 1)
    expected = {tuple(range(start, start + span)) for start in range(1, words - span + 1)} or {()}
    assert {tuple(row.nonzero()[:, 0].tolist()) for row in gaps} == expected


def test_a_quarter_of_the_sentences_is_fully_masked():
    gaps = built(MaskGAN, TEXT).random_gaps(torch.tensor([[2, 0, TEXT.pad]] * 4000))
    assert float(gaps.all(1).float().mean()) == pytest.approx(0.25, abs=0.03)


def test_returns_discount_the_masked_rewards():
    logits, gaps = torch.tensor([[0.5, 0.9, 0.2]]).logit(), torch.tensor([[True, False, True]])
    returns = built(MaskGAN, discount=0.5).returns(logits, gaps)
    assert returns[0].tolist() == pytest.approx([log(0.5) + log(0.2) / 4, log(0.2) / 2, log(0.2)])


@both_kinds_of_text
@pytest.mark.parametrize("blind", [False, True])
def test_expected_gradient_raises_the_expected_return_whatever_the_critic(vocabulary, blind):
    method = built(MaskGAN, vocabulary, discount=1.0, advantage_clip=1e3)
    discriminator, critic = sharpened(TokenDiscriminator(vocabulary, 8, 2)), sharpened(Critic(8))
    sentences = every_sentence(vocabulary)
    gaps, probabilities = torch.ones_like(sentences, dtype=torch.bool), chances(method)
    with torch.no_grad():
        logits = discriminator(discriminator.encode(sentences, gaps), sentences) * (not blind)
        advantages = method.advantages(
            method.returns(logits, gaps), critic.values(discriminator, sentences), gaps
        )
    state = method.generator.encode(sentences, gaps)
    loss = method.generator_loss(state, sentences, gaps, probabilities.detach()[:, None] * advantages)
    expected = -gradient(probabilities @ logits.sigmoid().log().sum(1), method.generator)
    # A discriminator that cannot tell must not reward short sentences either.
    assert (expected.norm() < 1e-10) if blind else (expected.norm() > 1e-3)
    torch.testing.assert_close(gradient(loss, method.generator), expected)


def test_advantages_are_clamped_and_a_shuffle_hands_over_masked_ones_only():
    gaps = torch.tensor([[False, True, False], [True, True, True]])
    returns, values = torch.tensor([[0.0, -9, 0], [-1, -2, -3]]), -torch.ones(2, 3)
    assert built(MaskGAN).advantages(returns, values, gaps)[gaps].tolist() == [-5, 0, -1, -2]
    shuffled = built(MaskGAN, reward="shuffled")
    seen = {tuple(shuffled.advantages(returns, values, gaps)[gaps].tolist()) for _ in range(20)}
    assert seen == {(-5, 0, -1, -2), (0, -5, -5, -5)}


def test_only_the_critics_head_learns():
    discriminator, critic = TokenDiscriminator(NUMBERS, 8, 2), Critic(8)
    total = critic.values(discriminator, every_sentence(NUMBERS)).sum()
    assert gradient(total, critic).any()
    assert not gradient(total, discriminator).any()


def test_stage_two_learns_to_use_the_words_after_a_gap():
    sentences = torch.tensor([[0, 1, 1], [0, 2, 2]])
    with patch("tests.methods.support.truth", lambda _: frequencies(sentences, NUMBERS)):
        method = fitted(MaskGAN, rounds=0, width=16, infill_steps=120, infill_rate=0.01, masked_batch_size=64)
    tokens = sentences.repeat(100, 1)
    filled = method.fill(tokens, torch.tensor([[False, True, False]] * 200))
    assert (filled == tokens).all(1).float().mean() > 0.9


def test_stage_three_learns():
    rates = {"generator_rate": 0.005, "discriminator_rate": 0.02, "critic_rate": 0.05}
    assert_learns(MaskGAN, pretrain_steps=0, infill_steps=0, rounds=30, masked_batch_size=64, **rates)
