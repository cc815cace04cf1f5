"""How alike two people's head motion is, and whether that grows (Xiao et al., IV and VI-B)."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import Struct
from scipy.stats import pearsonr

from agent_nod.arrays import BoolArray, FloatArray, IntArray
from agent_nod.motion.jobs import Workers
from agent_nod.motion.kinemes.events import Events
from agent_nod.motion.kinemes.mixture import Mixture
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

SMOOTHING = 1e-5  # added to posteriors
LOWEST = 0.05  # the share of divergences that is averaged
TRIM = 0.03
SHUFFLES = 100
MAX_EVENTS = 10_000  # a person; all pairs of two people's events are held at once


@dataclass(frozen=True)
class Comparison:
    lowest: float = LOWEST
    smoothing: float = SMOOTHING
    shuffles: int = SHUFFLES
    trim: float = TRIM
    seed: int = 0


class Controlled(Struct):
    """A figure beside the same figure for shuffled data."""

    value: float
    shuffled_mean: float
    shuffled_sd: float
    p_shuffled: float  # the share of shuffles at least as extreme, the true one counted


class Pair(Struct):
    first: str
    second: str
    divergence: float  # lower is more alike
    change: float  # log of the second half's divergence over the first's; lower is converging


class Correlation(Struct):
    rating: str
    people: int
    p: float  # two-tailed, by Student's t, as in the paper
    r: Controlled


class Similarity(Struct):
    pairs: list[Pair]
    change: Controlled  # the pairs' mean
    divergence: Controlled | None = None
    correlations: list[Correlation] = []


def compare_two(
    first: Events, second: Events, mixtures: Sequence[Mixture], how: Comparison, workers: Workers
) -> Similarity:
    """Compare one pair. With no other pair, the control shuffles each one's events in time."""
    for events in (first, second):
        if not len(events):
            raise InputError(f"{events.name} has no head motion of a second or more to compare")
        if not is_comparable(events):
            log.warning("%s does not move in both halves, so there is no change", events.name)
    rng = np.random.default_rng(how.seed)
    people = [first, second]
    for events in [first, second] * how.shuffles:
        people.append(replace(events, times=rng.permutation(events.times)))
    matches = np.arange(len(people)).reshape(-1, 2)
    divergence, change = _measure(people, matches, mixtures, how, workers).T
    pair = Pair(first.name, second.name, *map(_rounded, (divergence[0], change[0])))
    return Similarity([pair], _controlled(change, lower=True))


def compare_pairs(
    people: Sequence[Events],
    groups: IntArray,
    ratings: dict[str, FloatArray],
    mixtures: Sequence[Mixture],
    how: Comparison,
    workers: Workers,
) -> Similarity:
    """Compare person 0 with 1, 2 with 3 and so on, beside shuffles of who is with whom.

    `groups` is (pairs,), equal for the same two people. Each rating is (people,), NaN if missing.
    """
    rng, count = np.random.default_rng(how.seed), len(groups)
    # (1 + shuffles, pairs): whose second person each first person is given.
    partners = np.array([np.arange(count), *(strangers(groups, rng) for _ in range(how.shuffles))])
    matches = np.stack(np.broadcast_arrays(2 * np.arange(count), 2 * partners + 1), axis=-1)
    distinct, places = np.unique(matches.reshape(-1, 2), axis=0, return_inverse=True)
    measured = _measure(people, distinct, mixtures, how, workers)
    divergence, change = measured[places.ravel()].T.reshape(2, *partners.shape)
    pairs = [
        Pair(people[a].name, people[b].name, _rounded(divergence[0, i]), _rounded(change[0, i]))
        for i, (a, b) in enumerate(matches[0])
    ]
    correlations = []
    for name, rating in ratings.items():
        rounds = zip(change, rating[matches], strict=True)
        r, p, rated = np.array([correlate(*each, how.trim) for each in rounds]).T
        correlations.append(Correlation(name, int(rated[0]), _rounded(p[0]), _controlled(r)))
    means = [_controlled(figure.mean(axis=1), lower=True) for figure in (change, divergence)]
    return Similarity(pairs, means[0], means[1], correlations)


def is_comparable(events: Events) -> bool:
    return bool(0 < _in_second_half(events).sum() < len(events))


