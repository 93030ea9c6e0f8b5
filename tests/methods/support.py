"""Known answers by enumeration, and a bare `run` for training on a known distribution."""

from unittest.mock import patch

import torch

from textgan_bench import Corpus
from textgan_bench.contract.toy import NUMBERS, every_sentence, toy_settings
from textgan_bench.nn.optimisers import Optimiser


def built(kind, vocabulary=NUMBERS, seed=0, **settings):
    """An untrained method in float64, with weights large enough to be far from uniform."""
    torch.manual_seed(seed)
    method = kind(toy_settings(kind, **{"dropout": 0.0} | settings), vocabulary)
    sharpened(method.networks())
    return method


def sharpened(network):
    for weights in network.double().parameters():
        if weights.requires_grad:
            torch.nn.init.normal_(weights, std=0.6)
    return network


def chances(model, vocabulary=None):
    """The probability of each row of `every_sentence`, differentiably."""
    return model.log_prob(every_sentence(vocabulary or model.vocabulary)).sum(1).exp()


def gradient(value, network):
    """One flat vector."""
    trained = [weights for weights in network.parameters() if weights.requires_grad]
    parts = torch.autograd.grad(value, trained, retain_graph=True, materialize_grads=True)
    return torch.cat([part.flatten() for part in parts])


def exact_values(sentences, probabilities, scores):
    """(n, time): the expected score of a sentence, given its tokens up to each position."""
    same_prefix = (sentences[:, None] == sentences).cummin(2).values  # (n, n, time)
    weights = same_prefix * probabilities.detach()[None, :, None]
    return (weights * scores.detach()[None, :, None]).sum(1) / weights.sum(1)


def truth(vocabulary=NUMBERS):
    """A known distribution over `every_sentence`, in which each further id 2 makes a sentence likelier."""
    return (1.5 * (every_sentence(vocabulary) == 2).sum(1)).softmax(0)


@torch.no_grad()
def distance_from_truth(method):
    """Total variation."""
    return float((chances(method) - truth(method.vocabulary)).abs().sum() / 2)


class BareRun:
    """Trains and does nothing else. A stage is handed over untrained, to leave everything to the method."""

    device = torch.device("cpu")

    def __init__(self, method):
        self.method = method
        self.kept = {}

    def phase(self, name, steps, **options):
        return iter(range(steps))

    def keep(self, **state):
        self.kept |= state

    def watch(self, discriminator, realness):
        self.realness = realness

    def step(self, function):
        return function

    def pretrained(self, stage):
        shared = self.method.settings.model_dump(include=set(stage.Settings.model_fields))
        return stage(stage.Settings(**shared), self.method.vocabulary)


def fitted(kind, vocabulary=NUMBERS, negated=False, seed=0, **settings):
    """The method after `fit` on draws from `truth`. `negated` turns the generator's losses upside down."""
    torch.manual_seed(seed)
    method = kind(toy_settings(kind, **{"dropout": 0.0} | settings), vocabulary)
    tokens = every_sentence(vocabulary)[truth(vocabulary).multinomial(2000, replacement=True)]
    minimise = Optimiser.minimise

    def perhaps_negated(optimiser, loss, **options):
        own = set(map(id, method.networks().parameters()))
        flip = negated and id(optimiser.parameters[0]) in own
        return minimise(optimiser, -loss if flip else loss, **options)

    with patch.object(Optimiser, "minimise", perhaps_negated):
        method.fit(Corpus(tokens, vocabulary), BareRun(method))
    return method


def assert_learns(kind, vocabulary=NUMBERS, by=0.15, **settings):
    """Training brings the method closer to the truth, and does not with its loss negated."""
    torch.manual_seed(0)
    before = distance_from_truth(kind(toy_settings(kind, **settings), vocabulary))
    assert distance_from_truth(fitted(kind, vocabulary, **settings)) < before - by
    assert distance_from_truth(fitted(kind, vocabulary, negated=True, **settings)) > before
