"""Every metric's id, title and direction. Importing this loads no numerical library."""

from dataclasses import dataclass
from typing import Literal

from textgan_bench.core.errors import unknown


@dataclass(frozen=True)
class Metric:
    id: str
    title: str  # for a column head
    better: Literal["lower", "higher"] | None
    family: str | None  # the module in this package that measures it
    description: str
    version: int = 1  # raised with any change to the value, so that stored scores are measured again

    @property
    def computed(self) -> bool:
        """False for what the runner or the table fills in."""
        return self.family is not None


BLEU_ORDERS = (2, 3, 4, 5)
OUTPUT_RATES = ("empty_rate", "repeat_rate", "unknown_rate", "cut_rate")
# How samples differ from one another. Each worsens as their number grows.
SAMPLE_VARIETY = (*(f"self_bleu{n}" for n in BLEU_ORDERS), "diversity", "distinct1", "distinct2", "distinct3")

# fmt: off
_METRICS = [
    Metric("nll_oracle", "NLL oracle", "lower", "likelihood",
           "The oracle's negative log-likelihood of the samples, in nats a token."),
    Metric("nll_test", "NLL test", "lower", "likelihood",
           "The model's negative log-likelihood of the test split, in nats a real token."),
    Metric("nll_test_best", "NLL test best", "lower", None,
           "nll_test at the step with the best validation NLL."),
    Metric("nll_test_padded", "NLL test padded", "lower", "likelihood",
           "nll_test with padding counted as tokens, as the papers count it."),
    Metric("nll_sum_best", "NLL sum best", "lower", None,
           "nll_oracle plus nll_test, at the step where nll_oracle plus validation NLL was lowest."),
    Metric("jsd", "JSD", "lower", "likelihood",
           "Jensen-Shannon divergence from the oracle over whole sentences; at most ln 2."),
    Metric("jsd_token", "JSD token", "lower", "likelihood",
           "CoT's divergence from the oracle, mixed token by token and summed over the sentence."),
    *(Metric(f"bleu{n}", f"BLEU-{n}", "higher", "bleu",
             f"Mean sentence BLEU up to {n}-grams, with the test split as references.") for n in BLEU_ORDERS),
    *(Metric(f"self_bleu{n}", f"Self-BLEU-{n}", "lower", "bleu",
             f"BLEU-{n} of each sample against all the others.") for n in BLEU_ORDERS),
    Metric("novelty", "Novelty", "higher", "jaccard",
           "One minus the Jaccard similarity of a sample to its nearest training sentence."),
    Metric("diversity", "Diversity", "higher", "jaccard",
           "One minus the Jaccard similarity of a sample to its nearest other sample."),
    Metric("fluency", "Fluency", "lower", "perplexity",
           "Perplexity of the samples under a Kneser-Ney trigram model of the training split."),
    Metric("reverse_ppl", "Reverse PPL", "lower", "perplexity",
           "Perplexity of the test split under a Kneser-Ney trigram model of the samples."),
    *(Metric(f"distinct{n}", f"Distinct-{n}", "higher", "overlap",
             f"Different {n}-grams as a share of all {n}-grams in the samples.") for n in (1, 2, 3)),
    Metric("ms_jaccard", "MS-Jaccard", "higher", "overlap",
           "Agreement of 1- to 4-gram frequencies between the samples and the test split."),
    Metric("ewmd_test", "eWMD test", "lower", "ewmd",
           "A trained critic's estimate of the Wasserstein distance to the test split."),
    Metric("ewmd_train", "eWMD train", "lower", "ewmd",
           "A trained critic's estimate of the Wasserstein distance to the training split."),
    Metric("wmd", "WMD", "lower", "wmd",
           "Exact transport between samples and test sentences, under Word Mover's Distance."),
    Metric("mauve", "MAUVE", "higher", "mauve",
           "MAUVE against the test split, in a language model's features. Needs the mauve extra."),
    Metric("copy_rate", "Copied", "lower", "rates", "The share of samples that are a training sentence."),
    Metric("empty_rate", "Empty", "lower", "rates", "The share of samples with no token."),
    Metric("repeat_rate", "Repeated", "lower", "rates", "The share of samples that repeat an earlier one."),
    Metric("unknown_rate", "Unknown", "lower", "rates", "The share of tokens outside the vocabulary."),
    Metric("cut_rate", "Cut", "lower", "rates", "The share of samples that reach the length limit."),
    Metric("frontier_gain", "Frontier gain", "higher", None,
           "Quality gained over the MLE baseline's temperature curve, at equal coverage."),
    Metric("parameters", "Parameters", None, None, "The learned numbers that sampling depends on."),
    Metric("seconds_per_epoch", "s/epoch", None, None,
           "Seconds for one epoch of the last phase. Epochs differ between methods."),
    Metric("train_seconds", "Train s", "lower", None, "Seconds of training, pre-training included."),
]
# fmt: on

METRICS: dict[str, Metric] = {metric.id: metric for metric in _METRICS}


def get_metric(id: str) -> Metric:
    if id not in METRICS:
        raise unknown("metric", id, METRICS)
    return METRICS[id]
