"""English words as phones with stress: from CMUdict, or else guessed from their letters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from anyascii import anyascii

from agent_nod.arrays import IntArray, load_arrays, save_arrays
from agent_nod.languages.english.spoken import SHORTENED, spoken_words
from agent_nod.languages.phones import DEMOTED, SYMBOLS, Stress, encode, stress_of
from agent_nod.perceptron import Perceptron

FOLDER = Path(str(files("agent_nod_models"))) / "english"
LONGEST_WORD = 200  # characters; the rest of a longer one is not pronounced

# What one letter can sound like.
_PAIRS = "K S,G Z,K SH,Y UW0,Y UW1,Y UW2,Y AH0,Y UH1,Y ER0,AH0 L,AH0 M,T S,W AA1,W AH1,IH0 Z"
SOUNDS = [b"", *(encode(s) for s in [*SYMBOLS, *_PAIRS.split(",")] if s.isupper())]
_STRESSED = np.array([sound != sound.translate(DEMOTED) for sound in SOUNDS], float)

_REACH, _ENDING, _COUNTS = 5, 4, 6
_ALPHABET = 28  # the edge of the word, a to z, and the apostrophe
_SLOTS = 2 * _REACH + 1 + _ENDING
LETTER_INPUTS = _SLOTS * _ALPHABET + 2 * _COUNTS
_FIRST_INPUTS = np.append(_ALPHABET * np.arange(_SLOTS + 1), LETTER_INPUTS - _COUNTS)
_SYLLABLE = re.compile(r"[aeiouy](?![aeiouy])")
_PLAIN = re.compile(r"[A-Za-z][a-z]*")
_ACRONYMS = frozenset("AI AM ID UI UX ETA EU LA IP API CEO URL IOS US".split())


class Dictionary:
    """Sorted lines of "word phones" in one string, which loads far faster than a `dict`."""

    _STEP = 32  # lines between the words of the index
    _RAISED = bytes((code + 128) % 256 for code in range(256))  # so that no phone is a letter

    def __init__(self, lines: IntArray, starts: IntArray) -> None:
        self._lines, self._starts = lines.tobytes(), starts.tolist()
        self._index = [self._lines[s + 1 : self._lines.find(b" ", s)] for s in self._starts[:-1]]

    def get(self, word: str) -> bytes:
        """The phones of a lower-case word, or none."""
        key = word.encode()
        block = bisect_right(self._index, key)
        found = self._lines.find(b"\n%b " % key, self._starts[block - 1], self._starts[block])
        if found < 0:
            return b""
        found += len(key) + 2
        return self._lines[found : self._lines.find(b"\n", found)].translate(self._RAISED)

    @classmethod
    def save(cls, path: Path, words: Mapping[str, bytes]) -> None:
        rows = (b"\n%b %b" % (w.encode(), words[w].translate(cls._RAISED)) for w in sorted(words))
        lines = np.frombuffer(b"".join(rows) + b"\n", np.uint8)
        starts = np.flatnonzero(lines == ord("\n"))
        save_arrays(path, lines=lines, starts=np.append(starts[: -1 : cls._STEP], starts[-1]))


@cache
def _dictionary() -> Dictionary:
    return load_arrays(FOLDER / "dictionary.npz", Dictionary)


@cache
def _letter_model() -> Perceptron:
    return Perceptron.load(FOLDER / "letters.npz")


def pronounce(written: str) -> bytes:
    """The phones of a written word, such as "Tuesday," or "$5.50"; none if it is not spoken."""
    written = written[:LONGEST_WORD]
    if _PLAIN.fullmatch(written) and written.lower() not in SHORTENED:
        return _pronounce_word(written)
    plain = "".join(anyascii(c) if c.isalnum() or c == "’" else c for c in written)
    words = spoken_words(plain)
    if len(words) > 1:  # "A" in "A4" is a letter
        words = ["a." if word == "A" else word for word in words]
    return b"".join(map(_pronounce_word, words))


def stress(written: str) -> Stress:
    """Where the stress of a written word falls."""
    return stress_of(pronounce(written))


def _pronounce_word(word: str) -> bytes:
    lower = word.lower()
    if word not in _ACRONYMS and (phones := _dictionary().get(lower)):
        return phones
    if lower.endswith("'s"):
        return _pronounce_word(word[:-2]) + encode("Z")
    if (word.isupper() and len(word) < 5) or not _SYLLABLE.search(lower):
        *first, last = (_dictionary().get(f"{letter}.") for letter in lower)
        return b"".join(first).translate(DEMOTED) + last
    return guess(_letter_model(), lower)


def letter_features(word: str) -> IntArray:
    """For each letter, which inputs are 1: its neighbours, the ending, and syllables each side."""
    edge = [0] * _REACH
    letters = [*edge, *(ord(c) - 96 if c.isalpha() else 27 for c in word), *edge]
    ending, most = letters[-_REACH - _ENDING : -_REACH], _COUNTS - 1
    vowels = [match.start() for match in _SYLLABLE.finditer(word)]
    rows = [
        [
            *letters[place : place + 2 * _REACH + 1],
            *ending,
            min(bisect_left(vowels, place), most),
            min(len(vowels) - bisect_right(vowels, place), most),
        ]
        for place in range(len(word))
    ]
    features: IntArray = np.array(rows) + _FIRST_INPUTS
    return features


def guess(model: Perceptron, word: str) -> bytes:
    """Pronounce lower-case letters, with exactly one stressed vowel."""
    odds = np.exp(model.sparse_scores(letter_features(word)), dtype=float)
    stressed = int((odds.dot(_STRESSED) / odds.sum(1)).argmax())
    odds[stressed] *= _STRESSED
    sounds = enumerate(map(SOUNDS.__getitem__, odds.argmax(1).tolist()))
    return b"".join([s if i == stressed else s.translate(DEMOTED) for i, s in sounds])
