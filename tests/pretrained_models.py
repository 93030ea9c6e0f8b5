"""Models for the tests: small real ones where they can be had, and a random one that needs no network."""

import pytest

from textgan_bench.core.errors import InputError
from textgan_bench.core.hub import locate

END = "<|endoftext|>"


def from_hub(name):
    pytest.importorskip("transformers", reason="needs the pretrained extra")
    try:
        locate(name)
    except InputError as error:
        pytest.skip(f"needs a model from Hugging Face: {error}")
    return name


def random_language_model(folder, **changes):
    """A GPT-2 that reads ASCII characters, with room for 64."""
    transformers = pytest.importorskip("transformers", reason="needs the pretrained extra")
    import torch
    from tokenizers import Tokenizer, decoders, models

    ids = {token: id for id, token in enumerate([END, *map(chr, range(32, 127))])}
    characters = Tokenizer(models.BPE(ids, []))
    characters.decoder = decoders.Fuse()
    transformers.PreTrainedTokenizerFast(tokenizer_object=characters, eos_token=END).save_pretrained(folder)
    sizes = {"vocab_size": len(ids), "n_positions": 64, "n_embd": 16, "n_layer": 2, "n_head": 2}
    config = transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **sizes | changes)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return str(folder)
