"""Evaluation during training: the curves, and the checkpoints that validation data selects."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch import Tensor

from textgan_bench.core.method import Method
from textgan_bench.core.metric import Measurement, Metric, MetricInputs, Sampler, UndefinedError
from textgan_bench.core.score import Curve, Position
from textgan_bench.core.sentences import Sentences
from textgan_bench.metrics.discriminator import DiscriminatorAUC, area_under_curve
from textgan_bench.metrics.overlap import ms_jaccard
from textgan_bench.training.tensor_files import copied
from textgan_bench.training.weights import BALANCED, SELECTED

IN_PHASE = "in_phase"  # the best of the current phase, for early stopping
THOROUGH = 5  # times the usual sentences, behind a discriminator's first and last measurement in a phase


class DivergedError(ArithmeticError):
    """Training gave a number that is not one."""


@dataclass
class Best:
    cost: float
    phase: str
    step: int
    weights: dict[str, Tensor]


class Monitor:
    def __init__(self, method: Method, inputs: MetricInputs, axes: Sequence[Metric] = ()) -> None:
        """Those of the frontier's `axes` that judge samples by the oracle alone get a curve too."""
        self.method, self.inputs = method, inputs
        self.realness: Callable[[Sentences], np.ndarray] | None = None  # the discriminator's scores
        self._by_oracle = [axis for axis in axes if set(axis.needs) == {"samples", "oracle"}]
        self.curves: list[Curve] = []
        self.best: dict[str, Best] = {}
        self.selected_by = "nll_validation" if inputs.model.log_prob else "ms_jaccard"
        size = inputs.evaluation.curve_samples
        self._validation = inputs.dataset.validation.evenly(size)
        self._test = inputs.dataset.test.evenly(size)

    def begin(self, phase: str, epoch: int) -> None:
        self.curves.append(Curve(phase=phase, epoch=epoch))
        self.best.pop(IN_PHASE, None)

    def evaluate(self, step: int, seconds: float, losses: dict[str, float], thorough: bool = False) -> None:
        curve, values = self.curves[-1], losses | self._measure() | self._discriminator_auc(thorough)
        refuse_nan(values, curve.phase, step)
        for name in values:
            curve.values.setdefault(name, [None] * len(curve.steps))
        for name, column in curve.values.items():
            column.append(values[name] if math.isfinite(values.get(name, math.inf)) else None)
        curve.steps.append(step)
        curve.seconds.append(round(seconds, 3))

        cost = values.get("nll_validation", -values.get("ms_jaccard", 0))
        costs = {SELECTED: cost, IN_PHASE: cost}
        if "nll_oracle" in values and "nll_validation" in values:
            costs[BALANCED] = values["nll_oracle"] + cost
        beaten = [rule for rule in costs if rule not in self.best or costs[rule] < self.best[rule].cost]
        weights = {name: copied(tensor) for name, tensor in self.method.state().items()} if beaten else {}
        self.best |= {rule: Best(costs[rule], curve.phase, step, weights) for rule in beaten}

    def evaluations_since_best(self) -> int:
        return sum(step > self.best[IN_PHASE].step for step in self.curves[-1].steps)

    def go_back_to_best(self) -> None:
        self.method.load_state(self.best[IN_PHASE].weights)

    def selected_at(self) -> Position | None:
        best = self.best.get(SELECTED)
        return Position(phase=best.phase, step=best.step) if best else None

    def _measure(self) -> dict[str, float]:
        model, oracle = self.inputs.model, self.inputs.oracle
        values = {}
        if model.log_prob:
            values["nll_validation"] = self._nll(model, self._validation)
            values["nll_test"] = self._nll(model, self._test)
        if oracle or not model.log_prob:
            samples = model.sample(self.inputs.evaluation.curve_samples, 1.0)
            if oracle:
                values["nll_oracle"] = self._nll(oracle, samples)
                drawn = replace(self.inputs, model=Sampler.of(samples))
                for axis in self._by_oracle:
                    if axis.name not in values:
                        with suppress(UndefinedError):
                            value = axis.measure(drawn)
                            values[axis.name] = float(
                                value.value if isinstance(value, Measurement) else value
                            )
            if not model.log_prob:
                values["ms_jaccard"] = ms_jaccard(samples, self._validation)
        return values

    def _discriminator_auc(self, thorough: bool) -> dict[str, float]:
        if not self.realness:
            return {}
        size = self.inputs.evaluation.curve_samples * (THOROUGH if thorough else 1)
        sides = self.inputs.dataset.validation.evenly(size), self.inputs.model.sample(size, 1.0)
        real, generated = map(self.realness, sides)
        if np.isnan(real).any() or np.isnan(generated).any():
            return {}
        return {DiscriminatorAUC.name: area_under_curve(real, generated)}

    def _nll(self, model: Sampler, sentences: Sentences) -> float:
        assert model.log_prob is not None
        tokens = self.method.vocabulary.scored_tokens(sentences)
        return float(-model.log_prob(sentences, 1.0).sum(dtype=np.float64) / tokens)

    def state_dict(self) -> dict[str, Any]:
        best = {rule: vars(one) for rule, one in self.best.items()}
        return {"curves": [curve.model_dump() for curve in self.curves], "best": best}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curves = [Curve(**curve) for curve in state["curves"]]
        self.best = {rule: Best(**one) for rule, one in state["best"].items()}


def refuse_nan(values: dict[str, float], phase: str, step: int) -> None:
    for name, value in values.items():
        if math.isnan(value):
            raise DivergedError(f"{name} is NaN at step {step} of the phase {phase!r}")