def strangers(groups: IntArray, rng: np.random.Generator) -> IntArray:
    """Return a permutation that maps no pair to itself nor, if that can be, to the same people."""
    order = np.lexsort((rng.random(len(groups)), rng.random(groups.max() + 1)[groups]))
    largest = np.bincount(groups).max()
    least_step = largest if 2 * largest <= len(groups) else 1
    step = rng.integers(least_step, len(groups) - least_step + 1)
    return np.asarray(np.roll(order, step)[np.argsort(order)])


def correlate(change: FloatArray, ratings: FloatArray, trim: float) -> tuple[float, float, int]:
    """Return r, p and n for (pairs,) changes and (pairs, 2) ratings, less the extreme changes."""
    kept = np.argsort(np.abs(change))[: len(change) - round(trim * len(change))]
    x, y = np.repeat(change[kept], 2), ratings[kept].ravel()
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if len(x) < 4 or not np.ptp(x) or not np.ptp(y):
        return np.nan, np.nan, len(x)
    r, p = pearsonr(x, y)
    return r, p, len(x)


def kl_factors(posteriors: FloatArray, smoothing: float) -> tuple[FloatArray, FloatArray]:
    """Return two arrays such that `left_a @ right_b.T` is every symmetric KL divergence.

    That is sum((p - q) (log p - log q)), multiplied out.
    """
    p = (posteriors + smoothing) / (1 + smoothing * posteriors.shape[1])
    own, one = (p * np.log(p)).sum(axis=1), np.ones(len(p))
    left, right = (p, np.log(p), own, one), (-np.log(p), -p, one, own)
    return np.column_stack(left), np.column_stack(right)


def lowest_mean(divergences: FloatArray, share: float) -> float:
    if not divergences.size:
        return np.nan
    count = max(1, round(share * divergences.size))
    lowest = np.partition(divergences, count - 1, axis=None)[:count]
    return max(float(lowest.mean(dtype=float)), 0.0)


def _in_second_half(events: Events) -> BoolArray:
    return np.asarray(events.times.mean(axis=1) >= np.mean(events.span))


def _measure(
    people: Sequence[Events],
    matches: IntArray,
    mixtures: Sequence[Mixture],
    how: Comparison,
    workers: Workers,
) -> FloatArray:
    """Return (matches, 2): the divergence and its change, over the ensemble."""
    if len(longest := max(people, key=len)) > MAX_EVENTS:
        raise InputError(f"{longest.name} has over {MAX_EVENTS} motion events; split the recording")
    if len(mixtures[0].weights) < 2:
        raise InputError("with one kineme all motion is alike; similarity needs two or more")
    work = partial(_divergences, people, matches, how)
    whole, early, late = np.array(list(workers.map(work, mixtures, "Comparing"))).T
    # Events deep inside one kineme diverge by nothing, and 0 / 0 is no change.
    ratio = (late + how.smoothing) / (early + how.smoothing)
    return np.column_stack([whole.mean(axis=1), np.log(ratio.mean(axis=1))])


def _divergences(
    people: Sequence[Events], matches: IntArray, how: Comparison, mixture: Mixture
) -> FloatArray:
    """Return (matches, 3): over the whole recording, its first half and its second."""
    lefts, rights, middles = [], [], []
    for events in people:
        late = _in_second_half(events)
        posteriors = mixture.posteriors(events.features[np.argsort(late, kind="stable")])
        left, right = kl_factors(posteriors, how.smoothing)
        lefts.append(left.astype(np.float32))
        rights.append(right.T.astype(np.float32))
        middles.append(int((~late).sum()))
    results = []
    for a, b in matches:
        every = lefts[a] @ rights[b]
        parts = (every, every[: middles[a], : middles[b]], every[middles[a] :, middles[b] :])
        results.append([lowest_mean(part, how.lowest) for part in parts])
    return np.array(results)


def _controlled(values: FloatArray, lower: bool = False) -> Controlled:
    """Set `values[0]` beside the rest. Extreme means low if `lower`, else far from 0."""
    extremity = -values if lower else np.abs(values)
    p = np.nan if np.isnan(values[0]) else np.mean(extremity >= extremity[0] - 1e-9)
    return Controlled(*map(_rounded, (values[0], values[1:].mean(), values[1:].std(), p)))


def _rounded(value: float | np.floating) -> float:
    return float(f"{value:.4g}")
