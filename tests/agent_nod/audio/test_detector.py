import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod.audio import Accent, AudioAnalyser, Onset, SpeechDetector, Stretch
from agent_nod_bridge.protocol.audio import to_pcm

TEXT = "The table is booked for Tuesday evening."
RATE = 16_000
TIMES = np.arange(5 * RATE) / RATE
HISS = np.random.default_rng(0).normal(size=len(TIMES))
NOISES = {
    "silence": 0 * TIMES,
    "hiss": HISS,
    "fan": np.convolve(HISS, np.ones(20), "same") * (1 + 0.3 * np.sin(2 * np.pi * 4 * TIMES)),
    "hum": sum(np.sin(2 * np.pi * 50 * n * TIMES) / n for n in range(1, 12)),
    "buzz": np.sign(np.sin(2 * np.pi * 120 * TIMES)),
    "tone": np.sin(2 * np.pi * 220 * TIMES),
    "beeps": np.sin(2 * np.pi * 440 * TIMES) * (TIMES % 0.5 < 0.25),
    "tune": (TIMES * 220 * 2 ** (TIMES // 0.4 * 5 % 12 / 12) % 1 - 0.5) * (TIMES % 0.4 < 0.3),
    "clicks": HISS * (TIMES % 0.3 < 0.004),
}


def events_of(chunks, rate=RATE):
    """Each event, and how much audio had come by then."""
    analyser, detector = AudioAnalyser(rate), SpeechDetector()
    return [
        (e, analyser.seconds)
        for chunk in chunks
        for e in detector.feed(analyser.feed(to_pcm(chunk)))
    ]


@pytest.mark.parametrize("name", NOISES)
def test_noise_gives_nothing_even_as_it_starts_and_stops(name):
    assert not events_of([noise := NOISES[name] / (2 * np.abs(NOISES[name]).max() or 1)])
    assert not events_of([np.pad(noise, RATE)])


@pytest.mark.parametrize("name", ["silence", "hiss", "fan", "hum"])
def test_a_stretch_is_reported_early_in_its_pause(say, name):
    samples, _, spans = say(TEXT)
    noise = NOISES[name] / (NOISES[name].std() or 1) * samples.std() / 6
    noisy = noise + np.pad(samples, (RATE, 4 * RATE - len(samples)))
    (onset, _), *accents, (stretch, heard) = events_of(np.split(noisy, 250))
    assert onset == Onset(stretch.start)
    assert stretch[:2] == pytest.approx((1 + spans[0][0], 1 + spans[-1][1]), abs=0.2)
    assert 0.25 < heard - stretch.end < 0.35
    assert accents
    assert all(stretch.start <= accent.time <= stretch.end for accent, _ in accents)


def test_accents_are_where_the_voice_is_loud(say):
    samples, _, spans = say(TEXT)
    gains = np.ones(len(samples))
    gains[int(spans[5][0] * RATE) : int(spans[5][1] * RATE)] = 4
    accents = [e for e, _ in events_of([samples * gains / 4]) if isinstance(e, Accent)]
    strongest = max(accents, key=lambda accent: accent.strength)
    assert spans[5][0] < strongest.time < spans[5][1]
    assert strongest.strength > 0.7


@pytest.mark.parametrize("rising", [True, False])
def test_a_rise_at_the_end_is_heard(say, rising):
    samples, _, spans = say("Are you coming home.", "flite:slt")
    # Playing ever faster raises the pitch, here by about five semitones.
    speeds = np.interp(np.arange(3 * RATE) / RATE, spans[-1], [1, 1.5 if rising else 1])
    bent = np.interp(np.cumsum(speeds), np.arange(len(samples)), samples, right=0)
    assert [e.rising for e, _ in events_of([bent]) if isinstance(e, Stretch)] == [rising]


@settings(max_examples=20)
@given(st.lists(st.integers(0, 4 * RATE), max_size=30), st.sampled_from([1, 4]))
def test_cuts_and_level_change_nothing(say, cuts, gain):
    samples = np.pad(say(TEXT).samples * 2**13, (0, RATE)).astype("<i2")
    ours, expected = events_of(np.split(samples * gain, sorted(cuts))), events_of([samples])
    for (event, _), (other, _) in zip(ours, expected, strict=True):
        assert event == pytest.approx(other, abs=1e-3)
