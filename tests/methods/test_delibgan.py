from math import log
from unittest.mock import patch

import pytest
import torch
from torch.nn.functional import pad

from tests.methods.support import BareRun, built, exact_values, fitted, gradient, sharpened, truth
from textgan_bench import Corpus, Vocabulary
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies
from textgan_bench.methods.delibgan import DelibGAN1, DelibGAN2, DelibMLE
from textgan_bench.methods.delibgan.networks import STRETCH, Sketch
from textgan_bench.nn.device import as_on_gpu

both_kinds_of_text = pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
ADVERSARIAL = {
    "rounds": 45,
    "batch_size": 64,
    "generator_rate": 0.02,
    "discriminator_rate": 0.02,
    "discriminator_sentences": 64,
    "discriminator_pretraining": 8,
}


def every_sketch(method):
    """All sketches under one z, and their probabilities."""
    tokens = every_sentence(method.vocabulary)
    sketch = Sketch(method.generator.first.noise(1).expand(len(tokens), -1), tokens)
    return sketch, method.generator.first.log_prob(sketch).sum(1).exp()


def row(sketch, index, times=1):
    return Sketch(*(part[index].expand(times, -1) for part in sketch))


def rewriting(method, sketch, index, temperature=1.0):
    """G2's state for every sentence under one sketch, and each token's log-probability."""
    sentences = every_sentence(method.vocabulary)
    state = method.generator.second_pass_state(row(sketch, index, len(sentences)))
    return state, method.generator.second.log_prob(state, sentences, temperature)


@torch.no_grad()
def marginal(method, temperature=1.0):
    sketch, chances = every_sketch(method)
    given = [rewriting(method, sketch, index, temperature)[1].sum(1).exp() for index in range(len(chances))]
    return chances @ torch.stack(given)


def expected_first_pass_gradient(method):
    sketch, chances = every_sketch(method)
    losses = torch.stack([method.first_pass_loss(row(sketch, index)) for index in range(len(chances))])
    assert gradient(losses[0], method.generator).norm() > 1e-2
    return gradient(chances.detach() @ losses, method.generator)


@torch.no_grad()
def distance(method):
    return float(
        (frequencies(method.sample(4000), method.vocabulary) - truth(method.vocabulary)).abs().sum() / 2
    )


@torch.no_grad()
def test_both_passes_follow_the_papers_equations():
    generator = built(DelibMLE, TEXT).generator
    first, second, f = generator.first, generator.second, generator.first.embedding.weight
    noise, sentence = first.noise(2), [3, 2, 0]
    state = generator.second_pass_state(Sketch(noise, torch.tensor([[2, 0, TEXT.pad], [3, 3, 3]])))

    recurrent, states = first.lstm.initial(1), []
    for word in (noise[0], f[2]):
        recurrent = first.lstm.step(word[None], recurrent)
        states.append(recurrent[0][0])
    expected = []
    for previous, token in zip([TEXT.start, *sentence], sentence, strict=False):
        query = second.query.weight @ recurrent[0][0]
        a = torch.stack([(second.energy @ (second.key.weight @ one + query).tanh()).exp() for one in states])
        context = a / a.sum() @ torch.stack(states)
        recurrent = second.lstm.step(torch.cat([f[previous], context])[None], recurrent)
        expected.append(second.output(recurrent[0][0]).log_softmax(0)[token])
    torch.testing.assert_close(second.log_prob(state, torch.tensor([sentence] * 2))[0], torch.stack(expected))


def test_dropping_finished_sentences_changes_no_score_and_no_gradient():
    vocabulary = Vocabulary.of_words(["a", "b"], max_length=3 * STRETCH)
    generator = built(DelibMLE, vocabulary).generator
    lengths = torch.tensor([3, 2 * STRETCH + 2, STRETCH, 1, STRETCH + 1])[:, None]
    time = torch.arange(vocabulary.max_length)
    tokens = torch.randint(1, vocabulary.size, (len(lengths), len(time)))
    tokens = tokens.masked_fill(time == lengths - 1, vocabulary.end).masked_fill(
        time >= lengths, vocabulary.pad
    )
    state = generator.second_pass_state(generator.first.sample(len(tokens)))
    found = generator.second.log_prob(state, tokens)
    with as_on_gpu():
        expected = generator.second.log_prob(state, tokens)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(gradient(found.sum(), generator), gradient(expected.sum(), generator))


@both_kinds_of_text
def test_summing_over_all_sketches_gives_a_distribution(vocabulary):
    assert float(marginal(built(DelibMLE, vocabulary)).sum()) == pytest.approx(1)


