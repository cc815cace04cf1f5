"""Trains the network that tells phones apart, on speech that is distorted anew in each pass."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.audio import spectrum
from agent_nod.audio.frames import CLASSES
from agent_nod.audio.spectrum import AHEAD, BANDS, BEHIND, FRAME_RATE, LOUDNESS, SILENCE
from agent_nod.perceptron import Perceptron
from agent_nod.training.audio.corpus import Recording
from agent_nod.training.audio.descent import Batch, fit_perceptron
from agent_nod.training.audio.distortion import channel, distort, noise, wander
from agent_nod.training.audio.teacher import RATE

HIDDEN = 256, 160
PASSES = 12
ECHOES = 2  # times that each distorted frame is learnt from, since distorting is the slower part
BATCH = 512
SHUFFLED = 250  # recordings whose frames are mixed together
PRIOR_WEIGHT = 0.6  # how far the scores are freed of each class's frequency

# Playing at another rate moves pitch and formants together. These make quick transforms.
_VOICE_RATES = 12_800, 13_500, 14_400, 15_000, 16_000, 16_000, 16_875, 18_000, 19_200
_WRONG_RATES = 10_800, 12_000, 20_000, 22_500, 24_000  # as when a stream's rate is misstated
_RATES = 3 * _VOICE_RATES + _WRONG_RATES


def fit_phones(recordings: Sequence[Recording], seed: int, passes: int = PASSES) -> Perceptron:
    random, counts = np.random.default_rng(seed), np.ones(len(CLASSES))

    def batches() -> Iterator[Batch]:
        order = np.concatenate([random.permutation(len(recordings)) for _ in range(passes)])
        for first in range(0, len(order), SHUFFLED):
            examples = [_example(random, recordings[i]) for i in order[first : first + SHUFFLED]]
            examples += [_no_speech(random) for _ in range(SHUFFLED // 8)]
            inputs, labels = map(np.concatenate, zip(*examples, strict=True))
            counts[:] += np.bincount(labels, minlength=len(CLASSES))
            echoed = np.concatenate([random.permutation(len(labels)) for _ in range(ECHOES)])
            for rows in np.array_split(echoed, len(echoed) // BATCH):
                yield first / len(order), inputs[rows], labels[rows]

    network = fit_perceptron([spectrum.INPUTS, *HIDDEN, len(CLASSES)], batches(), seed)
    network.layers[-1][1][:] -= PRIOR_WEIGHT * np.log(counts / counts.sum())
    return network


def _example(random: Generator, recording: Recording) -> tuple[FloatArray, IntArray]:
    """(frames, INPUTS) and (frames,) classes, in another voice, tempo and room."""
    rate, seconds = int(random.choice(_RATES)), len(recording.samples) / RATE
    most = int(3 * seconds * FRAME_RATE)
    tempo = np.exp(random.normal(0.05, 0.15) + 0.2 * wander(random, most, 2 + most // 6))
    times = random.uniform(0, 0.25) + np.cumsum(tempo) / FRAME_RATE
    times = times[times < seconds]
    inputs = _inputs(
        random, distort(random, recording.samples.astype("f4"), rate), rate, times * RATE
    )
    halves = [time for _, start, end in recording.phones for time in (start, (start + end) / 2)]
    classes = [
        CLASSES.index(phone) + half if phone in CLASSES else 0
        for phone, _, _ in recording.phones
        for half in range(2)
    ]
    # The teacher dates a frame by its start, and we by its middle.
    places = np.searchsorted(halves, np.maximum(times[: len(inputs)] - 0.008, 0), "right") - 1
    return inputs, np.array(classes)[places]


def _no_speech(random: Generator) -> tuple[FloatArray, IntArray]:
    samples = channel(random, noise(random, 3 * RATE, RATE), RATE)
    samples[: random.choice([0, RATE // 2])] = 0
    inputs = _inputs(random, samples, RATE, np.arange(0, len(samples), RATE / FRAME_RATE))
    return inputs, np.zeros(len(inputs), int)


def _inputs(random: Generator, samples: FloatArray, rate: int, centres: FloatArray) -> FloatArray:
    window = spectrum.hann(rate)
    padded = np.pad(samples, (len(window) // 2, len(window)))
    windows = sliding_window_view(padded, len(window))[centres.astype(int)]
    measures = spectrum.measure(windows * window.astype("f4"))
    measures[:, :BANDS] = _vary(random, measures[:, :BANDS])
    louder = measures[:, LOUDNESS].max(initial=SILENCE) + random.normal(0, 6)  # earlier speech
    peaks = spectrum.recent_peaks(measures[:, LOUDNESS], random.choice([SILENCE, louder]))[AHEAD:]
    measures = np.pad(measures, ((BEHIND, 0), (0, 0)), constant_values=SILENCE)
    contexts = measures[BEHIND + np.arange(len(peaks))[:, None] + spectrum.CONTEXT]
    return spectrum.network_inputs(contexts, peaks)


def _vary(random: Generator, bands: FloatArray) -> FloatArray:
    """Move and swell each formant on its own and from moment to moment, as people do."""
    count = len(bands)
    shapes = np.cos(np.pi * np.arange(7)[:, None] * np.linspace(0, 1, BANDS))

    def field() -> FloatArray:
        lines = [wander(random, count, 2 + count // 5) for _ in shapes]
        return np.column_stack(lines) @ shapes / 2

    shifts = 0.4 * wander(random, BANDS, 6) + random.uniform(0, 0.6) * field()
    places = np.clip(np.arange(BANDS) + shifts, 0, BANDS - 1) + BANDS * np.arange(count)[:, None]
    moved = np.interp(places, np.arange(bands.size), bands.ravel())
    return np.asarray(moved + random.uniform(0, 4) * field())
