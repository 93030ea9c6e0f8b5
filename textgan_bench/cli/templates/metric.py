"""A working metric to start from. Try it with:

textgan-bench check ./NAME.py
textgan-bench run synthetic --budget smoke --method mle --metric ./NAME.py
"""

from textgan_bench import Metric, MetricInputs


class MyMetric(Metric):
    """The share of the test split's different words that the samples use. Listings show this line."""

    name = "NAME"
    title = "NAME"  # as tables print it
    better = "higher"
    measures = "coverage"  # or "quality", or "both"
    needs = ("samples", "test")  # also "train", "likelihood", "oracle" and "classes"
    size_dependent = True  # more samples use more words

    def measure(self, inputs: MetricInputs) -> float:
        written = {word for sample in inputs.samples() for word in sample}  # a sample is a list of ids
        real = {word for sentence in inputs.dataset.test for word in sentence}
        return len(written & real) / len(real)
