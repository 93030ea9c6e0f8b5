"""The metrics that read text through a pretrained model, against plain computations and known values."""

import json
import shutil
import sys
from math import exp, sqrt
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm

from tests.metrics.cases import compute, dataset, inputs_of, signature, topical
from tests.pretrained_models import random_language_model
from textgan_bench import InputError, run
from textgan_bench.core.hub import locate
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.spelling import as_written
from textgan_bench.metrics.pretrained.frechet import frechet_distance
from textgan_bench.metrics.pretrained.networks import Network, batches_by_length, network
from textgan_bench.metrics.pretrained.precision_recall import inside, principal_components
from textgan_bench.text.samples import dataset_from_files, read_samples

WHO = ["a dog", "the old man", "my sister", "a small child", "the teacher"]
WHAT = ["runs home", "is reading a book", "does n't sleep", "eats lunch in the park", "waits", "sings"]
REAL = [f"{who} {what} ." for what in WHAT for who in WHO]
JUNK = [f"{n} tax {n * 7} of of % server" for n in range(15)]


def scores(ids, samples, real=REAL, **evaluation):
    sentences, data = read_samples(samples, dataset_from_files(real, None, "whitespace"))
    return compute(ids, MetricInputs(Sampler.of(sentences), data, Evaluation(**evaluation)))


def one_by_one(name, auto_class, texts, start=""):
    """The library's own outputs, with no batch and no padding."""
    import transformers

    folder = locate(name).folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = getattr(transformers, auto_class).from_pretrained(folder)
    with torch.no_grad():
        return [model(tokenizer(start + as_written(text), return_tensors="pt").input_ids) for text in texts]


def test_likelihoods_are_those_of_the_specification(distilgpt2):
    outputs = network(locate(distilgpt2), None, "cpu")(["a dog runs .", "the cat sat on the mat .", ""])
    assert [one.tokens for one in outputs] == [5, 8, 1]
    assert [one.nll for one in outputs[:2]] == pytest.approx([38.9835, 44.3817], rel=1e-4)


def test_gen_ppl_scores_text_as_written_and_weighs_by_token(distilgpt2):
    model = network(locate(distilgpt2), None, "cpu")
    total = tokens = 0
    for text in ("A dog runs.", "I don't like it, sadly.", "A dog runs."):
        ids = torch.tensor([[50256, *model.tokenizer.encode(text), 50256]])
        with torch.no_grad():
            total += float(model.model(ids, labels=ids).loss) * (ids.shape[1] - 1)
        tokens += ids.shape[1] - 1
    samples = ["a dog runs .", "i do n't like it , sadly .", "a dog runs ."]
    score = scores(["gen_ppl"], samples, language_model=distilgpt2)["gen_ppl"]
    assert score.value == pytest.approx(exp(total / tokens), rel=1e-4) and score.details["tokens"] == tokens
    assert f"model:{distilgpt2}@{locate(distilgpt2).folder.name[:8]}|" in score.signature


def test_a_uniform_model_gives_its_vocabulary_and_cuts_long_text(tmp_path):
    folder = random_language_model(tmp_path / "flat", initializer_range=1e-9)
    samples = ["ab", "", "x" * 100, "<|endoftext|>"]  # the last is a word, since the real text has it too
    score = scores(["gen_ppl"], samples, [*REAL, "a <|endoftext|> b"], language_model=folder)["gen_ppl"]
    assert score.value == pytest.approx(96) and score.details["cut"] == 0.25
    assert score.details["tokens"] == 3 + 1 + 64 + 14


def test_entropy_of_the_specification():
    score = scores(["entropy"], ["a a b c", "d d"])["entropy"]
    assert (score.value, score.details["per_sample"]) == pytest.approx((1.329661, 0.519860), abs=1e-6)


def test_neighbours_of_the_specification():
    real, samples = np.array([[0.0, 1, 2, 3]]).T, np.array([[0.5, 0.75, 4, 10]]).T
    assert (inside(samples, real, 1).mean(), inside(real, samples, 1).mean()) == (0.5, 0.75)
    assert not inside(real, np.array([[0.5, 0.75, 4, 4.5]]).T, 1).any()


