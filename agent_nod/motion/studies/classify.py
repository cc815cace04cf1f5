"""Telling high ratings from low ones by head motion (Xiao et al., VI-A)."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array
from scipy.stats import binomtest

from agent_nod.arrays import BoolArray, FloatArray, IntArray
from agent_nod.motion.jobs import Workers
from agent_nod.motion.kinemes.events import Events
from agent_nod.motion.kinemes.mixture import fit_mixture
from agent_nod.motion.kinemes.model import ENSEMBLE, EVENTS_A_KINEME, pool, stack
from agent_nod.motion.studies.svm import decisions
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

SIZES = range(3, 26)
TOP_SHARE = 199 / 1150
LEAST_GROUPS = 3  # a class needs one to test, one to choose models by, and one to train on
MAX_FOLDS = 256  # nested selection grows with their square; beyond this, groups share folds


class Score(Struct):
    accuracy: float
    p: float  # one-tailed binomial, against always naming the larger class


class SizeScores(Struct):
    kinemes: int
    best_on_training: Score
    majority_vote: Score


class Classification(Struct):
    low: int  # recordings
    high: int
    middle: int
    folds: int
    models: int
    voters: int
    nested_vote: Score
    by_size: list[SizeScores]


@dataclass(frozen=True)
class _Experiment:
    """What each model needs. The people are those rated low or high, then the middle half."""

    training: FloatArray  # (events, features) of the middle half
    features: FloatArray  # (events, features) of everyone
    shares: csr_array  # (people, events) sums posteriors into histograms
    high: BoolArray  # (samples,)
    folds: IntArray  # (samples,) from 0


@dataclass(frozen=True)
class _Outcome:
    """How one model did with each fold held out."""

    predictions: BoolArray  # (samples,)
    training_accuracy: FloatArray  # (folds,)
    inner_accuracy: FloatArray  # (folds,) cross-validated among the other folds


def classify(
    people: Sequence[Events],
    ratings: FloatArray,
    groups: IntArray,
    sizes: Sequence[int] = SIZES,
    ensemble: int = ENSEMBLE,
    top: int | None = None,
    seed: int = 0,
    workers: Workers | None = None,
) -> Classification:
    """Learn kinemes on the middle half by `ratings`, and classify the rest, a group at a time."""
    low, middle, high = split_by_rating([events.name for events in people], ratings, seed)
    fewest = min(len(set(groups[part])) for part in (low, high))
    if fewest < LEAST_GROUPS:
        raise InputError(
            f"the lowest and the highest quarter of the ratings must differ and each come from "
            f"{LEAST_GROUPS} or more pairs or people to hold out, but one has {fewest}; "
            "check that each person has a name of their own"
        )
    tested = np.concatenate([low, high])
    features = pool([people[row] for row in middle])
    usable = [size for size in sizes if size * EVENTS_A_KINEME <= len(features)]
    if not usable:
        raise InputError(f"the middle half has {len(features)} motion events: too few for kinemes")
    if len(usable) < len(sizes):
        log.warning(
            "only %d events in the middle half: up to %d kinemes", len(features), max(usable)
        )
    truth = np.arange(len(tested)) >= len(low)
    folds = np.unique(groups[tested], return_inverse=True)[1] % MAX_FOLDS
    everyone = [people[row] for row in (*tested, *middle)]
    experiment = _Experiment(features, *stack(everyone), truth, folds)
    grid = [(size, seed * ensemble + member) for size in usable for member in range(ensemble)]
    outcomes = list((workers or Workers()).map(partial(_try_model, experiment), grid, "Fitting"))

    # (models, samples): each model's answer, and its merits without that sample's fold.
    answers = np.array([outcome.predictions for outcome in outcomes])
    training = np.array([outcome.training_accuracy[folds] for outcome in outcomes])
    inner = np.array([outcome.inner_accuracy[folds] for outcome in outcomes])
    by_size = [
        SizeScores(
            size,
            _score(vote(answers[models], training[models], 1), truth),
            _score(vote(answers[models], training[models], ensemble), truth),
        )
        for size, models in zip(usable, np.arange(len(grid)).reshape(-1, ensemble), strict=True)
    ]
    # By default the paper's share of the grid votes: 199 of its 1,150.
    voters = min(top or max(1, round(TOP_SHARE * len(grid))), len(grid))
    nested = _score(vote(answers, inner, voters), truth)
    fold_count = int(folds.max()) + 1
    return Classification(
        len(low), len(high), len(middle), fold_count, len(grid), voters, nested, by_size
    )


def split_by_rating(names: Sequence[str], ratings: FloatArray, seed: int) -> list[IntArray]:
    """Return the rows of the lowest quarter, the middle half and the highest quarter.

    Lots are drawn among equal ratings, but a rating that reaches both quarters is in neither.
    """
    lots = np.random.default_rng(seed).permutation(len(names))[np.argsort(np.argsort(names))]
    order, quarter = np.lexsort((lots, ratings)), round(len(names) / 4)
    low, high = order[:quarter], order[len(order) - quarter :]
    shared = np.intersect1d(ratings[low], ratings[high])
    low, high = (part[~np.isin(ratings[part], shared)] for part in (low, high))
    return [low, order[len(low) : len(order) - len(high)], high]


def vote(answers: BoolArray, merits: FloatArray, voters: int) -> BoolArray:
    """For each sample, the majority of its best `voters` models; the very best breaks a tie."""
    ranked = np.take_along_axis(answers, np.argsort(-merits, axis=0, kind="stable"), axis=0)
    return np.asarray(2 * ranked[:voters].sum(axis=0) + ranked[0] > voters + 0.5)


def _try_model(experiment: _Experiment, size_and_seed: tuple[int, int]) -> _Outcome:
    mixture = fit_mixture(experiment.training, *size_and_seed)
    histograms = experiment.shares @ mixture.posteriors(experiment.features)
    tested, middle = np.split(histograms, [len(experiment.high)])
    # Scaled by the middle half alone, so that nothing is learnt from those under test.
    spread = np.sqrt(middle.var(axis=0) + 0.1 * middle.var(axis=0).mean() + 1e-12)
    return _cross_validate(
        (tested - middle.mean(axis=0)) / spread, experiment.high, experiment.folds
    )


def _cross_validate(features: FloatArray, high: BoolArray, folds: IntArray) -> _Outcome:
    """Leave out each fold, and each two: a fit without two serves each as the other's inner."""
    members = folds == np.arange(folds.max() + 1)[:, None]  # (folds, samples)
    first, second = np.triu_indices(len(members))
    right = (decisions(features, high, ~(members[first] | members[second])) > 0) == high
    fit_without = np.zeros((len(members),) * 2, int)
    fit_without[first, second] = fit_without[second, first] = np.arange(len(first))
    # (folds, samples): was the sample right with its own fold and that row's left out?
    unseen = right[fit_without[:, folds], np.arange(len(folds))]
    return _Outcome(
        predictions=unseen[folds, np.arange(len(folds))] == high,
        training_accuracy=np.mean(right[fit_without.diagonal()], axis=1, where=~members),
        inner_accuracy=np.mean(unseen, axis=1, where=~members),
    )


def _score(predictions: BoolArray, truth: BoolArray) -> Score:
    right, chance = int((predictions == truth).sum()), max(truth.mean(), 1 - truth.mean())
    p = binomtest(right, len(truth), chance, alternative="greater").pvalue
    return Score(round(right / len(truth), 4), float(f"{p:.3g}"))
