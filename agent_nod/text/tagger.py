"""Parts of speech and phrase starts, and how to get them from any spaCy pipeline."""

from __future__ import annotations

import threading
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from agent_nod.text.tokens import Phrase
from agent_nod_bridge import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_VERBS = {"AUX", "VERB"}
_NOMINALS = {"DET", "NUM", "NOUN", "PRON", "PROPN"}


class Tag(NamedTuple):
    pos: str  # the Universal POS of the word's first real token
    np_start: bool
    vp_start: bool

    def to_label(self) -> str:
        return f"{self.pos} {self.np_start:d} {self.vp_start:d}"

    @classmethod
    def from_label(cls, label: str) -> Tag:
        pos, np_start, vp_start = label.split()
        return cls(pos, np_start == "1", vp_start == "1")


class SpacyTagger:
    def __init__(self, name: str) -> None:
        import spacy  # it takes most of a second, and only this tagger needs it

        self._lock = threading.Lock()  # two threads must not share a memory zone
        try:
            self.nlp = spacy.load(name, exclude=["ner", "lemmatizer"])
        except (OSError, ValueError):
            raise InputError(
                f"{name} is neither an installed spaCy pipeline nor its folder"
            ) from None
        if not self.nlp("We agree.").has_annotation("POS"):
            raise InputError(f"the spaCy pipeline {name} gives no parts of speech")

    def tag(self, phrase: Phrase) -> list[Tag]:
        words = [token.text for token in phrase.tokens]
        with self._lock, self.nlp.memory_zone():
            return tags_of(self.nlp(" ".join(words)), words)


def tags_of(doc: Doc, words: Sequence[str]) -> list[Tag]:
    """Gather the tags of `doc`, whose text is `words` joined by spaces, into one for each word."""
    offsets = list(accumulate(len(word) + 1 for word in words))
    pieces: list[list[Token]] = [[] for _ in words]
    for token in doc:
        if any(map(str.isalnum, token.text)):
            pieces[bisect_right(offsets, token.idx)].append(token)
    if doc.has_annotation("DEP") and doc.lang_ == "en":
        np_starts = {chunk.start + chunk[0].is_punct for chunk in doc.noun_chunks}
    else:
        np_starts = {token.i for token in doc if _opens_noun_phrase(token)}
    return [
        Tag(
            tokens[0].pos_ if tokens else "SYM",
            any(token.i in np_starts for token in tokens),
            any(map(_opens_verb_phrase, tokens)),
        )
        for tokens in pieces
    ]


def _opens_noun_phrase(token: Token) -> bool:
    after_modifier = token.i and token.nbor(-1).pos_ in {"DET", "ADJ", "NUM", "NOUN", "PROPN"}
    return token.pos_ in {"DET", "PRON"} or (token.pos_ in _NOMINALS and not after_modifier)


def _opens_verb_phrase(token: Token) -> bool:
    """The first verb of "will not be going" opens it."""
    if token.pos_ not in _VERBS:
        return False
    before = [
        t.pos_ for t in token.doc[max(token.i - 3, 0) : token.i] if t.pos_ not in {"ADV", "PART"}
    ]
    return before[-1:] != ["AUX"]
