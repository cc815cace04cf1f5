"""The one kind of text model: named features in, one hidden layer, a score for each label out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, load_arrays, save_arrays
from agent_nod.text.lexicon import CACHED_WORDS, EDGE, Lexeme

REACH = 2  # a word's window holds this many neighbours on either side
WINDOW = 2 * REACH + 1


@dataclass
class Network:
    features: list[str]
    labels: list[str]
    embedding: FloatArray  # (features, hidden)
    bias: FloatArray  # (hidden,)
    output: FloatArray  # (hidden, labels)
    output_bias: FloatArray  # (labels,)
    rows: dict[str, int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.rows = {feature: row for row, feature in enumerate(self.features)}
        expected = (len(self.features), len(self.bias)), (len(self.bias), len(self.labels))
        if (self.embedding.shape, self.output.shape) != expected:
            raise ValueError("its arrays do not fit together")

    def embed(self, features: Iterable[str]) -> FloatArray:
        """Sum the (hidden,) embeddings of those `features` that the network knows."""
        rows = [row for row in map(self.rows.get, features) if row is not None]
        total: FloatArray = np.add.reduce(self.embedding.take(rows, axis=0))
        return total

    def scores(self, embedded: FloatArray) -> FloatArray:
        """Map (..., hidden) sums of embeddings to (..., labels) logits."""
        logits: FloatArray = np.maximum(embedded + self.bias, 0).dot(self.output) + self.output_bias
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


def window_features(features: Sequence[str], slot: int) -> list[str]:
    """Name what a word's features tell a window in which it stands at `slot`, 0 to WINDOW - 1."""
    distance = abs(slot - REACH)
    told = features if distance == 0 else features[: 5 if distance == 1 else 3]
    return [f"{slot}{feature}" for feature in told]


def windows(lexemes: Sequence[Lexeme]) -> list[list[str]]:
    """The features of each word's window, to train on."""
    padded = [*[EDGE] * REACH, *lexemes, *[EDGE] * REACH]
    return [
        [
            name
            for slot in range(WINDOW)
            for name in window_features(padded[i + slot].features, slot)
        ]
        for i in range(len(lexemes))
    ]


class WindowNetwork:
    """Runs a network over `windows` without building them.

    The first layer is a sum, so each word's share of every slot is computed once and remembered.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self._shares = lru_cache(CACHED_WORDS)(self._compute_shares)
        self._edge = [self._compute_shares(EDGE.features)] * REACH

    def scores(self, lexemes: Sequence[Lexeme]) -> FloatArray:
        """Return (words, labels) logits."""
        shares = np.array([*self._edge, *[self._shares(x.features) for x in lexemes], *self._edge])
        count = len(lexemes)
        # A view in which [word, slot] is the share of the neighbour that stands at that slot.
        word, slot, unit = shares.strides
        shape, strides = (count, *shares.shape[1:]), (word, word + slot, unit)
        view = np.ndarray(shape, shares.dtype, shares, 0, strides)
        return self.network.scores(np.add.reduce(view, axis=1))

    def _compute_shares(self, features: tuple[str, ...]) -> FloatArray:
        return np.array([self.network.embed(window_features(features, s)) for s in range(WINDOW)])
