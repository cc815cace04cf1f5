"""Teaches the shipped tagger to imitate a spaCy pipeline."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.network import Network, windows
from agent_nod.text.tagger import SpacyTagger, Tag, tags_of
from agent_nod.training.fitting.networks import fit_network

COMMON_WORDS = 300  # never swapped out, so that a varied sentence keeps its grammar
_SWAPPABLE = {"ADJ", "ADV", "NOUN", "PROPN", "VERB"}
_ENDING = re.compile(r"(?:ed|ing|ly|s|)$")

Sentence = Sequence[str]


def distil_tagger(
    teacher: SpacyTagger, lexicon: Lexicon, sentences: Sequence[Sentence], seed: int
) -> Network:
    """Train on the teacher's tags for `sentences` and for variations of them."""
    draw = random.Random(seed)
    tags = _teach(teacher, sentences)
    vocabulary = sorted(w for w in teacher.nlp.vocab.strings if re.fullmatch("[A-Za-z]{4,}", w))
    varied = list(_vary(sentences, tags, vocabulary, draw))
    sentences, tags = [*sentences, *varied], tags + _teach(teacher, varied)
    samples = (
        window
        for sentence in sentences
        for window in windows([lexicon.look_up(word).features for word in _restyle(sentence, draw)])
    )
    labels = [tag.to_label() for sentence in tags for tag in sentence]
    return fit_network(
        samples, labels, hidden=40, epochs=6, min_count=7, penalty=0.01, batch=2048, seed=seed
    )


def _teach(teacher: SpacyTagger, sentences: Sequence[Sentence]) -> list[list[Tag]]:
    docs = teacher.nlp.pipe(map(" ".join, sentences), batch_size=256)
    return [tags_of(doc, words) for doc, words in zip(docs, sentences, strict=True)]


def _vary(
    sentences: Sequence[Sentence], tags: list[list[Tag]], vocabulary: list[str], draw: random.Random
) -> Iterator[Sentence]:
    """Swap content words for others of the teacher's, which meetings and novels never use."""
    alike = defaultdict(list)
    for word in vocabulary:
        alike[_form(word)].append(word)
    counts = Counter(word for sentence in sentences for word in sentence)
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}

    def swap(word: str, tag: Tag) -> str:
        core = word.rstrip(".,?!")
        if core in common or tag.pos not in _SWAPPABLE or not core.isalpha() or draw.random() < 0.3:
            return word
        like = core.title() if tag.pos == "NOUN" and draw.random() < 0.2 else core
        return draw.choice(alike[_form(like)] or [core]) + word[len(core) :]

    for sentence, sentence_tags in 2 * list(zip(sentences, tags, strict=True)):
        if (varied := list(map(swap, sentence, sentence_tags))) != list(sentence):
            yield varied


def _form(word: str) -> tuple[bool, bool, str]:
    return word[0].isupper(), word.isupper(), _ENDING.findall(word)[0]


def _restyle(sentence: Sentence, draw: random.Random) -> Sentence:
    """Now and then, write it as recognisers and shouting people do."""
    roll = draw.random()
    if roll < 0.03:
        return [word.upper() for word in sentence]
    if roll < 0.08:
        return [word.lower().rstrip(".,?!") or word for word in sentence]
    return sentence
