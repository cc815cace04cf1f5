"""What can be known about a written word before seeing its neighbours."""

import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, cast

import regex
from msgspec import Struct
from msgspec.structs import replace
from spacy.attrs import NORM
from spacy.lang.en import English
from spacy.lang.en.lex_attrs import like_num
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lang.lex_attrs import word_shape

from agent_nod.text.syllables import count_syllables, stressed_syllable

CACHED_WORDS = 20_000
LONGEST_WORD = 48  # characters; of a longer one, only the two ends are analysed

# "yes" ends its sentence. "maybe" is an abbreviation or ellipsis, for which the next word decides.
Closes = Literal["no", "maybe", "yes"]

_PARTS = regex.compile(r"([^\p{L}\p{N}]*)(.*[\p{L}\p{N}]\p{M}*)?(.*)", regex.DOTALL)
_MARKS = [
    ("?", regex.compile(r"[?？؟]")),
    ("!", regex.compile(r"[!！]")),
    ("-", regex.compile(r"\.\.|[…—–]|--|^-$")),
    (".", regex.compile(r"[.。।](?![,;:])")),
    (",", regex.compile(r"[,;:，、；：،|]")),
]
_TITLES = frozenset(
    "mr mrs ms mx dr prof rev sen gov gen capt lt sgt mt vs e.g i.e cf approx".split()
)
_BEFORE_NUMBER = frozenset("no nos fig vol ext apt pp ch sec min max est".split())
_SHORTENED = frozenset("etc ave blvd rd dept sr".split())
_SPOKEN_SIGNS = frozenset("&+=<>%@×")
_EXPANSIONS = {"'s": "is", "'d": "would", "n't": "not", "ok": "okay"}


# What the text models see of a word, the most telling first, with tabs between. One string is
# quicker to look up than ten, and a quarter of the size.
Features = str


class Lexeme(Struct, frozen=True, gc=False):
    norm: str  # lower case, contractions spelt out: "can not". Empty if there is nothing to say.
    letters: str  # its letters and digits in lower case, to match it with an engine's word
    mark: str  # the punctuation after it, as one of . ? ! , - or nothing
    closes: Closes
    capital: bool  # "Word", but neither "word" nor "WORD"
    key: bool  # one of the paper's key lexical entities
    milliseconds: int  # a guess at how long it takes to say
    stress: float  # the middle of its stressed syllable, as a share of its duration
    features: Features


