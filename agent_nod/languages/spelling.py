"""A rough pronunciation for a word of any language and script, from its letters alone."""

import re

import regex
from anyascii import anyascii

from agent_nod.languages.phones import encode

_SOUNDS = {
    "a0": "a",
    "e0": "e",
    "i0": "i",
    "o0": "o",
    "u0": "u",
    "v0": "y ai au ei eu ie oe oi ou ea eau ao @",
    "p": "p b",
    "t": "t d th",
    "k": "k q qu ck",
    "g": "g gh",
    "c": "c ch kh x",
    "s": "s z ts",
    "sh": "sh sch zh tsch sz cz",
    "f": "f v ph",
    "w": "w",
    "j": "j",
    "m": "m",
    "n": "n ng",
    "l": "l",
    "r": "r",
    "any": "#",
}
_PHONES = {group: encode(phone) for phone, groups in _SOUNDS.items() for group in groups.split()}
_GROUPS = re.compile("|".join(sorted(_PHONES, key=len, reverse=True)))
_UNSPOKEN = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_DOUBLED = re.compile(r"([a-z])\1+")
_WITHOUT_VOWELS = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Bengali}\p{Gujarati}]")
_BETWEEN_CONSONANTS = re.compile(r"([^aeiouy])(?=[^aeiouyh])")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")


def is_latin(word: str) -> bool:
    return word.isascii() or not _OTHER_SCRIPT.search(word)


def sound_out(word: str) -> bytes:
    """Broad phones, none of them stressed. A digit is a syllable, of any sounds."""
    letters = anyascii(_UNSPOKEN.sub("", word)).lower()
    if _WITHOUT_VOWELS.search(word):
        letters = _BETWEEN_CONSONANTS.sub(r"\1@", letters)
    letters = re.sub("[1-9]", "#@##", _DOUBLED.sub(r"\1", letters)).replace("0", "#@")
    return b"".join(_PHONES[group] for group in _GROUPS.findall(letters))
