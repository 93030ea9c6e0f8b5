import sys

import numpy as np
import pytest

from tests.metrics.cases import dataset, inputs_of, signature
from textgan_bench import score
from textgan_bench.core.errors import InputError
from textgan_bench.metrics.mauve import features

MODEL = "distilbert/distilgpt2"


@pytest.fixture
def model():
    pytest.importorskip("mauve", reason="needs the mauve extra")
    weights = pytest.importorskip("huggingface_hub").try_to_load_from_cache(MODEL, "model.safetensors")
    if not isinstance(weights, str):
        pytest.skip(f"needs {MODEL} in the Hugging Face cache")
    return weights.removesuffix("model.safetensors")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mauve", None)
    with pytest.raises(InputError, match=r"textgan-bench\[mauve\]"):
        signature("mauve", inputs_of([], dataset()))


def test_features_are_those_of_the_authors_package(model):
    from mauve.utils import featurize_tokens_from_model
    from transformers import AutoModel, AutoTokenizer

    texts = ["a dog runs .", "two people ski down a long trail at night ."]
    tokens = [AutoTokenizer.from_pretrained(model).encode(text, return_tensors="pt") for text in texts]
    theirs = featurize_tokens_from_model(AutoModel.from_pretrained(model).eval(), tokens, 1)
    np.testing.assert_allclose(features(texts, model, "cpu"), theirs, atol=1e-3)


def test_real_text_beats_collapsed_text(model, shared):
    captions = (shared / "reference" / "metrics" / "train.txt").read_text(encoding="utf-8").splitlines()
    options = {"test": captions[1::125], "metrics": "mauve", "mauve_model": model}
    assert score(captions[::125], **options)["mauve"] > 0.6
    assert score([captions[0], ""] * 40, **options)["mauve"] < 0.2


def test_a_folder_without_a_model_is_named(model, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        score(["a b"] * 10, test=["a b"] * 10, metrics="mauve", mauve_model=str(tmp_path))
