"""Fits a perceptron by Adam, on batches that are made as they are needed."""

import logging
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.perceptron import Perceptron
from agent_nod.training.fitting.adam import Adam

log = logging.getLogger(__name__)

LEARNING_RATE = 0.003
WEIGHT_DECAY = 0.03

Batch = tuple[float, FloatArray, IntArray]  # progress from 0 to 1, (rows, inputs), (rows,) labels


def fit_perceptron(sizes: Sequence[int], batches: Iterable[Batch], seed: int) -> Perceptron:
    random = np.random.default_rng(seed)
    layers: list[tuple[FloatArray, FloatArray]] = [
        (random.normal(0, rows**-0.5, (rows, n)).astype(np.float32), np.zeros(n, np.float32))
        for rows, n in pairwise(sizes)
    ]
    parameters = [array for layer in layers for array in layer]
    adam = Adam(parameters, LEARNING_RATE, WEIGHT_DECAY)
    loss = 0.0
    for step, (progress, inputs, labels) in enumerate(batches, 1):
        batch_loss, gradients = _gradients(layers, inputs, labels)
        adam.step(gradients, progress)
        loss += (batch_loss - loss) / min(step, 200)
        if step % 2000 == 0:
            log.info("%.0f%% done, loss %.3f", 100 * progress, loss)
    return Perceptron(layers)


def _gradients(
    layers: list[tuple[FloatArray, FloatArray]], inputs: FloatArray, labels: IntArray
) -> tuple[float, list[FloatArray]]:
    """The mean cross-entropy, and its gradient for each layer's weights and bias."""
    seen = [inputs]
    for weights, bias in layers[:-1]:
        seen.append(np.maximum(seen[-1] @ weights + bias, 0))
    scores = seen[-1] @ layers[-1][0] + layers[-1][1]
    error = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -25))
    error /= error.sum(1, keepdims=True)
    truth = np.arange(len(labels)), labels
    loss = -float(np.log(error[truth]).mean())
    error[truth] -= 1
    error /= len(labels)
    gradients: list[FloatArray] = []
    for depth in reversed(range(len(layers))):
        gradients[:0] = seen[depth].T @ error, error.sum(0)
        if depth:
            error = (error @ layers[depth][0].T) * (seen[depth] > 0)
    return loss, gradients
