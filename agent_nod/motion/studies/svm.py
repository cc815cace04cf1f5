"""Linear support vector machines for thousands of training sets drawn from the same samples.

The paper's nested selection needs about ten million. They have few features, so Newton's method
solves each exactly in a few steps, and whole batches share each matrix product.
"""

import numpy as np

from agent_nod.arrays import BoolArray, FloatArray

COST = 1.0
MAX_STEPS = 30
BATCH = 256  # training sets at a time, to stay in the cache


def decisions(features: FloatArray, high: BoolArray, training: BoolArray) -> FloatArray:
    """Fit one SVM to each row of the (sets, n) mask `training`; return (sets, n) decision values.

    The objective is scikit-learn's `LinearSVC(class_weight="balanced")`: squared hinge loss, with
    the intercept as one more feature. Without that balance, leaving out a high sample would tilt
    the machine toward low, and chance would score below a half.
    """
    signs = np.where(high, 1.0, -1.0)
    signed = np.column_stack([features, np.ones(len(features))]) * signs[:, None]
    outer = (signed[:, :, None] * signed[:, None, :]).reshape(len(signed), -1)
    everyone = np.ones((1, len(high)), bool)
    start = _margins(signed, outer, _costs(high, everyone), everyone) < 1
    batches = np.split(training, range(BATCH, len(training), BATCH))
    margins = [_margins(signed, outer, _costs(high, batch), start) for batch in batches]
    return np.asarray(signs * np.concatenate(margins))


def _costs(high: BoolArray, training: BoolArray) -> FloatArray:
    total = training.sum(axis=1, keepdims=True)
    highs = (training & high).sum(axis=1, keepdims=True)
    return np.asarray(
        training * COST * total / np.where(high, highs, total - highs).clip(min=1) / 2
    )


def _margins(
    signed: FloatArray, outer: FloatArray, costs: FloatArray, start: BoolArray
) -> FloatArray:
    """Solve a ridge regression on the samples inside the margin, until those stay the same."""
    width = signed.shape[1]
    margins, inside = np.empty(costs.shape), start & (costs > 0)
    unsettled = np.arange(len(costs))
    for _ in range(MAX_STEPS):
        weights = costs[unsettled] * inside
        hessians = (weights @ outer).reshape(-1, width, width) + np.eye(width) / 2
        solutions = np.linalg.solve(hessians, (weights @ signed)[..., None])[..., 0]
        margins[unsettled] = latest = solutions @ signed.T
        now_inside = (latest < 1) & (costs[unsettled] > 0)
        changed = (now_inside != inside).any(axis=1)
        unsettled, inside = unsettled[changed], now_inside[changed]
        if not len(unsettled):
            break
    return margins
