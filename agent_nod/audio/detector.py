"""What can be heard with no text: stretches of speech, the pauses between them, and accents."""

import math
from collections import deque
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from agent_nod.audio.emphasis import VOICED, EmphasisMeter
from agent_nod.audio.frames import CLASSES, Frames
from agent_nod.audio.spectrum import FRAME_RATE
from agent_nod.languages.phones import VOWELS

SPEECH = 0.7  # the chance of speech at which a frame counts as such
PAUSE = 13  # frames without speech that end a stretch
ABOVE_NOISE = 5.0  # decibels by which speech must exceed the noise
NOISE_RISE = 8 / FRAME_RATE  # decibels a frame by which the noise is let grow
DIP = 2.5  # decibels between a syllable's peak and the troughs on either side
EVIDENCE = 3.5  # frames' worth of certain speech, without which a sound is not a stretch
FADING = 0.9  # what each frame leaves of the evidence, so that long music does not add up
RISE = 2.0  # semitones that make an ending sound like a question

# The network's scores play down how common silence is, and this restores it.
_NOT_SPEECH = 8.0
_SUMS = np.array([[(c == "") * _NOT_SPEECH, c != "", c in VOWELS] for c in CLASSES], np.float32)


class Onset(NamedTuple):
    """A stretch of speech has begun. It is reported after its first syllable."""

    time: float


class Accent(NamedTuple):
    """The peak of a syllable that is louder or higher than is usual for the voice."""

    time: float
    strength: float  # from 0, for a usual syllable, to 1 or more for a clearly stressed one


class Stretch(NamedTuple):
    """A stretch of speech has ended. It is reported about 0.3 s into the pause."""

    start: float
    end: float
    rising: bool  # its pitch rose at the end, as a question's often does


Event = Onset | Accent | Stretch


class SpeechDetector:
    """Hears one stream. Each stretch gives an `Onset`, any `Accent`s, and then a `Stretch`."""

    def __init__(self) -> None:
        self._frame = 0
        self._noise = math.inf
        self._meter = EmphasisMeter()
        self._recent: deque[list[float]] = deque(maxlen=3)  # prosody
        # The sound that may be a stretch.
        self._start: int | None = None
        self._last = 0  # its latest frame of speech
        self._evidence = 0.0
        self._pitches: deque[float] = deque(maxlen=FRAME_RATE)
        self._held: list[Event] = []  # until it is known to be speech
        self._syllables = 0
        self.speaking = False  # between an `Onset` and its `Stretch`
        # The syllable that is rising or falling.
        self._trough, self._peak = math.inf, -math.inf
        self._peak_frame = 0
        self._peak_rows: list[list[float]] = []
        self._vowel = 0.0  # frames' worth

    def feed(self, frames: Frames) -> list[Event]:
        events: list[Event] = []
        sums = frames.phones.dot(_SUMS).tolist()
        for row, (other, phone, vowel) in zip(frames.prosody.tolist(), sums, strict=True):
            self._recent.append(row)
            self._noise = min(self._noise + NOISE_RISE, row[0])
            audible = row[0] > self._noise + ABOVE_NOISE
            speech = audible * phone / (phone + other)
            if speech > SPEECH:
                self._extend(row, speech)
            self._follow_syllable(row[0], audible * (row[1] > VOICED) * vowel / (phone + other))
            if self.speaking or (self._syllables and self._evidence > EVIDENCE):
                events += self._release()
            if self._start is not None and self._frame - self._last >= PAUSE:
                events += self.finish()
            self._frame += 1
        return events

    def finish(self) -> list[Event]:
        """End the stretch that is open, if there is one."""
        events: list[Event] = []
        if self.speaking and self._start is not None:
            end = (self._last + 0.5) / FRAME_RATE
            events.append(Stretch(self._start / FRAME_RATE, end, _rises(list(self._pitches))))
        self._start, self.speaking, self._evidence, self._syllables = None, False, 0.0, 0
        self._pitches.clear()
        self._held.clear()
        return events

    def _extend(self, row: list[float], speech: float) -> None:
        if self._start is None:
            self._start = self._frame
            self._held.append(Onset(self._frame / FRAME_RATE))
        self._last = self._frame
        self._evidence = FADING * self._evidence + speech**16
        if row[1] > VOICED + 0.15:
            self._pitches.append(row[2])

    def _release(self) -> list[Event]:
        held, self._held, self.speaking = self._held, [], True
        return held

    def _follow_syllable(self, loudness: float, vowel: float) -> None:
        self._vowel += vowel
        if loudness > max(self._peak, self._trough + DIP):
            self._peak, self._peak_frame = loudness, self._frame
        elif loudness < self._peak - DIP:
            if self._vowel > 0.8 and self._start is not None and self._peak_frame >= self._start:
                self._weigh_syllable()
            self._trough, self._peak, self._vowel = loudness, -math.inf, 0.0
        elif loudness < self._trough:
            self._trough, self._vowel = loudness, 0.0
        if self._frame <= self._peak_frame + 1:
            self._peak_rows = list(self._recent)

    def _weigh_syllable(self) -> None:
        self._syllables += 1
        strength = self._meter.of_syllable(self._peak_rows)
        if strength >= 0:
            self._held.append(Accent(self._peak_frame / FRAME_RATE, strength))


def _rises(pitches: list[float]) -> bool:
    """Whether the last of a stretch's voiced frames are well above those just before."""
    if len(pitches) < 8:
        return False
    # A leap between frames is the tracker's slip or a creak, not the tune.
    tune = [0.0]
    for before, after in pairwise(pitches):
        tune.append(tune[-1] + (after - before) * (abs(after - before) < 6))
    lows = (median(tune[at : at + 3]) for at in range(max(len(tune) - 18, 0), len(tune) - 4))
    return median(tune[-3:]) - min(lows) >= RISE
