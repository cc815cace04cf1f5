"""Chooses the words of a phrase on which the head moves.

Speech earns nods at a steady rate, and each nod spends one. The better a word scores, the less
credit it needs, so nods land on the best words and still come at the rate asked for.
"""

import math
from bisect import insort
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from agent_nod.planning.shaping import phrase_variation
from agent_nod.scoring.scorer import Calibration, probability
from agent_nod.text.stance import Stance
from agent_nod.text.tokens import Phrase
from agent_nod_bridge.plan import Function

SPACING = 0.25  # between beats, as a share of the mean interval between nods
CLOSEST_STROKES = 0.55  # seconds, at any rate
AFTER_REFUSAL = 3.0  # seconds in which a mere beat could be read as taking a refusal back
USUAL_PAUSE = 0.4  # seconds before a phrase; the first gets it too, as if it followed another
USUAL_PACE_SECONDS = 3.0  # how much real speech it takes to outweigh the estimated pace
FEWEST_WORDS = 3  # in a phrase that has a word to single out
YES_COST = 0.5  # at the full price, a reply that opens with "Yes," would then be still for long
LONGEST_WORD = 1400  # milliseconds; an address or a long number has no one stress
MOST_CREDIT, MOST_DEBT = 1.0, -1.5
AGREEING_EAGERNESS, MARKED_EAGERNESS = 1.5, 2.2


class Beat(NamedTuple):
    stroke: float  # by the phrase's estimated times
    word: int  # in the phrase
    function: Function


class Rhythm:
    """Follows one utterance. What it chooses never depends on a later phrase."""

    def __init__(self, per_minute: float, rate: float, calibration: Calibration) -> None:
        self._per_second = per_minute * rate / 60
        self.interval = 1 / self._per_second if self._per_second else math.inf
        self._rate = rate
        self._calibration = calibration
        self.credit = 0.0
        self.spoken = 0.0  # seconds of real speech so far, which the caller keeps up
        self._estimated = self._credited = 0.0  # the same by estimate, and as credited
        self._pace = 1.0  # real seconds to an estimated one
        self._last = self._last_refusal = -math.inf  # strokes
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
        if beats:
            self._last = beats[-1].stroke
        self.credit = min(max(self.credit, MOST_DEBT), MOST_CREDIT)
        return beats

    def _earn(self, phrase: Phrase) -> None:
        """Credit this phrase at the pace so far, and make up for any error in the last."""
        self._pace = (self.spoken + USUAL_PACE_SECONDS) / (self._estimated + USUAL_PACE_SECONDS)
        seconds = USUAL_PAUSE + phrase.ends[-1] - phrase.starts[0]
        expected = self.spoken + seconds * self._pace
        self.credit += (expected - self._credited) * self._per_second
        self._estimated += seconds
        self._credited = expected

    def _answers(self, phrase: Phrase, stance: Stance) -> list[Beat]:
        """A clear yes or no moves the head whatever the credit."""
        beats = []
        if stance.yes is not None and not self._answered:
            beats.append(Beat(phrase.stroke(stance.yes), stance.yes, "agree"))
            self.credit -= YES_COST
        if stance.refusal is not None:
            self._last_refusal = phrase.stroke(stance.refusal)
            insort(beats, Beat(self._last_refusal, stance.refusal, "negate"))
        self._answered |= bool(beats)
        return beats

    def _spend(
        self, phrase: Phrase, stance: Stance, scores: Sequence[float], beats: list[Beat]
    ) -> None:
        def offer(word: int, eagerness: float, spacing: float, *, meant: bool = False) -> None:
            if self.credit + eagerness < 1 or word in stance.negative:
                return
            stroke = phrase.stroke(word)
            if not meant and 0 < stroke - self._last_refusal < AFTER_REFUSAL:
                return
            others = [self._last, *(beat.stroke for beat in beats)]
            if (
                min(abs(stroke - other) for other in others) * self._pace >= spacing
                and phrase.lexemes[word].norm
            ):
                insort(
                    beats, Beat(stroke, word, "agree" if word in stance.agreeing else "emphasis")
                )
                self.credit -= 1

        for word in _best_of_marked_runs(phrase, scores):
            offer(word, MARKED_EAGERNESS, CLOSEST_STROKES, meant=True)
        for word in sorted(stance.agreeing):
            answering = word == 0 and phrase.lexemes[0].mark  # "Okay, ..."
            if answering or scores[word] >= self._calibration.threshold:
                offer(word, AGREEING_EAGERNESS * min(self._rate, 1), CLOSEST_STROKES)
        if len(scores) < FEWEST_WORDS:
            return
        spacing = max(CLOSEST_STROKES, SPACING * self.interval)
        for word in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
            eagerness = max(self._rank(phrase, scores[word]), probability(scores[word]))
            if self.credit + eagerness < 1:
                break
            if phrase.lexemes[word].milliseconds < LONGEST_WORD:
                offer(word, eagerness, spacing)

    def _rank(self, phrase: Phrase, score: float) -> float:
        """Spread evenly from 0 to 1 over sentences, so that a lone one nods in proportion too."""
        if self._calibration.quantiles:
            return self._calibration.rank(score)
        return phrase_variation(phrase)


def _best_of_marked_runs(phrase: Phrase, scores: Sequence[float]) -> list[int]:
    """One word for each stretch of bold or <emphasis>."""
    marked = [word for word, token in enumerate(phrase.tokens) if token.emphasised]
    if not marked:
        return []
    runs = groupby(enumerate(marked), key=lambda pair: pair[1] - pair[0])
    return [max((word for _, word in run), key=scores.__getitem__) for _, run in runs]
