"""The data file of a language other than English. docs/languages.md describes its fields."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import Literal

import msgspec
from msgspec import Struct

from agent_nod_bridge import InputError

FOLDER = Path(__file__).with_name("lists")

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*")
_ALSO_WRITTEN = {"cmn": "zh", "yue": "zh", "no": "nb"}
_FOLDED = str.maketrans({"ı": "i", "\u0307": "", "ё": "е", "’": "'"})  # noqa: RUF001


class WordLists(Struct, forbid_unknown_fields=True):
    """Each string holds phrases, between commas."""

    syllables_a_second: float = 5.0
    syllables_per_han: float = 1.0
    mute_endings: str = ""
    stress: Literal["first", "penultimate", "last"] = "first"
    spaced: bool = True
    ordinal_stop: bool = False
    asks_by_tone: bool = True
    titles: str = ""
    abbreviations: str = ""
    fillers: str = ""
    plain_yes: str = ""
    yes: str = ""
    okay: str = ""
    plain_no: str = ""
    no: str = ""
    refusals: str = ""
    negations: str = ""
    harmless: str = ""
    conditions: str = ""
    regrets: str = ""
    sombre: str = ""
    courtesies: str = ""
    questions: str = ""
    distress: str = ""


@cache
def listed() -> dict[str, WordLists]:
    """By the language's code."""
    paths = sorted(FOLDER.glob("*.toml"))
    return {path.stem: msgspec.toml.decode(path.read_bytes(), type=WordLists) for path in paths}


def is_foreign_no(word: str) -> bool:
    """Whether a word is the plain "no" of a listed language, and not English's too."""
    whole, beginnings = _plain_noes()
    return word in whole or (
        not word.isascii() and (fold(word) in whole or word.startswith(beginnings))
    )


@cache
def _plain_noes() -> tuple[set[str], tuple[str, ...]]:
    noes = [(no.rstrip("."), each) for each in listed().values() for no in phrases(each.plain_no)]
    return {no for no, _ in noes} - {"no"}, tuple(no for no, each in noes if not each.spaced)


def code_of(tag: str) -> str:
    """The language of a BCP 47 tag. All of which we know nothing are one: "und"."""
    if not (found := _TAG.fullmatch(tag.lower())):
        raise InputError(f"`language` is {tag!r}, not a BCP 47 tag such as de or pt-BR")
    code = _ALSO_WRITTEN.get(found[1], found[1])
    return code if code in listed() or code in _spacy_files() else "und"


@cache
def stop_words(code: str) -> frozenset[str]:
    # Importing spaCy takes a second, and its French more. This file needs none of the rest.
    path = _spacy_files().get(code)
    return frozenset(map(fold, run_path(str(path))["STOP_WORDS"] if path else ()))


@cache
def _spacy_files() -> dict[str, Path]:
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    paths = Path(spacy.origin).parent.glob("lang/*/stop_words.py")
    return {path.parent.name: path for path in paths}


def fold(text: str) -> str:
    """Lower case, without the differences that capitals or typists lose."""
    return text.lower().translate(_FOLDED)


def phrases(*lists: str) -> list[str]:
    return [" ".join(each.split()) for each in fold(",".join(lists)).split(",") if each.strip()]


def pattern(*lists: str, spaced: bool) -> str:
    """Match any phrase, in words that have their marks after them: "ja , gerne ."."""
    gap = " " * spaced
    letter = r"[^ ,.!?-]"
    signs = {
        "*": f"{letter}{{0,12}}",
        " … ": rf" (?:{letter}+ ){{0,4}}?" if spaced else f"{letter}{{0,8}}?",
        "^": rf"(?:^|(?<=[,.!?-]{gap}))",
        ".": rf"(?={gap}[,.!-]|$)",
        "-": "_",
    }
    found = [
        "".join(signs.get(part) or re.escape(part) for part in re.split(r"( … |[*^.-])", phrase))
        for phrase in sorted(phrases(*lists), key=len, reverse=True)
    ]
    either = "|".join(found) or "(?!)"
    return rf"(?<!\S)(?:{either})(?!\S)" if spaced else f"(?:{either})"
