"""Reads a sentence as a whole: filters over five words, the most that each finds, and two layers.

One network has two sets of labels: the agent's stance, and the kind of the partner's remark.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agent_nod.arrays import FloatArray, load_arrays, packed, save_arrays, unpacked
from agent_nod.cache import cached
from agent_nod.languages.lexeme import Lexeme

STANCES = "yes", "okay", "no", "reserved", "sombre", "courtesy", "plain"
REMARKS = "statement", "question", "distress"
REACH = 2  # a filter sees this many neighbours on either side
WINDOW = 2 * REACH + 1

# A bare "no" is as often an answer as a negation, and then reaches over nothing.
NEGATIONS = frozenset("not never none nothing nobody nowhere neither nor".split())
_CONDITIONS = frozenset("if unless whether".split())
EDGE, UNKNOWN, NUMBER = "<edge>", "<unknown>", "<number>"

# A word's norm, its mark, and its setting: negated, in a condition, or in a title.
Place = tuple[str, str, str]


def places_of(lexemes: Sequence[Lexeme]) -> list[Place]:
    """A negation or a condition reaches to the end of its clause, further than any filter sees."""
    places: list[Place] = []
    scope = ""
    for lexeme in lexemes:
        norm, mark = lexeme.norm, lexeme.mark
        places.append((norm, mark, "title" if lexeme.capital and places else scope))
        if mark or norm == "but":
            scope = ""
        elif not scope:
            scope = scope_after(norm)
    return places


@cached
def scope_after(norm: str) -> str:
    return "if" if norm in _CONDITIONS else "not" * (not NEGATIONS.isdisjoint(norm.split()))


def features_of(place: Place) -> list[str]:
    """Always four: the halves of "can not", the mark and the setting, each perhaps empty."""
    norm, mark, setting = place
    first, _, second = (NUMBER if norm[:1].isdigit() else norm).partition(" ")
    return [first, second.partition(" ")[0], mark and f"<{mark}>", setting and f"<{setting}>"]


@dataclass
class Classifier:
    features: list[str]
    embedding: FloatArray  # (features, size)
    layers: list[FloatArray]  # the filters, a hidden layer and the output; each last row is a bias

    def __post_init__(self) -> None:
        self._rows = {feature: row for row, feature in enumerate(self.features)}
        self._vector = cached(self._embed)
        self._edge = self._embed((EDGE, "", "")) * REACH
        # max(x + bias, 0) is max(x, -bias) + bias, and that second bias can move to the next layer.
        self._weights, self._floors = [layer[:-1].copy() for layer in self.layers], []
        self._offset = self.layers[0][-1]
        for layer in self.layers[1:]:
            self._floors.append(-self._offset)
            self._offset = self._offset @ layer[:-1] + layer[-1]

    def knows(self, norm: str) -> bool:
        return features_of((norm, "", ""))[0] in self._rows

    def stances(self, lexemes: Sequence[Lexeme]) -> list[float]:
        """The probability of each of STANCES."""
        return _softmax(self._logits(lexemes)[: len(STANCES)])

    def remarks(self, lexemes: Sequence[Lexeme]) -> list[float]:
        """The probability of each of REMARKS."""
        return _softmax(self._logits(lexemes)[len(STANCES) :])

    def _logits(self, lexemes: Sequence[Lexeme]) -> list[float]:
        vectors = b"".join([self._edge, *map(self._vector, places_of(lexemes)), self._edge])
        filters, hidden, output = self._weights
        # Each row is a word's window, and overlaps the next.
        shape = len(lexemes), len(filters)
        windows = np.ndarray(shape, np.float32, vectors, 0, self.embedding.strides)
        found = np.maximum(np.maximum.reduce(windows.dot(filters)), self._floors[0])
        found = np.maximum(found.dot(hidden), self._floors[1])
        logits: list[float] = (found.dot(output) + self._offset).tolist()
        return logits

    def _embed(self, place: Place) -> bytes:
        """As bytes, which join several times faster than arrays."""
        unknown = self._rows[UNKNOWN]
        word, *others = features_of(place)
        rest = [self._rows.get(name, unknown) for name in others if name]
        vector: FloatArray = self.embedding[self._rows.get(word, unknown)]
        for row in rest:
            vector = vector + self.embedding[row]
        return vector.tobytes()

    def save(self, path: Path) -> None:
        layers = {f"layer{depth}": np.float16(layer) for depth, layer in enumerate(self.layers)}
        save_arrays(path, **packed(self.features, self.embedding), **layers)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        def build(**stored: Any) -> "Classifier":
            features, embedding, layers = unpacked(**stored)
            return cls(features, embedding, [layers[n].astype(np.float32) for n in sorted(layers)])

        return load_arrays(path, build)


def _softmax(logits: list[float]) -> list[float]:
    odds = list(map(math.exp, logits))
    total = sum(odds)
    return [each / total for each in odds]
