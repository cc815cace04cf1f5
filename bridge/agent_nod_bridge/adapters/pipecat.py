"""A Pipecat processor: a pipeline's spoken words become nods, and its interruptions cancels."""

import asyncio
import inspect
import itertools
import logging
import re
import uuid
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec
from pipecat.frames import frames
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.processors.frameworks.rtvi import RTVIServerMessageFrame

from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.messages import Error, Pong, as_request, event_for
from agent_nod_bridge.protocol.errors import AgentNodError, InputError, ServiceError
from agent_nod_bridge.protocol.utterance import Options, validate

log = logging.getLogger(__name__)

FPS = 30  # data channels carry small messages, and the browser interpolates
MAX_LEAD_SECONDS = 0.5  # of silence before an utterance's first word
SECONDS_PER_CHARACTER = 0.065  # for text that comes with neither times nor audio
MAX_BACKLOG = 10_000  # requests that wait for a stalled service
DRAIN_SECONDS = 2.0  # that the end of a pipeline waits for them


class Planner(Protocol):
    def session(self) -> Session: ...


@dataclass
class _Speech:
    """One utterance, from its first audio or word until its synthesis or playing stops."""

    began: float  # on the pipeline's clock, as `pts` is
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    zero: float | None = None  # the clock's reading at its time 0
    audio_seconds: float = 0.0
    timed_until: float = 0.0
    playing_since: float = 0.0
    sent: bool = False
    failed: bool = False

    def time(self, frame: frames.TTSTextFrame) -> list[dict[str, Any]]:
        """Time a frame's words from the start of the utterance's audio."""
        if frame.pts is not None:
            pts = frame.pts / 1e9
            if self.zero is None:
                self.zero = self.began if 0 < pts - self.began < MAX_LEAD_SECONDS else pts
            self.timed_until = max(pts - self.zero, self.timed_until)
            start, span = self.timed_until, 0.0
        else:  # a service without word times sends each sentence after its audio
            start, span = self.timed_until, self.audio_seconds - self.timed_until
        length = len(frame.text) + 1
        pace = span / length if span > 0 else SECONDS_PER_CHARACTER
        if frame.pts is None:
            self.timed_until += length * pace
        words = re.finditer(r"\S+", frame.text)
        return [{"text": word[0], "start": start + word.start() * pace} for word in words]


class NodProcessor(FrameProcessor):
    """Goes between the TTS service and the output transport, and never delays a frame.

    `nods` is a `Client` or `AsyncClient`, whose server publishes the events, or a `NodPlanner`.
    With `forward`, the events also go to the pipeline's RTVI client, with sampled angles.
    `options` are those of an utterance, such as `rate`, `gain` and `style`.
    """

    def __init__(
        self, nods: Session | AsyncClient | Planner, *, forward: bool = True, **options: Any
    ) -> None:
        super().__init__()
        if unknown := options.keys() - Options.__struct_fields__:
            raise InputError(f"`{min(unknown)}` is not an option of an utterance")
        validate(options, Options)
        self._session = nods if isinstance(nods, Session | AsyncClient) else nods.session()
        self._forward, self._options = forward, {"fps": FPS if forward else None} | options
        self._seq = itertools.count(1)
        self._requests: deque[tuple[str, _Speech | None, dict[str, Any]]] = deque(
            maxlen=MAX_BACKLOG
        )
        self._sender: asyncio.Task[None] | None = None
        self._open: _Speech | None = None  # the utterance that is being synthesised
        self._unplayed: deque[_Speech] = deque(maxlen=MAX_BACKLOG)
        self._unclaimed_start: float | None = None  # when the bot began what we have yet to see

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        match frame:
            case frames.TTSAudioRawFrame():
                self._speech().audio_seconds += frame.num_frames / frame.sample_rate
            case frames.TTSTextFrame():
                speech = self._speech()
                if words := speech.time(frame):
                    self._speak(speech, words=words, final=False)
            case frames.LLMFullResponseEndFrame() if self._open and self._open.sent:
                self._speak(self._open, flush=True, final=False)
            case frames.TTSStoppedFrame():
                self._finish()
            case frames.BotStartedSpeakingFrame():
                self._start_playing(self._now())
            case frames.BotStoppedSpeakingFrame():
                self._unclaimed_start = None
                if not self._unplayed:  # the audio ran dry, and any more will start afresh
                    self._finish()
            case frames.InterruptionFrame():
                self._cancel()
            case frames.EndFrame():
                self._finish()
                await self._drain()
            case frames.CancelFrame():
                self._cancel()
                await self._drain()
        await self.push_frame(frame, direction)

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        if self._sender:
            await self.cancel_task(self._sender)

    def _now(self) -> float:
        return self.get_clock().get_time() / 1e9

    def _speech(self) -> _Speech:
        if self._open is None:
            self._open = _Speech(began=self._now())
            self._unplayed.append(self._open)
            if self._unclaimed_start is not None:  # that frame has priority, and can overtake
                self._start_playing(self._unclaimed_start)
        return self._open

    def _speak(self, speech: _Speech, **chunk: Any) -> None:
        first = {} if speech.sent else {"hold": True, **self._options}
        speech.sent = True
        self._request("speak", speech, first | chunk)

    def _finish(self) -> None:
        if self._open and self._open.sent:
            self._speak(self._open, final=True)
        self._open = None

    def _start_playing(self, since: float) -> None:
        while len(self._unplayed) > 1 and not self._unplayed[0].audio_seconds:
            self._unplayed.popleft()  # its synthesis failed, so this is not its start
        self._unclaimed_start = None if self._unplayed else since
        if self._unplayed:
            speech = self._unplayed.popleft()
            speech.playing_since = since
            self._request("play", speech, {})

    def _cancel(self) -> None:
        self._open = self._unclaimed_start = None
        self._unplayed.clear()
        self._requests.clear()
        self._request("cancel", None, {})

    def _request(self, kind: str, speech: _Speech | None, fields: dict[str, Any]) -> None:
        self._requests.append((kind, speech, fields))
        if self._sender is None or self._sender.done():
            self._sender = self.create_task(self._send_requests())

    async def _drain(self) -> None:
        if self._sender:
            await asyncio.wait([self._sender], timeout=DRAIN_SECONDS)

    async def _send_requests(self) -> None:
        while self._requests:
            kind, speech, fields = self._requests.popleft()
            if speech and speech.failed:
                continue
            if speech and kind == "play":
                fields["at"] = self._now() - speech.playing_since
            try:
                await self._send({"type": kind, "id": speech and speech.id, **fields})
            except AgentNodError as error:
                log.warning("speaking without head movements: %s", error)
                if speech:
                    speech.failed = True

    async def _send(self, fields: dict[str, Any]) -> None:
        asked = await asyncio.to_thread(self._session.request, fields)
        reply = await asked if inspect.isawaitable(asked) else asked
        if isinstance(reply, Error):
            raise ServiceError(reply.message, reply.code)
        assert not isinstance(reply, Pong)
        if self._forward and (event := event_for(as_request(fields), reply)):
            event.seq = next(self._seq)
            await self.push_frame(RTVIServerMessageFrame(data=msgspec.to_builtins(event)))
