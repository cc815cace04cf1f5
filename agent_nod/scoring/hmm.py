"""Lee & Marsella's model: a NOD and a NOT_NOD HMM over trigrams of word features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from operator import mul

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.cache import cached
from agent_nod.text.analysis import Analysis
from agent_nod.text.tagger import Tag

# Table 4 of the paper. Whatever is not named here is its "Remainder", 0.
POS_CODES = {"CCONJ": 1, "PROPN": 2, "ADV": 3, "INTJ": 4}
ACT_CODES = {"backchannel": 1, "inform": 2, "suggest": 3}
# A symbol packs a word's POS, act, sentence start, noun- and verb-phrase start, and key word.
SYMBOL_SHAPE = (5, 4, 2, 2, 2, 2)
EDGE_SYMBOL = int(np.prod(SYMBOL_SHAPE))  # pads a phrase, so that each word centres a trigram
SYMBOL_COUNT = EDGE_SYMBOL + 1

Trigram = tuple[int, int, int]


def symbols(analysis: Analysis) -> list[int]:
    act, phrase = 16 * ACT_CODES.get(analysis.act, 0), analysis.phrase
    words = zip(map(_tag_code, analysis.tags), phrase.lexemes, strict=True)
    codes = [code + act + lexeme.key for code, lexeme in words]
    codes[0] += 8 * phrase.opens_sentence
    return codes


@cached
def _tag_code(tag: Tag) -> int:
    return 64 * POS_CODES.get(tag.pos, 0) + 4 * tag.np_start + 2 * tag.vp_start


def centred_trigrams(codes: Sequence[int]) -> Iterator[Trigram]:
    """Each word's symbol between its neighbours'."""
    return zip([EDGE_SYMBOL, *codes], codes, [*codes[1:], EDGE_SYMBOL], strict=False)


@dataclass
class Hmm:
    start: FloatArray  # (states,)
    transition: FloatArray  # (states, states)
    emission: FloatArray  # (SYMBOL_COUNT, states), smoothed so that every symbol is possible

    def __post_init__(self) -> None:
        states = len(self.start)
        if (self.transition.shape, self.emission.shape) != (
            (states, states),
            (SYMBOL_COUNT, states),
        ):
            raise ValueError("an HMM's arrays do not fit together")
        sums = self.start.sum(), *self.transition.sum(axis=1), *self.emission.sum(axis=0)
        if self.emission.min() <= 0 or not np.allclose(sums, 1):
            raise ValueError("an HMM's probabilities do not add up")

    def likelihood(self, first: int, second: int, third: int) -> float:
        forward, emission, backward = self._passes
        return float(sum(map(mul, map(mul, forward[first], emission[second]), backward[third])))

    @cached_property
    def _passes(self) -> list[list[list[float]]]:
        """The forward pass over a trigram's first symbol and the backward pass over its last depend
        on that symbol alone, so both are done here for every symbol."""
        forward = (self.start * self.emission) @ self.transition
        backward = self.emission @ self.transition.T
        return [forward.tolist(), self.emission.tolist(), backward.tolist()]


@dataclass
class HmmPair:
    nod: Hmm
    not_nod: Hmm

    def __post_init__(self) -> None:
        self._log_ratio = cached(self._compute_log_ratio)

    def log_ratios(self, trigrams: Iterable[Trigram]) -> list[float]:
        """Their log-likelihood ratios; above 0, the paper says "nod"."""
        return list(map(self._log_ratio, trigrams))

    def _compute_log_ratio(self, trigram: Trigram) -> float:
        return log(self.nod.likelihood(*trigram) / self.not_nod.likelihood(*trigram))
