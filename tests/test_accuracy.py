"""The shipped models' headline figures must not drop. Each floor is a little under today's value.

These are guards, not measurements: some of this data was trained on. The tagger, head pose and
ambient motion have theirs beside their other tests.
"""

import json

import numpy as np

from agent_nod.audio import read_audio
from agent_nod.training.corpora.prosody import read_prosody
from agent_nod.training.corpora.sources import read_corpus
from agent_nod.training.evaluation.measures import Tally
from agent_nod.training.stance.answers import read_answers
from agent_nod.training.stance.evaluation import score_answers, score_hard_sentences


def nods(plan):
    return [gesture for gesture in plan.gestures if gesture.kind == "nod"]


def test_nods_meet_peoples(planner, data):
    tally = Tally()
    for turn in read_corpus(data / "ami.zip", ["ES2008"]).turns():
        strokes = [nod.stroke for nod in nods(planner.plan(words=turn.words, ambient=0))]
        tally.add(turn.recording.speaker, strokes, turn.nods, turn.span.end - turn.span.start)
    assert tally.score().f1 > 0.3


def test_nods_land_on_stressed_words(planner, data):
    sentences = [each for each in read_prosody(data / "prosody" / "dev.txt") if len(each.words) > 7]
    plans = ((each, planner.plan(" ".join(each.words), ambient=0)) for each in sentences[::5])
    levels = [each.levels[nod.word] for each, plan in plans for nod in nods(plan)]
    assert np.mean(np.array(levels) > 0) > 0.92


def test_yes_and_no(planner, data):
    results = score_answers(planner, read_answers(data / "stance" / "sgd-dev.tsv"))
    shaken, _, wrongly_nodded, agreed, wrongly_shaken = (right / of for _, right, of in results)
    assert min(shaken, agreed) > 0.92
    assert wrongly_nodded < 0.055
    assert wrongly_shaken < 0.005


def test_hard_sentences(planner):
    _, right, asked = zip(*score_hard_sentences(planner), strict=True)
    assert sum(right) / sum(asked) > 0.9


def test_a_persons_words_are_found_in_their_audio(planner, data):
    found = []
    for path in (data / "speech").glob("*.flac"):
        truth = json.loads(path.with_suffix(".words.json").read_text())
        samples, rate = read_audio(path)
        plan = planner.plan(" ".join(w["text"] for w in truth), audio=samples, sample_rate=rate)
        for word, true in zip(plan.words, truth, strict=True):
            found.append(true["start"] - 0.05 <= (word.start + word.end) / 2 <= true["end"] + 0.05)
    assert np.mean(found) > 0.95
