import io
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.audio import AudioAnalyser, read_audio
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.audio import to_pcm


def frames_of(chunks, rate):
    analyser = AudioAnalyser(rate)
    frames = [*map(analyser.feed, chunks), analyser.finish()]
    return [np.concatenate(part) for part in zip(*frames, strict=True)]


def assert_same(ours, theirs):
    for a, b in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(a, b, atol=1e-3)


@pytest.fixture
def samples(say):
    return (say("Yes, it is.").samples * 32767).astype("<i2")


@given(st.integers(8_000, 48_000), st.lists(st.integers(0, 30_000), max_size=12))
def test_bytes_may_be_cut_anywhere_at_any_rate(say, rate, cuts):
    pcm = (say("Yes, it is.").samples * 32767).astype("<i2").tobytes()
    edges = [0, *sorted(cuts), len(pcm)]
    pieces = [pcm[a:b] for a, b in pairwise(edges)]
    assert_same(frames_of(pieces, rate), frames_of([pcm], rate))


@pytest.mark.parametrize("rate", [8_000, 22_050, 48_000])
@pytest.mark.parametrize("hertz", [85, 130, 220, 400])
def test_pitch_is_in_semitones_above_55_hertz(rate, hertz):
    angles = 2 * np.pi * hertz * np.arange(rate) / rate
    prosody, _ = frames_of([to_pcm(sum(np.sin(n * angles) / n for n in range(1, 9)) / 4)], rate)
    assert len(prosody) == 51
    assert prosody[5:45, 2] == pytest.approx(12 * np.log2(hertz / 55), abs=0.6)
    assert prosody[5:45, 1].min() > 0.8


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3", "AIFF"])
def test_a_file_sent_as_pcm_is_refused_by_name_and_changes_nothing(planner, samples, kind):
    soundfile.write(file := io.BytesIO(), samples, 16_000, format=kind)
    stream = planner.stream(timed=True, sample_rate=16_000)
    with pytest.raises(InputError, match=f"(?i){kind}"):
        stream.feed(audio=file.getvalue())
    assert stream.feed(audio=samples, final=True) == planner.plan(audio=samples, sample_rate=16_000)


@pytest.mark.parametrize("rate", [0, 16, 96_000, "16000"])
def test_a_rate_out_of_range_is_refused(planner, samples, rate):
    with pytest.raises(InputError, match="sample_rate"):
        planner.plan(audio=samples, sample_rate=rate)


def test_files_are_mixed_down_and_brought_into_range(samples, tmp_path):
    soundfile.write(path := tmp_path / "a.flac", np.stack([samples, 0 * samples], 1), 16_000)
    mixed, rate = read_audio(path)
    assert rate == 16_000
    np.testing.assert_allclose(mixed, samples / 65536)
    soundfile.write(path, samples, 96_000)
    mixed, rate = read_audio(path)
    assert rate <= 48_000
    assert len(mixed) / rate == pytest.approx(len(samples) / 96_000, abs=0.001)


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3"])
def test_files_joined_end_to_end_are_read_whole_whatever_their_suffix(samples, tmp_path, kind):
    soundfile.write(file := io.BytesIO(), samples, 16_000, format=kind)
    (path := tmp_path / "a.raw").write_bytes(file.getvalue() * 3)
    joined, _ = read_audio(path)
    assert np.corrcoef(joined, np.tile(samples, 3))[0, 1] > 0.98


def test_a_file_that_is_empty_or_too_long_is_refused(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.zeros(0), 16_000)
    with pytest.raises(InputError, match="no audio"):
        read_audio(path)
    soundfile.write(path, np.zeros(10_000), 1)
    with pytest.raises(InputError, match="2 hours"):
        read_audio(path)


def test_a_missing_or_damaged_file_gives_one_line(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_audio(path := tmp_path / "a.wav")
    path.write_text("not sound")
    with pytest.raises(InputError, match="as WAV, FLAC, OGG or MP3"):
        read_audio(path)
