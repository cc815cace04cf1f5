"""A small network of dense layers, with ReLU between them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, load_arrays, save_arrays


@dataclass
class Perceptron:
    layers: list[tuple[FloatArray, FloatArray]]  # weights (inputs, outputs) and bias (outputs,)

    def scores(self, inputs: FloatArray) -> FloatArray:
        """Map (rows, inputs) to (rows, labels) logits."""
        for depth, (weights, bias) in enumerate(self.layers):
            inputs = (np.maximum(inputs, 0, out=inputs) if depth else inputs).dot(weights)
            inputs += bias
        return inputs

    def save(self, path: Path) -> None:
        stacked = (np.vstack(layer).astype(np.float16) for layer in self.layers)
        save_arrays(path, **{f"layer{depth}": layer for depth, layer in enumerate(stacked)})

    @classmethod
    def load(cls, path: Path) -> "Perceptron":
        def build(**stored: FloatArray) -> "Perceptron":
            stacked = (stored[name].astype(np.float32) for name in sorted(stored))
            return cls([(layer[:-1], layer[-1]) for layer in stacked])

        return load_arrays(path, build)
