"""Lee & Marsella's model: a NOD and a NOT_NOD HMM over trigrams of word features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.text.analysis import Analysis

# Table 4 of the paper. Whatever is not named here is its "Remainder", 0.
POS_CODES = {"CCONJ": 1, "PROPN": 2, "ADV": 3, "INTJ": 4}
ACT_CODES = {"backchannel": 1, "inform": 2, "suggest": 3}
# A symbol packs a word's POS, act, sentence start, noun- and verb-phrase start, and key word.
SYMBOL_SHAPE = (5, 4, 2, 2, 2, 2)
EDGE_SYMBOL = int(np.prod(SYMBOL_SHAPE))  # pads a phrase, so that each word centres a trigram
SYMBOL_COUNT = EDGE_SYMBOL + 1


def symbols(analysis: Analysis) -> list[int]:
    act, pos_code = 16 * ACT_CODES.get(analysis.act, 0), POS_CODES.get
    codes = [
        64 * pos_code(pos, 0) + act + 4 * np_start + 2 * vp_start + lexeme.key
        for (pos, np_start, vp_start), lexeme in zip(
            analysis.tags, analysis.phrase.lexemes, strict=True
        )
    ]
    codes[0] += 8 * analysis.phrase.opens_sentence
    return codes


def centred_trigrams(codes: Sequence[int]) -> IntArray:
    """Return (words, 3) symbols: each word between its neighbours."""
    padded = np.array([EDGE_SYMBOL, *codes, EDGE_SYMBOL])
    return np.ndarray((len(codes), 3), padded.dtype, padded, 0, padded.strides * 2)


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


@dataclass
class HmmPair:
    nod: Hmm
    not_nod: Hmm

    def __post_init__(self) -> None:
        # The forward pass over a trigram's first symbol and the backward pass over its last depend
        # on that symbol alone, so both are done here, as (SYMBOL_COUNT, 2 models, states) tables.
        pair = self.nod, self.not_nod
        self._forward = np.stack([(hmm.start * hmm.emission) @ hmm.transition for hmm in pair], 1)
        self._emission = np.stack([hmm.emission for hmm in pair], 1)
        self._backward = np.stack([hmm.emission @ hmm.transition.T for hmm in pair], 1)

    def log_ratio(self, trigrams: IntArray) -> FloatArray:
        """Map (n, 3) symbols to (n,) log-likelihood ratios; above 0, the paper says "nod"."""
        paths = self._forward.take(trigrams[:, 0], 0) * self._emission.take(trigrams[:, 1], 0)
        likelihood = np.vecdot(paths, self._backward.take(trigrams[:, 2], 0))  # cannot underflow
        ratio: FloatArray = np.log(likelihood[:, 0] / likelihood[:, 1])
        return ratio
