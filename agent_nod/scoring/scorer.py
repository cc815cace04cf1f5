"""A scorer: the log-odds that a stroke on each word would meet a real speaker's nod."""

from bisect import bisect_left
from itertools import repeat
from math import tanh
from operator import mul
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from agent_nod.scoring.features import Categorical, Numeric, word_features
from agent_nod.scoring.hmm import HmmPair, centred_trigrams, symbols
from agent_nod.text.analysis import Analysis

Weight = Annotated[float, Meta(ge=-1e3, le=1e3)]


class Linear(Struct):
    """A weight for each number, and for each value of each name; one left out weighs nothing."""

    bias: Weight
    numbers: dict[str, Weight]
    names: dict[str, dict[str, Weight]]

    def logits(self, numbers: Numeric, names: Categorical) -> list[float]:
        terms = [map(mul, numbers[name], repeat(weight)) for name, weight in self.numbers.items()]
        terms += [map(table.get, names[name], repeat(0.0)) for name, table in self.names.items()]
        return list(map(sum, zip(*terms, strict=True), repeat(self.bias)))


class Calibration(Struct):
    per_minute: Annotated[float, Meta(gt=0, le=120)]  # nods in a long turn, with no style
    threshold: Weight  # the logit above which a nod raised F1 in training
    # Of each sentence's best logit; none if the scores cannot rank one sentence against another.
    quantiles: list[Weight]


class Weights(Struct):
    """Agreement and emphasis have little in common, so each may have its own model."""

    emphasis: Linear
    agreement: Linear | None
    calibration: Calibration


class Scorer(NamedTuple):
    """All that planning knows of a scoring method. The methods differ only in their weights."""

    hmms: HmmPair
    weights: Weights

    @property
    def per_minute(self) -> float:
        return self.weights.calibration.per_minute

    def score(self, analysis: Analysis) -> tuple[list[float], list[float]]:
        """Return each word's log-likelihood ratio under the HMMs, and its logit."""
        ratios = self.hmms.log_ratios(centred_trigrams(symbols(analysis)))
        features = word_features(analysis, ratios)
        logits = self.weights.emphasis.logits(*features)
        if analysis.stance.agreeing and self.weights.agreement:
            agreement = self.weights.agreement.logits(*features)
            for word in analysis.stance.agreeing:
                logits[word] = agreement[word]
        return ratios, logits

    def is_likely(self, logit: float) -> bool:
        return logit >= self.weights.calibration.threshold

    def rank(self, logit: float) -> float | None:
        """The share of sentences whose best word scores lower, if this scorer can tell."""
        quantiles = self.weights.calibration.quantiles
        return (bisect_left(quantiles, logit) + 0.5) / (len(quantiles) + 1) if quantiles else None


def probability(logit: float) -> float:
    return 0.5 + 0.5 * tanh(0.5 * logit)
