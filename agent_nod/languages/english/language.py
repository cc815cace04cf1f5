"""English's contractions, abbreviations, stress, and yes and no."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from agent_nod.languages.english import stance
from agent_nod.languages.english.classifier import Classifier
from agent_nod.languages.english.contractions import spell_out
from agent_nod.languages.english.pronunciation import stress
from agent_nod.languages.language import Opener, Remark, Stance
from agent_nod.languages.lexeme import Closes, Lexeme
from agent_nod.languages.spelling import is_latin
from agent_nod.languages.syllables import count_syllables
from agent_nod.languages.word_lists import is_foreign_no, stop_words

_TITLES = frozenset(
    "mr mrs ms mx dr prof rev sen gov gen capt lt sgt mt vs e.g i.e cf approx".split()
)
_BEFORE_NUMBER = frozenset("no nos fig vol ext apt pp ch sec min max est".split())
_SHORTENED = frozenset("etc ave blvd rd dept sr".split())
_SHORTENED_NAMES = frozenset(
    """jan feb mar apr jun jul aug sep sept oct nov dec adm rep messrs jr st bros co corp inc ltd
    ala ariz calif colo conn fla mich minn nev okla tenn wis""".split()
)


class English:
    def __init__(self, classifier: Path) -> None:
        self._classifier_file = classifier

    @cached_property
    def classifier(self) -> Classifier:
        """Read when first needed, since training it needs the rest of the language."""
        return Classifier.load(self._classifier_file)

    def normalise(self, core: str, lower: str) -> tuple[str, str]:
        norm, length = spell_out(lower)
        return norm, core[:length]

    def is_function_word(self, norm: str) -> bool:
        return False  # the prominence model knows better than a list

    def measure(self, word: str) -> tuple[float, float, float]:
        syllables: float
        _, syllables, position = stress(word) if is_latin(word) else (0, 0, 0.4)
        syllables = syllables or count_syllables(word)
        return syllables, 0.04 + 0.07 * syllables + 0.035 * min(len(word), 4 * syllables), position

    def full_stop(self, core: str) -> Closes:
        if (lower := core.lower()) in _TITLES:
            return "no"
        dotted = "." in core and core.replace(".", "").isalpha() and len(core) < 6
        listed = core[:1].isupper() and (len(core) == 1 or lower in _SHORTENED_NAMES)
        shortened = listed or dotted or lower in _SHORTENED or lower in _BEFORE_NUMBER
        return "maybe" if shortened else "yes"

    def ends_before(self, lexeme: Lexeme, following: str) -> bool:
        first = following.lstrip("\"'“‘(")
        if lexeme.letters in _BEFORE_NUMBER:
            return not (first[:1].isdigit() or first[:1] == "#")
        if lexeme.mark == "-" or lexeme.letters in ("etc", "am", "pm"):
            return first[:1].isupper()
        # After "J." or "U.S.", a capital may be a name's.
        return first[:1].isupper() and re.split(r"\W", first.lower())[0] in stop_words("en")

    def prominence(self, lexemes: Sequence[Lexeme]) -> None:
        return None

    def read_opener(self, lexemes: Sequence[Lexeme]) -> Opener:
        return stance.read_opener(self.classifier, lexemes)

    def read_stance(self, lexemes: Sequence[Lexeme], opener: Sequence[Lexeme] = ()) -> Stance:
        if is_foreign_no(lexemes[0].letters):  # English is also what we assume when not told
            return Stance(negative=frozenset(range(len(lexemes))), reserved=True)
        return stance.read_stance(self.classifier, lexemes, opener)

    def read_remark(self, lexemes: Sequence[Lexeme]) -> Remark:
        return stance.read_remark(self.classifier, lexemes)
