from contextlib import nullcontext
from itertools import groupby
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import cosine_similarity, normalize

from tests.methods.support import (
    assert_learns,
    built,
    chances,
    distance_from_truth,
    exact_values,
    fitted,
    gradient,
)
from textgan_bench import Vocabulary
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods import leakgan
from textgan_bench.methods.leakgan import LeakGAN, rescaled
from textgan_bench.nn import Contest, sampling, shifted
from textgan_bench.nn.device import as_on_gpu

LONGER = Vocabulary.of_words(["a"], max_length=5)  # three blocks, the last one short


def features_of(method, sentence, t):
    prefix = sentence.clone()
    prefix[t:] = method.vocabulary.pad
    return method.discriminator.features(prefix[None])[0].detach()


def by_the_paper(method, sentence):
    """One sentence, a token at a time: each token's log π and r, and each block's cosine."""
    generator, block, vocabulary = method.generator, method.settings.block, method.vocabulary
    length = int((sentence != vocabulary.pad).sum())
    f = torch.stack([features_of(method, sentence, t) for t in range(length + 1)])
    g = normalize(generator.manager.output(generator.manager.lstm(f[None])[0]), dim=1)
    h = generator.worker.hidden(sentence[None])[0]
    weight = generator.output.weight.view(vocabulary.size, method.settings.goal_size, -1)
    log_probs, rewards, cosines = [], [], []
    for start in range(0, length, block):
        goal = g[start - block : start].sum(0) if start else generator.manager.first_goal
        stop = min(start + block, length)
        cosines.append(cosine_similarity(f[stop] - f[start], goal, dim=0))
        for t in range(start, stop):
            matrix = weight[..., :-1] @ h[t] + weight[..., -1]
            logits = matrix @ normalize(generator.projection(goal.detach()), dim=0)
            log_probs.append(logits.log_softmax(0)[sentence[t]])
            rewards.append(cosine_similarity(f[t + 1] - f[start], goal.detach(), dim=0))
    return [torch.stack(values) for values in (log_probs, rewards, cosines)]


@pytest.mark.parametrize("shapes", [nullcontext, as_on_gpu])
def test_likelihood_and_all_four_losses_are_the_papers(shapes):
    method, tokens = built(LeakGAN, LONGER), every_sentence(LONGER)[::4]
    values = torch.rand(len(tokens), 3).double()
    of_each = [by_the_paper(method, sentence) for sentence in tokens]
    log_probs, rewards, cosines = map(torch.cat, zip(*of_each, strict=True))
    weights = values[tokens[:, ::2] != LONGER.pad]
    expected = -cosines, -log_probs, -weights * cosines, -rewards * log_probs
    with shapes():
        torch.testing.assert_close(method.log_prob(tokens)[tokens != LONGER.pad], log_probs)
        losses = *method.pretraining_losses(tokens), *method.adversarial_losses(tokens, values)
    for loss, terms in zip(losses, expected, strict=True):
        torch.testing.assert_close(loss, terms.mean())
        torch.testing.assert_close(*(gradient(one, method.networks()) for one in (loss, terms.mean())))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 3)), min_size=1, max_size=3), st.integers(1, 5))
def test_writing_and_reading_see_the_same_prefixes(filters, block):
    method = built(LeakGAN, LONGER, discriminator_filters=filters, block=block)
    generator, tokens = method.generator, every_sentence(LONGER)[::5]
    features = generator.leak.read(tokens)
    expected = [torch.stack([features_of(method, row, t) for t in range(6)]) for row in tokens]
    torch.testing.assert_close(features, torch.stack(expected))
    hidden, state = generator.hidden(tokens), generator.initial(len(tokens))
    for time, previous in enumerate(shifted(tokens, LONGER).T):
        written, state = generator.advance(previous, state, time)  # which has not seen the later tokens
        real = tokens[:, time] != LONGER.pad
        torch.testing.assert_close(written[real], hidden[real, time])


@pytest.mark.parametrize("shapes", [nullcontext, as_on_gpu])
@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_values_are_expected_scores_at_block_ends(vocabulary, shapes, monkeypatch):
    monkeypatch.setattr(sampling, "CPU_STATE_BYTES", 2_000_000)  # several groups of rollouts
    method = built(
        LeakGAN, vocabulary, rollouts=500, discriminator_embedding=2, discriminator_filters=[(2, 3)]
    )
    sentences = every_sentence(vocabulary)
    scores = method.discriminator.probability(sentences)
    exact = exact_values(sentences, chances(method), scores)[:, 1:]
    with shapes():
        values = method.values(sentences)
    torch.testing.assert_close(values, exact, atol=0.07 * (scores.max() - scores.min()), rtol=0)


def test_rescaling_depends_on_order_alone():
    values = torch.tensor([[0.9, 0.2], [0.1, 0.2], [0.5, 0.7], [0.3, 0.1]])
    ranks = torch.tensor([[4, 2.5], [1, 2.5], [3, 4], [2, 1]])
    for transformed in (values, values.log(), 100 * values**3):
        torch.testing.assert_close(rescaled(transformed), (4 * ranks - 8).sigmoid())


def test_every_position_has_a_reward_to_shuffle():
    method, tokens = built(LeakGAN, LONGER), every_sentence(LONGER)
    with patch.object(leakgan, "controlled", wraps=leakgan.controlled) as controlled:
        method.adversarial_losses(tokens, torch.ones(len(tokens), 3))
    rewards = controlled.call_args.args[0]
    assert tokens[0, 0] == LONGER.end
    assert rewards[0].tolist() == [pytest.approx(by_the_paper(method, tokens[0])[1].item())] * 5


def test_pretraining_adds_up_to_the_shared_schedule():
    events, losses = [], LeakGAN.pretraining_losses
    with (
        patch.object(Contest, "train_discriminator", lambda *_: events.append("D")),
        patch.object(LeakGAN, "pretraining_losses", lambda *args: events.append("G") or losses(*args)),
    ):
        fitted(LeakGAN, pretrain_steps=8, stretches=3, rounds=0)
    assert [len(list(run)) for _, run in groupby(events)] == [1, 3, 1, 3, 1, 2]
    assert events[0] == "D"


def test_learns():
    assert_learns(LeakGAN, TEXT, by=0.3, pretrain_steps=60)


def test_a_constant_reward_of_zero_stops_the_adversarial_phase():
    still = {"interleaved_share": 0.0, "discriminator_draws": 0, "reward": "constant"}
    before = distance_from_truth(fitted(LeakGAN, rounds=0, **still))
    assert distance_from_truth(fitted(LeakGAN, reward_constant=0.0, **still)) == before
    assert distance_from_truth(fitted(LeakGAN, reward_constant=1.0, **still)) != before
