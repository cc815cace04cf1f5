"""Sends a voice agent's requests in order, without ever making its pipeline wait."""

import asyncio
import inspect
import itertools
import logging
import uuid
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import msgspec

from agent_nod_bridge.animation.sampling import Sampler
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.messages import Error, PlanMessage, Pong, as_request, event_for
from agent_nod_bridge.protocol.errors import AgentNodError, ServiceError

log = logging.getLogger(__name__)

MAX_BACKLOG = 10_000  # requests that wait for a stalled service
MOST_AUDIO = 2**18  # bytes in a request, so that its event fits in a data channel's message
DRAIN_SECONDS = 2.0  # that closing waits for the backlog

Deliver = Callable[[dict[str, Any]], Awaitable[object]]


@dataclass
class Turn:
    """One utterance, or one turn of the user's. If a request of it fails, the rest are dropped."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    dropped: bool = False
    playing_since: float | None = None  # when its time 0 was played, by `monotonic`


class Outbox:
    """`deliver` gets each event as JSON values, with angles at `fps`."""

    def __init__(self, session: Session | AsyncClient, deliver: Deliver | None, fps: float) -> None:
        self._session, self._deliver = session, deliver
        self._sampler, self._seq = Sampler(fps), itertools.count(1)
        self._waiting: deque[tuple[Turn | None, dict[str, Any]]] = deque(maxlen=MAX_BACKLOG)
        self._sender: asyncio.Task[None] | None = None

    def put(self, type: str, turn: Turn | None = None, **fields: Any) -> None:
        fields = {"type": type, "id": turn and turn.id, **fields}
        if not (self._waiting and _join(self._waiting[-1][1], fields)):
            self._waiting.append((turn, fields))
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())

    async def close(self) -> None:
        if self._sender:
            await asyncio.wait([self._sender], timeout=DRAIN_SECONDS)
            self._sender.cancel()

    async def _send_all(self) -> None:
        while self._waiting:
            turn, fields = self._waiting.popleft()
            if turn and turn.dropped:
                continue
            if turn and turn.playing_since is not None and fields["type"] == "play":
                fields["at"] = max(monotonic() - turn.playing_since, 0.0)
            try:
                await self._send(fields)
            except AgentNodError as error:
                log.warning("going on without head movements: %s", error)
                if turn:
                    turn.dropped = True

    async def _send(self, fields: dict[str, Any]) -> None:
        asked = await asyncio.to_thread(self._session.request, fields)
        reply = await asked if inspect.isawaitable(asked) else asked
        if isinstance(reply, Error):
            raise ServiceError(reply.message, reply.code)
        assert not isinstance(reply, Pong)
        if isinstance(reply, PlanMessage) and reply.now is not None:
            reply = msgspec.structs.replace(reply, words=[])  # the user's are not ours to pass on
        if self._deliver and (event := event_for(as_request(fields), reply)):
            event.seq = next(self._seq)
            self._sampler.add_angles(event)
            if isinstance(event, PlanMessage):
                event = msgspec.structs.replace(event, moves=[])  # the angles hold them
            await self._deliver(msgspec.to_builtins(event))


def _join(last: dict[str, Any], chunk: dict[str, Any]) -> bool:
    """Add a chunk to the one before it if that has not left, so that a burst is one request."""
    same = (last["type"], last["id"]) == (chunk["type"], chunk["id"])
    if not same or last.get("final", True) or last.get("flush"):
        return False
    if len(last.get("audio", b"")) + len(chunk.get("audio", b"")) > MOST_AUDIO:
        return False
    for name, value in chunk.items():
        adds = name in last and name in ("text", "words", "audio")
        last[name] = last[name] + value if adds else value
    return True
