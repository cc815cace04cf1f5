"""Fits the paper's two HMMs, and chooses their size by cross-validation."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.model_selection import StratifiedKFold

from agent_nod.arrays import IntArray
from agent_nod.scoring.hmm import SYMBOL_COUNT, Hmm, HmmPair

log = logging.getLogger(__name__)

STATE_COUNTS = (2, 4, 6, 8, 12)
FOLDS = 10
SHARED_ITERATIONS, OWN_ITERATIONS = 25, 5
SMOOTHING = 0.1  # pseudo-observations of each symbol in each state
MOST_TRIGRAMS = 30_000  # of a class; more only take longer
MOST_TRIGRAMS_TO_CHOOSE = 4_000
_SHAPE = (SYMBOL_COUNT,) * 3

Labels = NDArray[np.bool_]


def majority(nodded: Sequence[bool]) -> list[bool]:
    """Label each word's centred trigram by its words' majority; the word itself breaks a tie."""
    votes = [nodded[max(i - 1, 0) : i + 2] for i in range(len(nodded))]
    return [own if len(v) < 3 else sum(v) >= 2 for v, own in zip(votes, nodded, strict=True)]


def random_hmm(trigrams: IntArray, states: int, rng: np.random.Generator) -> Hmm:
    counts = np.bincount(trigrams.ravel(), minlength=SYMBOL_COUNT) + SMOOTHING
    emission = counts[:, None] * rng.gamma(2, size=(SYMBOL_COUNT, states))
    rows = rng.dirichlet(np.full(states, 5), size=states + 1)
    return Hmm(rows[0], rows[1:], emission / emission.sum(axis=0))


def refine(hmm: Hmm, trigrams: IntArray, iterations: int) -> Hmm:
    """Run Baum-Welch on (n, 3) symbols, each distinct trigram once and all of them together.

    A test holds it equal to hmmlearn's, which takes them one at a time and far longer.
    """
    codes, counts = np.unique(np.ravel_multi_index(trigrams.T, _SHAPE), return_counts=True)
    symbols = np.array(np.unravel_index(codes, _SHAPE))  # (3, distinct)
    seen = csr_array(
        (np.ones(symbols.size), (symbols.ravel(), range(symbols.size))),
        (SYMBOL_COUNT, symbols.size),
    )
    for _ in range(iterations):
        first, second, third = hmm.emission[symbols]  # (distinct, states) each
        forward = [hmm.start * first]
        forward.append(forward[0] @ hmm.transition * second)
        forward.append(forward[1] @ hmm.transition * third)
        # Scaled by each trigram's count over its likelihood, so that products are expected counts.
        backward = [(counts / forward[2].sum(axis=1))[:, None]] * 3
        backward[1] = (third * backward[2]) @ hmm.transition.T
        backward[0] = (second * backward[1]) @ hmm.transition.T
        visits = [ahead * behind for ahead, behind in zip(forward, backward, strict=True)]
        steps = forward[0].T @ (second * backward[1]) + forward[1].T @ (third * backward[2])
        moves = np.vstack([visits[0].sum(axis=0), hmm.transition * steps]) + 1e-12
        moves /= moves.sum(axis=1, keepdims=True)
        emission = seen @ np.vstack(visits) + SMOOTHING
        hmm = Hmm(moves[0], moves[1:], emission / emission.sum(axis=0))
    return hmm


def fit_pair(
    trigrams: IntArray, nodded: Labels, states: int, seed: int, most: int = MOST_TRIGRAMS
) -> HmmPair:
    rng = np.random.default_rng(seed)
    samples = [rng.permutation(trigrams[nodded == label])[:most] for label in (True, False)]
    # Both start from one model of all speech. From separate random starts they would settle in
    # different optima, and their ratio would say more about that than about nodding.
    pooled = np.concatenate([sample[:MOST_TRIGRAMS_TO_CHOOSE] for sample in samples])
    shared = refine(random_hmm(pooled, states, rng), pooled, SHARED_ITERATIONS)
    return HmmPair(*(refine(shared, sample, OWN_ITERATIONS) for sample in samples))


def predict(pair: HmmPair, trigrams: IntArray) -> Labels:
    return np.array(pair.log_ratios(zip(*trigrams.T.tolist(), strict=True))) > 0


def balanced_measures(truth: Labels, predicted: Labels) -> dict[str, float]:
    """The paper's four measures, as if both classes were equally common."""
    recall, false_alarms = predicted[truth].mean(), predicted[~truth].mean()
    return {
        "accuracy": (recall + 1 - false_alarms) / 2,
        "precision": recall / max(recall + false_alarms, 1e-9),
        "recall": recall,
        "F": 2 * recall / (recall + false_alarms + 1),
    }


def cross_validate(trigrams: IntArray, nodded: Labels, states: int, seed: int) -> float:
    """Return the mean balanced F over ten folds."""
    scores = []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(
        trigrams, nodded
    ):
        pair = fit_pair(trigrams[train], nodded[train], states, seed, MOST_TRIGRAMS_TO_CHOOSE)
        scores.append(balanced_measures(nodded[test], predict(pair, trigrams[test]))["F"])
    return float(np.mean(scores))


def choose_states(trigrams: IntArray, nodded: Labels, seed: int) -> int:
    scores = {}
    for states in STATE_COUNTS:
        scores[states] = cross_validate(trigrams, nodded, states, seed)
        log.info("HMMs of %d states: balanced F %.3f over %d folds", states, scores[states], FOLDS)
    return max(scores, key=scores.__getitem__)
