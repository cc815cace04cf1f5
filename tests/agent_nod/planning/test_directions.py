import pytest


def gestures(planner, text, **fields):
    plan = planner.plan(text, **fields)
    return [(plan.words[g.word].text, g.function) for g in plan.gestures]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is [nod] blue.", [("blue.", "agree")]),
        ("It is[NOD]blue.", [("blue.", "agree")]),
        ("We only serve [shake] coffee in the big hall.", [("coffee", "negate")]),
        ("[nod] No, we are closed.", [("No,", "agree")]),
        ("[shake] Yes.", [("Yes.", "negate")]),
        ("[shake] I can't do that.", [("I", "negate")]),
        ("No, not Monday, but [nod] Tuesday.", [("No,", "negate"), ("Tuesday.", "agree")]),
        ("Fine [still]. [nod] **Next** one.", [("Fine.", "agree"), ("Next", "agree")]),
        ("Well[still]. No.", [("No.", "negate")]),
        ("[still] Yes, that is a **really** good idea. No.", [("No.", "negate")]),
        ("[still] No, and [nod] never.", []),
        ("[nods] No.", [("No.", "negate")]),
    ],
)
def test_the_author_overrules_the_planner(planner, text, expected):
    found = [(word.strip("."), function) for word, function in gestures(planner, text)]
    assert found == [(word.strip("."), function) for word, function in expected]


def test_a_direction_is_not_spoken_and_takes_no_time(planner):
    assert planner.plan("[nod] It is[shake], I [still]think.").words == (
        planner.plan("It is, I think.").words
    )


def test_still_lasts_through_a_run_on_and_cuts_the_gesture_before_it_short(planner):
    plan = planner.plan("Yes indeed it is [still] " + "really wonderful, " * 40, rate=4)
    assert plan.gestures
    assert max(gesture.end for gesture in plan.gestures) <= plan.words[4].start + 0.15
    assert plan.moves


def test_a_direction_holds_at_any_rate_but_none_and_in_any_language(planner):
    text = "Das ist [shake] schwierig."
    assert gestures(planner, text, rate=0.01, language="de") == [("schwierig.", "negate")]
    assert not gestures(planner, text, rate=0)


def test_a_direction_finds_its_word_among_an_engines(planner):
    said = "it costs five dollars today".split()
    words = [{"text": word, "start": i / 2, "end": (i + 1) / 2} for i, word in enumerate(said)]
    assert gestures(planner, "It costs $5 [shake] today.", words=words) == [("today", "negate")]
