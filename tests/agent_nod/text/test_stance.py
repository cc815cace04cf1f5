"""The head says what the words do. These sentences are model-labelled, and were tuned on."""

import pytest

REFUSALS = """
No.
NO WAY!
no i dont think so
No, thank you.
Nope, sorry.
Nah.
Absolutely not.
Absolutely Not!
Of course not!
Certainly not, sir.
Definitely never.
Yeah, no.
Yeah, no, that is a really bad idea.
Sure, but not today.
Okay, no.
Right, that won't work.
Well, no.
Oh, absolutely not.
Great question, but no.
I really can't do that.
I really, really don't think so.
I totally disagree.
I strongly object.
I absolutely refuse.
I must respectfully decline.
I'm going to have to say no.
I'll pass.
I'd rather not.
I’m afraid not.
I’m sorry, I can’t help with that.
I CANNOT DO THAT.
i cant do that
That's definitely not true.
That is simply impossible.
That's out of the question.
That's wrong.
That isn't going to happen.
Not really.
Not at all.
Not a chance.
Not in a million years.
Never.
Never again.
By no means.
Under no circumstances will I agree.
No can do.
There's no way I'm doing that.
There are no seats left.
We don't have oat milk.
We no longer offer that.
We are unable to process your refund.
We will not issue a refund.
Unfortunately, the evening show is sold out.
Refunds are not given after thirty days.
Your request has been denied.
I don't agree.
I do not think that is a very good idea.
I doubt it.
I wish I could, but I can't.
I would love to help you with that wonderful plan, but I really cannot.
Thanks, but no thanks.
Please don't.
Neither of those will work.
None of that is true.
Nothing doing.
Uh-uh.
Negative.
**No**, I won't.
<speak><emphasis>Absolutely</emphasis> not.</speak>
Yes I would but no
Hell no.
The answer is no.
No, no, no.
No problem is too small, but I can't take this one.
If you ask me, no.
No refunds.
Absolutely no sugar.
I can't give you more.
Sure, I would love to, but I can't.
Exactly the opposite.
Your payment failed.
""".strip().splitlines()

REFUSING_NOTHING = """
No problem.
No problem at all, I can do that.
No worries!
no worries i will sort it out
Not a problem.
That's no trouble at all.
No doubt about it.
No wonder you liked it.
There's no need to apologise.
There is no extra charge.
No rush.
It seems that not all plants flower.
No pun intended.
I couldn't have said it better.
That was no small feat.
It will be ready in no time.
No matter what, I'm here.
It's a no-brainer.
Take bus No. 5 to the station.
No. 5 is my favourite.
She is our no. 1 customer.
Don't worry, it's on its way.
Don't hesitate to ask.
Don't forget your ticket.
I don't mind at all.
Never mind.
Not bad!
That's not half bad.
I couldn't agree more.
I couldn't be happier.
I can't wait to see it!
I can't thank you enough.
You can't go wrong with the latte.
Why not?
Sure, why not.
I don't see why not.
Why don't you try the mocha?
Isn't it lovely?
It's lovely, isn't it?
Are you sure you didn't mean the cortado?
Is that a yes or a no?
Let me know whether or not it works.
If you don't like it, we can swap it.
It is not only fast but also cheap.
Last but not least, the dessert.
Our service is second to none.
There's no place like home.
We are showing No Time to Die tonight.
Spider-Man: No Way Home starts at seven.
Dr. No was the first film.
I know the north road.
Please arrive no later than six.
I won't let you down.
No way, that's amazing!
""".strip().splitlines()

YESES = """
Yes.
YES!
yes i can do that
Yeah, that works.
Yep.
Sure.
Sure thing!
Of course.
Absolutely!
Certainly, sir.
Oh yes, very much so.
Exactly.
For sure.
You bet!
By all means.
That's right.
You're absolutely right.
I agree.
I completely agree with you.
I couldn't agree more.
Yes, no problem.
Sure, no worries.
Of course, why not?
The answer is yes.
**Yes**, it is.
No, you're absolutely right.
Sure, it won't take long.
Yes, it isn't showing anything.
""".strip().splitlines()

