from itertools import pairwise

import pytest

from agent_nod import NodPlanner


def spoken(planner, text):
    return " ".join(word.text for word in planner.plan(text).words)


def sentence_starts(planner, text):
    return [word.text for word in planner.plan(text, explain=True).words if word.sentence_start]


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("Ask Dr. Lee. She knows.", ["Ask", "She"]),
        ("Take No. 5 home. It costs 3.50 now.", ["Take", "It"]),
        ("No. That one.", ["No.", "That"]),
        ("Meet at 5 p.m. today. Or at 6 p.m. Then leave.", ["Meet", "Or", "Then"]),
        ("J. K. Rowling wrote it. The U.S. Army read it.", ["J.", "The"]),
        ("She said “go.” He went!! Why? Well... maybe.", ["She", "He", "Why?", "Well..."]),
        ("Yes, it is.", ["Yes,"]),
        ("A line that was\nwrapped here\nAnother line", ["A", "Another"]),
        ("# Title\nsome text\n- apples\n- pears", ["Title", "some", "apples", "pears"]),
        ("good . next one", ["good", "next"]),
        ("<speak><s>one two</s>\n<s>three\nFour</s></speak>", ["one", "three"]),
    ],
)
def test_sentences(planner, text, starts):
    assert sentence_starts(planner, text) == starts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("That is **really good**, _truly_ `so`.", "That is really good, truly so."),
        ("***Both*** and ~~not~~ *this one*", "Both and not this one"),
        ("## Steps\n1. Boil it\n2) Stir\n* Eat\n> Rest\n---", "Steps Boil it Stir Eat Rest"),
        ("See [the menu](https://example.com/a_(b)) ![a cup](cup.png)now", "See the menu now"),
        ("[laughs] Great 🎉 — done [long pause]", "Great done"),
        ("```python\nprint(1)\n```", "print(1)"),
        ("| tea | 3 |\n|---|---|", "tea 3"),
        ('<?xml version="1.0"?><speak>A <emphasis>big</emphasis>. B&amp;B</speak>', "A big. B&B"),
        ('<speak>One<break time="1s"/>two <!-- note --><mark name="m"/></speak>', "One two"),
        ("3 < 5 and 7 > 6", "3 < 5 and 7 > 6"),
        ("snake_case_name, 2*3*4 and AT&T", "snake_case_name, 2*3*4 and AT&T"),
        ("an [unclosed bracket and **bold", "an [unclosed bracket and **bold"),
        ("42.", "42."),
        ("Wow! Go!", "Wow! Go!"),
        (" — 🎉 ... ", ""),
        ("", ""),
    ],
)
def test_markup_is_not_spoken(planner, text, words):
    assert spoken(planner, text) == words


def test_markup_takes_no_time(planner):
    plain = planner.plan("That is a good idea.").words
    assert planner.plan("[smiles] That is a *good* idea. 😀").words == plain


@pytest.mark.parametrize(
    ("tag", "seconds"), [('time="1.5s"', 1.5), ("time='300ms'", 0.3), ('strength="none"', 0)]
)
def test_a_break_adds_its_pause(planner, tag, seconds):
    plain = planner.plan("one two").words[1].start
    paused = planner.plan(f"one <break {tag}/> two").words[1].start
    assert paused - plain == pytest.approx(seconds)


@pytest.mark.parametrize("marked", ["**{}**", "<emphasis>{}</emphasis>"])
@pytest.mark.parametrize("index", [1, 3, 6, 8])
def test_emphasis_attracts_a_nod(planner, marked, index):
    words = "We sent the blue parcel to your old address yesterday.".split()
    words[index] = marked.format(words[index])
    assert index in [gesture.word for gesture in planner.plan(" ".join(words)).gestures]


def test_estimated_timing_is_a_speakers_pace_with_pauses(planner):
    words = planner.plan("We looked at three options, and the last one was best. Try it.").words
    gaps = [round(b.start - a.end, 3) for a, b in pairwise(words)]
    assert [i for i, gap in enumerate(gaps) if gap] == [4, 10]
    assert gaps[10] > gaps[4]
    assert 140 < 60 * len(words) / words[-1].end < 210


def test_an_address_draws_no_nod(planner):
    plan = planner.plan("It is at https://example.com/plants/ferns for you.", rate=2)
    assert 3 not in [gesture.word for gesture in plan.gestures]


def test_a_number_takes_as_long_as_its_name(planner):
    short, long = planner.plan("5 $1,234.56").words
    assert long.end - long.start > 4 * (short.end - short.start)


def test_the_stroke_falls_on_the_stressed_syllable(planner):
    def share(word):
        plan = planner.plan(f"[nod] {word}")
        return plan.gestures[0].stroke / plan.words[0].end

    assert share("comfortable") < share("spaghetti") < share("kangaroo")


@pytest.mark.parametrize(
    ("written", "norm"),
    [
        ("CAN’T can't cant cannot", "can not"),
        ("won't Wont", "will not"),
        ("I'm im", "i am"),
        ("shouldn't've", "should not have"),
        ("no-brainer,", "no_brainer"),
        ("Well", "well"),
    ],
)
def test_short_forms_are_spelt_out(planner, written, norm):
    assert {planner.text_models.lexicon.look_up(word).norm for word in written.split()} == {norm}


def test_tags(planner):
    words = planner.plan(
        "Oh, I think the old dog really has eaten Mary's lunch.", explain=True
    ).words
    assert [w.pos for w in words] == "INTJ PRON VERB DET ADJ NOUN ADV AUX VERB PROPN NOUN".split()
    assert [w.text for w in words if w.np_start] == ["I", "the", "Mary's"]
    assert [w.text for w in words if w.vp_start] == ["think", "has"]
    assert [w.text for w in words if w.key] == ["really"]


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Mm-hmm.", "backchannel"),
        ("Maybe we should make it yellow.", "suggest"),
        ("How much does it cost?", "elicit-inform"),
        ("It has two batteries.", "inform"),
    ],
)
def test_acts_are_predicted_unless_given(planner, text, act):
    assert planner.plan(text, explain=True).words[0].act == act
    assert planner.plan(text, explain=True, act="Be-Positive").words[0].act == "be-positive"


def test_users_extend_the_key_words(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_bytes(b"\xef\xbb\xbfSplendid; superb\r\n# idea\r\n")
    words = NodPlanner(key_words=path).plan("A really splendid, superb idea", explain=True).words
    assert [word.key for word in words] == [False, True, True, True, False]
