"""Corpora in subwords, and likelihoods for each character."""

import json
import subprocess
import sys
from math import log
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgan_bench
from tests.metrics.cases import compute
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.samples import model_tokens, read_words

STEMS, ENDS = ["walk", "talk", "jump", "paint", "caf"], ["s", "ed", "ing", "er", "é", "able"]
WORDS = [stem + end for stem in STEMS for end in ENDS]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("subwords"), np.random.default_rng(0)
    for name, n, extra in (("train", 200, " so"), ("test", 30, " zoë")):
        lines = (f"The {' '.join(random.choice(WORDS, 4))}{extra}.\n" for _ in range(n))
        (folder / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    data = {"train": "train.txt", "test": "test.txt", "max_vocabulary": 40}
    (folder / "mine.yaml").write_text(json.dumps({"extends": "text", "data": data}))
    return folder / "mine.yaml"


@pytest.fixture(scope="module")
def bpe(suite):
    return load_dataset(load_suite(suite, tokenizer="bpe"))


def test_subwords_spell_the_words_with_nothing_unknown(suite, bpe):
    words = load_dataset(load_suite(suite))
    assert bpe.decode(bpe.test) == words.decode(words.test) and bpe.digest != words.digest
    assert bpe.test.ids.min() > 1 and bpe.test.ids.max() < bpe.vocabulary.size
    assert " paint" in bpe.lexicon and "ë" not in "".join(
        bpe.lexicon
    )  # learned from the training split alone
    assert bpe.train.lengths.max() < bpe.vocabulary.max_length


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=12), min_size=1, max_size=3))
def test_any_text_comes_back_as_its_words(bpe, texts):
    sentences, words = read_words(texts, bpe)
    assert bpe.decode(model_tokens(texts, bpe)) == [" ".join(one.split()) for one in words.decode(sentences)]


def test_another_process_learns_the_same(suite, bpe):
    code = "import sys, textgan_bench.core.suite as s, textgan_bench.text.corpus as c\n"
    code += "print(c.load_dataset(s.load_suite(sys.argv[1], tokenizer='bpe')).digest)"
    assert subprocess.check_output([sys.executable, "-c", code, suite], text=True).strip() == bpe.digest


def test_a_hugging_face_tokeniser_gives_its_own_pieces(suite, distilgpt2):
    from transformers import AutoTokenizer

    from textgan_bench.core.hub import locate

    data = load_dataset(load_suite(suite, tokenizer=distilgpt2, max_vocabulary=100))
    theirs = AutoTokenizer.from_pretrained(locate(distilgpt2).folder)
    for ids, text in zip(data.train, data.decode(data.train), strict=True):
        assert [data.lexicon[id] for id in ids] == [theirs.decode([id]) for id in theirs.encode(f" {text}")]
    assert data.tokenizer.startswith(f"{distilgpt2}@")


def test_word_metrics_read_the_decoded_text(suite, cli):
    _, record = textgan_bench.run(
        suite, ["mle"], budget="smoke", tokenizer="bpe", metrics="bits_per_character"
    )
    (samples,) = Path(textgan_bench.results.store.results_folder()).glob("*/smoke/mle-*/samples.txt")
    lines = samples.read_text(encoding="utf-8").splitlines()
    assert textgan_bench.score(lines, suite=suite, metrics=["self_bleu4", "fluency"]) == pytest.approx(
        {id: record.scores["final"][id].value for id in ("self_bleu4", "fluency")}, rel=0.02
    )
    assert record.scores["final"]["bits_per_character"].value > 0
    assert "subwords" in cli("data", "show", suite, "--tokenizer", "bpe").out


def test_real_text_scores_as_it_does_in_words(suite):
    words, subwords = (
        textgan_bench.run(suite, ["mle"], budget="smoke", tokenizer=one)[0] for one in (None, "bpe")
    )
    for id in ("bleu4", "self_bleu4", "fluency", "novelty"):
        assert words.scores["final"][id].value == subwords.scores["final"][id].value


def test_bits_per_character_is_the_same_for_the_same_sentence_probabilities(suite, bpe):
    def bits(data):
        model = Sampler(None, lambda sentences, _: np.full((len(sentences), 1), -50 * log(2)))
        return compute(["bits_per_character"], MetricInputs(model, data, Evaluation()))["bits_per_character"]

    characters = np.mean([len(text) + 1 for text in bpe.decode(bpe.test)])
    assert bits(bpe).value == pytest.approx(50 / characters)
    assert bits(bpe.words).reason.startswith("30 test tokens are unknown")
    known = suite.with_name("train.txt")
    assert (
        bits(load_dataset(load_suite(known))).value
        == bits(load_dataset(load_suite(known, tokenizer="bpe"))).value
    )


@pytest.mark.parametrize(("name", "cause"), [("bpee", "Did you mean 'bpe'"), ("./nowhere", "no such folder")])
def test_a_wrong_tokeniser_is_named(suite, cli, name, cause):
    outcome = cli("run", suite, "--tokenizer", name)
    assert outcome.code == 2 and cause in outcome.err
