"""Links for a LiveKit session's chains of audio and text, which pass everything on unchanged."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from livekit import rtc
from livekit.agents import AgentSession, utils
from livekit.agents.voice import SpeechHandle, io

from agent_nod_bridge.adapters.conversation import Conversation
from agent_nod_bridge.adapters.transcripts import AgentTranscript

LABEL = "agent-nod"
TEXT_SECONDS = 0.3  # for which text is awaited after the last of the audio
ROOM_QUEUE_SECONDS = 0.2  # of audio that a room's output throws away when it pauses

Part = Literal["text", "audio"]


def chain(link: Any) -> Iterator[Any]:
    while link is not None:
        yield link
        link = link.source if isinstance(link, io.AudioInput) else link.next_in_chain


@dataclass
class _Segment:
    """LiveKit plays a speech as segments, one at a time. Each has text and audio, in any order."""

    speech: SpeechHandle | None
    transcript: AgentTranscript = field(default_factory=AgentTranscript)
    has_text: bool = False
    flushed: set[Part] = field(default_factory=set)
    is_open: bool = True
    is_over: bool = False


class Voice:
    """Makes an utterance of each segment."""

    def __init__(self, session: AgentSession[Any], talk: Conversation) -> None:
        self._session, self.talk = session, talk
        self._segment = _Segment(None, is_open=False, is_over=True)

    def add_text(self, text: str) -> None:
        segment = self._segment_of("text")
        if segment.is_open and self._session.output.audio_enabled:
            segment.has_text = True
            times = (getattr(text, name, None) for name in ("start_time", "end_time"))
            start, end = (each if utils.is_given(each) else None for each in times)
            self.talk.add_text(str(text))
            self.talk.add_words(segment.transcript.add(text, start, end))

    def add_audio(self, frame: rtc.AudioFrame) -> None:
        if self._segment_of("audio").is_open:
            self.talk.expects_text = self._session.output.transcription_enabled
            self.talk.add_audio(bytes(frame.data), frame.sample_rate, frame.num_channels)

    def flush(self, part: Part) -> None:
        segment = self._segment_of(part)
        segment.flushed.add(part)
        if part == "text" and segment.is_open:
            self.talk.add_words(segment.transcript.end())
            self.talk.end_text()
        if len(segment.flushed) == 2:
            self._close(segment)
        elif part == "audio":
            asyncio.get_running_loop().call_later(TEXT_SECONDS, self._close_if_wordless, segment)

    def finish(self, *, interrupted: bool) -> None:
        segment = self._segment
        if interrupted and not segment.is_over:
            self.talk.interrupt()
        self._close(segment)
        self.talk.stopped_playing()
        segment.is_over = True

    def _segment_of(self, part: Part) -> _Segment:
        last, speech = self._segment, self._session.current_speech
        if (
            last.speech is not speech
            or part in last.flushed
            or (last.is_over and not last.has_text)
        ):
            self._close(last)
            self._segment = _Segment(speech)
        return self._segment

    def _close_if_wordless(self, segment: _Segment) -> None:
        if not segment.has_text:
            self._close(segment)

    def _close(self, segment: _Segment) -> None:
        if segment.is_open:
            segment.is_open = False
            self.talk.end_utterance()


class Loudspeaker(io.AudioOutput):
    def __init__(self, output: io.AudioOutput, voice: Voice) -> None:
        capabilities = io.AudioOutputCapabilities(pause=True)  # if the rest of the chain can
        super().__init__(label=LABEL, next_in_chain=output, capabilities=capabilities)
        assert self.next_in_chain
        self._next, self._voice = self.next_in_chain, voice
        self.on("playback_started", self._on_started)
        self.on("playback_progressed", self._on_progressed)
        self.on("playback_finished", lambda event: voice.finish(interrupted=event.interrupted))

    @property
    def sample_rate(self) -> int | None:
        return self._next.sample_rate

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        self._voice.add_audio(frame)
        await self._next.capture_frame(frame)

    def flush(self) -> None:
        super().flush()
        self._voice.flush("audio")
        self._next.flush()

    def clear_buffer(self) -> None:
        self._voice.finish(interrupted=True)
        self._next.clear_buffer()

    def pause(self) -> None:
        self._voice.talk.pause()
        super().pause()

    def resume(self) -> None:
        super().resume()
        self._voice.talk.resume()

    def _on_started(self, event: io.PlaybackStartedEvent) -> None:
        self._voice.talk.started_playing(time.monotonic() - (time.time() - event.created_at))

    def _on_progressed(self, event: io.PlaybackProgressedEvent) -> None:
        *_, last = chain(self)
        lost = ROOM_QUEUE_SECONDS if last.label == "RoomIO" else 0.0
        self._voice.talk.will_resume_at(event.offset + event.duration + lost)


class Captions(io.TextOutput):
    def __init__(self, output: io.TextOutput | None, voice: Voice) -> None:
        super().__init__(label=LABEL, next_in_chain=output)
        self._voice = voice

    async def capture_text(self, text: str) -> None:
        self._voice.add_text(text)
        if self.next_in_chain:
            await self.next_in_chain.capture_text(text)

    def flush(self) -> None:
        self._voice.flush("text")
        if self.next_in_chain:
            self.next_in_chain.flush()


class Microphone(io.AudioInput):
    def __init__(self, source: io.AudioInput, talk: Conversation) -> None:
        super().__init__(label=LABEL, source=source)
        self._talk = talk

    async def __anext__(self) -> rtc.AudioFrame:
        frame = await super().__anext__()
        self._talk.add_user_audio(bytes(frame.data), frame.sample_rate, frame.num_channels)
        return frame
