"""Fluency and reverse perplexity, under interpolated modified Kneser-Ney as KenLM estimates it."""

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs, Parameters, cached_on_owner
from textgan_bench.core.sentences import Sentences
from textgan_bench.metrics.ngrams import TOKEN_BITS, Grams, known_ngrams, ngrams

ORDER = 3
START, END, FIRST_WORD = range(3)
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # those of `lmplz --discount_fallback`


class Fluency(Metric):
    """Perplexity of the samples under a Kneser-Ney trigram model of the training split."""

    name, better, measures, needs = "fluency", "lower", "quality", ("samples", "train")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"lm": f"kn{ORDER}", "n": inputs.evaluation.samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples = inputs.samples_with_words()
        return Measurement(
            _training_model(inputs.dataset.train).perplexity(samples), {"samples": len(samples)}
        )


class ReversePerplexity(Metric):
    """Perplexity of the test split under a Kneser-Ney trigram model of the samples."""

    name, title, better, measures = "reverse_ppl", "Reverse PPL", "lower", "coverage"
    needs, size_dependent = ("samples", "test"), True

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"lm": f"kn{ORDER}", "test": len(inputs.dataset.test), "n": inputs.evaluation.samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, vocabulary = inputs.samples_with_words(), inputs.dataset.vocabulary
        model = KneserNey(vocabulary.restricted(samples), vocabulary.size + (vocabulary.end is None))
        return Measurement(
            model.perplexity(vocabulary.restricted(inputs.dataset.test)), {"samples": len(samples)}
        )


@cached_on_owner
def _training_model(train: Sentences) -> KneserNey:
    return KneserNey(train, len(np.unique(train.ids)) + 2)  # the end, and any unseen word


class KneserNey:
    """A trigram model that backs off to a uniform distribution over `outcomes` tokens, the end included."""

    def __init__(self, sentences: Sentences, outcomes: int) -> None:
        self.outcomes = outcomes
        self.keys: list[np.ndarray] = []
        self.shares: list[np.ndarray] = []  # of each n-gram: its discounted share of its context's count
        self.backoffs: list[np.ndarray] = []  # of each context: the mass that it passes to the order below
        text = _with_start_and_end(sentences)
        orders = ngrams(text, ORDER)
        grams, contexts = next(orders), 1
        for longer in orders:
            self._add_order(grams.keys, _continuation_counts(text, grams, longer), contexts)
            grams, contexts = longer, len(grams.keys)
        self._add_order(grams.keys, np.bincount(grams.ranks), contexts)

    def _add_order(self, keys: np.ndarray, counts: np.ndarray, contexts: int) -> None:
        if not self.keys:
            counts[keys == START] = 0  # never predicted
        context = keys >> TOKEN_BITS
        taken = np.array([0, *discounts(counts)])[np.minimum(counts, 3)]
        totals = np.bincount(context, counts, contexts)
        self.keys.append(keys)
        self.shares.append((counts - taken) / totals[context])
        passed = np.bincount(context, taken, contexts)
        self.backoffs.append(np.divide(passed, totals, out=np.ones(contexts), where=totals > 0))

    def probabilities(self, sentences: Sentences) -> np.ndarray:
        """The probability of every token and of every sentence's end, in order."""
        text = _with_start_and_end(sentences)
        probabilities = np.full(len(text.ids) + 1, self.backoffs[0][0] / self.outcomes)
        for order, (_, starts, ranks) in enumerate(known_ngrams(text, self.keys), 1):
            probabilities[starts + order - 1] += self.shares[order - 1][ranks]
            if order < ORDER:
                probabilities[starts + order] *= self.backoffs[order][ranks]
        return probabilities[:-1][text.ids != START]

    def perplexity(self, sentences: Sentences) -> float:
        return float(np.exp(-np.log(self.probabilities(sentences)).mean()))


def discounts(counts: np.ndarray) -> tuple[float, ...]:
    """For counts of one, two and more (Chen and Goodman, 1998), unless the text is too small to tell."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if not n[1:4].all():
        return FALLBACK_DISCOUNTS
    y = n[1] / (n[1] + 2 * n[2])
    estimates = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
    return estimates if min(estimates) > 0 else FALLBACK_DISCOUNTS


def _with_start_and_end(sentences: Sentences) -> Sentences:
    lengths = sentences.lengths + 2
    stops = np.cumsum(lengths)
    ids = np.full(lengths.sum(), FIRST_WORD, np.int32)
    ids[stops - lengths], ids[stops - 1] = START, END
    ids[ids == FIRST_WORD] += sentences.ids
    return Sentences.from_lengths(ids, lengths)


def _continuation_counts(text: Sentences, grams: Grams, longer: Grams) -> np.ndarray:
    """How many different tokens precede each n-gram; for one that opens a sentence, its own count."""
    rank_at = np.empty(len(text.ids), np.int32)
    rank_at[grams.starts] = grams.ranks
    suffixes = np.empty(len(longer.keys), np.int32)
    suffixes[longer.ranks] = rank_at[longer.starts + 1]
    opening = grams.ranks[text.ids[grams.starts] == START]
    return np.bincount(np.concatenate([suffixes, opening]), minlength=len(grams.keys))
