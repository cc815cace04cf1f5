"""What is measured in each frame of audio. Training and serving share it."""

from functools import lru_cache

import numpy as np

from agent_nod.arrays import FloatArray

FRAME_RATE = 50
BIN = 25  # hertz. A window lasts 1 / BIN seconds at any sample rate, so nothing is resampled.
BANDS = 26

# The columns of a frame's measures, after its mel bands. All but the last two are in decibels.
PERIODIC, LOUDNESS, VOICING, PITCH = range(BANDS, BANDS + 4)
COLUMNS = PITCH + 1
SILENCE = -100.0  # decibels, of a frame of zeros

CONTEXT = np.array([-10, -7, -5, -3, -2, -1, 0, 1, 2])  # the frames that the network sees
BEHIND, AHEAD = int(-CONTEXT[0]), int(CONTEXT[-1])
INPUTS = len(CONTEXT) * (PERIODIC + 1)
RANGE = 60.0  # decibels under the recent peak, below which all is silence
PEAK_DECAY = 3 / FRAME_RATE  # decibels a frame

_HERTZ = np.arange(0, 7_800, BIN)
_PITCHES = np.arange(2, 38, 0.5)  # semitones above 55 Hz
_FAVOUR = 1 - 0.006 * (_PITCHES[-1] - _PITCHES)  # else twice a period would fit as well as it


def _filters() -> FloatArray:
    """(bins, BANDS + 2): triangles on the mel scale, the band of pitch, and that of loudness."""
    mels = np.log1p(_HERTZ / 700)[:, None]
    centres, step = np.linspace(np.log1p(170 / 700), np.log1p(7000 / 700), BANDS, retstep=True)
    triangles = np.maximum(1 - np.abs(mels - centres) / step, 0)
    voice = np.interp(_HERTZ, [50, 100, 400, 1400, 1500], [0, 1, 1, 0.5, 0])
    loud = np.interp(_HERTZ, [100, 300, 3400, 4000], [0, 1, 1, 0])
    return np.column_stack([triangles * (1 + _HERTZ[:, None] / 1000), voice, loud])


def _combs() -> FloatArray:
    """(bins, pitches): from power to autocorrelation, freed of the window's own."""
    lags = 1 / (55 * 2 ** (_PITCHES / 12))
    turn = 2 * np.pi * lags * BIN
    window = (1 - lags * BIN) * (2 + np.cos(turn)) / 3 + np.sin(turn) / (2 * np.pi)
    combs = np.cos(2 * np.pi * _HERTZ[:, None] * lags) * _FAVOUR / np.maximum(window, 0.55)
    return np.ascontiguousarray((combs * _FILTERS[:, PERIODIC, None])[: 1500 // BIN])


_FILTERS = _filters()
_COMBS = _combs()


@lru_cache(64)
def hann(rate: int) -> FloatArray:
    size = round(rate / BIN)
    return np.hanning(size + 1)[:-1] / size


def measure(windows: FloatArray) -> FloatArray:
    """Map (frames, samples), already multiplied by `hann`, to (frames, COLUMNS)."""
    power = np.abs(np.fft.rfft(windows)[:, : len(_HERTZ)])
    power *= power
    energy = power.dot(_FILTERS[: power.shape[1]])
    energy += 10 ** (SILENCE / 10)
    correlation = power[:, : len(_COMBS)].dot(_COMBS)
    measures = np.empty((len(windows), COLUMNS), np.float32)
    measures[:, :VOICING] = 10 * np.log10(energy)
    best = correlation.argmax(1)
    voicing = np.maximum.reduce(correlation, 1) / (energy[:, PERIODIC] * _FAVOUR.take(best))
    measures[:, VOICING], measures[:, PITCH] = voicing, _PITCHES.take(best)
    measures[:, PERIODIC] += 30 * (voicing - 1)
    return measures


def recent_peaks(loudness: FloatArray, earlier: float) -> FloatArray:
    """The loudest so far at each frame, fading with time. `earlier` is the frame before's."""
    fading = np.arange(1, len(loudness) + 1) * PEAK_DECAY
    peaks: FloatArray = np.maximum(np.maximum.accumulate(loudness + fading), earlier) - fading
    return peaks


def network_inputs(contexts: FloatArray, peaks: FloatArray) -> FloatArray:
    """Map (frames, CONTEXT, COLUMNS) to (frames, INPUTS), which ignore the overall level."""
    floors = (np.maximum(peaks, SILENCE + RANGE) - RANGE).astype(np.float32)
    inputs = contexts[:, :, : PERIODIC + 1].reshape(-1, INPUTS) - floors[:, None]
    np.maximum(inputs, 0, out=inputs)
    inputs -= RANGE / 2
    inputs *= 4 / RANGE
    return inputs
