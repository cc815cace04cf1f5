"""Rooms, microphones and noises, which make a few clean voices stand for many real ones."""

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from agent_nod.arrays import FloatArray


def wander(random: Generator, count: int, knots: int) -> FloatArray:
    """A (count,) random line through `knots` standard normal values."""
    return np.interp(np.linspace(0, knots - 1, count), range(knots), random.normal(size=knots))


def distort(random: Generator, samples: FloatArray, rate: int) -> FloatArray:
    """Pass speech through a random room and channel."""
    count = len(samples)
    swell = wander(random, count, 2 + 3 * count // rate) * random.uniform(0, 0.2)
    samples = samples * 10**swell
    response = np.zeros(rate // 2)
    if random.random() < 0.45:
        decay = np.exp(-6.9 * np.arange(len(response)) / rate / random.uniform(0.1, 0.7))
        response = random.normal(size=len(response)) * decay
        response *= 10 ** (random.uniform(-20, 0) / 20) / np.linalg.norm(response)
    response[0] = 1
    samples = signal.fftconvolve(samples.astype("f4"), response.astype("f4"))[:count]
    if random.random() < 0.1:
        limit = np.abs(samples).max() * random.uniform(0.05, 0.5)
        samples = np.clip(samples, -limit, limit)
    if random.random() < 0.65:
        level = samples.std() * 10 ** (-random.uniform(2, 42) / 20)
        samples = samples + level * noise(random, count, rate)
    return channel(random, samples, rate)


def channel(random: Generator, samples: FloatArray, rate: int) -> FloatArray:
    """Colour a sound, and perhaps cut off its lowest and highest frequencies."""
    size = fft.next_fast_len(len(samples), real=True)
    hertz = np.linspace(1, rate / 2, 512)
    mels = np.log1p(hertz / 700) / np.log1p(8000 / 700)
    decibels = np.interp(mels, np.linspace(0, 1, 8), random.normal(0, 4, 8))
    gain = 10 ** ((decibels + random.normal(0, 8) * mels) / 20)
    if random.random() < 0.3:
        gain /= 1 + (random.uniform(80, 350) / hertz) ** 4
    if random.random() < 0.3:
        gain /= 1 + (hertz / random.choice([3400, 3800, 3800, 5300, 6500])) ** 60
    transform = fft.rfft(samples.astype("f4"), size)
    transform *= np.interp(np.linspace(0, rate / 2, len(transform)), hertz, gain).astype("f4")
    return np.asarray(fft.irfft(transform, size)[: len(samples)])


def noise(random: Generator, count: int, rate: int) -> FloatArray:
    """One or two sounds that are not speech, with a standard deviation of 1."""
    total = np.zeros(count)
    for _ in range(random.integers(1, 3)):
        make = (_fan, _fan, _fan, _fan, _hum, _tones, _tune, _tune, _clicks)[random.integers(9)]
        sound = make(random, count, rate)
        total += sound / (sound.std() + 1e-9) * 10 ** random.uniform(-1.5, 0)
    return total / float(total.std() + 1e-9)


def _fan(random: Generator, count: int, rate: int) -> FloatArray:
    pole = random.choice([0, 0.5, 0.9, 0.97, 0.995])
    hiss = signal.lfilter([1], [1, -pole], random.standard_normal(count))
    swell = 10 ** (wander(random, count, 2 + int(random.uniform(0, 8) * count / rate)) / 8)
    return np.asarray(hiss * swell if random.random() < 0.4 else hiss)


def _hum(random: Generator, count: int, rate: int) -> FloatArray:
    period = int(rate / random.choice([50, 60, 100, 120, random.uniform(70, 400)]))
    harmonics = np.arange(1, random.integers(2, 40))
    sizes = harmonics ** -random.uniform(0, 2) * random.uniform(0.3, 1, len(harmonics))
    angles = 2 * np.pi * np.arange(period)[:, None] / period * harmonics
    return np.resize(np.sin(angles + random.uniform(0, 7, len(harmonics))) @ sizes, count)


def _tones(random: Generator, count: int, rate: int) -> FloatArray:
    angles = 2 * np.pi * np.arange(count, dtype="f4") / rate
    pitches = np.geomspace(100, 4000, 200, dtype="f4")
    chord = np.sin(random.choice(pitches, (random.integers(1, 4), 1)) * angles).sum(0)
    beeping = wander(random, count, 2 + 4 * count // rate) > 0
    return np.asarray(chord * beeping if random.random() < 0.5 else chord)


def _tune(random: Generator, count: int, rate: int) -> FloatArray:
    """Notes of an instrument: held or plucked, alone or in chords."""
    harmonics = np.arange(1, random.integers(2, 14))
    sizes = harmonics ** -random.uniform(0.3, 2) * random.uniform(0.2, 1, len(harmonics))
    cycle = np.sin(2 * np.pi * np.arange(1024)[:, None] / 1024 * harmonics) @ sizes
    times = np.arange(int(rate * random.uniform(0.12, 0.7))) / rate
    sounding = np.minimum(times, times[-1] * random.uniform(0.6, 1) - times)
    envelope = np.clip(sounding * random.uniform(15, 200), 0, 1)
    envelope *= np.exp(-times * random.choice([0, 3, 10]))
    times = times + random.choice([0, 0, 3e-4]) * np.sin(2 * np.pi * 5.5 * times)  # vibrato
    semitones = random.integers(0, 14, (1 + count // len(times), random.choice([1, 1, 3]), 1))
    hertz = random.uniform(90, 450) * 2 ** (semitones / 12)
    notes = cycle[(1024 * hertz * times).astype(int) % 1024].sum(1) * envelope
    return np.asarray(notes.ravel()[:count])


def _clicks(random: Generator, count: int, rate: int) -> FloatArray:
    clicks = np.zeros(count)
    places = random.integers(count, size=1 + int(random.uniform(0.3, 8) * count / rate))
    clicks[places] = random.normal(size=len(places))
    length = int(rate * 10 ** random.uniform(-3.3, -1))
    ring = _fan(random, length, rate) * np.exp(-np.linspace(0, 6, length))
    return np.asarray(signal.oaconvolve(clicks, ring)[:count])
