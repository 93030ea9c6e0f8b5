"""Metrics that read text through a pretrained model, and the entropy that is reported beside them."""

from textgan_bench.metrics.pretrained.frechet import FBD
from textgan_bench.metrics.pretrained.generative_perplexity import Entropy, GenerativePerplexity
from textgan_bench.metrics.pretrained.mauve import MAUVE
from textgan_bench.metrics.pretrained.precision_recall import Precision, Recall

__all__ = ["FBD", "MAUVE", "Entropy", "GenerativePerplexity", "Precision", "Recall"]
