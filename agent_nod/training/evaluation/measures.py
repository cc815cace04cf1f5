"""Nod F1: does the agent nod when the person did?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.training.corpora.corpus import HeadGesture

RESAMPLES = 2000


class Score(NamedTuple):
    f1: float
    low: float  # of the 95% interval, from resampling speakers
    high: float
    per_minute: float


def count_hits(strokes: Iterable[float], nods: Sequence[HeadGesture]) -> int:
    """In time order, each stroke claims the first real nod that it meets and no other has."""
    unclaimed = list(nods)
    for stroke in sorted(strokes):
        if claimed := next((nod for nod in unclaimed if nod.meets(stroke)), None):
            unclaimed.remove(claimed)
    return len(nods) - len(unclaimed)


class Tally:
    """Hits, planned nods, real nods and seconds, summed by speaker."""

    def __init__(self) -> None:
        self._sums: dict[str, FloatArray] = defaultdict(lambda: np.zeros(4))

    def add(
        self, speaker: str, strokes: Sequence[float], nods: Sequence[HeadGesture], seconds: float
    ) -> None:
        self._sums[speaker] += count_hits(strokes, nods), len(strokes), len(nods), seconds

    def score(self) -> Score:
        sums = np.array(list(self._sums.values()) or [np.zeros(4)])
        draws = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
        low, high = np.percentile(_f1(sums[draws].sum(axis=1)), [2.5, 97.5])
        total = sums.sum(axis=0)
        return Score(float(_f1(total)), low, high, 60 * total[1] / max(total[3], 1e-9))


def _f1(sums: FloatArray) -> FloatArray:
    f1: FloatArray = 2 * sums[..., 0] / np.maximum(sums[..., 1] + sums[..., 2], 1)
    return f1
