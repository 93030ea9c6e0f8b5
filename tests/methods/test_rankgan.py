import pytest
import torch
from torch.nn.functional import cosine_similarity

from tests.methods.support import assert_learns, built, chances, sharpened
from textgan_bench import Corpus
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.rankgan import Ranker, RankGAN


def game(vocabulary, **settings):
    """With one real sentence, so that the references are known."""
    method = built(RankGAN, vocabulary, discriminator_dropout=0.0, **settings)
    sentences = every_sentence(vocabulary)
    ranker = sharpened(Ranker(Corpus(sentences[-1:], vocabulary), method.settings))
    features = ranker.features(sentences).detach()
    return method, ranker, sentences, cosine_similarity(features, features[-1:])


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_ranks_sum_to_one_and_end_in_the_sentences_own(vocabulary):
    method, ranker, sentences, cosines = game(vocabulary, rollouts=3)
    ranks = method.ranks(sentences, ranker)
    torch.testing.assert_close(ranks.sum(0), torch.ones(3).double())
    torch.testing.assert_close(ranks[:, -1], cosines.softmax(0))


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_a_prefix_gets_its_expected_rank_among_completions(vocabulary):
    method, ranker, sentences, cosines = game(vocabulary, rollouts=3000, gamma=8.0)
    pair = sentences[[0, -1]]
    first, second = (chances(method).detach() * (sentences[:, 0] == row[0]) for row in pair)
    expected = first @ (8 * (cosines[:, None] - cosines)).sigmoid() @ second / (first.sum() * second.sum())
    assert abs(expected - 0.5) > 0.05
    assert method.ranks(pair, ranker)[0, 0].item() == pytest.approx(expected.item(), abs=0.02)


def test_ranker_loss_is_the_gap_in_log_rank():
    _, ranker, sentences, cosines = game(TEXT)
    classes, log_ranks = (torch.arange(len(sentences)) >= 5).long(), cosines.log_softmax(0)
    expected = (log_ranks[5:].mean() - log_ranks[:5].mean()) / 4
    torch.testing.assert_close(ranker.loss(sentences, classes), expected)


def test_learns():
    assert_learns(
        RankGAN,
        rounds=20,
        batch_size=64,
        gamma=4.0,
        discriminator_rate=0.003,
        discriminator_sentences=64,
        discriminator_pretraining=15,
    )
