"""Admits a stream's audio, and turns it into frames in steps of bounded work."""

from collections.abc import Iterator
from copy import copy

from agent_nod.audio import AudioAnalyser, Frames
from agent_nod.audio.pcm import PcmReader
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.utterance import MAX_SECONDS

STEP_SECONDS = 1


class AudioInput:
    """`check` each chunk, which changes nothing, and then take its `frames`."""

    def __init__(self, sample_rate: int | None) -> None:
        self._rate = sample_rate
        self._pcm = PcmReader()  # follows the analyser's own, to try a whole chunk first
        self._analyser: AudioAnalyser | None = None

    @property
    def seconds(self) -> float:
        return self._analyser.seconds if self._analyser else 0.0

    def check(self, audio: bytes | None, sample_rate: int | None) -> None:
        if sample_rate and self._analyser and sample_rate != self._rate:
            raise InputError(f"`sample_rate` was {self._rate}, and cannot change within a stream")
        if audio:
            copy(self._pcm).read(audio)
            if not (rate := sample_rate or self._rate):
                raise InputError("the first `audio` needs its `sample_rate`")
            if self.seconds + len(audio) / 2 / rate > MAX_SECONDS:
                raise InputError(f"`audio` is over {MAX_SECONDS:,} s", "too_large")

    def frames(
        self, audio: bytes | None, sample_rate: int | None, *, final: bool
    ) -> Iterator[Frames]:
        self._rate = sample_rate or self._rate
        if audio and self._rate:
            self._pcm.read(audio)
            self._analyser = self._analyser or AudioAnalyser(self._rate)
            step = 2 * STEP_SECONDS * self._rate
            for start in range(0, len(audio), step):
                yield self._analyser.feed(audio[start : start + step])
        if final and self._analyser:
            yield self._analyser.finish()
