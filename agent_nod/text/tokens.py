"""The values that pass between the stages of reading."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from agent_nod.languages.language import Language
from agent_nod.languages.lexeme import Lexeme

HEAD_LAG = 0.06  # seconds by which a head trails the voice
LONGEST_STRETCH = 2.0  # times a word's usual duration

Direction = Literal["", "nod", "shake", "still"]


class Token(Struct, gc=False):
    """A word in its place in an utterance. It has times only if a speech engine gave them."""

    text: str
    lexeme: Lexeme
    emphasised: bool = False  # by SSML or Markdown
    start: float | None = None
    end: float | None = None
    pause: float = 0.0  # seconds that an SSML `break` puts before it
    direction: Direction = ""  # the author's, from a tag such as [nod]
    ends: bool = False  # its sentence
    opener: bool = False  # the last word of an opening "Yes," which need not wait for the rest


class Phrase(Struct, gc=False):
    """What is planned in one go: a sentence, its opening "Yes," or a part of a run-on.

    Its times are estimates, so that it can be planned before an engine has timed all of it.
    """

    tokens: list[Token]
    lexemes: list[Lexeme]
    starts: list[float]
    strokes: list[float]  # when a gesture on each word should peak
    ends: list[float]
    opens_sentence: bool
    language: Language
    opener: Sequence[Lexeme] = ()  # the "Yes," that it follows


class TimedSpan(Struct, gc=False):
    """Words of a phrase as they are spoken, with the times that the plan will give them."""

    phrase: Phrase
    places: Sequence[int]  # each word's index in the phrase; a rewritten word may share one
    tokens: list[Token]
    starts: list[float]
    strokes: list[float]
    ends: list[float]


def peak_within(seconds: float, stress: float) -> float:
    """How far into a word a gesture should peak: just after its stressed syllable."""
    return min(seconds * stress + HEAD_LAG, 0.95 * seconds)


def stroke_of(lexeme: Lexeme, start: float, end: float) -> float:
    # Aligners often count the pause after a word as part of it.
    spoken = min(end - start, LONGEST_STRETCH * lexeme.milliseconds / 1000)
    return start + peak_within(spoken, lexeme.stress)


def span_of(timed: Token, following: Token | None = None) -> tuple[float, float]:
    """A timed word's span. With no end, it runs to the next word unless a pause follows."""
    assert timed.start is not None
    if timed.end is not None:
        return timed.start, timed.end
    likely = timed.lexeme.milliseconds / 1000
    if (
        following
        and following.start is not None
        and following.start - timed.start <= LONGEST_STRETCH * likely
    ):
        return timed.start, following.start
    return timed.start, round(timed.start + likely, 6)
