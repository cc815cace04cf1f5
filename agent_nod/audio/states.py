"""The hidden Markov model of a word: two states for each phone, then two for a gap.

A gap's first state is a pause. Its second holds any sound at a cost, such as a laugh or words that
are not in the text. Scores and costs are natural logarithms of likelihood.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.audio.frames import CLASSES
from agent_nod.languages.phones import BROAD_CONSONANTS, BROAD_VOWELS, CONSONANTS, SYMBOLS, VOWELS

WORST_FRAME = 7.0  # the most that a frame can cost a phone
HALF_PHONE = 3.0  # passing over one state, as quick speech must
UNMARKED_PAUSE = 6.0  # pausing where there is no punctuation
SOUND_IN_PAUSE = 4.5  # for each frame that is not silent
OTHER_SOUND_BEGINS = 8.0
OTHER_SOUND = 1.3  # for each frame that is not silent
DOUBT = 0.7  # and how much more, for each unit of the network's surprise at its own best guess
SKIPPED_WORD = 14.0
JUMP = 40.0  # from the start of a search to any gap
NEVER = 1e9
LIKELY, KIN = 0.5, 0.08  # for a letter: the weights of its usual phones, and of others
ANY = 0.16  # of every phone, within a number, which may so stretch to any length

GAP_STATES = 2
ARCS = 5  # into each state: from itself and the four before it, but see `Search` for a gap's

_BROAD = BROAD_VOWELS | BROAD_CONSONANTS
_WEAK = [f"{vowel}0" for vowel in VOWELS]
_NAMES = [*CLASSES, *_WEAK, *_BROAD, "pause", "unlikely pause"]
GAP, _PAUSE, _UNLIKELY_PAUSE = 0, len(_NAMES) - 2, len(_NAMES) - 1
EMISSIONS = len(_NAMES)


def _pooling() -> tuple[FloatArray, FloatArray]:
    """How much each class counts for each emission, and each emission's least likelihood."""

    def among(phones: str) -> FloatArray:
        wanted = phones.split()
        return np.array([name in wanted for name in CLASSES], float)

    pool = np.zeros((len(CLASSES), EMISSIONS))
    for column, name in enumerate(_NAMES[1:_PAUSE], 1):
        if name == "any":
            pool[:, column] = ANY * among(_BROAD[name])
        elif name in _BROAD:
            kin = " ".join(VOWELS if name in BROAD_VOWELS else CONSONANTS)
            pool[:, column] = np.maximum(LIKELY * among(_BROAD[name]), KIN * among(kin))
        elif name in _WEAK:
            pool[:, column] = np.maximum(0.7 * among(name[:-1]), 0.2 * among("AH IH"))
        else:
            pool[:, column] = 0.15 * among(name)
            pool[column, column] = 1
    pool[0, [GAP, _PAUSE, _UNLIKELY_PAUSE]] = 1, 1, 0.6
    least = np.full(EMISSIONS, np.exp(-WORST_FRAME))
    least[GAP], least[_PAUSE:] = 0, np.exp(-SOUND_IN_PAUSE)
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
    costs = np.full((2 * phones + GAP_STATES, ARCS), NEVER, np.float32)
    costs[:, :3] = 0, 0, HALF_PHONE
    pause = 0 if marked else UNMARKED_PAUSE
    costs[-2] = 0, pause, pause + HALF_PHONE, SKIPPED_WORD, SKIPPED_WORD
    costs[-1] = 0, OTHER_SOUND_BEGINS, pause + OTHER_SOUND_BEGINS, JUMP, JUMP
    if phones:
        costs[0, 2:] = 0, 0, HALF_PHONE  # straight from the word before, past its gap
        costs[1, 3:] = HALF_PHONE
    else:
        costs[0, 1:] = 0
    return costs


def word_model(phones: bytes, marked: bool) -> WordModel:
    """`marked` says that punctuation follows. A word with no phones is only a gap."""
    gap = [_PAUSE, GAP]
    if is_broad(phones):  # letters fit speech so loosely that a gap would take it all
        gap = [_PAUSE if marked else _UNLIKELY_PAUSE] * GAP_STATES
    columns = b"".join([*map(_HALVES.__getitem__, phones), bytes(gap)])
    return WordModel(columns, _costs(len(phones), marked))


def opening_model(first: WordModel) -> WordModel:
    """The gap before a search's first word, which takes other sounds if that word's own does."""
    columns = [_PAUSE, GAP if first.emissions[-1] == GAP else _PAUSE]
    return WordModel(bytes(columns), _costs(0, True))
