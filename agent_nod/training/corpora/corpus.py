"""What every corpus reader produces, and the turns that training and evaluation cut from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from agent_nod_bridge import InputError, TimedWord

TURN_GAP = 1.0  # seconds of silence that end a turn
LONG_TURN = 8  # words; about an agent's shortest real reply
TOLERANCE = 0.2  # seconds by which a stroke may miss a real nod and still meet it


class Span(NamedTuple):
    start: float
    end: float


class HeadGesture(NamedTuple):
    start: float
    end: float
    form: str  # "nod", "shake", another form, or "" where the annotator gave none
    function: str  # "agree", "emphasis", another function, or ""

    def meets(self, stroke: float) -> bool:
        return self.start - TOLERANCE <= stroke <= self.end + TOLERANCE


class Segment(NamedTuple):
    """A dialog act, on `words[first:stop]` of its recording."""

    act: str
    first: int
    stop: int


@dataclass
class Recording:
    """One speaker in one meeting. A `series` shares no speaker with any other."""

    name: str
    meeting: str
    series: str
    speaker: str
    words: list[TimedWord]
    gestures: list[HeadGesture] = field(default_factory=list)
    observed: list[Span] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    # If not, nobody noted which gestures were nods: they can teach emphasis, but test nothing.
    has_forms: bool = True

    @property
    def shows_nods(self) -> bool:
        return self.has_forms and bool(self.observed)

    def sees(self, start: float, end: float) -> bool:
        return any(span.start <= start and end <= span.end for span in self.observed)

    def nods(self) -> list[HeadGesture]:
        return [gesture for gesture in self.gestures if gesture.form == "nod"]


@dataclass(eq=False)
class Turn:
    recording: Recording
    words: list[TimedWord]
    span: Span
    gestures: list[HeadGesture]  # those that overlap it

    @property
    def nods(self) -> list[HeadGesture]:
        return [gesture for gesture in self.gestures if gesture.form == "nod"]

    @property
    def long(self) -> bool:
        return len(self.words) >= LONG_TURN


@dataclass
class Corpus:
    recordings: list[Recording]
    left_out: Counter[str] = field(default_factory=Counter)  # how many, by what and why

    def turns(self) -> list[Turn]:
        """Return the turns in which the speaker's head was observed throughout."""
        seen = [recording for recording in self.recordings if recording.observed]
        turns = [turn for recording in seen for turn in cut_turns(recording)]
        kept = [turn for turn in turns if turn.recording.sees(*turn.span)]
        self.left_out["turns not wholly observed"] = len(turns) - len(kept)
        return kept

    def report(self) -> list[str]:
        return [f"left out {count:,} {what}" for what, count in self.left_out.items() if count]


def end_of(word: TimedWord) -> float:
    return word.start if word.end is None else word.end


def cut_turns(recording: Recording) -> Iterable[Turn]:
    words = recording.words
    gaps = [i for i in range(1, len(words)) if words[i].start - end_of(words[i - 1]) >= TURN_GAP]
    for first, stop in pairwise([0, *gaps, len(words)] if words else []):
        start, end = words[first].start, max(map(end_of, words[first:stop]))
        gestures = [each for each in recording.gestures if each.start < end and start < each.end]
        yield Turn(recording, words[first:stop], Span(start, end), gestures)


def choose_series(available: Iterable[str], wanted: Sequence[str]) -> set[str]:
    """Return the `wanted` series, in any letter case, or all if none is named."""
    by_key = {name.casefold(): name for name in available}
    if unknown := [name for name in wanted if name.casefold() not in by_key]:
        known = ", ".join(sorted(by_key.values()))
        raise InputError(f"no series {', '.join(unknown)} here; there are: {known}")
    return {by_key[name.casefold()] for name in wanted} or set(by_key.values())