@both_kinds_of_text
@torch.no_grad()
def test_samples_and_the_estimated_likelihood_match_the_sum_over_sketches(vocabulary):
    method = built(DelibMLE, vocabulary, noise=False, likelihood_sketches=400)
    exact = marginal(method, 0.7)
    torch.testing.assert_close(frequencies(method.sample(20_000, 0.7), vocabulary), exact, atol=0.012, rtol=0)
    estimate = method.log_prob(every_sentence(vocabulary), 0.7).sum(1).exp()
    torch.testing.assert_close(estimate, exact, atol=0.02, rtol=0)


@torch.no_grad()
def test_sketches_come_from_the_first_pass_under_their_own_noise():
    method = built(DelibMLE, TEXT)
    sketch, chances = every_sketch(method)
    assert not torch.allclose(chances, every_sketch(method)[1], atol=0.01)
    with patch.object(method.generator.first, "noise", lambda n: sketch.noise[0].expand(n, -1)):
        sketches = method.sample_sketched(20_000, temperature=0.1).sketches
    torch.testing.assert_close(frequencies(sketches, TEXT), chances, atol=0.012, rtol=0)


@pytest.mark.parametrize("use", ["likelihood_loss", "log_prob"])
def test_sketches_do_not_change_with_the_target(use):
    method = built(DelibMLE, TEXT)
    with patch.object(
        method.generator, "second_pass_state", wraps=method.generator.second_pass_state
    ) as seen:
        for targets in every_sentence(TEXT)[:16].chunk(2):
            torch.manual_seed(1)
            getattr(method, use)(targets)
    torch.testing.assert_close(*(call.args[0] for call in seen.call_args_list))


def test_equation_6_has_no_expected_gradient_at_a_fixed_length():
    assert expected_first_pass_gradient(built(DelibGAN1)).norm() < 1e-12


def test_equation_9_raises_the_sketches_expected_verdict():
    method = built(DelibGAN2, sketch_weights="sentence")
    torch.manual_seed(1)
    sketch, chances = every_sketch(method)
    expected = -gradient(chances @ method.discriminator.probability(sketch.tokens), method.generator) / 3
    assert expected.norm() > 1e-3
    torch.manual_seed(1)
    torch.testing.assert_close(expected_first_pass_gradient(method), expected)


@both_kinds_of_text
def test_equation_8_weights_each_word_and_with_unit_weights_is_equation_6(vocabulary):
    plain, weighted = built(DelibGAN1, vocabulary), built(DelibGAN2, vocabulary)
    sketch = every_sketch(plain)[0]
    terms = weighted.discriminator(sketch.tokens) * weighted.generator.first.log_prob(sketch)
    expected = -(terms.sum(1) / (sketch.tokens != vocabulary.pad).sum(1)).sum()
    torch.testing.assert_close(weighted.first_pass_loss(sketch), expected)
    assert not gradient(weighted.first_pass_loss(sketch), weighted.discriminator).any()
    unit = built(DelibGAN2, vocabulary, reward="constant", reward_constant=1.0)
    torch.testing.assert_close(unit.first_pass_loss(sketch), plain.first_pass_loss(sketch))


@both_kinds_of_text
@pytest.mark.parametrize("objective", ["probability", "log"])
def test_equation_5_has_the_enumerated_gradient_and_leaves_the_first_pass_alone(vocabulary, objective):
    method, sentences = built(DelibGAN1, vocabulary, objective=objective), every_sentence(vocabulary)
    state, scores = rewriting(method, every_sketch(method)[0], 5)
    chances, penalty = scores.sum(1).exp(), 1 - method.discriminator.probability(sentences)
    weights = chances.detach()[:, None] * exact_values(sentences, chances, penalty)
    loss = method.second_pass_loss(state, sentences, weights)
    by_hand = (weights * scores.exp())[sentences != vocabulary.pad].sum()
    expected = gradient(chances @ penalty if objective == "log" else by_hand, method.generator)
    assert expected.norm() > 1e-3
    torch.testing.assert_close(gradient(loss, method.generator), expected)
    assert not gradient(loss, method.generator.first.lstm).any()


