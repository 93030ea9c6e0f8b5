import gc
import math
import subprocess
import sys
import weakref
from dataclasses import replace

import pytest

from tests.metrics.cases import METRICS, UNK, compute, dataset, inputs_of, of, signature, topical
from textgan_bench.core.errors import InputError
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.metrics import perplexity
from textgan_bench.metrics.pretrained.outputs import PretrainedMetric

IDS = [
    id
    for id, metric in METRICS.items()
    if not {"run", "frontier"} & set(metric.needs) and not issubclass(metric, PretrainedMetric)
]
SMALL = {"samples": 12, "jaccard_samples": 5, "wmd_samples": 4, "critic_steps": 1}
TEXT = topical(12, 0)


def test_a_mistyped_id_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'bleu4'"):
        compute(["BLEU-4"], None)


def test_the_registry_is_light():
    code = "import sys, tests.metrics.cases; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert not {b"torch", b"scipy", b"nltk", b"pandas"} & set(loaded)


def test_signatures_call_no_writer_and_follow_the_settings():
    mute = MetricInputs(Sampler(None), replace(dataset(test=TEXT), tokenizer="nltk"), Evaluation())
    assert signature("bleu4", mute) == "bleu4|refs:12|n:10000|temp:1.0|tok:nltk|data:3fa9c1|v:1"
    other = Evaluation(**SMALL, jsd_samples=3, likelihood_sentences=3)
    changes = [{"evaluation": other}, {"temperature": 2 / 3}, {"dataset": replace(mute.dataset, digest="0")}]
    for id in IDS:
        assert len({signature(id, replace(mute, **change)) for change in [{}, *changes]}) == 4, id


@pytest.mark.parametrize("samples", [[], [[]] * 5, [[2]], [[UNK]] * 5, [[2] * 12] * 5, [[], [3], [50]] * 2])
@pytest.mark.parametrize("train, test", [(TEXT, TEXT), ([], TEXT), (TEXT, []), ([[2]], [[3]])])
def test_degenerate_input_gives_a_number_or_a_reason(samples, train, test):
    scores = compute(IDS, inputs_of(samples, dataset(train, test, size=42), **SMALL))
    for id, score in scores.items():
        assert score.reason if score.value is None else math.isfinite(score.value), id
    if not any(samples):
        assert all(score.value is None for id, score in scores.items() if not id.endswith("_rate"))
    if not train:
        assert all(
            scores[id].value is None for id in ("novelty", "fluency", "wmd", "ewmd_train", "copy_rate")
        )


def test_on_the_synthetic_test_ids_zero_and_one_are_words():
    data = replace(dataset([[0, 1]] * 8, [[0, 1]] * 8), vocabulary=Vocabulary.of_numbers(3, 2))
    scores = compute(IDS, inputs_of([[0, 1], [1, 2]] * 2, data, **SMALL))
    assert scores["copy_rate"].value == 0.5
    assert scores["novelty"].value == pytest.approx(1 / 3)
    assert scores["unknown_rate"].value is None


def test_one_draw_serves_all_and_company_changes_no_score():
    calls = []

    def sample(n, temperature):
        calls.append((n, temperature))
        return of(topical(n, seed=n))

    given = MetricInputs(Sampler(sample), dataset(TEXT, TEXT, size=42), Evaluation(**SMALL), temperature=0.5)
    together = compute(IDS, given)
    assert calls == [(12, 0.5)]
    assert together == {id: compute([id], replace(given))[id] for id in IDS}


def test_a_model_that_changes_is_asked_again_through_new_inputs():
    written = [[2]]
    given = inputs_of(written, dataset())
    assert compute(["empty_rate"], given)["empty_rate"].value == 0
    written[0] = []
    assert compute(["empty_rate"], replace(given))["empty_rate"].value == 1


def test_what_the_data_gives_is_built_once_and_freed_with_it(monkeypatch):
    built, model = [], perplexity.KneserNey
    monkeypatch.setattr(perplexity, "KneserNey", lambda *arguments: built.append(1) or model(*arguments))
    data = dataset(TEXT, TEXT, size=42)
    for seed in (1, 2):
        compute([id for id in IDS if id != "reverse_ppl"], inputs_of(topical(12, seed), data, **SMALL))
    assert built == [1]
    watched = [weakref.ref(part) for part in (data, data.train, data.test)]
    del data
    gc.collect()
    assert not any(reference() for reference in watched)


def test_subsets_span_the_whole():
    numbers = of([[number] for number in range(10)])
    assert numbers.evenly(4).ids.tolist() == [0, 2, 5, 7]
    assert numbers.evenly(99).ids.tolist() == list(range(10))
