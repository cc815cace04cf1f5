from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.svm import LinearSVC

from agent_nod.motion.jobs import Workers
from agent_nod.motion.kinemes.events import find_events
from agent_nod.motion.kinemes.model import learn_kinemes
from agent_nod.motion.studies.classify import _cross_validate, classify, split_by_rating, vote
from agent_nod.motion.studies.similarity import (
    Comparison,
    compare_pairs,
    compare_two,
    correlate,
    kl_factors,
    strangers,
)
from agent_nod.motion.studies.svm import decisions
from agent_nod_bridge import InputError

HERE = Workers(jobs=1)
SMALL_GRID = {"sizes": [2, 3], "ensemble": 3, "top": 3, "workers": HERE}


def reference_svm(features, high):
    return LinearSVC(class_weight="balanced", tol=1e-10, max_iter=10_000).fit(features, high)


@pytest.mark.parametrize("separation", [0, 1, 5])
def test_the_batched_svm_is_scikit_learns(separation):
    rng = np.random.default_rng(0)
    high = np.arange(40) % 3 == 0
    features = rng.normal(size=(40, 12)) + separation * high[:, None]
    training = rng.random((20, 40)) < 0.8
    for ours, rows in zip(decisions(features, high, training), training, strict=True):
        theirs = reference_svm(features[rows], high[rows]).decision_function(features)
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_nested_validation_equals_the_plain_double_loop():
    rng = np.random.default_rng(0)
    high, folds = rng.random(30) < 0.5, np.arange(30) % 6
    features = rng.normal(size=(30, 3)) + high[:, None]

    def predict(rows, *left_out):
        training = ~np.isin(folds, left_out)
        return reference_svm(features[training], high[training]).predict(features[rows])

    outcome = _cross_validate(features, high, folds)
    for outer in range(6):
        tested, others = folds == outer, set(range(6)) - {outer}
        inner = [predict(folds == fold, fold, outer) == high[folds == fold] for fold in others]
        assert outcome.inner_accuracy[outer] == pytest.approx(np.mean(inner))
        assert outcome.training_accuracy[outer] == np.mean(predict(~tested, outer) == high[~tested])
        assert (outcome.predictions[tested] == predict(tested, outer)).all()


def test_only_the_best_models_vote():
    answers, merits = np.array([[True], [False], [False], [True]]), np.array([[1], [3], [2], [4]])
    assert [vote(answers, merits, n).item() for n in (1, 2, 3, 4)] == [True, True, False, True]


@given(st.lists(st.integers(1, 4), min_size=4, max_size=40))
def test_every_high_rating_is_above_every_low_one(ratings):
    values = np.array(ratings, float)
    low, middle, high = split_by_rating([str(row) for row in range(len(values))], values, 0)
    assert sorted([*low, *middle, *high]) == list(range(len(values)))
    assert values[low].max(initial=0) < values[high].min(initial=5)


@pytest.fixture(scope="module")
def rated(make):
    """64 people, who nod more and shake less the higher their rating."""
    ratings = np.random.default_rng(0).permutation(np.linspace(0, 10, 64))
    kinds = [["nod"] * round(rating) + ["shake"] * (10 - round(rating)) for rating in ratings]
    return [find_events(make.burst_track(each, seed)) for seed, each in enumerate(kinds)], ratings


def test_a_planted_link_to_ratings_is_found(rated):
    result = classify(*rated, np.arange(64) // 2, **SMALL_GRID)
    assert (result.low, result.middle, result.high) == (16, 32, 16)
    assert result.nested_vote.accuracy > 0.9 and result.nested_vote.p < 1e-4
    for row in result.by_size:
        assert min(row.best_on_training.accuracy, row.majority_vote.accuracy) > 0.9


def test_shuffled_ratings_score_at_chance(rated):
    people, ratings = rated
    shuffles = (np.random.default_rng(seed).permutation(ratings) for seed in range(1, 31))
    scores = [classify(people, r, np.arange(64) // 2, **SMALL_GRID).nested_vote for r in shuffles]
    assert np.mean([score.accuracy for score in scores]) == pytest.approx(0.5, abs=0.08)
    assert sum(score.p < 0.05 for score in scores) <= 4


def test_too_few_groups_are_refused(rated):
    with pytest.raises(InputError, match="3 or more pairs"):
        classify(*rated, np.arange(64) % 2, **SMALL_GRID)


def test_the_divergence_is_symmetric_kl():
    p, q = np.random.default_rng(0).dirichlet(np.ones(4), (2, 3))
    expected = [[entropy(a, b) + entropy(b, a) for b in q] for a in p]
    np.testing.assert_allclose(kl_factors(p, 0)[0] @ kl_factors(q, 0)[1].T, expected)


@given(st.lists(st.integers(1, 3), min_size=4, max_size=9), st.integers(0, 99))
def test_a_shuffle_never_reunites_a_pair(sessions, seed):
    groups = np.repeat(np.arange(len(sessions)), sessions)
    partners = strangers(groups, np.random.default_rng(seed))
    assert sorted(partners) == list(range(len(groups)))
    assert (groups[partners] != groups).all()


def test_the_most_extreme_change_is_trimmed():
    change = np.append(np.linspace(-1, 1, 33), -50)
    ratings = np.repeat(np.append(change[:-1], 1), 2).reshape(-1, 2)
    r, _, people = correlate(change, ratings, trim=0.03)
    assert (r, people) == (pytest.approx(1), 66)


@pytest.fixture(scope="module")
def pairs(make):
    """16 pairs. In every other one the second person takes up the first's motion halfway."""
    kinds, people = ["nod", "shake", "sweep", "bob"], []
    for pair in range(16):
        own, other = kinds[pair // 4], kinds[pair // 4 - 1 - pair % 4 // 2]
        second = [other] * 5 + [other if pair % 2 else own] * 5
        people += [make.burst_track([own] * 10, 2 * pair), make.burst_track(second, 2 * pair + 1)]
    events = [find_events(track) for track in people]
    return events, learn_kinemes(events, 4, 3, workers=HERE).mixtures


def test_an_entrained_pair_converges_and_an_independent_one_does_not(pairs):
    people, mixtures = pairs
    entrained, apart = (
        compare_two(people[i], people[i + 1], mixtures, Comparison(), HERE) for i in (0, 2)
    )
    assert entrained.change.value < -3 and entrained.change.p_shuffled < 0.05
    assert abs(apart.change.value) < 1
    assert entrained.pairs[0].divergence < apart.pairs[0].divergence / 10


def test_change_follows_ratings_in_true_pairs_and_not_in_shuffled_ones(pairs):
    people, mixtures = pairs
    ratings = {"blame": np.repeat(np.arange(16) % 2, 2).astype(float)}
    result = compare_pairs(people, np.arange(16), ratings, mixtures, Comparison(), HERE)
    (blame,) = result.correlations
    assert blame.r.value > 0.7 and blame.p < 0.001 and blame.r.p_shuffled < 0.05
    assert abs(blame.r.shuffled_mean) < 0.25


def test_someone_still_for_a_whole_half_has_a_divergence_but_no_change(pairs):
    people, mixtures = pairs
    result = compare_two(people[2], replace(people[3], span=(0, 500)), mixtures, Comparison(), HERE)
    assert result.pairs[0].divergence > 0 and np.isnan(result.change.value)
