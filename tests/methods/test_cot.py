import copy

import pytest
import torch

from tests.methods.support import assert_learns, built, gradient, sharpened
from textgan_bench.contract.toy import TEXT, every_sentence
from textgan_bench.methods.cot import CoT
from textgan_bench.nn import LanguageModel


def test_one_prefix_has_the_papers_logit_gradient():
    method = built(CoT)
    mediator = sharpened(LanguageModel(method.vocabulary, 16))
    empty_prefix = torch.zeros(1, 1, dtype=torch.long)
    pi, m = (
        model.output(model.hidden(empty_prefix)).softmax(-1)[0, 0] for model in (method.generator, mediator)
    )
    divergence = pi @ (pi / m).log()
    loss = method.generator_loss(mediator, empty_prefix)
    torch.testing.assert_close(loss, divergence)
    (of_logits,) = torch.autograd.grad(loss, method.generator.output.bias)
    torch.testing.assert_close(of_logits, pi * ((pi / m).log() - divergence))


def test_gradient_vanishes_when_the_mediator_is_the_generator():
    method = built(CoT, TEXT)
    loss = method.generator_loss(copy.deepcopy(method.generator), every_sentence(TEXT))
    assert gradient(loss, method.generator).norm().item() == pytest.approx(0, abs=1e-12)


def test_learns():
    assert_learns(CoT, TEXT, by=0.3, iterations=100, generator_rate=0.01, mediator_rate=0.01)


def next_token_logs(model, tokens):
    return model.output(model.hidden(tokens)).log_softmax(-1)


@pytest.mark.parametrize("rows", ["ended", "cut"])
def test_both_losses_cover_the_end_token_and_cut_sentences_and_no_padding(rows):
    method, mediator = built(CoT, TEXT), sharpened(LanguageModel(TEXT, 16))
    tokens = every_sentence(TEXT)
    tokens = tokens[(tokens == TEXT.end).any(1) == (rows == "ended")]
    places = [(row, time) for row, time in (tokens != TEXT.pad).nonzero().tolist()]
    log_g, log_m = next_token_logs(method.generator, tokens), next_token_logs(mediator, tokens)

    divergence = torch.stack([log_g[at].exp() @ (log_g[at] - log_m[at].detach()) for at in places]).mean()
    surprise = -torch.stack([log_m[at][tokens[at]] for at in places]).mean()
    pairs = (
        (method.generator_loss(mediator, tokens), divergence, method.generator),
        (method.mediator_loss(mediator, tokens[:1], tokens[1:]), surprise, mediator),
    )
    for loss, by_hand, network in pairs:
        torch.testing.assert_close(loss, by_hand)
        torch.testing.assert_close(gradient(loss, network), gradient(by_hand, network))