def test_precision_and_recall_against_a_plain_computation(distilgpt2):
    decomposition = pytest.importorskip("sklearn.decomposition", reason="needs the mauve extra")
    samples, real = REAL[::2][:10] + JUNK[:5], REAL[1::2]
    outputs = one_by_one(distilgpt2, "AutoModel", samples + real, start="<|endoftext|>")
    features = np.array([one.last_hidden_state[0, -1].numpy() for one in outputs], np.float64)
    points = decomposition.PCA(0.9).fit_transform(features / np.linalg.norm(features, axis=1, keepdims=True))
    assert principal_components(features).shape == points.shape

    def share(these, those):
        radii = [sorted(np.linalg.norm(those - centre, axis=1))[4] for centre in those]
        return np.mean([(np.linalg.norm(those - point, axis=1) < radii).any() for point in these])

    found = scores(["precision", "recall"], samples, real, language_model=distilgpt2)
    assert found["precision"].value == pytest.approx(share(points[:15], points[15:]))
    assert found["recall"].value == pytest.approx(share(points[15:], points[:15]))
    assert found["precision"].value < found["recall"].value


def test_one_real_sentence_over_and_over_is_precise_and_recalls_nothing(tiny_lm):
    found = scores(["precision", "recall"], REAL[:1] * 30, language_model=tiny_lm)
    assert (found["precision"].value, found["recall"].value) == (1, 0)
    assert scores(["recall"], REAL[:4], language_model=tiny_lm)["recall"].reason == "needs at least 5 samples"
    assert scores(["recall"], REAL[:1] * 9, REAL[:1] * 9, language_model=tiny_lm)["recall"].value is None


def test_frechet_distance_of_the_specification():
    first, second = np.array([[1, 0], [-1, 0], [0, 2], [0, -2]]), np.array([[2, 3], [3, 4], [4, 5]])
    assert frechet_distance(first, second) == pytest.approx(25 + 16 / 3 - 2 * sqrt(10 / 3))


@given(st.integers(0, 1000))
def test_frechet_distance_is_the_formula(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 20, 4)) * [[[1]], [[3]]]
    c, d, shift = np.cov(first.T), np.cov(second.T), first.mean(0) - second.mean(0)
    assert frechet_distance(first, second) == pytest.approx(
        shift @ shift + np.trace(c + d - 2 * sqrtm(c @ d))
    )
    assert frechet_distance(first[:3], first[:3] + shift) == pytest.approx(shift @ shift)


def test_fbd_reads_the_pooler(minilm):
    sides = [one_by_one(minilm, "AutoModel", side) for side in (JUNK, REAL[:15])]
    expected = frechet_distance(*(torch.cat([one.pooler_output for one in side]).numpy() for side in sides))
    score = scores(["fbd"], JUNK, REAL[:15], encoder=minilm)["fbd"]
    assert score.value == pytest.approx(expected, rel=1e-3) and "|pool:pooler|" in score.signature
    assert scores(["fbd"], REAL[15:], REAL[:15], encoder=minilm)["fbd"].value < score.value


def test_fbd_takes_the_mean_where_there_is_no_pooler(tiny_lm):
    sides = [one_by_one(tiny_lm, "AutoModel", side) for side in (JUNK, REAL[:15])]
    means = [torch.cat([one.last_hidden_state.mean(1) for one in side]).numpy() for side in sides]
    score = scores(["fbd"], JUNK, REAL[:15], encoder=tiny_lm)["fbd"]
    assert (
        score.value == pytest.approx(frechet_distance(*means), rel=1e-3) and "|pool:mean|" in score.signature
    )


