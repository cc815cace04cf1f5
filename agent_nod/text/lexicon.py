"""What can be known about a written word before seeing its neighbours."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, cast

import regex
import spacy
from msgspec import Struct
from msgspec.structs import replace
from spacy.attrs import LIKE_NUM, NORM, SHAPE
from spacy.lang.en.stop_words import STOP_WORDS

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
_EXPANSIONS = {"'s": "is", "'d": "would", "n't": "not", "ai": "is", "ok": "okay"}


class Lexeme(Struct, frozen=True, gc=False):
    norm: str  # lower case, contractions spelt out: "can not". Empty if there is nothing to say.
    letters: str  # its letters and digits in lower case, to match it with an engine's word
    mark: str  # the punctuation after it, as one of . ? ! , - or nothing
    closes: Closes
    capital: bool  # "Word", but neither "word" nor "WORD"
    key: bool  # one of the paper's key lexical entities
    syllables: float
    milliseconds: int  # a guess at how long it takes to say
    stress: float  # the middle of its stressed syllable, as a share of its duration
    features: tuple[str, ...]  # what the text models see, the most telling first


# Stands beyond either end of a sentence.
EDGE = Lexeme("", "", "", "no", False, False, 0.0, 0, 0.0, ("edge",))


class Lexicon:
    """Analyses words with spaCy's English tokenizer, and remembers the recent ones."""

    def __init__(self, key_words: Iterable[str] = ()) -> None:
        self._key_words = {word.lower() for word in key_words}
        self._nlp = cast(Any, spacy.blank("en"))
        # spaCy computes twenty attributes for each new word; three are needed.
        getters = self._nlp.vocab.lex_attr_getters
        self._nlp.vocab.lex_attr_getters = {a: getters[a] for a in (NORM, SHAPE, LIKE_NUM)}
        self._abbreviations = {r.lower() for r in self._nlp.tokenizer.rules if r.endswith(".")}
        self._cached = lru_cache(CACHED_WORDS)(self._analyse)
        self._tokenize = lru_cache(CACHED_WORDS)(self._tokenize_uncached)

    def look_up(self, word: str) -> Lexeme:
        if len(word) <= LONGEST_WORD:
            return self._cached(word)
        half = LONGEST_WORD // 2
        short = self._analyse(word[:half] + word[-half:])
        longer = round(short.milliseconds * len(word) / LONGEST_WORD)
        return replace(short, milliseconds=longer)

    def _analyse(self, word: str) -> Lexeme:
        parts = _PARTS.fullmatch(word.strip().replace("’", "'"))
        assert parts
        before, core, after = parts.groups("")
        if not core:
            core, before, after = (word, "", "") if word in _SPOKEN_SIGNS else ("", "", before)
        mark = next((m for m, pattern in _MARKS if pattern.search(after)), "") if after else ""
        lower = core.lower()
        closes = self._closes(core, mark, after)
        if mark == "." and closes == "no":
            mark = ""
        norm, shape, number, stressed = self._tokenize(core)
        syllables = count_syllables(before[-1:] + core + after[:1] * (after[:1] == "%"))
        seconds = 0.04 + 0.07 * syllables + 0.035 * min(len(core), 4 * syllables) + 0.1 * bool(mark)
        return Lexeme(
            norm=norm,
            letters=lower if lower.isalnum() else "".join(filter(str.isalnum, lower)),
            mark=mark,
            closes=closes,
            capital=core[:1].isupper() and not core.isupper(),
            key=lower in self._key_words,
            syllables=syllables,
            milliseconds=round(1000 * seconds) if core else 0,
            stress=min((stressed + 0.6) / (syllables + 0.1), 0.9),
            features=(
                f"word={norm}",
                f"shape={shape}{'#' * number}",
                f"mark={mark}",
                *(f"suffix{size}={lower[-size:]}" for size in (3, 2, 1, 4)),
                f"prefix={lower[:3]}",
                f"before={before[-1:]}",
                f"length={min(len(core), 12)},{min(round(syllables), 4)}",
            ),
        )

    def _tokenize_uncached(self, core: str) -> tuple[str, str, bool, int]:
        if not core:
            return "", "", False, 0
        # The zone keeps spaCy's vocabulary from growing with every new word a server meets.
        with self._nlp.memory_zone():
            shouted = len(core) > 2 and core.isupper()  # spaCy splits "don't" but not "DON'T"
            tokens = self._nlp.tokenizer(core.lower() if shouted else core)
            norms = [token.norm_ for token in tokens]
            shape, number = tokens[0].shape_, tokens[0].like_num
        shape = shape.replace("x", "X") if shouted else shape
        if len(norms) > 1 or norms[0] in ("n't", "ok"):
            norms = [_EXPANSIONS.get(norm, norm) for norm in norms]
        # A compound is one word: "no-brainer" holds no "no".
        norm = " ".join(norms).replace(" - ", "_").replace("-", "_")
        return norm, shape, number, stressed_syllable(core.lower())

    def _closes(self, core: str, mark: str, after: str) -> Closes:
        if mark == "-":
            return "maybe" if "." in after or "…" in after else "no"
        if mark != "." or after != ".":
            return "yes" if mark in (".", "?", "!") else "no"
        lower = core.lower()
        if lower in _TITLES:
            return "no"
        dotted = "." in core and core.replace(".", "").isalpha() and len(core) < 6
        listed = f"{lower}." in self._abbreviations and (core[:1].isupper() or dotted)
        shortened = listed or dotted or lower in _SHORTENED or lower in _BEFORE_NUMBER
        return "maybe" if shortened else "yes"


def ends_before(lexeme: Lexeme, following: str) -> bool:
    """Decide whether a lexeme that "maybe" closes its sentence does so before `following`."""
    first = following.lstrip("\"'“‘(")
    if lexeme.letters in _BEFORE_NUMBER:
        return not (first[:1].isdigit() or first[:1] == "#")
    if lexeme.mark == "-" or lexeme.letters in ("etc", "am", "pm"):
        return first[:1].isupper()
    # After "J." or "U.S.", a capital may be a name's.
    return first[:1].isupper() and regex.split(r"\W", first.lower())[0] in STOP_WORDS
