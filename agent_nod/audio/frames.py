"""Cuts a stream of audio into frames, and describes each once for all who need it."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.audio import spectrum
from agent_nod.audio.spectrum import AHEAD, BEHIND, FRAME_RATE, LOUDNESS, SILENCE
from agent_nod.languages.phones import CONSONANTS, VOWELS
from agent_nod.perceptron import Perceptron

MODEL = Path(str(files("agent_nod_models"))) / "audio" / "phones.npz"

# What the network tells apart: anything but speech, and each phone's first and second half.
CLASSES = ["", *(phone for phone in VOWELS + CONSONANTS for _ in range(2))]

_BLOCK = 250  # frames worked on at once, which keeps long audio within the processor's cache
_CONTEXTS = np.arange(BEHIND, BEHIND + _BLOCK + AHEAD + 2)[:, None] + spectrum.CONTEXT


class Frames(NamedTuple):
    """The next frames of a stream. Its frame `i` is centred on `i / FRAME_RATE` seconds."""

    prosody: FloatArray  # (frames, 3): loudness in dB, voicing from 0 to 1, pitch in semitones
    phones: FloatArray  # (frames, CLASSES): likelihoods, of which the greatest is 1


@cache
def _network() -> Perceptron:
    return Perceptron.load(MODEL)


class AudioAnalyser:
    """Turns one stream of audio into `Frames`, which trail it by 60 to 80 ms."""

    def __init__(self, sample_rate: int) -> None:
        self.sample_rate, self._network = sample_rate, _network()
        self._odd = b""  # half a sample
        self._window = spectrum.hann(self.sample_rate)
        self._samples: FloatArray = np.zeros(len(self._window) // 2)  # from the next frame on
        self._measures = np.full((BEHIND, spectrum.COLUMNS), SILENCE, np.float32)
        self._peak = SILENCE
        self._received = self._measured = 0  # samples, frames

    @property
    def seconds(self) -> float:
        """How much audio has come."""
        return self._received / self.sample_rate

    def feed(self, audio: bytes | bytearray) -> Frames:
        """Take 16-bit little-endian mono PCM cut anywhere."""
        joined = self._odd + audio
        samples = np.frombuffer(joined, "<i2", len(joined) // 2)
        self._odd = joined[samples.nbytes :]
        self._received += len(samples)
        step = _BLOCK * self.sample_rate // FRAME_RATE
        if len(samples) <= step:
            return self._analyse(samples)
        blocks = [self._analyse(samples[at : at + step]) for at in range(0, len(samples), step)]
        return Frames(*map(np.concatenate, zip(*blocks, strict=True)))

    def finish(self) -> Frames:
        """Return the last frames."""
        return self._analyse(np.zeros((AHEAD + 1) * self.sample_rate // FRAME_RATE, int))

    def _analyse(self, samples: IntArray) -> Frames:
        windows = self._cut(samples)
        if not len(windows):
            return Frames(np.zeros((0, 3), np.float32), np.zeros((0, len(CLASSES)), np.float32))
        fresh = spectrum.measure(windows)
        peaks = spectrum.recent_peaks(fresh[:, LOUDNESS], self._peak)
        measures = np.concatenate([self._measures, fresh])
        count = max(len(measures) - BEHIND - AHEAD, 0)
        self._measures, self._peak = measures[count:].copy(), peaks[-1]
        contexts = measures.take(_CONTEXTS[:count], 0)
        inputs = spectrum.network_inputs(contexts, peaks[len(peaks) - count :])
        scores = self._network.scores(inputs)
        scores -= np.maximum.reduce(scores, 1, keepdims=True)
        np.maximum(scores, -30, out=scores)  # subnormal floats are slow
        return Frames(measures[BEHIND : BEHIND + count, LOUDNESS:], np.exp(scores, out=scores))

    def _cut(self, samples: IntArray) -> FloatArray:
        """Return the (frames, samples) windows that `samples` complete."""
        held: FloatArray = np.concatenate([self._samples, samples], dtype=float)
        rate, size = self.sample_rate, len(self._window)
        first = self._measured * rate // FRAME_RATE
        # A frame's step need not be a whole number of samples.
        steps = range(self._measured * rate, (first + len(held) - size + 1) * FRAME_RATE, rate)
        starts = [step // FRAME_RATE - first for step in steps]
        self._measured += len(starts)
        self._samples = held[self._measured * rate // FRAME_RATE - first :].copy()
        if not starts:
            return held[:0]
        windows = np.ndarray((len(held) - size + 1, size), float, held, 0, (8, 8))[starts]
        windows *= self._window
        return windows
