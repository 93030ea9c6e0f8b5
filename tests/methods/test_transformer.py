import pytest
import torch
from torch import nn

from tests.methods.support import assert_learns, built, chances, sharpened
from textgan_bench import InputError
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.core.suite import load_suite
from textgan_bench.methods.transformer import Block, Transformer
from textgan_bench.nn import shifted
from textgan_bench.planning.plan import plan


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT])
def test_the_cache_gives_the_logits_of_the_full_pass(vocabulary):
    network, tokens = built(Transformer, vocabulary, heads=2).generator, every_sentence(vocabulary)
    full, state = network.output(network.hidden(tokens)), network.initial(len(tokens))
    for time, previous in enumerate(shifted(tokens, vocabulary).T):
        hidden, state = network.advance(previous, state, time)
        torch.testing.assert_close(network.output(hidden), full[:, time])


@pytest.mark.parametrize("time", range(3))
def test_logits_ignore_their_own_token_and_later_ones(time):
    network, tokens = built(Transformer).generator, every_sentence(NUMBERS)
    changed = torch.cat([tokens[:, :time], (tokens[:, time:] + 1) % 3], 1)
    same = torch.isclose(network.output(network.hidden(tokens)), network.output(network.hidden(changed)))
    assert same.all(2).all(0).tolist() == [position <= time for position in range(3)]


def test_a_block_is_torchs_pre_norm_layer():
    block = sharpened(Block(8, 2))
    layer = nn.TransformerEncoderLayer(8, 2, 32, 0.0, "gelu", batch_first=True, norm_first=True).double()
    layer.norm1, projection = block.project
    layer.self_attn.in_proj_weight, layer.self_attn.in_proj_bias = projection.weight, projection.bias
    layer.self_attn.out_proj = block.merge
    layer.norm2, layer.linear1, _, layer.linear2 = block.feed_forward
    inputs = torch.randn(3, 5, 8, dtype=torch.double)
    torch.testing.assert_close(block(inputs)[0], layer(inputs, torch.ones(5, 5, dtype=torch.bool).triu(1)))


def test_probabilities_sum_to_one():
    assert chances(built(Transformer, TEXT)).sum().item() == pytest.approx(1, abs=1e-12)


def test_a_width_that_the_heads_cannot_share_is_refused():
    with pytest.raises(InputError, match=r"width \(30\) must be a multiple of heads \(4\)"):
        plan(load_suite("synthetic"), "smoke", ["transformer"], overrides={"transformer.width": 30})


def test_the_suites_rate_is_no_setting_of_its():
    suite, asked = load_suite("synthetic"), {"all.pretrain_rate": 0.5, "all.pretrain_epochs": 7}
    jobs = {job.label: job.settings for job in plan(suite, "paper", ["mle", "transformer"], 1, asked)}
    assert (jobs["transformer"].rate, jobs["transformer"].pretrain_epochs) == (0.001, 7)
    with pytest.raises(InputError, match="pretrain_rate"):
        plan(suite, "paper", ["transformer"], overrides={"transformer.pretrain_rate": 0.5})


def test_learns():
    assert_learns(Transformer, TEXT, by=0.4, pretrain_steps=120, batch_size=64, rate=0.01)
