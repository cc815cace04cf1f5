"""How much a voice stresses a word or syllable, judged against those before it.

The three cues are loudness in decibels, pitch in semitones and the logarithm of duration.
"""

import math
from collections.abc import Sequence

VOICED = 0.6  # the least voicing at which a frame's pitch is believed
MEMORY = 0.8  # what is left of a word's weight after each later word

STRESSED = 6.0, 5.0, 0.45  # how far each cue is above the usual in a clearly stressed word
# In those units, how far a cue can count, and beyond what it is a slip, as of a pitch by an octave.
LEAST, MOST, SLIP = -0.6, (2.0, 1.6, 1.5), (math.inf, 2.2, math.inf)
WORD_SHARES = 0.7, 0.45, 0.35
SYLLABLE_SHARES = 0.7, 0.4
FINAL = -1.5, -1.0, 0.3  # what any word gains before punctuation
QUIET_VOWELS = {"IY": -2.0, "UW": -2.0, "IH": -1.0, "UH": -1.0}  # by nature, in decibels

Rows = list[list[float]]  # of `Frames.prosody`


class EmphasisMeter:
    """Each method returns about 0 for what is usual, and 1 or more for a clear stress."""

    def __init__(self) -> None:
        self._usual = [0.0, 0.0, 0.0]
        self._weights = [0.0, 0.0, 0.0]

    def of_word(self, rows: Rows, vowel: str, seconds: float, usual: float, final: bool) -> float:
        """Take the frames and symbol of a word's stressed vowel, and its real and usual length."""
        loudness = max(rows)[0] - QUIET_VOWELS.get(vowel[:2], 0)
        cues = [loudness, _pitch(rows), math.log((seconds + 0.05) / (usual + 0.05))]
        if final:
            cues = [cue - gain for cue, gain in zip(cues, FINAL, strict=True)]
        weight = min(usual, 0.3) ** 2  # short words are weak, and would make all others strong
        return self._compare(cues, WORD_SHARES, weight)

    def of_syllable(self, rows: Rows) -> float:
        """Take the frames around a syllable's peak."""
        return self._compare([max(rows)[0], _pitch(rows)], SYLLABLE_SHARES, 0.09)

    def _compare(self, cues: Sequence[float], shares: Sequence[float], weight: float) -> float:
        emphasis = 0.0
        for cue, value in enumerate(cues):
            if math.isnan(value):
                continue
            known, excess = self._weights[cue], value - self._usual[cue]
            relative = excess / STRESSED[cue]
            slipped = known > 0 and abs(relative) > SLIP[cue]
            if not slipped:
                trust = known / (known + 0.01)
                emphasis += shares[cue] * trust * min(max(relative, LEAST), MOST[cue])
            counted = weight / 4 if slipped else weight
            self._weights[cue] = MEMORY * known + counted
            self._usual[cue] += excess * counted / self._weights[cue]
        return emphasis


def _pitch(rows: Rows) -> float:
    """A pitch near the top of the voiced frames', or NaN if there are none."""
    pitches = sorted(pitch for _, voicing, pitch in rows if voicing > VOICED)
    return pitches[len(pitches) * 2 // 3] if pitches else math.nan
