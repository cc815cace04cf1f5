"""Everything that the text models say about a phrase."""

import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct

from agent_nod.files import read_text
from agent_nod.languages.english.language import English
from agent_nod.languages.language import Stance
from agent_nod.languages.listed import ListedLanguage
from agent_nod.languages.word_lists import code_of
from agent_nod.text.acts import predict_act
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.network import Network, WindowNetwork
from agent_nod.text.reader import read_phrases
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
    lexicon: Lexicon  # English
    tagger: Tagger
    acts: Network
    prominence: WindowNetwork
    _others: dict[str, Lexicon] = field(default_factory=dict)

    @classmethod
    def load(
        cls,
        spacy_model: str | None = None,
        key_words: Path | None = None,
        folder: Path = SHIPPED / "text",
    ) -> Self:
        return cls(
            load_lexicon(key_words, folder),
            SpacyTagger(spacy_model)
            if spacy_model
            else NetworkTagger(Network.load(folder / "tagger.npz")),
            Network.load(folder / "acts.npz"),
            WindowNetwork(Network.load(folder / "prominence.npz")),
        )

    def warm_up(self) -> None:
        """Meet the commonest words now, since a word costs most the first time."""
        for phrase in read_phrases(self.lexicon, read_text(SHIPPED / "text" / "common-words.txt")):
            self.analyse(phrase, "inform")

    def lexicon_for(self, tag: str | None) -> Lexicon:
        """`tag` is a language's, in BCP 47."""
        if tag is None or (code := code_of(tag)) == "en":
            return self.lexicon
        if code not in self._others:
            self._others[code] = Lexicon(ListedLanguage(code), self.lexicon.key_words)
        return self._others[code]

    def analyse(self, phrase: Phrase, act: str | None = None) -> Analysis:
        lexemes, language, tags = phrase.lexemes, phrase.language, self.tagger.tag(phrase)
        if (prominence := language.prominence(lexemes)) is None:
            plain, stressed, strong = self.prominence.scores(
                [each.features for each in lexemes], [tag.pos for tag in tags]
            ).T
            prominence = (np.logaddexp(stressed, strong) - plain).tolist()
        act = act or predict_act(self.acts, lexemes)
        return Analysis(phrase, tags, act, prominence, language.read_stance(lexemes, phrase.opener))


def load_lexicon(key_words: Path | None = None, folder: Path = SHIPPED / "text") -> Lexicon:
    """`key_words` adds to the shipped list: words between spaces, commas or lines; # comments."""
    lists = filter(None, [SHIPPED / "text" / "key-words.txt", key_words])
    listed = re.sub("#.*", "", "\n".join(map(read_text, lists)))
    return Lexicon(English(folder / "stance.npz"), re.findall(r'[^\s,;"]+', listed))
