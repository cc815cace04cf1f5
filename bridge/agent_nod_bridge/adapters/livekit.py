"""LiveKit Agents: the head follows the agent's voice, and listens to the user's.

It joins the session's chains of inputs and outputs, which belong to no one agent. So it leaves an
agent's nodes alone, sees what they produce, and carries on through a handoff.
"""

import asyncio
from typing import Any

import msgspec
from livekit import rtc
from livekit.agents import AgentSession
from livekit.agents.voice import events

from agent_nod_bridge.adapters.conversation import Conversation, Planner
from agent_nod_bridge.adapters.livekit_links import Captions, Loudspeaker, Microphone, Voice, chain
from agent_nod_bridge.adapters.outbox import Deliver
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.protocol.errors import AgentNodError

TOPIC = "agent-nod"
LONGEST_SILENCE = 3.0  # seconds; it ends a turn of the user's that gets no reply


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
        self._session, self._talk, self._voice = session, talk, Voice(session, talk)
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
        if input.audio and not any(link in old for link in chain(input.audio)):
            input.audio = Microphone(input.audio, self._talk)
        if output.audio and not self._session.current_speech:  # which keeps to the old chain
            if not any(link in old for link in chain(output.audio)):
                output.audio = Loudspeaker(output.audio, self._voice)
            if not any(link in old for link in chain(output.transcription)):
                output.transcription = Captions(output.transcription, self._voice)
        links = [*chain(input.audio), *chain(output.audio), *chain(output.transcription)]
        self._taps = [tap for tap in links if isinstance(tap, Microphone | Loudspeaker | Captions)]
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
