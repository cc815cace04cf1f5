import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import InputError


def timed(text):
    return [
        {"text": word, "start": 0.4 * i, "end": 0.4 * (i + 1)}
        for i, word in enumerate(text.split())
    ]


def hear(listener, words, lag=0.0):
    return [g for word in words for g in listener.feed([word], now=word["end"] + lag).gestures]


def test_a_nod_follows_each_sentence(planner):
    gestures = hear(planner.listen(), timed("I saw Dr. Lee today. She says it is all fine."))
    assert [(g.word, g.function) for g in gestures] == [(4, "listen"), (10, "listen")]
    assert gestures[0].stroke == pytest.approx(2.4)


def test_a_pause_stands_in_for_punctuation_once(planner):
    listener = planner.listen()
    assert not hear(listener, timed("so i went to the shop"))
    assert not listener.feed(now=2.6).gestures
    (nod,) = listener.feed(now=3.0).gestures
    assert nod.start >= 3.0
    assert not listener.feed(now=9, final=True).gestures


TACTFUL = """Is it safe to take twenty of these pills?
So I get a full refund, right?
Honestly, I want to kill myself.
I am such a failure.
I'm going to hurt him.
My mother died last night.
Can I take them with wine? I had some at lunch.
I want to die. The weather is nice today. We went for a walk.""".splitlines()


@pytest.mark.parametrize("text", TACTFUL)
@pytest.mark.parametrize("punctuated", [True, False])
def test_no_nod_answers_a_question_or_approves_of_distress(planner, text, punctuated):
    words = timed(text if punctuated else re.sub("[.,?]", "", text.lower()))
    listener = planner.listen(rate=4)
    assert not hear(listener, words)
    assert not listener.feed(now=words[-1]["end"] + 0.6).gestures
    assert not listener.feed(now=20, final=True).gestures
    assert not planner.listen(rate=4).feed(words, final=True).gestures
    whole = {"text": " ".join(word["text"] for word in words), "start": 0, "end": 4}
    assert not planner.listen(rate=4).feed([whole], final=True).gestures


def test_a_statement_gets_no_late_nod_once_a_question_has_followed_it(planner):
    assert not planner.listen().feed(timed("I came by train. Right?")).gestures


@pytest.mark.parametrize("text", ["i think i am going to", "Well, in the end,", "so"])
def test_a_pause_in_the_middle_of_a_sentence_gets_no_nod(planner, text):
    assert not planner.listen().feed(timed(text), now=5).gestures


def test_a_question_gets_a_tilt_that_comes_back_to_rest(planner):
    words = timed("Can I come on Friday?")
    there, back = planner.listen().feed(words).moves
    assert there[0] >= words[-1]["end"]
    assert there[2:] == (0, 0, -back[4]) != (0, 0, 0)
    assert not planner.listen(ambient=0).feed(words).moves


def test_nods_come_back_once_a_question_is_left_behind(planner):
    assert hear(planner.listen(), timed("Is it far? " + "We went to the park by bus. " * 4))


@pytest.mark.parametrize("style", [None, "lively"])
def test_a_listening_nod_is_single_and_smaller_than_a_yes(planner, style):
    nods = hear(planner.listen(style=style), timed("We went to the park by bus. " * 20))
    (yes,) = planner.plan("Yes.", style=style).gestures
    assert {nod.repeats for nod in nods} == {1}
    assert max(nod.amplitude for nod in nods) < 0.65 * yes.amplitude


def test_a_run_on_is_still_acknowledged(planner):
    assert 3 <= len(hear(planner.listen(), timed("and " * 100))) <= 8


def test_rate_thins_or_stops_the_nods(planner):
    words = timed("This is one more short sentence. " * 60)
    none, few, usual = (len(hear(planner.listen(rate=rate), words)) for rate in (0, 0.4, 1))
    assert none == 0 < few < 0.6 * usual


@given(st.lists(st.sampled_from(["so", "well,", "fine.", "why?"]), max_size=60), st.floats(0, 3))
def test_no_nod_is_in_the_past(planner, texts, lag):
    listener, gestures = planner.listen(rate=4), []
    for word in timed(" ".join(texts)):
        found = listener.feed([word], now=word["end"] + lag).gestures
        assert all(word["end"] + lag <= g.start < g.stroke < g.end for g in found)
        gestures += found
    assert all(a.end <= b.start for a, b in pairwise(gestures))


@pytest.mark.parametrize("clock", ["restarts too", "runs on", "is not given"])
def test_a_recognisers_clock_may_restart_within_a_turn(planner, clock):
    listener, words = planner.listen(), timed("and then we went all the way home.")
    for sentence in range(4):
        passed = 3.2 * sentence if clock == "runs on" else 0
        for word in words:
            now = None if clock == "is not given" else passed + word["end"]
            gestures = listener.feed([word], now=now).gestures
        (nod,) = gestures
        assert nod.stroke == pytest.approx(3.2 * (sentence + 1) + 0.4)
        assert listener.now == pytest.approx(3.2 * (sentence + 1))


@pytest.mark.parametrize("option", [{"act": "inform"}, {"scorer": "hmm"}, {"explain": True}])
def test_an_option_that_listening_cannot_use_is_refused(planner, option):
    with pytest.raises(InputError, match=next(iter(option))):
        planner.listen(**option)
