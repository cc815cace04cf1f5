"""A voice agent's turns and its user's, as requests. Each framework's adapter feeds one."""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Protocol

import numpy as np

from agent_nod_bridge.adapters.outbox import MAX_BACKLOG, MOST_AUDIO, Deliver, Outbox, Turn
from agent_nod_bridge.adapters.transcripts import UserTranscript
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.protocol.audio import to_pcm
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.utterance import Options, validate

FPS = 30  # data channels carry small messages, and the browser interpolates
LISTENING_STEP = 0.1  # seconds of the user's audio in a request
LONGEST_THOUGHT = 15.0  # seconds, after which no reply is coming
DRY_SECONDS = 0.08  # for which the audio must have run out before the clock is set again


class Planner(Protocol):
    def session(self) -> Session: ...


@dataclass
class _Speech(Turn):
    seconds: float = 0.0  # of its audio so far
    sent: bool = False
    paused_at: float | None = None  # in its audio


@dataclass
class _UsersTurn(Turn):
    unsent: bytearray = field(default_factory=bytearray)
    seconds: float = 0.0  # of its audio that has been sent
    transcript: UserTranscript = field(default_factory=UserTranscript)


class Conversation:
    """No method waits, but each needs a running event loop.

    `nods` is a `Client`, an `AsyncClient`, a session or a `NodPlanner`. `deliver` gets the events,
    for a browser. `options` are those of an utterance, such as `rate`, `gain` and `style`.
    """

    def __init__(
        self, nods: Session | AsyncClient | Planner, deliver: Deliver | None, **options: Any
    ) -> None:
        if unknown := options.keys() - Options.__struct_fields__:
            raise InputError(f"`{min(unknown)}` is not an option of an utterance")
        self._motion = validate(options, Options).given()
        self._options = {"fps": FPS if deliver else None} | options
        self._language = {name: options[name] for name in options.keys() & {"language"}}
        session = nods if isinstance(nods, Session | AsyncClient) else nods.session()
        self._outbox = Outbox(session, deliver, self._options["fps"] or FPS)
        self.expects_text = True  # if not, plan from the audio without waiting for any
        self._playing: _Speech | None = None  # or the last that did
        self._open: _Speech | None = None  # the utterance that is being synthesised
        self._unplayed: deque[_Speech] = deque(maxlen=MAX_BACKLOG)
        self._unclaimed_start: float | None = None  # when it began what we have yet to see
        self._sounding, self._state = False, "idle"
        self._user: _UsersTurn | None = None
        self._thought: asyncio.TimerHandle | None = None

    @property
    def synthesising(self) -> bool:
        return self._open is not None

    def begin(self) -> None:
        """Players idle until they are told otherwise, so tell them if they should keep still."""
        if "ambient" in self._motion or 0 in self._motion.values():
            self._set_state("idle")

    def add_text(self, text: str) -> None:
        """Add to the agent's utterance, or start one. Text and audio may come in any order."""
        self._speak(text=text)

    def add_words(self, words: list[dict[str, Any]]) -> None:
        """Add the engine's own times, in seconds from the start of the utterance's audio."""
        if words:
            self._speak(words=words)

    def add_audio(self, pcm: bytes, sample_rate: int, channels: int = 1) -> None:
        pcm, speech = _mono(pcm, channels), self._speech()
        since = speech.playing_since if speech.paused_at is None else None
        if since and speech.seconds and monotonic() - since > speech.seconds + DRY_SECONDS:
            self._play(speech, monotonic() - speech.seconds)  # the voice had to wait for this
        speech.seconds += len(pcm) / 2 / sample_rate
        for start in range(0, len(pcm), MOST_AUDIO):
            self._speak(audio=pcm[start : start + MOST_AUDIO], sample_rate=sample_rate)

    def end_text(self) -> None:
        if self._open:
            self._speak(flush=True)

    def end_utterance(self) -> None:
        """Say that all of its text and audio has come."""
        if self._open:
            self._speak(final=True)
        self._open = None

    def started_playing(self, since: float | None = None) -> None:
        """Say that the oldest unplayed utterance has begun to sound, now or at `since`."""
        since, self._sounding = since or monotonic(), True
        while len(self._unplayed) > 1 and not self._unplayed[0].seconds:
            self._unplayed.popleft()  # its synthesis failed, so this is not its start
        self._unclaimed_start = None if self._unplayed else since
        if self._unplayed:
            self._play(self._unplayed.popleft(), since)

    def stopped_playing(self) -> None:
        self._unclaimed_start, self._sounding = None, False
        if self._playing:
            self._playing.paused_at = None
        if not self._unplayed:  # the audio ran dry, and any more will start afresh
            self.end_utterance()

    def pause(self) -> None:
        if self._sounding and (speech := self._playing) and speech.playing_since:
            speech.paused_at = min(monotonic() - speech.playing_since, speech.seconds)
            self._sounding = False
            self._outbox.put("pause", speech)

    def will_resume_at(self, seconds: float) -> None:
        """Correct where a pause left the audio. It has no effect unless there is one."""
        if (speech := self._playing) and speech.paused_at is not None:
            speech.paused_at = min(seconds, speech.seconds)

    def resume(self) -> None:
        if (speech := self._playing) and speech.paused_at is not None:
            self._sounding = True
            self._play(speech, monotonic() - speech.paused_at)

    def interrupt(self) -> None:
        """Cancel the agent's utterances. The user's turn goes on."""
        for speech in filter(None, [self._playing, *self._unplayed]):
            speech.dropped = True
            self._outbox.put("cancel", Turn(speech.id))
        self._playing = self._open = self._unclaimed_start = None
        self._sounding = False
        self._unplayed.clear()

    def user_started(self) -> None:
        if not self._user:
            self._user = _UsersTurn()
            self._set_state("listening")

    def add_user_audio(self, pcm: bytes, sample_rate: int, channels: int = 1) -> None:
        """It counts only in the user's turn, and not while the agent could be hearing itself."""
        if (user := self._user) and not self._sounding:
            user.unsent += _mono(pcm, channels)
            if len(user.unsent) >= 2 * LISTENING_STEP * sample_rate:
                user.seconds += len(user.unsent) / 2 / sample_rate
                self._listen(user, audio=bytes(user.unsent), sample_rate=sample_rate, final=False)
                user.unsent.clear()

    def add_user_transcript(self, text: str, *, final: bool) -> None:
        """Add a recogniser's result, so that a question or bad news gets no nod."""
        if (user := self._user) and (words := user.transcript.add(text, user.seconds, final=final)):
            self._listen(user, words=words, final=False)

    def user_stopped(self) -> None:
        if self._user:
            self.think()

    def end_users_turn(self) -> None:
        if user := self._user:
            self._user = None
            self._listen(user, final=True)

    def think(self) -> None:
        self.end_users_turn()
        self._set_state("thinking")
        self._thought = asyncio.get_running_loop().call_later(LONGEST_THOUGHT, self.rest)

    def rest(self) -> None:
        self.end_users_turn()
        if self._state != "idle":
            self._set_state("idle")

    async def close(self) -> None:
        """End what is open, and wait a little for the last requests."""
        self.end_utterance()
        self.end_users_turn()
        self._stop_thinking()
        await self._outbox.close()

    def _speech(self) -> _Speech:
        if self._open is None:
            self._open = _Speech()
            self._unplayed.append(self._open)
            if self._unclaimed_start is not None:  # news of playing can overtake the audio
                self.started_playing(self._unclaimed_start)
        return self._open

    def _speak(self, **chunk: Any) -> None:
        speech = self._speech()
        text = {"text": ""} if self.expects_text else {}
        first = {} if speech.sent else {"hold": True, "timed": True, **text, **self._options}
        speech.sent = True
        self._outbox.put("speak", speech, **first | {"final": False} | chunk)

    def _listen(self, user: _UsersTurn, **chunk: Any) -> None:
        self._outbox.put(
            "listen", user, now=user.seconds, **self._motion, **self._language, **chunk
        )

    def _play(self, speech: _Speech, since: float) -> None:
        self._playing, speech.playing_since, speech.paused_at = speech, since, None
        self._stop_thinking()
        self._outbox.put("play", speech)

    def _set_state(self, state: str) -> None:
        self._stop_thinking()
        self._state = state
        self._outbox.put("state", state=state, **self._motion)

    def _stop_thinking(self) -> None:
        if self._thought:
            self._thought.cancel()


def _mono(pcm: bytes, channels: int) -> bytes:
    if channels == 1:
        return bytes(pcm)
    return to_pcm(np.frombuffer(pcm, "<i2").reshape(-1, channels).mean(axis=1).astype("<i2"))
