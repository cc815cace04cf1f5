"""A small network of dense layers, with ReLU between them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, IntArray, load_arrays, save_arrays


@dataclass
class Perceptron:
    layers: list[tuple[FloatArray, FloatArray]]  # weights (inputs, outputs) and bias (outputs,)

    def scores(self, inputs: FloatArray) -> FloatArray:
        """Map (rows, inputs) to (rows, labels) logits."""
        return self._from_first(inputs.dot(self.layers[0][0]))

    def sparse_scores(self, ones: IntArray) -> FloatArray:
        """The same, for (rows, few) indices of the inputs that are 1 where all others are 0."""
        return self._from_first(np.add.reduce(self.layers[0][0].take(ones.T, 0)))

    def _from_first(self, sums: FloatArray) -> FloatArray:
        sums += self.layers[0][1]
        for weights, bias in self.layers[1:]:
            sums = np.maximum(sums, 0, out=sums).dot(weights)
            sums += bias
        return sums

    def save(self, path: Path) -> None:
        stacked = (np.vstack(layer).astype(np.float16) for layer in self.layers)
        save_arrays(path, **{f"layer{depth}": layer for depth, layer in enumerate(stacked)})

    @classmethod
    def load(cls, path: Path) -> "Perceptron":
        def build(**stored: FloatArray) -> "Perceptron":
            stacked = (stored[name].astype(np.float32) for name in sorted(stored))
            return cls([(layer[:-1], layer[-1]) for layer in stacked])

        return load_arrays(path, build)
