"""Turns the frames that a search gives to each word into its times and emphasis."""

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.audio.emphasis import EmphasisMeter
from agent_nod.audio.frames import Frames
from agent_nod.audio.spectrum import FRAME_RATE
from agent_nod.audio.states import EMISSIONS, GAP, WordModel, emissions, is_broad
from agent_nod.languages.phones import SYMBOLS, stress_of, stressed_vowel

AUDIBLE = 30.0  # decibels, some 40 under speech at a usual level
FASTEST = 0.1  # the least share of their usual time that words are squeezed into
LOUDNESS = EMISSIONS  # its column in a stored frame

_COLUMNS = EMISSIONS + 3  # of a stored frame: its scores, then its prosody
_ROW = 4 * _COLUMNS  # bytes
_SPEECH = -0.6  # a gap's score, below which a frame is speech


class AlignedWord(NamedTuple):
    """Times are seconds from the start of the audio. A word not spoken has no duration."""

    start: float
    end: float
    vowel: float  # the middle of its stressed vowel
    emphasis: float  # about 0 for an ordinary word, and 1 or more for one clearly stressed
    spoken: bool


class Word(NamedTuple):
    phones: bytes
    mark: str
    frames: float  # that it usually lasts
    model: WordModel


class FrameBuffer:
    """The frames of a stream from `origin` up to `end`."""

    def __init__(self) -> None:
        self.origin = self.end = 0
        self._rows = bytearray()

    def append(self, frames: Frames) -> None:
        self._rows += np.concatenate([emissions(frames.phones), frames.prosody], 1).tobytes()
        self.end += len(frames.phones)

    def drop_before(self, origin: int) -> None:
        del self._rows[: (origin - self.origin) * _ROW]
        self.origin = origin

    def rows(self, start: int, end: int) -> FloatArray:
        """(frames, EMISSIONS + 3): scores, then prosody."""
        rows = self._rows[(start - self.origin) * _ROW : (end - self.origin) * _ROW]
        return np.frombuffer(rows, np.float32).reshape(-1, _COLUMNS)


def speech_among(rows: FloatArray) -> IntArray:
    """The indices of the rows that are speech."""
    return (rows[:, GAP] < _SPEECH).nonzero()[0]


class WordQueue:
    """Settles `waiting` words in order.

    `edges` are the frames at which the next word's phones start, and that at which it ends.
    """

    def __init__(self, buffer: FrameBuffer) -> None:
        self.waiting: deque[Word] = deque()
        self.end = 0  # the frame at which the last settled word ends
        self.opening = True  # no word is settled
        self.announced: AlignedWord | None = None
        self._buffer, self._meter = buffer, EmphasisMeter()

    def announce(self, edges: list[int]) -> list[AlignedWord]:
        """Give the first word while it is still being said, and not again when it settles."""
        self.announced = self._describe(self.waiting[0], edges)
        return [self.announced]

    def settle(self, edges: list[int]) -> list[AlignedWord]:
        self.end = edges[-1]
        return self._pop(self._describe(self.waiting[0], edges))

    def share_out(self, count: int, end: int) -> list[AlignedWord]:
        """Settle words that matched nothing. If enough speech lies before `end`, it was they."""
        if not count:
            return []
        speech = self.end + speech_among(self._buffer.rows(self.end, end))
        usual = sum(word.frames for word in islice(self.waiting, count))
        enough = usual and len(speech) > 0.5 * usual + 2
        return self._deal(count, speech, min(len(speech) / usual, 2) if enough else 0)

    def spread(self, end: int) -> list[AlignedWord]:
        """Settle all words evenly over the sound before `end`, whatever it sounds like."""
        loudness = self._buffer.rows(self.end, end)[:, LOUDNESS]
        sound = self.end + np.flatnonzero(loudness > max(loudness.max(initial=0) - 30, AUDIBLE))
        usual = sum(word.frames for word in self.waiting)
        scale = len(sound) / max(usual, 1)
        return self._deal(len(self.waiting), sound, scale if scale > FASTEST else 0)

    def _deal(self, count: int, speech: IntArray, scale: float) -> list[AlignedWord]:
        """Give each word `scale` times its usual number of the frames in `speech`."""
        settled, used = [], 0.0
        for word in list(islice(self.waiting, count)):
            first, used = round(used), used + word.frames * scale
            start, vowel = self.end, float(self.end)
            if len(own := speech[first : round(used)]):
                vowel = int(own[int(len(own) * stress_of(word.phones).position)]) + 0.5
                start, self.end = int(own[0]), int(own[-1]) + 1
            times = _time(start), _time(self.end), _time(vowel)
            settled += self._pop(AlignedWord(*times, emphasis=0.0, spoken=len(own) > 0))
        return settled

    def _pop(self, word: AlignedWord) -> list[AlignedWord]:
        self.waiting.popleft()
        opening, self.opening = self.opening, False
        if self.announced and opening:
            return []
        if self.announced and word.start < self.announced.end:
            start, end, vowel = (max(time, self.announced.end) for time in word[:3])
            word = word._replace(start=start, end=end, vowel=vowel)
        return [word]

    def _describe(self, word: Word, edges: list[int]) -> AlignedWord:
        start, end = edges[0], edges[-1]

        def prosody(phone: int) -> FloatArray:
            first = min(edges[phone], end - 1)
            return self._buffer.rows(first, max(edges[phone + 1], first + 1))[:, EMISSIONS:]

        vowel = stressed_vowel(word.phones)
        if is_broad(word.phones):  # spelling does not tell the stress, so take the strongest vowel
            vowels = (i for i, phone in enumerate(word.phones) if SYMBOLS[phone].endswith("0"))
            vowel = max(vowels, key=lambda i: (10 ** (prosody(i)[:, 0] / 20)).sum(), default=vowel)
        emphasis = self._meter.of_word(
            prosody(vowel).tolist(),
            SYMBOLS[word.phones[vowel]],
            seconds=(end - start) / FRAME_RATE,
            usual=word.frames / FRAME_RATE,
            final=bool(word.mark),
        )
        middle = (edges[vowel] + edges[vowel + 1]) / 2
        return AlignedWord(_time(start), _time(end), _time(middle), emphasis, True)


def _time(frame: float) -> float:
    """When a frame begins."""
    return max(frame - 0.5, 0) / FRAME_RATE
