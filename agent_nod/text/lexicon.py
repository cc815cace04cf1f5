"""Analyses written words, and remembers the recent ones."""

import re
import unicodedata
from collections.abc import Iterable

import regex

from agent_nod.cache import cached
from agent_nod.languages.language import Language
from agent_nod.languages.lexeme import Closes, Lexeme
from agent_nod.text.tokens import peak_within

LONGEST_WORD = 48  # characters; of a longer one, only the two ends are analysed

_PARTS = regex.compile(r"([^\p{L}\p{N}]*)(.*[\p{L}\p{N}]\p{M}*)?(.*)", regex.DOTALL)
_MARKS = [
    ("?", regex.compile(r"[?？؟]")),
    ("!", regex.compile(r"[!！]")),
    ("-", regex.compile(r"\.\.|[…—–]|--|^-$")),
    (".", regex.compile(r"[.。।](?![,;:])")),
    (",", regex.compile(r"[,;:，、；：،|]")),
]
_LONG_RUN = re.compile(r"((.)\2{3})\2+")
_NUMBER = re.compile(r"[\d.,]+(?:/\d+|st|nd|rd|th)?")
_NUMBER_WORDS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million billion trillion first second third fourth fifth sixth seventh eighth
    ninth tenth eleventh twelfth twentieth hundredth""".split()
)
_SPOKEN_SIGNS = frozenset("&+=<>%@×")


class Lexicon:
    def __init__(self, language: Language, key_words: Iterable[str] = ()) -> None:
        self.language, self.key_words = language, {word.lower() for word in key_words}
        self.look_up = cached(self._analyse)

    def _analyse(self, word: str) -> Lexeme:
        length = len(word)
        if length > LONGEST_WORD:
            word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
        word, language = unicodedata.normalize("NFC", word), self.language
        before, core, after = ("", word, "") if word.isalnum() else _split_punctuation(word)
        lower = core.lower()
        mark, closes = self._punctuation(core, after)
        norm, first = language.normalise(core, lower)
        sign = before[-1] if before and before[-1] in "$£€" else ""
        syllables, seconds, stress = language.measure(sign + core + "%" * (after[:1] == "%"))
        milliseconds = round(1000 * seconds + (100 if mark else 0)) if core else 0
        if length > LONGEST_WORD:
            milliseconds = milliseconds * length // LONGEST_WORD
        return Lexeme(
            norm=norm,
            letters=lower if lower.isalnum() else "".join(filter(str.isalnum, lower)),
            mark=mark,
            closes=closes,
            capital=core[:1].isupper() and not core.isupper(),
            key=lower in self.key_words,
            function_word=language.is_function_word(norm),
            milliseconds=milliseconds,
            stress=stress,
            peak=peak_within(milliseconds / 1000, stress),
            features=(
                f"word={norm}\tmark={mark}\tshape={_shape(first)}"
                f"\tsuffix3={lower[-3:]}\tsuffix2={lower[-2:]}\tsuffix1={lower[-1:]}"
                f"\tsuffix4={lower[-4:]}\tprefix={lower[:3]}\tbefore={before[-1:]}"
                f"\tlength={min(len(core), 12)},{min(round(syllables), 4)}"
            ),
        )

    def _punctuation(self, core: str, after: str) -> tuple[str, Closes]:
        """Return the mark that follows a word, and whether it closes the sentence."""
        if not after:
            return "", "no"
        if (mark := _mark(after)) == "-":
            return mark, "maybe" if "." in after or "…" in after else "no"
        if after != ".":
            return mark, "yes" if mark in (".", "?", "!") else "no"
        closes = self.language.full_stop(core)
        return "" if closes == "no" else mark, closes


def _shape(token: str) -> str:
    """Its kinds of character, with no more than four in a row: "Xxxxx", or "d.dd#" for a number."""
    lower = token.lower()
    if token.isalpha() and token[1:] == lower[1:]:
        shape = "x" * min(len(token), 4) if token == lower else "X" + "x" * min(len(token) - 1, 4)
        return shape + "#" * (lower in _NUMBER_WORDS)
    kinds = ("xX"[c.isupper()] if c.isalpha() else "d" if c.isdigit() else c for c in token)
    number = lower in _NUMBER_WORDS or bool(_NUMBER.fullmatch(lower))
    return _LONG_RUN.sub(r"\1", "".join(kinds)) + "#" * number


def _split_punctuation(word: str) -> tuple[str, str, str]:
    """Return what comes before a word's letters and digits, they, and what comes after."""
    if word in _SPOKEN_SIGNS:
        return "", word, ""
    if word[:-1].isalnum() and word[-1] in ",.?!":  # the usual case, and far quicker
        return "", word[:-1], word[-1]
    parts = _PARTS.fullmatch(word.strip().replace("’", "'"))
    assert parts
    before, core, after = parts.groups("")
    return (before, core, after) if core else ("", "", before)


@cached
def _mark(punctuation: str) -> str:
    return next((mark for mark, pattern in _MARKS if pattern.search(punctuation)), "")
