"""How long a written word takes to say, and where its stress falls."""

import re

import regex

_VOWELS = re.compile(r"(?<![cgst])i(?=[ao])|[aeiouyà-æè-ïò-öù-ü]+")
_SILENT_E = re.compile(r"(?:[^aeiouyl]e|[aeiouyl]le|[^aeiouytd]ed|[^aeiouyszxcghl]es)$")
_SYLLABIC_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_OTHER_LETTER = regex.compile(r"[^\P{L}\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_SPOKEN_SIGN = regex.compile(r"[$£€%&+=<>@/]|\.(?=\w)")
_LATIN = regex.compile(r"[\p{Latin}']+")

_STRESS_BEFORE = re.compile(
    r"(?:[tsc]ions?|[tsc]ional(?:ly)?|[tc]ial(?:ly)?|[tc]ious|cients?|ics?|ical(?:ly)?"
    r"|it(?:y|ies)|ify|logy|graphy|ience|ient)$"
)
_STRESSED_ENDINGS = "eer", "ese", "ette", "ique", "self", "selves", "teen"
_WEAK_PREFIX = re.compile(
    r"(?:a(?:b[o]|g[ar]|m[ao]|pp[ler]|rr|v[ao]|w[a]|cc[eo]|l[o]|ll[o]|n[o]|r[o]|tt[ae]|ss)"
    r"|be[cfghlty]|co(?:m[bp][il]|n[cfnstv])|de[cflmprstv]|di[sr]|e[nx]|i[mn][cfpsv]|un"
    r"|pre[fpstv]|re[cflmpqtv]|su(?:gg|pp|cc|rp)|to[dmng]|okay|hello)"
)


def count_syllables(word: str) -> float:
    """Estimate from spelling, in any script; digits and signs count as their spoken names."""
    if word.isascii() and word.isalpha():
        return _latin_syllables(word.lower())
    count = sum(_latin_syllables(part) for part in _LATIN.findall(word.lower()))
    count += len(_SYLLABIC_SCRIPT.findall(word)) + 0.4 * len(_OTHER_LETTER.findall(word))
    count += 1.5 * len(_SPOKEN_SIGN.findall(word))
    count += sum(0.6 if digit == "0" else 1.5 for digit in word if digit.isdigit())
    return max(count, 1.0)


def stressed_syllable(word: str, syllables: float) -> int:
    """Guess, by its prefix and suffix, which syllable of a lower-case word is stressed."""
    last = int(syllables) - 1
    if not last:
        return 0
    if suffix := _STRESS_BEFORE.search(word):
        return min(max(len(_VOWELS.findall(word[: suffix.start()])) - 1, 0), last)
    if word.endswith(_STRESSED_ENDINGS):
        return last
    return min(1, last) if _WEAK_PREFIX.match(word) else 0


def _latin_syllables(word: str) -> float:
    vowels = len(_VOWELS.findall(word))
    if not vowels:
        return 1.0 if "m" in word or len(word) > 5 else float(len(word))  # "hmm", but "TV"
    return float(max(vowels - bool(_SILENT_E.search(word[-3:])), 1))
