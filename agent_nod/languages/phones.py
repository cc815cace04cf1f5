"""The sounds that words are made of.

A pronunciation is `bytes`, one for each phone, which index `SYMBOLS`. They are ARPAbet's, in which
a vowel ends in 1 if it bears its word's stress, 2 for a lesser stress and 0 for none.
"""

from typing import NamedTuple

VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()
CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()

# Where only spelling is known, a letter stands for any of several phones.
BROAD_VOWELS = {
    "a": "AA AE AH AW AY",
    "e": "EH EY IH AH AE ER",
    "i": "IY IH EY Y",
    "o": "OW AO AA AH OY UH",
    "u": "UW UH OW W AH IH",
    "v": " ".join(VOWELS),
}
BROAD_CONSONANTS = {
    "p": "P B V",
    "t": "T D DH TH",
    "k": "K G",
    "g": "G K HH JH ZH",
    "c": "K S CH SH TH HH",
    "s": "S Z SH TH",
    "sh": "SH ZH CH JH S",
    "f": "F V B TH",
    "w": "W V UW",
    "j": "Y JH ZH HH",
    "m": "M N",
    "n": "N NG M",
    "l": "L",
    "r": "R ER D HH",
    "any": " ".join(CONSONANTS + VOWELS),
}

SYMBOLS = [
    *(vowel + stress for stress in "102" for vowel in [*VOWELS, *BROAD_VOWELS]),
    *CONSONANTS,
    *BROAD_CONSONANTS,
]
_CODES = {symbol: code for code, symbol in enumerate(SYMBOLS)}


def _milliseconds(symbol: str) -> int:
    if not symbol[-1].isdigit():
        return 100 if symbol in ("S", "SH", "CH", "F", "s", "sh") else 65
    long = symbol[:-1] in ("AA", "AE", "AO", "AW", "AY", "EY", "OW", "OY")
    return {"1": 100, "2": 85, "0": 60}[symbol[-1]] + 35 * long


# Tables for `bytes.translate`.
MILLISECONDS = bytes(map(_milliseconds, SYMBOLS)).ljust(256)
_STRESS = bytes(ord(symbol[-1]) for symbol in SYMBOLS).ljust(256)
_CONSONANTS = bytes(_CODES[symbol] for symbol in [*CONSONANTS, *BROAD_CONSONANTS])
DEMOTED = bytes(_CODES[symbol.replace("1", "2")] for symbol in SYMBOLS).ljust(256)


def encode(symbols: str) -> bytes:
    """For example, `encode("Y EH1 S")`."""
    return bytes(_CODES[symbol] for symbol in symbols.split())


def decode(phones: bytes) -> str:
    return " ".join(SYMBOLS[code] for code in phones)


def stressed_vowel(phones: bytes) -> int:
    """The index of the first of the most stressed vowels; with no vowel, of the middle phone."""
    stresses = phones.translate(_STRESS)
    for stress in b"120":
        if (place := stresses.find(stress)) >= 0:
            return place
    return len(phones) // 2


class Stress(NamedTuple):
    syllable: int  # the stressed one, from 0
    syllables: int
    position: float  # how far through the word, from 0 to 1, the middle of its vowel usually falls


def stress_of(phones: bytes) -> Stress:
    if not phones:
        return Stress(0, 0, 0.5)
    lengths, vowel = phones.translate(MILLISECONDS), stressed_vowel(phones)
    position = (sum(lengths[:vowel]) + lengths[vowel] / 2) / sum(lengths)
    before = len(phones[:vowel].translate(None, _CONSONANTS))
    return Stress(before, len(phones.translate(None, _CONSONANTS)), position)
