"""The hidden Markov model of a word: two states for each phone, then a gap.

A gap holds silence freely and any other sound at a cost, so it also takes laughs and extra words.
Scores and costs are natural logarithms of likelihood.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.audio.frames import CLASSES
from agent_nod.languages.phones import BROAD_CONSONANTS, BROAD_VOWELS, SYMBOLS, VOWELS

WORST_FRAME = 8.0  # the most that a frame can cost a phone
OTHER_SOUND = 1.0  # what a frame that is not silent costs a gap
DOUBT = 0.8  # and how much more, for each unit of the network's surprise at its own best guess
LOOSE_SOUND = 3.0  # the same, after a word that is known only by its spelling
UNMARKED_GAP = 12.0  # entering a gap where there is no punctuation
HALF_PHONE = 3.0  # passing over one state, as quick speech must
SKIPPED_WORD = 14.0
JUMP = 25.0  # from the start of a search to any gap
LIKELY, KIN = 0.5, 0.12  # for a letter: the weights of its usual phones, and of other ones
NEVER = 1e9

ARCS = 5  # into each state: from itself, from the three before it, and a jump

_BROAD = BROAD_VOWELS | BROAD_CONSONANTS
_WEAK = [f"{vowel}0" for vowel in VOWELS]
_NAMES = [*CLASSES, *_WEAK, *_BROAD, "loose gap", "loose unmarked gap"]
GAP, _LOOSE_GAP, _LOOSE_UNMARKED_GAP = 0, len(_NAMES) - 2, len(_NAMES) - 1
EMISSIONS = len(_NAMES)


def _pooling() -> tuple[FloatArray, FloatArray]:
    """How much each class counts for each emission, and each emission's least likelihood."""

    def among(phones: str) -> FloatArray:
        return np.isin(CLASSES, phones.split()).astype(float)

    pool = np.zeros((len(CLASSES), EMISSIONS))
    for column, name in enumerate(_NAMES[1:_LOOSE_GAP], 1):
        if name in _BROAD:
            kin = _BROAD["v" if name in BROAD_VOWELS else "any"]
            pool[:, column] = np.maximum(LIKELY * among(_BROAD[name]), KIN * among(kin))
        elif name in _WEAK:
            pool[:, column] = np.maximum(0.7 * among(name[:-1]), 0.2 * among("AH IH"))
        else:
            pool[:, column] = 0.15 * among(name)
            pool[column, column] = 1
    pool[0, [GAP, _LOOSE_GAP, _LOOSE_UNMARKED_GAP]] = 1, 1, 0.6
    least = np.full(EMISSIONS, np.exp(-WORST_FRAME))
    least[GAP], least[_LOOSE_GAP:] = 0, np.exp(-LOOSE_SOUND)
    return pool.astype(np.float32), least.astype(np.float32)


_POOL, _LEAST = _pooling()
_ONES = np.ones(len(CLASSES), np.float32)


def emissions(phones: FloatArray) -> FloatArray:
    """Map (frames, CLASSES) likelihoods to (frames, EMISSIONS) scores."""
    pooled = phones.dot(_POOL)
    pooled += _LEAST
    # The less sure the network is, the worse the right phone scores, and so must a gap.
    pooled[:, GAP] += math.exp(-OTHER_SOUND) * phones.dot(_ONES) ** -DOUBT
    return np.asarray(np.log(pooled, out=pooled))


def _halves(symbol: str) -> tuple[int, int]:
    first = _NAMES.index(symbol if symbol in _NAMES else symbol.rstrip("012"))
    return first, first + (first < len(CLASSES))


_HALVES = [bytes(_halves(symbol)) for symbol in SYMBOLS]


def is_broad(phones: bytes) -> bool:
    return bool(phones) and SYMBOLS[phones[0]].islower()


class WordModel(NamedTuple):
    emissions: bytes  # each state's column of scores
    costs: FloatArray  # (states, ARCS), of the arcs into each state


@lru_cache(256)
def _costs(phones: int, marked: bool) -> FloatArray:
    costs = np.full((2 * phones + 1, ARCS), NEVER, np.float32)
    costs[:, :3] = 0, 0, HALF_PHONE
    if phones:
        costs[0, 2:4] = 0, HALF_PHONE  # straight from the word before, past its gap
        costs[1, 3] = HALF_PHONE
        costs[-1, 1:3] += 0 if marked else UNMARKED_GAP
        costs[-1, 3:] = SKIPPED_WORD, JUMP  # a gap's third arc is from the gap before
    return costs


def word_model(phones: bytes, marked: bool) -> WordModel:
    """`marked` says that punctuation follows. A word with no phones is only a gap."""
    gap = (_LOOSE_GAP if marked else _LOOSE_UNMARKED_GAP) if is_broad(phones) else GAP
    columns = b"".join([*map(_HALVES.__getitem__, phones), bytes([gap])])
    return WordModel(columns, _costs(len(phones), marked))
