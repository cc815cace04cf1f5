from itertools import islice

import numpy as np
import pytest

from agent_nod.languages.english.classifier import REMARKS, STANCES, Classifier
from agent_nod.training.stance import fitting
from agent_nod.training.stance.answers import read_answers
from agent_nod.training.stance.evaluation import score_answers, score_hard_sentences
from agent_nod.training.stance.samples import corpus_slots, draw_samples

TEXT = [
    "We can paint the table to a very quiet and sunny room.",
    "Where is the station?",
    "Sorry, we have no tea.",
    "Her father died.",
]


@pytest.fixture(scope="module")
def samples(planner):
    slots = corpus_slots(dict.fromkeys(["assistant", "meeting", "prose"], TEXT))
    slots |= {f"labelled-{word}": [word] for word in ("yes", "no", "maybe")}
    slots["noun"] = ["table"]
    return list(islice(draw_samples(slots, planner.text_models.lexicon, 0), 20_000))


def test_only_a_corpuss_plain_sentences_are_taken_as_plain():
    slots = corpus_slots({"assistant": TEXT})
    assert slots["assistant-statement"] == ["we can paint the table to a very quiet and sunny room"]
    assert slots["assistant-refusal"] == ["sorry, we have no tea"]
    assert (slots["verb"], slots["adjective"]) == (["paint"], ["quiet"])


def test_every_template_is_filled_and_none_gives_a_held_out_sentence(samples):
    spelt = {" ".join(norm for norm, _, _ in words) for words, _ in samples}
    assert {label for _, label in samples} == {*STANCES, *REMARKS}
    assert not set("".join(spelt)) & set("{}()|*")
    assert "far from it" not in spelt
    assert "it certainly is" not in spelt  # which a template does give


def test_a_classifier_is_learnt_saved_and_read_back(planner, samples, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "BATCH", 32)  # for enough steps from so few samples
    meanings = {"table": np.ones(2, np.float32)}
    fitting.fit_classifier(samples, meanings, 0).save(tmp_path / "stance.npz")
    classifier, look_up = (
        Classifier.load(tmp_path / "stance.npz"),
        planner.text_models.lexicon.look_up,
    )
    for text, label in [("Yes.", "yes"), ("I can't do that.", "no"), ("Good morning!", "courtesy")]:
        assert STANCES[np.argmax(classifier.stances([*map(look_up, text.split())]))] == label


def test_nine_in_ten_hard_sentences_are_right(planner):
    _, right, counts = zip(*score_hard_sentences(planner), strict=True)
    assert sum(right) > 0.9 * sum(counts)


def test_replies_are_scored_by_their_label(planner, tmp_path):
    path = tmp_path / "replies.csv"
    path.write_text("Label,Text\nyes,Yes.\naffirm,No.\nfailure,I can't.\nother,Hello.\n")
    scores = {name: share for name, *share in score_answers(planner, read_answers(path))}
    assert scores["A yes gets an agreeing nod"] == scores["A yes gets a shake"] == [1, 2]
    assert scores["A refusal or a failure gets a shake"] == [1, 1]


def test_replies_are_scored_with_no_corpus_unless_their_labels_are_unknown(cli, tmp_path):
    path = tmp_path / "replies.csv"
    path.write_text("label;text\nYes;Of course.\nNotify Failure;I can't.\nunsure;Well.\n")
    result = cli("evaluate", "--answers", path)
    assert result.stdout.count("100.0%  1 of 1") == 2
    assert "labelled 'unsure'" in result.stderr
    path.write_text("label,text\n1,Of course.\n0,I can't.\n")
    assert "no `label` that is yes, no or failure" in cli("evaluate", "--answers", path).stderr
    path.write_text("label,text\nyes,Of course.\nno,\n")
    assert "line 3: the text is empty" in cli("evaluate", "--answers", path).stderr
