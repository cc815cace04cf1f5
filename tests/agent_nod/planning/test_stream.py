from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod_bridge import Curve, InputError, Plan

PIECES = [
    *"Yes, Yeah, Sure, no No. 5 Dr. Lee 3.50 really good idea. can't not etc. Why? and the".split(),
    *"** **bold** _it_ * [tag] [a ]( ) [link](http://x.y) ` &amp; & ! ![ — … 🎉 1. - # $5".split(),
    *"[nod] [shake] [still] 不 是的， はい、 行きます。".split(),
    *["<emphasis>", "</emphasis>", '<break time="2s"/>', "<s>", "<", ">", "\n", "\n\n", "\\", "."],
    "a long stretch of plain words that just keeps going on",
]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=40)
TEXTS = TEXTS.map(lambda pairs: "".join(piece + space for piece, space in pairs))
OPTIONS = st.fixed_dictionaries(
    {
        "rate": st.sampled_from([0.3, 1, 4]),
        "gain": st.sampled_from([1, 3]),
        "scorer": st.sampled_from(["default", "hmm"]),
        "style": st.sampled_from([None, "calm", "lively"]),
        "fps": st.sampled_from([None, 25]),
        "explain": st.booleans(),
    }
)


def cut(items, data):
    places = sorted(data.draw(st.lists(st.integers(0, len(items)), max_size=12)))
    return [items[a:b] for a, b in pairwise([0, *places, len(items)])]


def streamed(stream, chunks):
    plan = Plan([], [])
    for chunk in chunks:
        plan.extend(stream.feed(**chunk))
    plan.extend(stream.feed(final=True))
    return plan


def timed(text, step=0.3):
    return [
        {"text": word, "start": round(i * step, 3), "end": round((i + 1) * step, 3)}
        for i, word in enumerate(text.split())
    ]


def check_well_formed(plan):
    for gesture in plan.gestures:
        assert 0 <= gesture.start < gesture.stroke < gesture.end
        assert 0 <= gesture.word < len(plan.words)
        assert 0 < gesture.amplitude <= 25
    assert all(a.end <= b.start for a, b in pairwise(plan.gestures))


@settings(max_examples=300)
@given(TEXTS, OPTIONS, st.data())
def test_text_cut_anywhere_gives_the_plan_of_the_whole(planner, text, options, data):
    whole = planner.plan(text, **options)
    check_well_formed(whole)
    for chunks in (cut(text, data), text or [""]):
        assert streamed(planner.stream(**options), [{"text": c} for c in chunks]) == whole
    if options["fps"]:
        assert whole.angles == Curve(whole).sample(options["fps"])


def test_a_timed_sign_waits_for_its_text(planner):
    text, words = "Yes, & more.", timed("yes & more")
    chunks = [{"text": text[:5]}, {"words": words}, {"text": text[5:]}]
    whole = planner.plan(text, words=words, explain=True)
    assert streamed(planner.stream(timed=True, explain=True), chunks) == whole


@settings(max_examples=200)
@given(TEXTS, OPTIONS, st.data())
def test_text_and_timed_words_interleave_in_any_order(planner, text, options, data):
    said = " ".join(word.text.strip(".,?").lower() for word in planner.plan(text).words)
    said = said.replace("$5", "five dollars").replace("really", "").replace("good", "um good ,")
    words = timed(said, data.draw(st.sampled_from([0.01, 0.3, 2])))
    if data.draw(st.booleans()):
        words = [{"text": word["text"], "start": word["start"]} for word in words]
    whole = planner.plan(text, words=words, **options)
    check_well_formed(whole)
    assert not words or [word.text for word in whole.words] == said.split()
    queues = [[{"text": c} for c in cut(text, data)], [{"words": c} for c in cut(words, data)]]
    order = data.draw(st.permutations([0] * len(queues[0]) + [1] * len(queues[1])))
    chunks = [{"text": ""}, *(queues[which].pop(0) for which in order)]
    assert streamed(planner.stream(timed=True, **options), chunks) == whole


@given(st.text(max_size=60))
def test_any_text_gives_a_well_formed_plan(planner, text):
    check_well_formed(planner.plan(text, rate=4))


def test_words_that_come_before_any_text_still_get_its_punctuation(planner):
    text, words = "No, I will not. Yes, fine.", timed("no i will not yes fine")
    chunks = [{"words": words}, {"text": text}]
    assert streamed(planner.stream(), chunks) == planner.plan(text, words=words)


def test_text_supplies_what_the_engine_dropped(planner):
    words = timed("it costs five dollars no it does not")
    plan = planner.plan("It costs $5. No, it does not.", words=words, explain=True)
    assert [(w.text, w.start, w.end) for w in plan.words] == [tuple(w.values()) for w in words]
    assert [w.text for w in plan.words if w.sentence_start] == ["it", "no"]
    assert (plan.gestures[-1].kind, plan.gestures[-1].word) == ("shake", 4)