@both_kinds_of_text
def test_rollouts_hold_each_sentences_own_sketch_fixed(vocabulary):
    method, sentences = built(DelibGAN1, vocabulary, rollouts=500), every_sentence(vocabulary)
    sketch, penalty = every_sketch(method)[0], 1 - method.discriminator.probability(sentences)
    order = torch.randperm(len(sentences))
    exact = [
        exact_values(sentences, rewriting(method, sketch, index)[1].sum(1).exp(), penalty)[target]
        for index, target in enumerate(order)
    ]
    found = method.penalties(method.generator.second_pass_state(sketch), sentences[order])
    torch.testing.assert_close(found, torch.stack(exact), atol=0.08 * (penalty.max() - penalty.min()), rtol=0)
    torch.testing.assert_close(found[:, -1], penalty[order])


@torch.no_grad()
def test_the_discriminator_averages_over_words_and_ignores_padding():
    discriminator, sentences = sharpened(built(DelibGAN1, TEXT).discriminator), every_sentence(TEXT)
    for sentence, verdict in zip(
        sentences, discriminator.mean_probability(pad(sentences, (0, 2), value=TEXT.pad)), strict=True
    ):
        words = sentence[None, sentence != TEXT.pad]
        states = discriminator.lstm(discriminator.embedding(words), words >= 0)
        torch.testing.assert_close(verdict, discriminator.output(states).tanh().softmax(2)[..., 0].mean())


@torch.no_grad()
def test_tanh_bounds_equation_10():
    discriminator, sentences = built(DelibGAN1).discriminator, every_sentence(NUMBERS)[:2]
    discriminator.output.bias.copy_(torch.tensor([1e3, -1e3]))
    assert discriminator(sentences).flatten().tolist() == pytest.approx([0.8808] * 6, abs=1e-4)
    assert discriminator.loss(sentences, torch.tensor([0, 0])) == pytest.approx(0.254, abs=1e-3)
    assert discriminator.loss(sentences, torch.tensor([0, 1])) == pytest.approx(
        -log(0.8808 * 0.1192), abs=1e-3
    )


def test_sketched_samples_carry_the_discriminators_weights_where_there_is_one():
    method = built(DelibGAN2, TEXT)
    shown = method.sample_sketched(20)
    torch.testing.assert_close(shown.sketch_weights, method.discriminator(shown.sketches))
    torch.testing.assert_close(shown.sentence_weights, method.discriminator(shown.sentences))
    plain = built(DelibMLE, TEXT)
    assert plain.sample_sketched(20).sentence_weights.isnan().all()
    assert method.parameter_count() == plain.parameter_count()


@pytest.mark.parametrize("first_pass", ["trained", "frozen"])
def test_only_a_frozen_first_pass_stays_as_it_was(first_pass):
    method, stage = built(DelibGAN2, first_pass=first_pass), built(DelibMLE)
    with patch.object(BareRun, "pretrained", return_value=stage):
        method.fit(Corpus(every_sentence(NUMBERS), NUMBERS), BareRun(method))
    before = built(DelibMLE).generator.state_dict()
    moved = {name for name, now in method.generator.state_dict().items() if not now.equal(before[name])}
    assert {"second.energy", "second.key.weight", "second.output.weight"} <= moved
    assert any(name.startswith("first.") for name in moved) == (first_pass == "trained")


def test_pretraining_teaches_both_passes():
    method = fitted(DelibMLE, pretrain_steps=60, batch_size=64)
    assert distance(method) < 0.1
    assert (every_sketch(method)[1] - truth()).abs().sum() / 2 < 0.15
    assert distance(fitted(DelibMLE, negated=True, pretrain_steps=30)) > 0.6


@pytest.mark.parametrize("kind", [DelibGAN1, DelibGAN2])
def test_the_second_pass_learns(kind):
    before, loss = distance(fitted(kind, rounds=0)), kind.second_pass_loss
    assert distance(fitted(kind, **ADVERSARIAL)) < before - 0.15
    with patch.object(kind, "second_pass_loss", lambda *arguments: -loss(*arguments)):
        assert distance(fitted(kind, **ADVERSARIAL)) > before


@pytest.mark.parametrize("sign", [1, -1])
def test_equation_8_moves_the_sketches_towards_words_that_the_discriminator_likes(sign):
    loss = DelibGAN2.first_pass_loss
    with (
        patch.object(DelibGAN2, "word_weights", lambda _, tokens: torch.where(tokens == 2, 0.88, 0.12)),
        patch.object(DelibGAN2, "first_pass_loss", lambda *arguments: sign * loss(*arguments)),
    ):
        method = fitted(DelibGAN2, rounds=35, generator_rate=0.02, discriminator_draws=0)
    share = (method.generator.first.sample(2000).tokens == 2).float().mean()
    assert sign * (share - 1 / 3) > 0.15