NO_NOD = """
You said you feel worthless, and that must be very hard.
My deepest condolences on the death of your mother.
Hmm, I wish I could say yes.
Good grief, that is awful.
I'm so sorry for your loss. She sounds like a wonderful person.
I really don't know about that.
""".strip().splitlines()


def kinds(planner, text, **fields):
    return [gesture.kind for gesture in planner.plan(text, **fields).gestures]


@pytest.mark.parametrize("scorer", ["default", "hmm"])
class TestPolarity:
    @pytest.mark.parametrize("text", REFUSALS)
    def test_a_refusal_shakes_and_never_nods(self, planner, scorer, text):
        for rate in (0.1, 4):
            assert set(kinds(planner, text, scorer=scorer, rate=rate)) == {"shake"}

    @pytest.mark.parametrize("text", REFUSING_NOTHING)
    def test_a_negation_that_refuses_nothing_gets_no_shake(self, planner, scorer, text):
        assert "shake" not in kinds(planner, text, scorer=scorer, rate=4)

    @pytest.mark.parametrize("text", YESES)
    def test_a_clear_yes_nods_at_any_rate(self, planner, scorer, text):
        gestures = planner.plan(text, scorer=scorer, rate=0.05).gestures
        assert [(g.kind, g.function) for g in gestures] == [("nod", "agree")]

    @pytest.mark.parametrize("text", NO_NOD)
    def test_grief_and_doubt_get_no_nod(self, planner, scorer, text):
        assert "nod" not in kinds(planner, text, scorer=scorer, rate=4)


def test_a_direction_to_turn_is_no_agreement(planner):
    gestures = planner.plan("Right, left, then right again.", rate=4).gestures
    assert {gesture.function for gesture in gestures} <= {"emphasis"}


@pytest.mark.parametrize("text", ["Good morning!", "Thank you.", "Hello, Anna.", "Goodbye."])
def test_a_courtesy_gets_a_small_nod(planner, text):
    (nod,) = planner.plan(text).gestures
    assert (nod.function, nod.repeats) == ("emphasis", 1)
    assert nod.amplitude < 5


def test_an_unknown_word_flips_nothing(planner):
    def with_a_stranger(texts):
        for words in map(str.split, texts):
            for place in range(1, len(words)):
                yield " ".join([*words[:place], "zorbly", *words[place:]])

    for text in with_a_stranger(YESES):
        assert "shake" not in kinds(planner, text), text
    for text in with_a_stranger(REFUSALS):
        assert kinds(planner, text) != ["nod"], text


def test_a_long_sad_story_gets_no_gesture_to_fill_the_time(planner):
    assert not kinds(planner, "Her father died after a long and painful illness. " * 10)


def test_the_nod_falls_on_the_word_that_carries_the_yes(planner):
    assert planner.plan("Of course.").gestures[0].word == 1


def test_each_answer_keeps_its_own_gesture(planner):
    assert kinds(planner, "Yes. No. Yes. No.") == ["nod", "shake", "nod", "shake"]


def test_crowded_answers_are_delayed_rather_than_dropped(planner):
    texts = ["No.", "Yes.", "No.", "Yes."]
    words = [{"text": text, "start": i / 10, "end": (i + 1) / 10} for i, text in enumerate(texts)]
    gestures = planner.plan(words=words).gestures
    assert [(g.word, g.kind) for g in gestures] == list(enumerate(["shake", "nod"] * 2))


def test_the_sentence_after_a_refusal_does_not_nod_it_away(planner):
    assert kinds(planner, "No. That is the whole story.", rate=4) == ["shake"]


def test_a_passing_negation_is_not_nodded_on(planner):
    text = "Every spring, swallows that have never seen Africa find their way there alone."
    nodded = {g.word for g in planner.plan(text, rate=4).gestures if g.kind == "nod"}
    assert not nodded & {5, 6, 7}
