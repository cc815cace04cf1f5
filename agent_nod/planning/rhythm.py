"""Chooses the words on which the head moves.

Speech earns nods at a steady rate, and each nod spends one. The better a word scores, the less
credit it needs, so nods land on the best words and still come at the rate asked for.
"""

import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Container, Sequence
from itertools import groupby
from typing import NamedTuple

from agent_nod.scoring.scorer import Calibration, probability
from agent_nod.text.stance import Stance
from agent_nod.text.tokens import Phrase
from agent_nod_bridge.plan import Function

# In mean intervals between nods, so that they scale with the rate.
SPACING = 0.25
LONGEST_STILL = 2.3  # 11.5 s at the default rate, which leaves 15 s room for a long word or two

CLOSEST_STROKES = 0.55  # seconds, at any rate
AFTER_REFUSAL = 3.0  # seconds in which a mere beat could be read as taking a refusal back
LONGEST_PAUSE = 1.0  # seconds; a longer silence is not speech, and earns nothing
FIRST_PAUSE = 0.4  # credited at the start, as if the utterance went on from another
BEAT_SECONDS = 1.5  # in scripts without spaces, a whole sentence is one "word"
MOST_CREDIT, MOST_DEBT = 1.0, -1.5
AGREEING_EAGERNESS, MARKED_EAGERNESS = 1.5, 2.2


class Beat(NamedTuple):
    stroke: float
    word: int  # in the phrase
    function: Function


class Rhythm:
    """Follows one utterance. What it chooses never depends on a later phrase."""

    def __init__(self, per_minute: float, rate: float, calibration: Calibration) -> None:
        self._per_second = per_minute * rate / 60
        self._interval = 1 / self._per_second if self._per_second else math.inf
        self._rate = rate
        self._calibration = calibration
        self._credit = 0.0
        self._last = -math.inf  # the last stroke
        self._still_since = 0.0  # the same, moved on by any long silence
        self._last_refusal = -math.inf
        self._answered = False  # earlier in this sentence

    def choose(self, phrase: Phrase, stance: Stance, scores: Sequence[float]) -> list[Beat]:
        """Return beats in time order, given each word's logit."""
        if not self._rate:
            return []
        self._earn(phrase)
        if phrase.opens_sentence:
            self._answered = False
        beats = self._answers(phrase, stance)
        if self._per_second:
            self._spend(phrase, stance, scores, beats)
            self._fill(phrase, scores, stance.negative, beats)
        if beats:
            self._last = self._still_since = beats[-1].stroke
        self._credit = min(max(self._credit, MOST_DEBT), MOST_CREDIT)
        return beats

    def _earn(self, phrase: Phrase) -> None:
        if phrase.words_before:
            pause = min(phrase.since_previous, LONGEST_PAUSE)
            self._still_since += phrase.since_previous - pause
        else:
            pause, self._still_since = FIRST_PAUSE, phrase.starts[0]
        self._credit += (pause + phrase.ends[-1] - phrase.starts[0]) * self._per_second

    def _answers(self, phrase: Phrase, stance: Stance) -> list[Beat]:
        """A clear yes or no moves the head whatever the credit."""
        beats = []
        if stance.yes is not None and not self._answered:
            beats.append(Beat(phrase.stroke(stance.yes), stance.yes, "agree"))
            self._credit -= 1
        if stance.refusal is not None:
            self._last_refusal = phrase.stroke(stance.refusal)
            insort(beats, Beat(self._last_refusal, stance.refusal, "negate"))
        self._answered |= bool(beats)
        return beats

    def _spend(
        self,
        phrase: Phrase,
        stance: Stance,
        scores: Sequence[float],
        beats: list[Beat],
    ) -> None:
        marked = _best_of_marked_runs(phrase, scores)
        ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        for word in marked + ranked:
            if word in stance.negative or not phrase.lexemes[word].norm:
                continue
            agreeing, spacing = word in stance.agreeing, CLOSEST_STROKES
            if word in marked:
                eagerness = MARKED_EAGERNESS
            elif agreeing and scores[word] >= self._calibration.threshold:
                eagerness = AGREEING_EAGERNESS * min(self._rate, 1)
            else:
                eagerness = max(self._calibration.rank(scores[word]), probability(scores[word]))
                spacing = max(spacing, SPACING * self._interval)
                if self._credit + eagerness < 1 and scores[word] < self._calibration.threshold:
                    break
            stroke = phrase.stroke(word)
            lingering = 0 < stroke - self._last_refusal < AFTER_REFUSAL and word not in marked
            if (
                self._credit + eagerness >= 1
                and not lingering
                and self._clear(stroke, spacing, beats)
            ):
                insort(beats, Beat(stroke, word, "agree" if agreeing else "emphasis"))
                self._credit -= 1

    def _clear(self, stroke: float, spacing: float, beats: list[Beat]) -> bool:
        near = [self._last, *(beat.stroke for beat in beats)]
        return all(abs(stroke - other) >= spacing for other in near)

    def _fill(
        self, phrase: Phrase, scores: Sequence[float], negative: Container[int], beats: list[Beat]
    ) -> None:
        """Break up any stretch in which the head would be still for too long."""
        longest = LONGEST_STILL * self._interval
        if phrase.ends[-1] - self._still_since <= longest:
            return
        places = _places(phrase)
        since = self._still_since
        for until in [*(beat.stroke for beat in beats), phrase.ends[-1] + CLOSEST_STROKES]:
            while until - since > longest + CLOSEST_STROKES:
                first = bisect_left(places, (since + longest / 3,))
                stop = max(bisect_right(places, (since + longest,)), first + 1)
                choices = [p for p in places[first:stop] if p[0] <= until - CLOSEST_STROKES]
                if not choices:
                    break
                since, word = max(choices, key=lambda p: (p[1] not in negative, scores[p[1]]))
                insort(beats, Beat(since, word, "negate" if word in negative else "emphasis"))
                self._credit -= word not in negative
            since = until


def _places(phrase: Phrase) -> list[tuple[float, int]]:
    """Every (time, word) that could take a stroke, in time order."""
    places = []
    for word, lexeme in enumerate(phrase.lexemes):
        start = phrase.starts[word]
        spoken = min(phrase.ends[word] - start, 3 * lexeme.milliseconds / 1000)
        if spoken > 2 * BEAT_SECONDS:
            count = int(spoken / BEAT_SECONDS)
            places += [(start + (beat + 0.5) * BEAT_SECONDS, word) for beat in range(count)]
        elif lexeme.norm:
            places.append((phrase.stroke(word), word))
    return sorted(places)


def _best_of_marked_runs(phrase: Phrase, scores: Sequence[float]) -> list[int]:
    """One word for each stretch of bold or <emphasis>."""
    marked = [word for word, token in enumerate(phrase.tokens) if token.emphasised]
    runs = groupby(enumerate(marked), key=lambda pair: pair[1] - pair[0])
    return [max((word for _, word in run), key=scores.__getitem__) for _, run in runs]
