"""Labelled sentences to learn from: the templates, filled with real text and then roughened."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from agent_nod.languages.english.classifier import REMARKS, UNKNOWN, Place, places_of
from agent_nod.languages.word_lists import stop_words
from agent_nod.text.lexicon import Lexicon
from agent_nod.training.stance.templates import Templates, read_held_out, read_kinds

Sample = tuple[list[Place], str]

SHARES = {
    "yes": 14,
    "okay": 4,
    "no": 17,
    "reserved": 6,
    "sombre": 12,
    "courtesy": 3,
    "plain": 32,
    "statement": 16,
    "question": 10,
    "distress": 9,
}
LONGEST = 22  # words of a corpus's sentence

# A corpus's sentence is taken to be plain only if it has no word of these kinds.
_DARK = """awful wretched contemptible wretch loss misfortune calamity disease grave sorrow died
    harmed ruined weapon sympathy dead gloomy-noun gloomy-state""".split()
_TELLING = """yes-word no-word negation wrong barred refuse rejected regretfully maybe thanks hello
    uneasy""".split()
_ANSWERING = "surely good correct acceptable glad".split()
_OTHER_TELLING = """ok okay mm-hmm mm mm-hm alright welcome enjoy unable cannot apologize apologise
    agree kill killed""".split()
_OTHER_ANSWERING = "sure course got sounds works day".split()
_REGRETFUL_NO = re.compile(
    r"(?!.*\b(know|sure|understand|catch|get that)\b)"
    r".{0,12}(sorry|unfortunately).*\b(no|not|unable)\b"
)
_PARTS_OF_SPEECH = {
    "noun": re.compile(r"\b(?:the|a|your|his) ([a-z]{3,})(?= of | is | in | and |[.,?])"),
    "verb": re.compile(r"\b(?:to|will|can|could|should) ([a-z]{3,})(?= (?:the|a|it|them|your) )"),
    "adjective": re.compile(r"\b(?:very|quite|too|more|is|it's) ([a-z]{3,})(?= and | than |[.,])"),
}
_MARKS = re.compile(r"[.,!?:;]")
_WORDS = re.compile(r"[\w'-]+")


def corpus_slots(corpora: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """Sort the sentences of the "assistant", "meeting" and "prose" corpora into slots.

    Their nouns, verbs and adjectives become slots too, so that no topic comes to mean yes or no.
    """
    kinds = read_kinds()
    dark, telling, answering = (
        {word for name in names for word in kinds[name]} for names in (_DARK, _TELLING, _ANSWERING)
    )
    telling.update(_OTHER_TELLING)
    answering.update(_OTHER_ANSWERING)
    loaded = stop_words("en").union(telling, answering, *kinds.values())
    slots: dict[str, list[str]] = defaultdict(list)
    for name, sentences in corpora.items():
        for sentence in sentences:
            spelt = sentence.lower().replace("’", "'").replace("n't", " not")
            words, asks = _WORDS.findall(spelt), sentence.endswith("?")
            if not 3 <= len(words) <= LONGEST or dark.intersection(words):
                continue
            text = sentence[0].lower() + sentence[1:].rstrip(".")
            early = words[:2] if asks else words[:4] if len(words) > 8 else words
            if telling.isdisjoint(words) and answering.isdisjoint(early):
                slots[f"{name}-{'question' if asks else 'statement'}"].append(text)
                for part, frame in _PARTS_OF_SPEECH.items():
                    slots[part] += (word for word in frame.findall(spelt) if word not in loaded)
            if sentence.endswith("."):
                slots[f"{name}-talk"].append(text)
                if _REGRETFUL_NO.match(spelt):
                    slots[f"{name}-refusal"].append(text)
    return {name: list(dict.fromkeys(texts)) for name, texts in slots.items()}


def draw_samples(
    slots: Mapping[str, Sequence[str]], lexicon: Lexicon, seed: int
) -> Iterator[Sample]:
    """Yield samples without end, none of them a held-out sentence."""
    draw = random.Random(seed)
    templates, labels = Templates(slots, draw), [x for x, n in SHARES.items() for _ in range(n)]

    def spelt(text: str) -> str:
        return " ".join([lexicon.look_up(word).norm for word in text.split()])

    barred = {spelt(text) for texts in read_held_out().values() for text in texts}
    while True:
        text = templates.fill(label := draw.choice(labels))
        if spelt(text) in barred:
            continue
        words = _roughen(text, label in REMARKS, draw).split()
        if places := places_of([each for each in map(lexicon.look_up, words) if each.norm]):
            if draw.random() < 0.15:  # a word that the classifier does not know changes nothing
                at = draw.randrange(len(places) + 1)
                setting = places[min(at, len(places) - 1)][2]
                places.insert(at, (UNKNOWN, "", setting))
                if at == len(places) - 1:
                    (norm, mark, _), (_, _, setting) = places[-2:]
                    places[-2:] = (norm, "", setting), (UNKNOWN, mark, setting)
            yield places, label


def _roughen(text: str, partner: bool, draw: random.Random) -> str:
    """Write it as a language model, a typist or a recogniser might."""
    text = text.replace("?,", ",").replace("??", "?")
    style = draw.random()
    if partner and "?" in text:  # with its question mark, it would need no classifier
        text, style = text.replace("?", ""), 0.6 * style
    if not text.endswith(("?", ".", "!")):
        text += draw.choice([*"......!", "", "," * (len(text) < 14)])
    if style < (0.45 if partner else 0.15):
        return _MARKS.sub("", text.lower())
    return text.title() if style > 0.99 and "'" not in text else text
