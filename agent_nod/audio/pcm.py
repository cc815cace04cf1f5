"""Chunks of PCM, as bytes or arrays, turned into mono samples."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_nod_bridge import InputError

LOWEST_RATE, HIGHEST_RATE = 8_000, 48_000

Audio = bytes | bytearray | memoryview | NDArray[Any]

_HEAD = 3_000  # bytes in which a file's format shows
_FORMATS = re.compile(
    rb"(?P<WAV>RIFF....WAVE)|(?P<Ogg>OggS\0)|(?P<FLAC>fLaC[\0\x80])|(?P<AIFF>FORM....AIF)"
    rb"|(?P<MP4>....ftyp)|(?P<WebM>\x1aE\xdf\xa3)"
    # An MP3 with no tag is known only by its frames, which all begin alike.
    rb"|(?P<MP3>ID3[\2-\4]\0|(?P<sync>\xff[\xe3\xf3\xfb])(?!.{2}(?P=sync))"
    rb"(?:.{70,1440}?(?P=sync)){2})",
    re.DOTALL,
)


def check_rate(rate: int) -> None:
    if not isinstance(rate, int | np.integer) or not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(
            f"sample_rate must be a whole number from {LOWEST_RATE} to {HIGHEST_RATE}, not {rate!r}"
        )


class PcmReader:
    """Reads one stream's chunks. A chunk that it refuses changes nothing."""

    def __init__(self) -> None:
        self._head = b""
        self._odd = b""

    def read(self, audio: Audio) -> NDArray[Any]:
        """Return (samples,) on the scale of 16-bit integers."""
        if isinstance(audio, np.ndarray):
            return _mono(audio)
        if not isinstance(audio, bytes | bytearray | memoryview):
            raise InputError(f"audio must be bytes or an array, not {type(audio).__name__}")
        chunk = bytes(audio)
        if chunk.startswith(b"RIFF"):  # some engines send each sentence as a file
            _refuse_file(chunk[:12])
        if len(self._head) < _HEAD:
            _refuse_file(head := self._head + chunk[:_HEAD])
            self._head = head
        chunk = self._odd + chunk
        count = len(chunk) // 2
        self._odd = chunk[2 * count :]
        return np.frombuffer(chunk, "<i2", count)


def _refuse_file(head: bytes) -> None:
    if found := _FORMATS.match(head):
        raise InputError(
            f"the audio begins with a header of the {found.lastgroup} format; "
            "send bare 16-bit little-endian mono PCM"
        )


def _mono(audio: NDArray[Any]) -> NDArray[Any]:
    if audio.dtype.kind not in "if":
        raise InputError(f"audio must hold signed integers or floats, not {audio.dtype}")
    if not audio.size:
        return np.zeros(0)
    if audio.ndim == 2 and min(audio.shape) <= 2:
        channels = 1 if audio.shape[1] <= 2 else 0
        audio = audio.mean(channels).astype(audio.dtype)
    if audio.ndim != 1:
        raise InputError(f"audio must be mono or stereo, not of shape {audio.shape}")
    if audio.dtype.kind == "i":
        return audio
    if not np.abs(audio).max() < np.float64(1e15):
        raise InputError("the audio holds a sample that is infinite or not a number")
    return np.asarray(audio * np.float64(32768))
