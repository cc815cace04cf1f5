"""The one kind of text model: named features in, one hidden layer, a score for each label out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from agent_nod.arrays import FloatArray, load_arrays, packed, save_arrays, unpacked
from agent_nod.cache import cached
from agent_nod.languages.lexeme import Features

REACH = 2  # a word's window holds this many neighbours on either side
WINDOW = 2 * REACH + 1

EDGE: Features = "edge"  # stands beyond either end of a phrase
_FLOAT = np.dtype(np.float32)
_ZERO = np.zeros((), _FLOAT)  # NumPy takes a microsecond to convert a plain 0


@dataclass
class Network:
    features: list[str]
    labels: list[str]
    embedding: FloatArray  # (features, hidden)
    bias: FloatArray  # (hidden,)
    output: FloatArray  # (hidden, labels)
    output_bias: FloatArray  # (labels,)

    def __post_init__(self) -> None:
        expected = (len(self.features), len(self.bias)), (len(self.bias), len(self.labels))
        if (self.embedding.shape, self.output.shape) != expected:
            raise ValueError("its arrays do not fit together")

    def scores(self, features: Iterable[str]) -> FloatArray:
        """Return (labels,) logits. A feature that the network does not know counts for nothing."""
        known = [row for row in map(self._rows.get, features) if row is not None]
        hidden = np.add.reduce(self.embedding.take(known, 0)) + self.bias
        logits: FloatArray = np.maximum(hidden, _ZERO).dot(self.output) + self.output_bias
        return logits

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def save(self, path: Path) -> None:
        save_arrays(
            path,
            **packed(self.features, self.embedding),
            labels=self.labels,
            bias=np.float32(self.bias),
            output=np.float32(self.output),
            output_bias=np.float32(self.output_bias),
        )

    @classmethod
    def load(cls, path: Path) -> "Network":
        def build(labels: FloatArray, **stored: Any) -> "Network":
            features, embedding, layers = unpacked(**stored)
            return cls(features, labels.tolist(), embedding, **layers)

        return load_arrays(path, build)


def window_features(features: Features, slot: int) -> list[str]:
    """Name what a word's features tell a window in which it stands at `slot`, 0 to WINDOW - 1."""
    distance = abs(slot - REACH)
    told = features.split("\t")[: (None, 5, 3)[distance]]
    return [f"{slot}{feature}" for feature in told]


def windows(words: Sequence[Features]) -> list[list[str]]:
    """The features of each word's window, to train on."""
    padded = [*[EDGE] * REACH, *words, *[EDGE] * REACH]
    return [
        [name for slot in range(WINDOW) for name in window_features(padded[i + slot], slot)]
        for i in range(len(words))
    ]


class WindowNetwork:
    """Runs several networks over `windows` in one pass, and without building the windows.

    The first layer is a sum, so each word's share of every slot is computed once and remembered.
    """

    def __init__(self, *networks: Network) -> None:
        self._numbers = {"": 0}  # of features, whatever their slot; the first is the bias
        number = self._numbers.setdefault
        numbered = [[number(f[1:], len(self._numbers)) for f in each.features] for each in networks]
        # One more unit is always 1, and carries the output's bias.
        bias = np.concatenate([*(each.bias for each in networks), [1]])
        self._output = np.zeros((len(bias), sum(len(each.labels) for each in networks)), np.float32)
        self._output[-1] = np.concatenate([each.output_bias for each in networks])
        # Each feature's embedding at each slot, with zeros for a slot that it never had.
        self._table = np.zeros((len(self._numbers), WINDOW, len(bias)), np.float32)
        self._table[0, REACH] = bias
        units = labels = slice(0, 0)
        for network, rows in zip(networks, numbered, strict=True):
            units = slice(units.stop, units.stop + len(network.bias))
            labels = slice(labels.stop, labels.stop + len(network.labels))
            self._table[rows, [int(f[0]) for f in network.features], units] = network.embedding
            self._output[units, labels] = network.output
        word, slot, unit = self._table.strides
        self._strides = word + slot, word, unit
        self._shares = cached(self._compute_shares)
        self._edge = self._compute_shares(EDGE) * REACH

    def scores(self, words: Sequence[Features]) -> FloatArray:
        """Return (words, labels) logits, with the networks' labels one after another."""
        shares = b"".join([self._edge, *map(self._shares, words), self._edge])
        # A view in which [slot, word] is the share of the neighbour that stands at that slot.
        view = np.ndarray((WINDOW, len(words), len(self._output)), _FLOAT, shares, 0, self._strides)
        logits: FloatArray = np.maximum(np.add.reduce(view), _ZERO).dot(self._output)
        return logits

    def _compute_shares(self, features: Features) -> bytes:
        """A (WINDOW, hidden) array, as bytes, which join several times faster than arrays."""
        known = [0, *filter(None, map(self._numbers.get, features.split("\t")))]
        shares: FloatArray = np.add.reduce(self._table.take(known, 0))
        return shares.tobytes()
