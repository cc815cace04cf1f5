"""Gaussian mixtures with diagonal covariances (Xiao et al., III-E).

The paper's grid needs 1,150 of them. Working on the sufficient statistics (1, x, x²) makes each
half of an EM step one matrix product, which scikit-learn's mixture does not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import kmeans_plusplus

from agent_nod.arrays import FloatArray

LEAST_VARIANCE = 1e-4  # radians², so that identical events do not make a spike
TOLERANCE = 1e-3  # in the mean log-likelihood
MAX_ITERATIONS = 100
K_MEANS_SAMPLE = 2000
K_MEANS_ITERATIONS = 10


@dataclass(frozen=True)
class Mixture:
    weights: FloatArray  # (kinemes,) largest first
    means: FloatArray  # (kinemes, features)
    variances: FloatArray  # (kinemes, features)

    def posteriors(self, features: FloatArray) -> FloatArray:
        """Return (n, kinemes) probabilities for (n, features) events."""
        return _expect(self, _statistics(features))[0].T

    def log_likelihood(self, features: FloatArray) -> float:
        """The mean over (n, features) events."""
        return _expect(self, _statistics(features))[1]


def fit_mixture(features: FloatArray, size: int, seed: int) -> Mixture:
    """Fit `size` components to (n, features) events by EM, starting from seeded K-means."""
    centre = features.mean(axis=0)  # centred values keep their precision as float32
    sample = np.random.default_rng(seed).choice(features, min(len(features), K_MEANS_SAMPLE), False)
    sample = sample - centre
    mixture = _maximise(_k_means(sample, size, seed), _statistics(sample))
    statistics, previous = _statistics((features - centre).astype(np.float32)), -np.inf
    for _ in range(MAX_ITERATIONS):
        memberships, likelihood = _expect(mixture, statistics)
        mixture = _maximise(memberships, statistics)
        if likelihood - previous < TOLERANCE:
            break
        previous = likelihood
    order = np.argsort(-mixture.weights, kind="stable")
    return Mixture(mixture.weights[order], mixture.means[order] + centre, mixture.variances[order])


def _statistics(features: NDArray[np.floating]) -> FloatArray:
    return np.hstack([np.ones_like(features[:, :1]), features, features**2])


def _k_means(features: FloatArray, size: int, seed: int) -> FloatArray:
    """Return (size, n) hard memberships."""
    centres, _ = kmeans_plusplus(features, size, random_state=seed)
    for _ in range(K_MEANS_ITERATIONS):
        nearest = (features @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        members = np.eye(size)[:, nearest]
        centres = (members @ features + 1e-9 * centres) / (members.sum(axis=1)[:, None] + 1e-9)
    return members


def _expect(mixture: Mixture, statistics: FloatArray) -> tuple[FloatArray, float]:
    """Return (kinemes, n) memberships and the mean log-likelihood."""
    precision = 1 / mixture.variances
    terms = mixture.means**2 * precision + np.log(2 * np.pi * mixture.variances)
    constant = np.log(mixture.weights) - terms.sum(axis=1) / 2
    factors = np.column_stack([constant, mixture.means * precision, -precision / 2])
    joint = factors.astype(statistics.dtype) @ statistics.T
    peak = joint.max(axis=0)
    joint -= peak
    np.exp(joint.clip(min=-50, out=joint), out=joint)  # denormal numbers are very slow
    total = joint.sum(axis=0)
    joint /= total
    return joint, float(np.sum(peak + np.log(total), dtype=float)) / max(len(total), 1)


def _maximise(memberships: FloatArray, statistics: FloatArray) -> Mixture:
    sums = (memberships @ statistics).astype(float)
    counts = sums[:, 0] + 1e-9
    means, squares = np.split(sums[:, 1:] / counts[:, None], 2, axis=1)
    return Mixture(counts / counts.sum(), means, (squares - means**2).clip(min=0) + LEAST_VARIANCE)
