"""Text as language models write it."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod_bridge import Plan

HIDDEN = [
    "<think>No, that cannot be.</think>",
    "<Thinking>\nNo. *Never* <b>[\n\n1. no</Thinking >\n\n",
    f"<reasoning>{'No, not that. ' * 3000}</reasoning>",
    "<seed:think>No.</seed:think>",
    "[THINK]No.[/THINK]",
    "<|channel|>analysis<|message|>No.<|end|><|start|>assistant<|channel|>final<|message|>",
    '<tool_call>{"name": "no"}</tool_call>',
    "<!-- no > <never> -->",
    "<style>p > b { color: red }</style>",
    "</think>",
    "<think/>",
    '<emotion value="calm"/><speed ratio="1.05"/>',
    '<span title="a > b" hidden>',
    "<laugh>",
    "<Happy>",
    "**sighs** ",
    "<deep voice> ",
    "<|happy|>",
    "[nods][pause 2s] [S1] ",
    "(laughs softly) ",
    "(excited) ",
    "*smiles warmly* ",
    "*She leans in.* ",
    "*Straightens his tie* ",
    "*a gust of wind*\n",
    "_nods_ *waves*",
]


def spoken(planner, text):
    return " ".join(word.text for word in planner.plan(text).words)


@pytest.mark.parametrize("hidden", HIDDEN, ids=lambda text: text[:24])
def test_hidden_text_and_tags_leave_the_plan_as_it_was(planner, hidden):
    assert planner.plan(f"{hidden}Yes, we are open.") == planner.plan("Yes, we are open.")
    assert planner.plan(f"It is.{hidden}Yes, do.") == planner.plan("It is. Yes, do.")


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Fine. <think>No, never", "Fine."),
        ("<b>No</b>, thanks.", "**No**, thanks."),
        ("**<i>No</i>**, thanks.", "**No**, thanks."),
        ("<p>Here.</p>\n1. One\n> Two", "Here.\n1. One\n> Two"),
        ("<ul><li>One</li><li>two<br>Three</li></ul>", "- One\n- two\nThree"),
        ("<td>un<i>like</i>ly</td><td>so</td>", "unlikely so"),
        ("One<#1.5#>two", 'One<break time="1.5s"/>two'),
        ("Use the <think> tag. **&lt;think&gt;** So.", "Use the tag. <b>&lt;think&gt;</b> So."),
        ("- [x] Done", "- Done"),
        (
            "Check the calendar.Yes, it is.OK!see?3 left",
            "Check the calendar. Yes, it is. OK! see? 3 left",
        ),
        ("Yes—that works…I think,really", "Yes— that works… I think, really"),
        ('He said "go."Then left.', 'He said "go." Then left.'),
        ("Great[laughs], yes[sighs]indeed", "Great, yes indeed"),
        ("Well *sighs* fine, *laughs* do. *winks*", "Well fine, do."),
        ("Use `<think>` tags.", "Use think tags."),
        ("好。是的。", "好。 是的。"),
    ],
)
def test_it_reads_as_its_plain_twin(planner, text, same):
    assert planner.plan(text) == planner.plan(same)


@pytest.mark.parametrize(
    "text",
    [
        "Call [555-1234] or [ada@example.com] about a[0], b[i] and items[index].",
        "If a<b and c>d, or x<y and z=3 or w>2, press <Enter> for vector<int> now.",
        "See example.com/a?b=1, Node.js, the U.S.A., a Ph.D. and 1,234.50 at 9:30 on pages 3–5.",
        "Two cases (points 1 and 2) are left (happy or not).",
        "It is *really* good. *Really* good. *No.* *Never* again. *I mean it.*",
        "She *smiles* a lot. It *looks* fine. Well, *looking* at it, please *smile* more.",
        "*important* Read it. *Emma* is short. *Looks good.* *Smiles* are free. *Thanks* Ada.",
    ],
)
def test_spoken_text_is_kept(planner, text):
    assert spoken(planner, text) == text.replace("*", "")


def test_a_tag_that_prose_only_mentions_hides_nothing(planner):
    assert (
        spoken(planner, "The <title> comes first. <!-- Then this.") == "The comes first. Then this."
    )


def test_a_flush_does_not_end_a_reasoning_block(planner):
    stream = planner.stream()
    assert not stream.feed("<think>No, never.</thi", flush=True).words
    assert [word.text for word in stream.feed("nk>Yes.", final=True).words] == ["Yes."]


def test_a_tag_among_a_callers_own_words_gets_no_nod(planner):
    texts = ["We", "waited", '<break time="900ms"/>', "and", "[laughs]", "left"] * 3
    words = [{"text": text, "start": i, "end": i + 1} for i, text in enumerate(texts)]
    nodded = {gesture.word % 6 for gesture in planner.plan(words=words, rate=4).gestures}
    assert nodded
    assert not nodded & {2, 4}


PIECES = [
    *(text for text in HIDDEN if len(text) < 100),
    *'<think> </think> <style> </style> <!-- --> <b> </b> <p> </p> <br> <a b=" "> < >'.split(),
    *"[ ] ( ) * ** _ ` Yes, No. it She smiles laughs — . ! 1. - 。 好 🎉 a[0] *really*".split(),
    *["<|start|>", "<#1#>", "<a ", '<a b=">', "*laughs*"],
    *[" ", " ", " ", " ", "\n", "\ud83d", "\ude00"],
]


@settings(max_examples=250)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.data())
def test_text_cut_anywhere_even_inside_an_emoji_gives_the_plan_of_the_whole(planner, text, data):
    whole = planner.plan(text)
    assert not any("\ud800" <= c <= "\udfff" for word in whole.words for c in word.text)
    units = text.replace("🎉", "\ud83c\udf89")  # as JavaScript holds it
    cuts = sorted(data.draw(st.lists(st.integers(0, len(units)), max_size=6)))
    for chunks in (units, [units[a:b] for a, b in pairwise([0, *cuts, len(units)])]):
        stream, plan = planner.stream(), Plan([], [])
        for chunk in ["", *chunks]:
            plan.extend(stream.feed(chunk))
        plan.extend(stream.feed(final=True))
        assert plan == whole