def test_mauve_has_the_authors_features_and_sees_collapse(distilgpt2):
    featurize = pytest.importorskip("mauve.utils", reason="needs the mauve extra").featurize_tokens_from_model
    ours = network(locate(distilgpt2), None, "cpu")
    tokens = [torch.tensor([[50256, *ours.tokenizer.encode(text)]]) for text in REAL[3:7]]
    theirs = featurize(ours.model.base_model, tokens, 1)
    np.testing.assert_allclose([one.features for one in ours(REAL[3:7])], theirs, atol=1e-3)
    assert scores(["mauve"], REAL[::2], REAL[1::2], mauve_model=distilgpt2)["mauve"].value > 0.6
    assert scores(["mauve"], JUNK[:1] * 15, REAL[1::2], mauve_model=distilgpt2)["mauve"].value < 0.2


def test_each_different_text_is_read_once_for_all_metrics(tiny_lm, monkeypatch):
    pytest.importorskip("mauve", reason="needs the mauve extra")
    read, call = [], Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda self, texts: read.extend(texts) or call(self, texts))
    found = scores(["precision", "gen_ppl", "recall", "mauve"], JUNK * 2, language_model=tiny_lm)
    assert all(score.value is not None for score in found.values())
    assert sorted(read) == sorted(map(as_written, JUNK + REAL))


@given(st.lists(st.integers(1, 40), max_size=30))
def test_batches_hold_every_text_once_and_keep_their_size(lengths):
    batches = list(batches_by_length(lengths, 32))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= 32 for batch in batches)


@pytest.mark.parametrize(
    ("metric", "package", "extra"), [("mauve", "mauve", "mauve"), ("gen_ppl", "transformers", "pretrained")]
)
def test_a_missing_extra_is_named(metric, package, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=rf"textgan-bench\[{extra}\]"):
        signature(metric, inputs_of([], dataset()))


def test_an_encoder_is_no_language_model_but_serves_mauve(minilm):
    with pytest.raises(InputError, match="no left-to-right language model"):
        scores(["gen_ppl"], REAL, language_model=minilm)
    pytest.importorskip("mauve", reason="needs the mauve extra")
    assert "|pool:last|" in scores(["mauve"], REAL, mauve_model=minilm)["mauve"].signature


def test_pickled_weights_and_a_models_own_code_are_refused(tiny_lm, tmp_path):
    pickled, coded = (Path(shutil.copytree(tiny_lm, tmp_path / name)) for name in ("pickled", "coded"))
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (coded / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.C"}}))
    for folder, cause in (
        (pickled, "no model.safetensors"),
        (coded, "custom code"),
        (tmp_path / "x", "no such"),
    ):
        with pytest.raises(InputError, match=cause):
            scores(["gen_ppl"], REAL, language_model=str(folder))
    assert not (tmp_path / "ran").exists()


def test_a_folder_counts_by_its_content(tiny_lm, tmp_path):
    def signed(folder):
        return signature("gen_ppl", inputs_of([], dataset(), language_model=str(folder)))

    assert signed(shutil.copytree(tiny_lm, tmp_path / "copy" / "tiny")) == signed(tiny_lm)
    assert signed(random_language_model(tmp_path / "tiny", initializer_range=0.5)) != signed(tiny_lm)


def test_a_suite_chooses_its_frontier(tiny_lm, tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"{' '.join(map(str, ids))}\n" for ids in topical(300, 0)))
    suite = {"extends": "text", "data": {"train": "text.txt"}, "metrics": ["entropy"]}
    suite |= {"evaluation": {"language_model": tiny_lm}, "frontier": ["gen_ppl", "entropy"]}
    (file := tmp_path / "mine.yaml").write_text(json.dumps(suite))
    curve = run(file, ["mle"], budget="smoke")[1].frontiers["final"]
    assert (curve.quality_metric, curve.coverage_metric, len(curve.quality)) == ("gen_ppl", "entropy", 3)
    assert "model:tiny@" in curve.signature
    file.write_text(json.dumps(suite | {"frontier": ["entropy", "gen_ppl"]}))
    with pytest.raises(InputError, match="a metric of quality, then one of coverage"):
        run(file, ["mle"], budget="smoke")
