"""What the metrics of this folder share: each different text passes through a model once."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from textgan_bench.core.errors import require_extra
from textgan_bench.core.hub import Pretrained, locate
from textgan_bench.core.metric import Metric, MetricInputs, UndefinedError, cached_on_owner
from textgan_bench.core.score import Need
from textgan_bench.core.sentences import Sentences
from textgan_bench.core.spelling import written_texts

if TYPE_CHECKING:
    from textgan_bench.metrics.pretrained.networks import Output


class PretrainedMetric(Metric):
    """A metric that reads samples and real text alike through one pretrained model."""

    needs: ClassVar[tuple[Need, ...]] = ("samples", "test", "device")

    def model_name(self, inputs: MetricInputs) -> str:
        return inputs.evaluation.language_model

    def pooling(self, source: Pretrained) -> str | None:
        """How an encoder's states become features. None for a left-to-right language model."""
        return None

    def source(self, inputs: MetricInputs) -> Pretrained:
        # A missing extra is an error, not a dash: a stored dash would outlast the installation.
        require_extra(f"The metric {self.name}", "pretrained", ["transformers"])
        return locate(self.model_name(inputs))

    def parameters(self, inputs: MetricInputs) -> dict[str, object]:
        if not inputs.dataset.vocabulary.has_end:  # there is no value, so nothing need be downloaded
            return super().parameters(inputs)
        source = self.source(inputs)
        pooling = {"pool": name} if (name := self.pooling(source)) else {}
        return {"model": source} | pooling | super().parameters(inputs)

    def outputs(self, inputs: MetricInputs, sentences: Sentences, real: bool = False) -> list[Output]:
        """Those of samples are kept while `inputs` lives, and those of `real` text while its split does."""
        if not inputs.dataset.vocabulary.has_end:
            raise UndefinedError("the synthetic test is not text")
        source = self.source(inputs)
        model = (source, self.pooling(source), inputs.device)
        known = _known(inputs.dataset.test if real else inputs, *model)
        texts = written_texts(sentences, inputs.dataset)
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            from textgan_bench.metrics.pretrained.networks import network  # brings torch

            known.update(zip(new, network(*model)(new), strict=True))
        return [known[text] for text in texts]

    def features(self, inputs: MetricInputs, samples: Sentences, real: Sentences) -> list[np.ndarray]:
        """The (n, width) features of the samples, and those of the real sentences."""
        sides = self.outputs(inputs, samples), self.outputs(inputs, real, real=True)
        return [np.array([output.features for output in side]) for side in sides]

    def equal_sides(self, inputs: MetricInputs, most: int, at_least: int) -> tuple[Sentences, Sentences]:
        """Equally many samples and test sentences."""
        samples, test = inputs.samples_with_words(at_least=at_least), inputs.dataset.test
        if len(test) < at_least:
            raise UndefinedError(f"needs at least {at_least} real sentences")
        n = min(len(samples), len(test), most)
        return samples.evenly(n), test.evenly(n)


@cached_on_owner
def _known(owner: object, *model: object) -> dict[str, Output]:
    return {}
