"""A scorer: the log-odds that a stroke on each word would meet a real speaker's nod."""

import math
from bisect import bisect_left
from collections.abc import Container
from itertools import repeat
from operator import mul
from typing import Annotated

from msgspec import Meta, Struct

from agent_nod.scoring.features import Names, Numbers

Weight = Annotated[float, Meta(ge=-1e3, le=1e3)]


class Linear(Struct):
    """A weight for each number, and for each value of each name; one left out weighs nothing."""

    bias: Weight
    numbers: dict[str, Weight]
    names: dict[str, dict[str, Weight]]

    def logits(self, numbers: Numbers, names: Names) -> list[float]:
        terms = [map(mul, numbers[name], repeat(weight)) for name, weight in self.numbers.items()]
        terms += [map(table.get, names[name], repeat(0.0)) for name, table in self.names.items()]
        return list(map(sum, zip(*terms, strict=True), repeat(self.bias)))


class Calibration(Struct):
    per_minute: Annotated[float, Meta(gt=0, le=120)]  # nods in a long turn, with no style
    threshold: Weight  # the logit above which a nod raised F1 in training
    # Of each sentence's best logit; none if the scores cannot rank one sentence against another.
    quantiles: list[Weight]

    def rank(self, logit: float) -> float:
        """The share of sentences whose best word scores lower."""
        return (bisect_left(self.quantiles, logit) + 0.5) / (len(self.quantiles) + 1)


class Scorer(Struct):
    """Agreement and emphasis have little in common, so each may have its own model."""

    emphasis: Linear
    agreement: Linear | None
    calibration: Calibration

    def scores(self, numbers: Numbers, names: Names, agreeing: Container[int]) -> list[float]:
        logits = self.emphasis.logits(numbers, names)
        if not (agreeing and self.agreement):
            return logits
        both = zip(logits, self.agreement.logits(numbers, names), strict=True)
        return [pair[word in agreeing] for word, pair in enumerate(both)]


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
