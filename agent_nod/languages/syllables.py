"""How many syllables a written word has, in any script, from its letters alone."""

import re

import regex
from anyascii import anyascii

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")

_HAN = regex.compile(r"\p{Han}")
_SYLLABIC = regex.compile(r"(?![ゃゅょャュョ])[\p{Hiragana}\p{Katakana}\p{Hangul}ー]")
_ALPHABETIC = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+")
_OTHER_LETTER = regex.compile(r"\p{L}")
_VOWELS = re.compile(r"[aeiouy]+")
_SPOKEN_SIGN = re.compile(r"[$£€%&+=<>@/]|\.(?=\w)")


def count_syllables(word: str, per_han: float = 1.0) -> float:
    """Digits and signs count as their spoken names."""
    count = 1.5 * len(_SPOKEN_SIGN.findall(word))
    count += sum(0.6 if digit == "0" else 1.5 for digit in word if digit.isdigit())
    count += len(_VOWELS.findall(anyascii(" ".join(_ALPHABETIC.findall(word))).lower()))
    rest = _ALPHABETIC.sub("", word)
    for script, syllables in (_HAN, per_han), (_SYLLABIC, 1), (_OTHER_LETTER, 0.5):
        rest, letters = script.subn("", rest)
        count += syllables * letters
    return max(count, 1.0)
