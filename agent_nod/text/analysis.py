"""Everything that the text models say about a phrase."""

import re
from dataclasses import dataclass
from importlib.resources import files
from math import exp, log
from pathlib import Path
from typing import Self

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
from agent_nod.text.tagger import SpacyTagger, Tag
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
    tagger: Network  # it learnt to imitate `en_core_web_sm`
    acts: Network
    prominence: Network
    spacy: SpacyTagger | None = None  # tags in place of `tagger`

    def __post_init__(self) -> None:
        self._windows = WindowNetwork(self.tagger, self.prominence)
        self._tags = list(map(Tag.from_label, self.tagger.labels))
        self._others: dict[str, Lexicon] = {}

    @classmethod
    def load(
        cls,
        spacy_model: str | None = None,
        key_words: Path | None = None,
        folder: Path = SHIPPED / "text",
    ) -> Self:
        return cls(
            load_lexicon(key_words, folder),
            Network.load(folder / "tagger.npz"),
            Network.load(folder / "acts.npz"),
            Network.load(folder / "prominence.npz"),
            SpacyTagger(spacy_model) if spacy_model else None,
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
        lexemes, language, count = phrase.lexemes, phrase.language, len(self._tags)
        scores = self._windows.scores([lexeme.features for lexeme in lexemes])
        if self.spacy:
            tags = self.spacy.tag(phrase)
        else:
            tags = list(map(self._tags.__getitem__, scores[:, :count].argmax(1).tolist()))
        prominence = language.prominence(lexemes) or [
            log(exp(stressed) + exp(strong)) - plain
            for plain, stressed, strong in scores[:, count:].tolist()
        ]
        act = act or predict_act(self.acts, lexemes)
        return Analysis(phrase, tags, act, prominence, language.read_stance(lexemes, phrase.opener))


def load_lexicon(key_words: Path | None = None, folder: Path = SHIPPED / "text") -> Lexicon:
    """`key_words` adds to the shipped list: words between spaces, commas or lines; # comments."""
    lists = filter(None, [SHIPPED / "text" / "key-words.txt", key_words])
    listed = re.sub("#.*", "", "\n".join(map(read_text, lists)))
    return Lexicon(English(folder / "stance.npz"), re.findall(r'[^\s,;"]+', listed))
