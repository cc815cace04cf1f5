"""A stream's audio: admitted, kept while it may be needed, and analysed in short steps."""

from array import array
from collections.abc import Iterator

from agent_nod.audio import AudioAnalyser, Frames
from agent_nod.audio.pcm import HEAD, refuse_file
from agent_nod_bridge import InputError
from agent_nod_bridge.messages import Listen
from agent_nod_bridge.protocol.utterance import MAX_SECONDS, Utterance

STEP_SECONDS = 1
# Each analysis has a fixed cost, so short chunks wait for the next. They do not in the opening,
# whose gesture is urgent, nor once they fall quiet, when the next may be long in coming.
LEAST_SECONDS, OPENING_SECONDS = 0.25, 1.5
QUIET_LEVEL, QUIET_SAMPLES = 100, 160
MOST_KEPT = 600  # seconds


class AudioInput:
    """`check` each chunk, which changes nothing, and then `add` it."""

    def __init__(self, sample_rate: int | None) -> None:
        self.rate = sample_rate or 0
        self.kept, self.dropped = bytearray(), 0  # and how many bytes came before those
        self._head = b""

    @property
    def seconds(self) -> float:
        return (self.dropped + len(self.kept)) // 2 / (self.rate or 1)

    def check(self, chunk: Utterance | Listen) -> None:
        rate = chunk.sample_rate or self.rate
        if rate != self.rate and self.seconds:
            raise InputError(f"`sample_rate` was {self.rate}, and cannot change within a stream")
        if chunk.audio:
            refuse_file(self._head, chunk.audio)
            if not rate:
                raise InputError("the first `audio` needs its `sample_rate`")
            if self.seconds + len(chunk.audio) / 2 / rate > MAX_SECONDS:
                raise InputError(f"`audio` is over {MAX_SECONDS:,} s", "too_large")
            if not chunk.final and len(self.kept) + len(chunk.audio) > 2 * rate * MOST_KEPT:
                raise InputError(f"`audio` is over {MOST_KEPT} s ahead of its words", "too_large")

    def add(self, chunk: Utterance | Listen) -> None:
        self.rate = chunk.sample_rate or self.rate
        if chunk.audio:
            self._head += chunk.audio[: HEAD - len(self._head)]
            self.kept += chunk.audio

    def drop_before(self, seconds: float) -> None:
        count = min(2 * int(seconds * self.rate) - self.dropped, len(self.kept) // 2 * 2)
        if count > 0:
            del self.kept[:count]
            self.dropped += count


class FrameReader:
    """Analyses an input from the first of its audio that is kept."""

    def __init__(self, audio: AudioInput) -> None:
        self._audio, self._read = audio, audio.dropped
        self._analyser = AudioAnalyser(audio.rate)
        self.start = audio.dropped / 2 / audio.rate

    def frames(self, *, final: bool) -> Iterator[Frames]:
        """Yield those of the audio that has come since the last call."""
        audio = self._audio
        if not final and self._may_wait():
            return
        step = 2 * STEP_SECONDS * audio.rate
        for first in range(max(self._read - audio.dropped, 0), len(audio.kept), step):
            yield self._analyser.feed(audio.kept[first : first + step])
        self._read = audio.dropped + len(audio.kept)
        if final:
            yield self._analyser.finish()

    def drop_read(self) -> None:
        self._audio.drop_before(self._read / 2 / self._audio.rate)

    def _may_wait(self) -> bool:
        audio, read = self._audio, self._read / 2 / self._audio.rate
        if read < OPENING_SECONDS or audio.seconds - read >= LEAST_SECONDS:
            return False
        end = len(audio.kept) // 2 * 2
        last = array("h", audio.kept[max(end - 2 * QUIET_SAMPLES, 0) : end])
        return max(last, default=0) > QUIET_LEVEL
