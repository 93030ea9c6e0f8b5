from dataclasses import replace
from unittest.mock import patch

import pytest
import torch

from tests.methods.support import (
    BareRun,
    built,
    chances,
    distance_from_truth,
    exact_values,
    fitted,
    gradient,
    sharpened,
)
from textgan_bench import Corpus, InputError, Vocabulary
from textgan_bench.contract.capture import watched
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies, toy_settings
from textgan_bench.methods.sentigan import SentiGAN, advantages
from textgan_bench.nn import ConvolutionalDiscriminator
from textgan_bench.nn.device import as_on_gpu

ONE_STEP = Vocabulary.of_numbers(size=3, length=1)
LABELLED = replace(TEXT, labels=("negative", "positive"))
SHARP = {
    "batch_size": 64,
    "generator_rate": 0.02,
    "discriminator_rate": 0.01,
    "discriminator_sentences": 64,
    "discriminator_pretraining": 15,
    "discriminator_l2": 0.0,
}


def one_step_loss(method, penalties):
    """The expected loss on sentences of one token."""
    return method.loss(0, every_sentence(ONE_STEP), (chances(method).detach() * penalties)[:, None])


def by_class(run=BareRun, **settings):
    """Trained on a quarter of "a a" in class 0 and three quarters of "b b" in class 1."""
    torch.manual_seed(0)
    method = SentiGAN(toy_settings(SentiGAN, classes=2, dropout=0.0, **settings), LABELLED)
    labels = torch.tensor([0, 1, 1, 1] * 50)
    method.fit(Corpus(torch.tensor([[2, 2, 0], [3, 3, 0]])[labels], LABELLED, labels), run(method))
    return method


def share(method, label, word):
    return float((method.sample_label(500, label)[:, 0] == word).float().mean())


@pytest.mark.parametrize("objective", ["probability", "log"])
def test_the_expected_gradient_of_one_step(objective):
    method, penalties = built(SentiGAN, ONE_STEP, objective=objective), torch.tensor([0.2, 0.9, 0.5]).double()
    policy = chances(method)
    expected = gradient((policy if objective == "log" else policy.square() / 2) @ penalties, method.mixture)
    assert expected.norm() > 1e-3
    torch.testing.assert_close(gradient(one_step_loss(method, penalties), method.mixture), expected)


@pytest.mark.parametrize("penalty", [1.0, -1.0])
def test_a_constant_penalty_flattens_the_generator_and_a_negative_one_sharpens_it(penalty):
    method = built(SentiGAN, ONE_STEP)
    entropy = gradient(torch.special.entr(chances(method)).sum(), method.mixture)
    assert penalty * entropy @ -gradient(one_step_loss(method, penalty), method.mixture) > 0


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
@pytest.mark.parametrize("shifted_token", [False, True])
def test_the_loss_weights_the_written_token_or_the_input_token(vocabulary, shifted_token):
    method, sentences = built(SentiGAN, vocabulary, shifted_token=shifted_token), every_sentence(vocabulary)
    generator, weights = method.generators[0], torch.rand(sentences.shape).double()
    policy = generator.output(generator.hidden(sentences)).softmax(2)
    expected = 0
    for row, time in (sentences != vocabulary.pad).nonzero().tolist():
        token = [vocabulary.start, *sentences[row].tolist()][time if shifted_token else time + 1]
        expected += weights[row, time] * policy[row, time, token] if token < vocabulary.size else 0
    torch.testing.assert_close(method.loss(0, sentences, weights), expected)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0.25, 0.5, 0.75]),
        ({"baseline": 1}, [-0.75, -0.5, -0.25]),
        ({"baseline": "mean"}, [-0.25, 0, 0.25]),
        ({"baseline": "mean", "reward": "constant", "reward_constant": -1}, [-1, -1, -1]),
    ],
)
def test_baselines_leave_out_finished_sentences_and_come_before_the_control(settings, expected):
    penalties, real = torch.tensor([[0.25, 0.5], [0.75, 0.75]]), torch.tensor([[True, True], [True, False]])
    assert advantages(penalties, real, SentiGAN.Settings(**settings))[real].tolist() == expected


@pytest.mark.parametrize("label", [0, 1])
def test_each_generator_is_judged_by_its_own_class(label):
    method, sentences = built(SentiGAN, LABELLED, classes=2, rollouts=600), every_sentence(LABELLED)
    discriminator = sharpened(ConvolutionalDiscriminator(LABELLED, method.settings, classes=3))
    penalty = 1 - discriminator(sentences).softmax(1)[:, label]
    exact = exact_values(sentences, chances(method.generators[label]), penalty)
    torch.testing.assert_close(method.penalties(label, sentences, discriminator), exact, atol=0.06, rtol=0)


@torch.no_grad()
def test_samples_and_likelihoods_mix_the_generators_by_their_shares():
    method = built(SentiGAN, LABELLED, classes=2)
    method.mixture.shares.copy_(torch.tensor([0.2, 0.8]))
    exact = method.mixture.shares @ torch.stack([chances(generator) for generator in method.generators])
    torch.testing.assert_close(chances(method), exact)
    with as_on_gpu():
        on_gpu = method.sample(10_000)
    for samples in (method.sample(10_000), on_gpu):
        torch.testing.assert_close(frequencies(samples, LABELLED), exact, atol=0.02, rtol=0)


def test_each_generator_is_pretrained_on_its_own_class():
    method = by_class(pretrain_steps=60, pretrain_rate=0.05, rounds=0)
    assert min(share(method, 0, 2), share(method, 1, 3)) > 0.9
    assert method.mixture.shares.tolist() == [0.25, 0.75]


def test_the_contest_alone_leads_each_generator_to_its_own_class():
    method = by_class(pretrain_steps=0, rounds=60, baseline="mean", **SHARP | {"generator_rate": 0.05})
    assert min(share(method, 0, 2), share(method, 1, 3)) > 0.8


def test_steps_with_several_classes_fit_in_a_graph():
    with as_on_gpu(), patch.object(BareRun, "step", lambda _, function: watched(function)):
        assert by_class(rounds=3).sample(5).shape == (5, 3)


@pytest.mark.parametrize(("vocabulary", "classes", "has"), [(TEXT, 2, "none"), (LABELLED, 3, "2")])
def test_classes_must_match_the_corpus(vocabulary, classes, has):
    with pytest.raises(InputError, match=f"this one has {has}"):
        built(SentiGAN, vocabulary, classes=classes)


def test_one_generator_cannot_write_by_label():
    with pytest.raises(InputError, match=r"sentigan\.classes=2"):
        built(SentiGAN, LABELLED).sample_label(1, 0)


def test_learns():
    before = distance_from_truth(fitted(SentiGAN, rounds=0))
    assert distance_from_truth(fitted(SentiGAN, rounds=45, **SHARP)) < before - 0.15
    assert distance_from_truth(fitted(SentiGAN, negated=True, rounds=45, **SHARP)) > before
