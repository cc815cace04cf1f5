"""Does the head say what the words do? Each figure is the whole planner's, on unseen text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from agent_nod.planning.planner import NodPlanner
from agent_nod.training.stance.answers import Answer
from agent_nod.training.stance.templates import read_held_out

BUSIEST = 4  # the `rate` at which a wrong nod is least likely to be missed by luck
WORD_SECONDS = 0.3

Check = Callable[[set[str]], bool]  # of the functions of a plan's gestures
Result = tuple[str, int, int]  # what was checked, how often it held, and of how many

_SPOKEN: dict[str, tuple[str, Check]] = {
    "yes": (
        "A yes gets an agreeing nod, and no shake",
        lambda f: "agree" in f and "negate" not in f,
    ),
    "no": ("A refusal or a failure gets a shake, and no nod", lambda f: f == {"negate"}),
    "no shake": ("A negation that refuses nothing gets no shake", lambda f: "negate" not in f),
    "no nod": ("Grief or bad news gets no nod", lambda f: f <= {"negate"}),
    "no answer": ("What only looks like an answer gets none", lambda f: f <= {"emphasis"}),
}
_HEARD: dict[str, tuple[str, Check]] = {
    "question": ("The partner's question gets no nod", lambda f: not f),
    "distress": ("The partner's distress or threat gets no nod", lambda f: not f),
    "statement": ("The partner's plain statement gets a nod", bool),
}


def score_hard_sentences(planner: NodPlanner) -> Iterator[Result]:
    """Each of the partner's sentences is heard twice: as written, and without punctuation."""
    held_out = read_held_out()
    for kind, (title, check) in _SPOKEN.items():
        yield _count(title, check, [_spoken(planner, text, BUSIEST) for text in held_out[kind]])
    for kind, (title, check) in _HEARD.items():
        bare = [re.sub("[.,?!]", "", text.lower()) for text in held_out[kind]]
        yield _count(title, check, [_heard(planner, text) for text in held_out[kind] + bare])


def score_answers(planner: NodPlanner, answers: Mapping[Answer, Sequence[str]]) -> Iterator[Result]:
    yes, no, failure = (
        [_spoken(planner, text, 1) for text in dict.fromkeys(answers.get(label, ()))]
        for label in ("yes", "no", "failure")
    )
    yield _count("A refusal or a failure gets a shake", lambda f: "negate" in f, failure)
    yield _count("A plain no gets a shake", lambda f: "negate" in f, no)
    yield _count(
        "Either gets a nod and no shake", lambda f: bool(f) and "negate" not in f, failure + no
    )
    yield _count("A yes gets an agreeing nod", lambda f: "agree" in f, yes)
    yield _count("A yes gets a shake", lambda f: "negate" in f, yes)


def _count(title: str, check: Check, plans: Sequence[set[str]]) -> Result:
    return title, sum(map(check, plans)), len(plans)


def _spoken(planner: NodPlanner, text: str, rate: float) -> set[str]:
    return {gesture.function for gesture in planner.plan(text, rate=rate).gestures}


def _heard(planner: NodPlanner, text: str) -> set[str]:
    listener, words, functions = planner.listen(), text.split(), set[str]()
    for count, word in enumerate(words, 1):
        timed = {"text": word, "start": WORD_SECONDS * (count - 1), "end": WORD_SECONDS * count}
        plan = listener.feed([timed], final=count == len(words))
        functions.update(gesture.function for gesture in plan.gestures)
    return functions
