"""Reads audio files."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.audio import HIGHEST_RATE, LOWEST_RATE

# A file is read whole. A stream has no such limits.
LARGEST = 2**30  # bytes
LONGEST = 2 * 3600  # seconds

# People join a voice's files end to end, and a decoder would stop at the end of the first.
_START = re.compile(
    rb"RIFF....WAVE|fLaC[\0\x80]\0\0\x22|OggS\0\x02"
    rb"|\xff[\xe0-\xff]..\0{9,32}(?:Xing|Info)",  # an MP3's first frame
    re.DOTALL,
)


def read_audio(path: Path) -> tuple[FloatArray, int]:
    """A WAV, FLAC, OGG or MP3 file's (samples,), with its channels mixed, and its sample rate."""
    mono, rates = bytearray(), set()
    for block, rate in _blocks(path):
        mono += block.mean(1).tobytes()
        rates.add(rate)
        if len(mono) > block.itemsize * rate * LONGEST:
            raise InputError(f"{path} holds more than {LONGEST // 3600} hours of audio")
    if not rates:
        raise InputError(f"{path} holds no audio, or its header gives a length of 0")
    if len(rates) > 1:
        raise InputError(f"{path} is joined from files of different sample rates")
    samples, rate = np.frombuffer(mono, np.float32), rates.pop()
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        import soxr

        return soxr.resample(samples, rate, 16_000), 16_000
    return samples, rate


def _blocks(path: Path) -> Iterator[tuple[FloatArray, int]]:
    """Each (samples, channels) block, and its sample rate."""
    import soundfile  # it takes a while, and only files need it

    try:
        with path.open("rb") as file:
            content = file.read(LARGEST + 1)
        if len(content) > LARGEST:
            raise InputError(f"{path} is larger than {LARGEST // 2**30} GB")
        joins = [found.start() for found in _START.finditer(content)][1:]
        for start, end in pairwise([0, *joins, len(content)]):
            with soundfile.SoundFile(io.BytesIO(content[start:end])) as sound:
                while len(block := sound.read(2**16, "float32", always_2d=True)):
                    yield block, sound.samplerate
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".")
        raise InputError(f"cannot read {path} as WAV, FLAC, OGG or MP3: {reason}") from None
