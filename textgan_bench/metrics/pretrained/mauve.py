"""MAUVE (Pillutla et al., 2021), through the authors' package."""

import json
from contextlib import suppress

from textgan_bench.core.errors import require_extra
from textgan_bench.core.hub import Pretrained
from textgan_bench.core.metric import Measurement, MetricInputs, UndefinedError
from textgan_bench.metrics.pretrained.outputs import PretrainedMetric

FEWEST = 10  # on each side; the package makes one cluster for every ten


class MAUVE(PretrainedMetric):
    """MAUVE against the test split, in a language model's features. Needs the mauve extra."""

    name, better, measures, version = "mauve", "higher", "both", 2

    def model_name(self, inputs: MetricInputs) -> str:
        return inputs.evaluation.mauve_model or inputs.evaluation.language_model

    def pooling(self, source: Pretrained) -> str | None:
        """Any model will do. A language model's features are shared with the other metrics."""
        with suppress(ValueError, KeyError, TypeError, IndexError):
            architecture = json.loads((source.folder / "config.json").read_bytes())["architectures"][0]
            if architecture.endswith(("ForCausalLM", "LMHeadModel")):
                return None
        return "last"

    def source(self, inputs: MetricInputs) -> Pretrained:
        require_extra("The metric mauve", "mauve", ("mauve", "transformers"))
        return super().source(inputs)

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples = inputs.samples_with_words(at_least=FEWEST)
        if len(inputs.dataset.test) < FEWEST:
            raise UndefinedError(f"needs at least {FEWEST} real sentences")
        generated, real = self.features(
            inputs, samples, inputs.dataset.test.evenly(inputs.evaluation.samples)
        )
        from mauve import compute_mauve

        return Measurement(
            compute_mauve(p_features=real, q_features=generated).mauve, {"samples": len(samples)}
        )
