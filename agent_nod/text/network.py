"""The one kind of text model: named features in, one hidden layer, a score for each label out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, load_arrays, save_arrays
from agent_nod.languages.lexeme import CACHED_WORDS, Features

REACH = 2  # a word's window holds this many neighbours on either side
WINDOW = 2 * REACH + 1

EDGE: Features = "edge"  # stands beyond either end of a phrase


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
        # max(x + bias, 0) is max(x, -bias) + bias, and that second bias can move to the output.
        self._floor, self._offset = -self.bias, self.bias @ self.output + self.output_bias

    @cached_property
    def rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def embed(self, features: Iterable[str]) -> FloatArray:
        """Sum the (hidden,) embeddings of those `features` that the network knows."""
        rows = [row for row in map(self.rows.get, features) if row is not None]
        total: FloatArray = np.add.reduce(self.embedding.take(rows, 0))
        return total

    def scores(self, embedded: FloatArray) -> FloatArray:
        """Map (..., hidden) sums of embeddings to (..., labels) logits."""
        logits: FloatArray = np.maximum(embedded, self._floor).dot(self.output)
        logits += self._offset
        return logits

    def save(self, path: Path) -> None:
        """Store the embedding as bytes, which makes the file a quarter of the size."""
        step = np.abs(self.embedding).max() / 127
        save_arrays(
            path,
            features=np.frombuffer("\n".join(self.features).encode(), np.uint8),
            labels=self.labels,
            embedding=np.round(self.embedding / step).astype(np.int8),
            step=np.float32(step),
            bias=np.float32(self.bias),
            output=np.float32(self.output),
            output_bias=np.float32(self.output_bias),
        )

    @classmethod
    def load(cls, path: Path) -> "Network":
        def build(
            features: FloatArray,
            labels: FloatArray,
            embedding: FloatArray,
            step: FloatArray,
            **layers: FloatArray,
        ) -> "Network":
            names = features.tobytes().decode().split("\n")
            return cls(names, labels.tolist(), embedding * step, **layers)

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
    """Runs a network over `windows` without building them.

    The first layer is a sum, so each word's share of every slot is computed once and remembered.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self._numbers: dict[str, int] = {}  # of features, whatever their slot
        numbers = [self._numbers.setdefault(f[1:], len(self._numbers)) for f in network.features]
        # Each feature's embedding at each slot, with zeros for a slot that it never had.
        self._table = np.zeros((len(self._numbers), WINDOW, len(network.bias)), np.float32)
        self._table[numbers, [int(f[0]) for f in network.features]] = network.embedding
        self._shares = lru_cache(CACHED_WORDS)(self._compute_shares)
        self._edge = self._compute_shares(EDGE) * REACH
        self._blank = bytes(len(self._edge))

    def scores(self, words: Sequence[Features], tags: Sequence[str] = ()) -> FloatArray:
        """Return (words, labels) logits. `tags` are one more feature for each word, if given."""
        parts = [self._edge, *map(self._shares, words), self._edge]
        if tags:
            parts += self._blank, *map(self._shares, tags), self._blank
        # A view in which [part, slot, word] is the share of the neighbour that stands at that slot.
        word, slot, unit = self._table.strides
        shape = 1 + bool(tags), WINDOW, len(words), self._table.shape[2]
        strides = (len(words) + 2 * REACH) * word, word + slot, word, unit
        view = np.ndarray(shape, np.float32, b"".join(parts), 0, strides)
        return self.network.scores(np.add.reduce(view, (0, 1)))

    def _compute_shares(self, features: Features) -> bytes:
        """A (WINDOW, hidden) array, as bytes, which join several times faster than arrays."""
        known = [n for n in map(self._numbers.get, features.split("\t")) if n is not None]
        shares: FloatArray = np.add.reduce(self._table.take(known, 0))
        return shares.tobytes()
