"""What counts as a word. Text and timings must agree on it, or their words would not pair up."""

import re
from itertools import pairwise

LONGEST_FUSED = 1000  # characters; a longer run with no space is data, not speech

_STAGE_TAG = re.compile(
    r"""[/_]?[^\W\d_](?:(?!\.\w)[^\d@])+  # [clears throat], but no number or address
    | \^\w+ | (?:s|speaker[ _]?)\d\d? | [a-z_]+(?:[:=]\ ?|(?<=break)\ )[\d.]{1,4}[a-z%]*
    | .*\b(?:pause|silence).*""",
    re.VERBOSE | re.IGNORECASE,
)
_TAG = re.compile(
    r"\[(?P<stage>[^\[\]\n]{1,300})\]|</?[A-Za-z][\w:.-]{0,40}(?:\s[^<>]{0,1000})?/?>"
    r"|<[|#][^<>]{1,80}>"
)
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_HAN, _KANA = "\u3400-\u9fff", "\u3041-\u30ff"
# Where there is none of these, there is no need to call `split_words`.
MAYBE_FUSED = re.compile(rf"[.!?,;:…—–。！？，、；{_HAN}{_KANA}{_EMOJI}-](?:(?<!-)\S|-)")
# Chinese and Japanese have no spaces. A word ends where its particles and endings do, or before a
# pronoun, a negation or the like; and a long run of characters is cut into fours.
_UNSPACED_GAP = re.compile(
    rf"""(?<=[ぁ-ゟ])(?:(?<![おご])(?=[{_HAN}ァ-ヺ])|(?=[おご][{_HAN}]))
    | (?<=[的了们們])(?=[{_HAN}])(?![解的])
    | (?<=[{_HAN}])(?<![不没沒])(?=[我你您他她它是在每不没沒也就都很请請这這那把给給])""",
    re.VERBOSE,
)
_LONG_RUN = re.compile(rf"[{_HAN}]{{4}}(?=[{_HAN}]{{2}})")
_GAP = re.compile(r"(?<=\w)(\W+?)[(\[“‘$£€¿¡]*+(?=\w)")
_ADDRESS = re.compile(r"://|\w@\w|www\.|\.\w+/")
_ALWAYS_PARTS = re.compile(rf"[!?…—。！？，、；{_EMOJI}]|--|\.\.\.")
_CAPITALS = re.compile(r"(?:I|A|OK|YES|NO)\b(?!\.\w)")


def is_stage_tag(content: str) -> bool:
    """Tell what stands in `[laughs]` from what stands in `[555-1234]` or `a[i]`."""
    return bool(_STAGE_TAG.fullmatch(content.strip()))


def without_tags(text: str) -> str:
    return _TAG.sub(lambda tag: tag[0] if tag[1] and not is_stage_tag(tag[1]) else " ", text)


def split_words(text: str) -> list[str]:
    """Part words that have only punctuation between them: "calendar.Yes", "Yes—that"."""
    if len(text) > LONGEST_FUSED or not MAYBE_FUSED.search(text) or _ADDRESS.search(text):
        return [text]
    cuts = [gap.end(1) for gap in _GAP.finditer(text) if _parts_words(text, gap)]
    if not text.isascii():
        cuts = sorted({*cuts, *(gap.end() for gap in _UNSPACED_GAP.finditer(text))})
        runs = (_LONG_RUN.finditer(text, *piece) for piece in pairwise([0, *cuts, len(text)]))
        cuts = sorted([*cuts, *(run.end() for found in runs for run in found)])
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _parts_words(text: str, gap: re.Match[str]) -> bool:
    marks, before, after = gap[1], text[: gap.start()][-2:], text[gap.end() : gap.end() + 5]
    if _ALWAYS_PARTS.search(marks):
        return "=" not in marks
    if "." not in marks:
        return marks.strip("\"'”’)") in (",", ";", ":", "–") and (before[-1] + after[0]).isalpha()
    if _CAPITALS.match(after):
        return len(before) == 2 and before.isalnum()  # not the end of "U.S.A"
    return after[0].isupper() and (after[1:2].islower() or marks.endswith(","))


def join_surrogates(text: str) -> str:
    """JavaScript cuts an emoji in two halves. Join those that meet, and drop the others."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
