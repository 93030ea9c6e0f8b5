"""MAUVE (Pillutla et al., 2021), through the authors' package."""

from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.sentences import Dataset

FEWEST = 10  # on each side; the package makes one cluster for every ten
BATCH = 32
MOST_TOKENS = 512


class MAUVE(Metric):
    """MAUVE against the test split, in a language model's features. Needs the mauve extra."""

    name, better, measures, needs = "mauve", "higher", "both", ("samples", "test", "device")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        # A missing extra is an error, not a dash: a stored dash would outlast the installation.
        if not (find_spec("mauve") and find_spec("transformers")):
            raise InputError('The metric mauve needs an extra: pip install "textgan-bench[mauve]".')
        return {"model": inputs.evaluation.mauve_model, "n": inputs.evaluation.samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        if not inputs.dataset.vocabulary.has_end:
            raise UndefinedError("the synthetic test is not text")
        samples = inputs.samples_with_words(at_least=FEWEST)
        if len(inputs.dataset.test) < FEWEST:
            raise UndefinedError(f"needs at least {FEWEST} real sentences")
        from mauve import compute_mauve

        model = (inputs.evaluation.mauve_model, inputs.device)
        real = _test_features(inputs.dataset, inputs.evaluation.samples, *model)
        generated = features(inputs.dataset.decode(samples), *model)
        value = compute_mauve(p_features=real, q_features=generated).mauve
        return Measurement(value, {"samples": len(samples)})


@cached_on_owner
def _test_features(dataset: Dataset, n: int, model_name: str, device: str) -> np.ndarray:
    return features(dataset.decode(dataset.test.evenly(n)), model_name, device)


def features(texts: list[str], model_name: str, device: str) -> np.ndarray:
    """Each text's last hidden state, as the package takes it from the few models that it can load itself."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    tokenizer, model = _load(model_name, device)
    encoded = tokenizer([text or " " for text in texts], truncation=True, max_length=MOST_TOKENS)["input_ids"]
    states = []
    with torch.no_grad():
        for start in range(0, len(encoded), BATCH):
            rows = [torch.tensor(ids, device=device) for ids in encoded[start : start + BATCH]]
            mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
            hidden = model(input_ids=pad_sequence(rows, batch_first=True), attention_mask=mask)[0]
            states.append(hidden[torch.arange(len(rows)), mask.sum(dim=1) - 1].float().cpu())
    return torch.cat(states).numpy()


@lru_cache(maxsize=1)
def _load(name: str, device: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    try:
        with torch.random.fork_rng(devices=[]):
            model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"MAUVE's feature model {name!r} cannot be loaded: {cause}") from None
    return tokenizer, model.to(device).eval()
