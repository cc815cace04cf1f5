"""Chunks of 16-bit little-endian mono PCM, cut anywhere, turned into samples."""

import re

import numpy as np

from agent_nod.arrays import IntArray
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.audio import HIGHEST_RATE, LOWEST_RATE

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

    def check(self, chunk: bytes | bytearray) -> None:
        """Refuse what `read` would, without taking the chunk."""
        if chunk.startswith(b"RIFF"):  # some engines send each sentence as a file
            _refuse_file(bytes(chunk[:12]))
        if len(self._head) < _HEAD:
            _refuse_file(self._head + chunk[:_HEAD])

    def read(self, chunk: bytes | bytearray) -> IntArray:
        self.check(chunk)
        if len(self._head) < _HEAD:
            self._head += chunk[:_HEAD]
        joined = self._odd + chunk
        count = len(joined) // 2
        self._odd = joined[2 * count :]
        return np.frombuffer(joined, "<i2", count)


def _refuse_file(head: bytes) -> None:
    if found := _FORMATS.match(head):
        raise InputError(
            f"the audio begins with a header of the {found.lastgroup} format; "
            "send bare 16-bit little-endian mono PCM"
        )
