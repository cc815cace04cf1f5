"""Learns from CMUdict how English letters sound."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.files import read_text
from agent_nod.languages.english.pronunciation import (
    LETTER_INPUTS,
    SOUNDS,
    letter_features,
)
from agent_nod.languages.phones import encode
from agent_nod.perceptron import Perceptron
from agent_nod.training.audio.descent import Batch, fit_perceptron

HIDDEN = 192, 128
EPOCHS = 6
BATCH = 512

_LABELS = {sound: label for label, sound in enumerate(SOUNDS)}
Costs = Mapping[tuple[str, bytes], float]


def read_cmudict(path: Path) -> dict[str, bytes]:
    """Each word's first pronunciation. A letter's name is under the letter and a full stop."""
    rows = (line.partition("#")[0].partition(" ") for line in read_text(path).splitlines())
    return {w: encode(phones) for w, _, phones in rows if re.fullmatch(r"[a-z][a-z']*|[a-z]\.", w)}


def is_held_out(word: str) -> bool:
    """One word in twenty, chosen by its first letters so that its inflections go with it."""
    return zlib.crc32(word[:5].encode()) % 20 == 0


def fit_letters(dictionary: Mapping[str, bytes], seed: int) -> Perceptron:
    words = {w: phones for w, phones in dictionary.items() if "." not in w and not is_held_out(w)}
    # Words with a phone for each letter give the first idea of which letter makes which.
    pairs = [
        (letter, bytes([phone]))
        for word, phones in words.items()
        if len(word) == len(phones)
        for letter, phone in zip(word, phones, strict=True)
    ]
    for sample in list(words)[::10], list(words):
        costs = {pair: -math.log(count / len(pairs)) for pair, count in Counter(pairs).items()}
        paired = {word: sounds for word in sample if (sounds := _pair(word, words[word], costs))}
        pairs = [pair for item in paired.items() for pair in zip(*item, strict=True)]
    features = np.vstack([letter_features(word).astype(np.int16) for word in paired])
    labels = np.array([_LABELS[sound] for _, sound in pairs])

    def batches() -> Iterator[Batch]:
        random = np.random.default_rng(seed)
        order = np.concatenate([random.permutation(len(labels)) for _ in range(EPOCHS)])
        for first in range(0, len(order), BATCH):
            rows = order[first : first + BATCH]
            yield first / len(order), _one_hot(features[rows]), labels[rows]

    return fit_perceptron([LETTER_INPUTS, *HIDDEN, len(SOUNDS)], batches(), seed)


def _pair(word: str, phones: bytes, costs: Costs) -> list[bytes]:
    """Share out the phones among the letters in the cheapest way, if there is one."""
    best: dict[int, tuple[float, list[bytes]]] = {0: (0.0, [])}  # by the number of phones used
    for letter in word:
        before, best = best, {}
        for used, (cost, sounds) in before.items():
            for end in range(used, min(used + 2, len(phones)) + 1):
                if (sound := phones[used:end]) in _LABELS:
                    total = cost + costs.get((letter, sound), 15.0 if sound else 7.0)
                    if end not in best or total < best[end][0] - 1e-9:
                        best[end] = total, [*sounds, sound]
    return best[len(phones)][1] if len(phones) in best else []


def _one_hot(features: IntArray) -> FloatArray:
    inputs = np.zeros((len(features), LETTER_INPUTS), np.float32)
    np.put_along_axis(inputs, features, 1, axis=1)
    return inputs
