"""LiveKit Agents: the head follows the agent's voice, and listens to the user's.

It joins the session's chains of inputs and outputs, which belong to no one agent. So it leaves an
agent's nodes alone, sees what they produce, and carries on through a handoff.
"""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from livekit import rtc
from livekit.agents import AgentSession, utils
from livekit.agents.voice import SpeechHandle, events, io

from agent_nod_bridge.adapters.conversation import Conversation, Planner
from agent_nod_bridge.adapters.outbox import Deliver
from agent_nod_bridge.adapters.transcripts import AgentTranscript
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.protocol.errors import AgentNodError

TOPIC = "agent-nod"
TEXT_SECONDS = 0.3  # for which text is awaited after the last of the audio
LONGEST_SILENCE = 3.0  # seconds; it ends a turn of the user's that gets no reply
ROOM_QUEUE_SECONDS = 0.2  # of audio that a room's output throws away when it pauses

Part = Literal["text", "audio"]


def attach(
    session: AgentSession[Any],
    nods: Session | AsyncClient | Planner,
    *,
    forward: bool | rtc.Room | Deliver = True,
    **options: Any,
) -> None:
    """Make the session's agents nod. Call it before `session.start`, so as to miss no greeting.

    `nods` is a `Client` or `AsyncClient`, whose server publishes the events, or a `NodPlanner`.
    `forward` also sends the events, with sampled angles, to the session's room, to another room, or
    to a coroutine function. `options` are those of an utterance, such as `rate` and `style`.
    """

    async def to_room(event: dict[str, Any]) -> None:
        if room := forward if isinstance(forward, rtc.Room) else await _room_of(session):
            try:
                text = msgspec.json.encode(event).decode()
                await room.local_participant.send_text(text, topic=TOPIC)
            except Exception as error:  # which is what a room that is not connected raises
                raise AgentNodError(f"cannot send to the room: {error}") from None

    deliver = forward if callable(forward) else to_room if forward else None
    _Attachment(session, Conversation(nods, deliver, **options))


async def _room_of(session: AgentSession[Any]) -> rtc.Room | None:
    """Wait, as the agent's audio does, until someone is there to hear it."""
    try:
        room_io = session.room_io
    except RuntimeError:  # it runs in a console, or on outputs of its own
        return None
    if room_io.subscribed_fut:
        await asyncio.wait([room_io.subscribed_fut])
    return room_io.room


class _Attachment:
    """Follows the session's turns. Its handlers keep it alive."""

    def __init__(self, session: AgentSession[Any], talk: Conversation) -> None:
        self._session, self._talk, self._voice = session, talk, _Voice(session, talk)
        self._taps: list[object] = []
        self._silence: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None
        session.on("speech_created", self._tap)
        session.on("agent_state_changed", self._on_agent_state)
        session.on("user_state_changed", self._on_user_state)
        session.on("user_input_transcribed", self._on_transcript)
        session.on("close", self._on_close)
        if session.agent_state != "initializing":
            self._tap()

    def _tap(self) -> None:
        """Join any chain that lacks us. Not before `start`, or a room would not add its own."""
        input, output, old = self._session.input, self._session.output, self._taps
        if input.audio and not any(link in old for link in _chain(input.audio)):
            input.audio = _Microphone(input.audio, self._talk)
        if output.audio and not self._session.current_speech:  # which keeps to the old chain
            if not any(link in old for link in _chain(output.audio)):
                output.audio = _Loudspeaker(output.audio, self._voice)
            if not any(link in old for link in _chain(output.transcription)):
                output.transcription = _Captions(output.transcription, self._voice)
        links = [*_chain(input.audio), *_chain(output.audio), *_chain(output.transcription)]
        self._taps = [
            tap for tap in links if isinstance(tap, _Microphone | _Loudspeaker | _Captions)
        ]
        if self._taps and not old:
            self._talk.begin()

    def _on_agent_state(self, event: events.AgentStateChangedEvent) -> None:
        if event.new_state != "initializing":
            self._tap()
        if self._session.user_state == "speaking":
            return
        if event.new_state == "thinking":
            self._end_silence()
            self._talk.think()
        elif event.new_state == "speaking":
            self._end_silence()
            self._talk.end_users_turn()
        elif event.old_state == "thinking" and not self._silence:
            self._talk.rest()

    def _on_user_state(self, event: events.UserStateChangedEvent) -> None:
        """The user stops speaking at every pause, but the turn lasts until the agent takes it."""
        if event.new_state == "speaking":
            self._end_silence()
            self._talk.user_started()
        elif event.old_state == "speaking":
            self._silence = asyncio.get_running_loop().call_later(LONGEST_SILENCE, self._on_silence)

    def _on_silence(self) -> None:
        self._silence = None
        self._talk.think() if self._session.agent_state == "thinking" else self._talk.rest()

    def _end_silence(self) -> None:
        if self._silence:
            self._silence.cancel()
        self._silence = None

    def _on_transcript(self, event: events.UserInputTranscribedEvent) -> None:
        self._talk.add_user_transcript(event.transcript, final=event.is_final)

    def _on_close(self) -> None:
        self._end_silence()
        self._talk.rest()
        self._closing = asyncio.create_task(self._talk.close())


def _chain(link: Any) -> Iterator[Any]:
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


class _Voice:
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


class _Loudspeaker(io.AudioOutput):
    def __init__(self, output: io.AudioOutput, voice: _Voice) -> None:
        capabilities = io.AudioOutputCapabilities(pause=True)  # if the rest of the chain can
        super().__init__(label=TOPIC, next_in_chain=output, capabilities=capabilities)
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
        *_, last = _chain(self)
        lost = ROOM_QUEUE_SECONDS if last.label == "RoomIO" else 0.0
        self._voice.talk.will_resume_at(event.offset + event.duration + lost)


class _Captions(io.TextOutput):
    def __init__(self, output: io.TextOutput | None, voice: _Voice) -> None:
        super().__init__(label=TOPIC, next_in_chain=output)
        self._voice = voice

    async def capture_text(self, text: str) -> None:
        self._voice.add_text(text)
        if self.next_in_chain:
            await self.next_in_chain.capture_text(text)

    def flush(self) -> None:
        self._voice.flush("text")
        if self.next_in_chain:
            self.next_in_chain.flush()


class _Microphone(io.AudioInput):
    def __init__(self, source: io.AudioInput, talk: Conversation) -> None:
        super().__init__(label=TOPIC, source=source)
        self._talk = talk

    async def __anext__(self) -> rtc.AudioFrame:
        frame = await super().__anext__()
        self._talk.add_user_audio(bytes(frame.data), frame.sample_rate, frame.num_channels)
        return frame