def test_a_sentence_leaves_as_soon_as_its_end_is_certain(planner):
    stream = planner.stream()
    assert not stream.feed("It costs 3.").words
    assert not stream.feed("50 now.").words
    assert len(stream.feed(" ").words) == 4


def test_an_opening_yes_leaves_at_its_comma(planner):
    assert [g.function for g in planner.stream().feed("Yes, ").gestures] == ["agree"]


def test_an_opener_needs_only_its_own_timing_when_the_text_is_ahead(planner):
    stream = planner.stream(timed=True)
    assert not stream.feed("Of course, I can book that for you. ").words
    assert [g.function for g in stream.feed(words=timed("of course")).gestures] == ["agree"]


def test_a_nod_leaves_with_its_own_word_not_its_sentences_last(planner):
    text = "It is a **wonderful** way to spend a long summer afternoon. "
    stream = planner.stream(timed=True)
    stream.feed(text)
    assert [g.word for g in stream.feed(words=timed("it is a wonderful")).gestures] == [3]


def test_text_and_bare_words_give_the_gestures_of_punctuated_words(planner):
    text = "Yes, we can. The hall opens at nine, and the tour is free. No, not today. " * 3
    bare = timed(text.lower().replace(".", "").replace(",", ""))
    assert planner.plan(text, words=bare).gestures == planner.plan(words=timed(text)).gestures


def test_a_run_on_leaves_within_a_bounded_number_of_words(planner):
    stream, settled = planner.stream(), 0
    for count in range(1, 200):
        settled += len(stream.feed("onward ").words)
        assert count - settled <= 37


def test_flush_ends_the_sentence_but_not_the_utterance(planner):
    stream = planner.stream(explain=True)
    assert len(stream.feed("Let me check", flush=True).words) == 3
    later = stream.feed("no", final=True)
    assert later.words[0].sentence_start
    assert later.gestures[0].word == 3


def test_a_flush_after_the_text_does_not_cut_timing_that_is_on_its_way(planner):
    def spoken(text):
        times = {"charStartTimesMs": list(range(len(text))), "charDurationsMs": [1] * len(text)}
        return {"alignment": {"chars": list(text), **times}}

    stream = planner.stream(timed=True)
    chunks = [{"text": "Let me check that for you"}, spoken("Let me ch"), {"flush": True}]
    plan = Plan([], [])
    for chunk in [*chunks, spoken("eck that for you"), {"flush": True}]:
        plan.extend(stream.feed(**chunk))
    assert [word.text for word in plan.words] == "Let me check that for you".split()


def test_times_that_restart_run_on(planner):
    plan = planner.plan(words=timed("Yes.") + timed("It is.") + timed("Really."))
    assert [word.start for word in plan.words] == pytest.approx([0, 0.3, 0.6, 0.9])


def test_missing_ends_are_filled(planner):
    starts = {"That": 0, "is": 0.2, "it.": 0.35, "Good.": 3}
    words = planner.plan(words=[{"text": t, "start": s} for t, s in starts.items()]).words
    assert [word.end for word in words[:2]] == [0.2, 0.35]
    assert 0.35 < words[2].end < 1


def test_a_refused_chunk_changes_nothing(planner):
    words, stream = timed("one two three four five six seven eight nine ten"), planner.stream()
    stream.feed(words=words[:2])
    with pytest.raises(InputError, match="in order"):
        stream.feed(words=[words[9], words[6]])
    assert stream.feed(words=words[2:], final=True) == planner.plan(words=words)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({}, "text"),
        ({"text": 5}, "text"),
        ({"text": "x" * 100_001}, "text"),
        ({"text": "a", "rate": 4.1}, "rate"),
        ({"text": "a", "rate": float("nan")}, "rate"),
        ({"text": "a", "gain": -1}, "gain"),
        ({"text": "a", "gain": True}, "gain"),
        ({"text": "a", "fps": float("inf")}, "fps"),
        ({"text": "a", "act": "shout"}, "act"),
        ({"text": "a", "style": "../calm.json"}, "style"),
        ({"text": "a", "gian": 2}, "gian"),
        ({"words": [{"text": "a"}]}, "start"),
        ({"words": [{"text": "a", "start": 2, "end": 1}]}, "end"),
        ({"words": [{"text": "a", "start": 80_000}], "fps": 240}, "fps"),
        ({"alignment": {"what": 1}}, "alignment"),
    ],
)
def test_bad_input_names_its_field(planner, fields, named):
    with pytest.raises(InputError, match=named):
        planner.plan(**fields)


@pytest.mark.parametrize("unit", ["x", "a ", "No. ", "[", "*a ", "<s>", "好"])
def test_the_longest_utterance_is_accepted_however_it_is_split(planner, unit):
    check_well_formed(planner.plan(unit * (100_000 // len(unit))))
