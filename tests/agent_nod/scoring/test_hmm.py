import json
import shutil

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from agent_nod import NodPlanner
from agent_nod.scoring.hmm import SYMBOL_COUNT
from agent_nod.text.analysis import SHIPPED
from agent_nod.training.fitting import hmms
from agent_nod_bridge import InputError


def in_hmmlearn(hmm, **options):
    model = CategoricalHMM(len(hmm.start), n_features=SYMBOL_COUNT, init_params="", **options)
    model.startprob_, model.transmat_ = hmm.start, hmm.transition
    model.emissionprob_ = hmm.emission.T
    return model


def test_trigram_scores_equal_hmmlearns(planner):
    pair = planner.model.hmms
    trigrams = np.random.default_rng(0).integers(SYMBOL_COUNT, size=(200, 3))
    nod, not_nod = in_hmmlearn(pair.nod), in_hmmlearn(pair.not_nod)
    expected = [nod.score(t[:, None]) - not_nod.score(t[:, None]) for t in trigrams]
    assert pair.log_ratios(map(tuple, trigrams)) == pytest.approx(expected)


def test_fitting_equals_hmmlearns():
    rng = np.random.default_rng(1)
    trigrams = rng.integers(6, size=(300, 3))
    start = hmms.random_hmm(trigrams, 3, rng)
    plain = in_hmmlearn(start, n_iter=4, tol=-np.inf, emissionprob_prior=1 + hmms.SMOOTHING)
    plain.fit(trigrams.reshape(-1, 1), [3] * len(trigrams))
    ours = hmms.refine(start, trigrams, 4)
    assert ours.start == pytest.approx(plain.startprob_)
    assert ours.transition == pytest.approx(plain.transmat_)
    assert ours.emission == pytest.approx(plain.emissionprob_.T)


@pytest.mark.parametrize(
    ("nodded", "labels"), [("1", "1"), ("10", "10"), ("01010", "00100"), ("0110", "0110")]
)
def test_trigrams_are_labelled_by_majority(nodded, labels):
    assert hmms.majority([c == "1" for c in nodded]) == [c == "1" for c in labels]


@pytest.mark.parametrize("text", ["Yes.", "Hello there.", "Zxqv ¿¡ 你好 Mary!"])
def test_short_and_strange_utterances_score(planner, text):
    words = planner.plan(text, explain=True, act="backchannel", scorer="hmm").words
    assert words
    assert all(np.isfinite(word.hmm) and 0 < word.score < 1 for word in words)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(format=99), "format 99"),
        (lambda model: model.pop("hmms"), "damaged"),
        (lambda model: model["hmms"]["nod"]["emission"].pop(), "damaged"),
        (lambda model: model["hmms"]["nod"].update(start=[None, 1]), "damaged"),
        (lambda model: model["scorers"]["hmm"]["emphasis"].update(numbers={"x": 1}), "damaged"),
    ],
)
def test_a_damaged_model_gets_a_clear_error(tmp_path, damage, message):
    model = json.loads((SHIPPED / "nods" / "model.json").read_text())
    damage(model)
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match=message):
        NodPlanner(tmp_path)


def test_a_truncated_or_missing_model_gets_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        NodPlanner(tmp_path)
    path = shutil.copy(SHIPPED / "nods" / "model.json", tmp_path)
    with open(path, "r+b") as file:  # noqa: PTH123
        file.truncate(500)
    with pytest.raises(InputError, match="damaged"):
        NodPlanner(tmp_path)
