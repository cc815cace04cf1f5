"""Gradient descent by Adam, for the networks that scikit-learn cannot fit."""

from collections.abc import Sequence

import numpy as np

from agent_nod.arrays import FloatArray


class Adam:
    """Changes `parameters` in place. The rate rises over the first steps, then falls to nothing."""

    def __init__(self, parameters: Sequence[FloatArray], rate: float, decay: float) -> None:
        self._parameters, self._rate, self._decay = parameters, rate, decay
        self._moments = [(np.zeros_like(array), np.zeros_like(array)) for array in parameters]
        self._steps = 0

    def step(self, gradients: Sequence[FloatArray], progress: float) -> None:
        """`progress` runs from 0 to 1."""
        self._steps += 1
        rate = self._rate * min(self._steps / 200, 1 - progress)
        for array, gradient, (mean, square) in zip(
            self._parameters, gradients, self._moments, strict=True
        ):
            gradient += 1e-12  # else an idle unit's moments decay to slow, subnormal floats
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-7) + self._decay * array)
