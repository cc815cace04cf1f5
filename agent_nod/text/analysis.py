"""Everything that the text models say about a phrase."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct

from agent_nod.files import read_text
from agent_nod.languages.english.language import English
from agent_nod.languages.english.stance import Stance
from agent_nod.languages.lexeme import Features, Lexeme
from agent_nod.text.acts import predict_act
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.network import Network, WindowNetwork
from agent_nod.text.tagger import NetworkTagger, SpacyTagger, Tag, Tagger
from agent_nod.text.tokens import Phrase

SHIPPED = Path(str(files("agent_nod_models")))


class Analysis(Struct, gc=False):
    phrase: Phrase
    tags: list[Tag]
    act: str
    prominence: list[float]  # logits that a reader would stress the word
    stance: Stance


@dataclass
class TextModels:
    lexicon: Lexicon
    tagger: Tagger
    acts: Network
    prominence: WindowNetwork

    @classmethod
    def load(
        cls,
        spacy_model: str | None = None,
        key_words: Path | None = None,
        folder: Path = SHIPPED / "text",
    ) -> Self:
        return cls(
            load_lexicon(key_words),
            SpacyTagger(spacy_model)
            if spacy_model
            else NetworkTagger(Network.load(folder / "tagger.npz")),
            Network.load(folder / "acts.npz"),
            WindowNetwork(Network.load(folder / "prominence.npz")),
        )

    def analyse(self, phrase: Phrase, act: str | None = None) -> Analysis:
        lexemes, tags = phrase.lexemes, self.tagger.tag(phrase)
        plain, stressed, strong = self.prominence.scores(prominence_features(lexemes, tags)).T
        prominence = (np.logaddexp(stressed, strong) - plain).tolist()
        act = act or predict_act(self.acts, lexemes)
        return Analysis(phrase, tags, act, prominence, self.lexicon.language.read_stance(lexemes))


def prominence_features(lexemes: Sequence[Lexeme], tags: Sequence[Tag]) -> list[Features]:
    return [f"{tag.pos}\t{lexeme.features}" for tag, lexeme in zip(tags, lexemes, strict=True)]


def load_lexicon(key_words: Path | None = None) -> Lexicon:
    """`key_words` adds to the shipped list: words between spaces, commas or lines; # comments."""
    lists = filter(None, [SHIPPED / "text" / "key-words.txt", key_words])
    listed = re.sub("#.*", "", "\n".join(map(read_text, lists)))
    return Lexicon(English(), re.findall(r'[^\s,;"]+', listed))