class Lexicon:
    """Analyses words with spaCy's English tokenizer, and remembers the recent ones."""

    def __init__(self, key_words: Iterable[str] = ()) -> None:
        self._key_words = {word.lower() for word in key_words}
        self._tokenizer = cast(Any, English().tokenizer)
        self._vocab = self._tokenizer.vocab
        # spaCy would compute twenty attributes for each new token.
        self._vocab.lex_attr_getters = {NORM: self._vocab.lex_attr_getters[NORM]}
        self._special = {rule.lower() for rule in self._tokenizer.rules}
        self._lock = threading.Lock()  # two threads must not share a memory zone
        self._recent: dict[str, Lexeme] = {}

    def look_up(self, word: str) -> Lexeme:
        if lexeme := self._recent.get(word):
            return lexeme
        if len(word) > LONGEST_WORD:
            short = self._analyse(word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :])
            return replace(short, milliseconds=short.milliseconds * len(word) // LONGEST_WORD)
        if len(self._recent) >= CACHED_WORDS:
            self._recent.clear()
        lexeme = self._recent[word] = self._analyse(word)
        return lexeme

    def _analyse(self, word: str) -> Lexeme:
        word = unicodedata.normalize("NFC", word)
        before, core, after = ("", word, "") if word.isalnum() else _split_punctuation(word)
        lower = core.lower()
        mark, closes = self._punctuation(core, after)
        if not core or (core.isalpha() and lower not in self._special):
            norm, first = _EXPANSIONS.get(lower, lower), core  # spaCy would leave it whole
        else:
            norm, first = self._tokenize(core, lower)
        syllables = count_syllables(before[-1:] + core + "%" * after.startswith("%"))
        letters = min(len(core), 4 * syllables)
        seconds = 0.04 + 0.07 * syllables + 0.035 * letters + 0.1 * bool(mark)
        stressed = stressed_syllable(lower, syllables)
        number = like_num(first)  # type: ignore[no-untyped-call]
        return Lexeme(
            norm=norm,
            letters=lower if lower.isalnum() else "".join(filter(str.isalnum, lower)),
            mark=mark,
            closes=closes,
            capital=core[:1].isupper() and not core.isupper(),
            key=lower in self._key_words,
            milliseconds=round(1000 * seconds) if core else 0,
            stress=min((stressed + 0.6) / (syllables + 0.1), 0.9),
            features=(
                f"word={norm}\tmark={mark}\tshape={word_shape(first)}{'#' * number}"
                f"\tsuffix3={lower[-3:]}\tsuffix2={lower[-2:]}\tsuffix1={lower[-1:]}"
                f"\tsuffix4={lower[-4:]}\tprefix={lower[:3]}\tbefore={before[-1:]}"
                f"\tlength={min(len(core), 12)},{min(round(syllables), 4)}"
            ),
        )

    def _tokenize(self, core: str, lower: str) -> tuple[str, str]:
        """Return a word's norm and its first token."""
        # The zone keeps spaCy's vocabulary from growing with every new word that a server meets.
        with self._lock, self._vocab.memory_zone():
            # spaCy splits "don't" but not "DON'T".
            tokens = self._tokenizer(lower if len(core) > 2 and core.isupper() else core)
            norms = [_EXPANSIONS.get(token.norm_, token.norm_) for token in tokens]
            first = core[: len(tokens[0])]
        # A compound is one word: "no-brainer" holds no "no".
        norm = " ".join(norms).replace("ai not", "is not")
        return norm.replace(" - ", "_").replace("-", "_"), first

    def _punctuation(self, core: str, after: str) -> tuple[str, Closes]:
        """Return the mark that follows a word, and whether it closes the sentence."""
        if not after:
            return "", "no"
        mark, lower = _mark(after), core.lower()
        if mark == "-":
            return mark, "maybe" if "." in after or "…" in after else "no"
        if after != ".":
            return mark, "yes" if mark in (".", "?", "!") else "no"
        if lower in _TITLES:
            return "", "no"
        dotted = "." in core and core.replace(".", "").isalpha() and len(core) < 6
        listed = f"{lower}." in self._special and core[:1].isupper()
        shortened = listed or dotted or lower in _SHORTENED or lower in _BEFORE_NUMBER
        return mark, "maybe" if shortened else "yes"


def _split_punctuation(word: str) -> tuple[str, str, str]:
    """Return what comes before a word's letters and digits, they, and what comes after."""
    if word in _SPOKEN_SIGNS:
        return "", word, ""
    parts = _PARTS.fullmatch(word.strip().replace("’", "'"))
    assert parts
    before, core, after = parts.groups("")
    return (before, core, after) if core else ("", "", before)


@lru_cache(1024)
def _mark(punctuation: str) -> str:
    return next((mark for mark, pattern in _MARKS if pattern.search(punctuation)), "")


def ends_before(lexeme: Lexeme, following: str) -> bool:
    """Decide whether a lexeme that "maybe" closes its sentence does so before `following`."""
    first = following.lstrip("\"'“‘(")
    if lexeme.letters in _BEFORE_NUMBER:
        return not (first[:1].isdigit() or first[:1] == "#")
    if lexeme.mark == "-" or lexeme.letters in ("etc", "am", "pm"):
        return first[:1].isupper()
    # After "J." or "U.S.", a capital may be a name's.
    return first[:1].isupper() and regex.split(r"\W", first.lower())[0] in STOP_WORDS
