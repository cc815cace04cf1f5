"""What each request does: its reply, and the event that follows it."""

import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Generator, Iterator
from importlib.metadata import version

import zmq

from agent_nod.planning.listening import Listener
from agent_nod.planning.planner import NodPlanner, require_content
from agent_nod.planning.stream import Stream
from agent_nod.service.ledger import Entry, Key, Ledger, remember
from agent_nod_bridge import InputError, messages
from agent_nod_bridge.messages import VERSION, Cancel, Listen, Pause, Ping, PlanMessage, Play, Speak

Numbered = PlanMessage | messages.PlayEvent | messages.PauseEvent | messages.CancelEvent
Work = Generator[None, None, messages.Reply]


class Protocol:
    """Knows nothing of sockets: the server sends the replies, and the events in `outbox`."""

    def __init__(self, planner: NodPlanner) -> None:
        self.run = secrets.token_hex(8)
        self.outbox: deque[Numbered] = deque()
        self.counts = {"requests": 0, "errors": 0, "events": 0}
        self.latencies: deque[float] = deque(maxlen=4096)  # seconds, of the latest requests
        self._planner = planner
        self._ledger = Ledger()
        self._seqs: OrderedDict[str, int] = OrderedDict()
        self._versions = {
            "agent_nod": version("agent-nod"),
            "protocol": str(VERSION),
            "zeromq": zmq.zmq_version(),
        }

    def handle(self, request: messages.Request) -> Work:
        """Return the reply, pausing between short pieces of work."""
        agent, id = request.agent, request.id
        match request:
            case Speak() | Listen():
                return (yield from self._plan(request))
            case Ping():
                return self._pong(request)
            case Play(at=at):
                self.outbox.append(messages.PlayEvent(v=VERSION, agent=agent, id=id, at=at, seq=0))
            case Pause():
                self.outbox.append(messages.PauseEvent(v=VERSION, agent=agent, id=id, seq=0))
            case Cancel():
                self._ledger.cancel(agent, id, time.monotonic())
                self.outbox.append(messages.CancelEvent(v=VERSION, agent=agent, id=id, seq=0))
        return messages.Ok(v=VERSION, agent=agent, id=id)

    def number(self, event: Numbered) -> None:
        """Give an event its `seq`, as it is about to leave."""
        event.seq = self._seqs.get(event.agent, 0) + 1
        remember(self._seqs, event.agent, event.seq)
        self.counts["events"] += 1

    def expire_idle(self) -> None:
        self.outbox += map(_last_plan, self._ledger.expire(time.monotonic()))

    def _plan(self, request: Speak | Listen) -> Work:
        ledger, now = self._ledger, time.monotonic()
        key = Key(request.agent, request.id, isinstance(request, Listen))
        if ledger.is_cancelled(key, now):
            if request.final:
                ledger.finish(key)
            return _last_plan(key)
        ledger.check_not_expired(key, final=request.final)
        entry = ledger.open.get(key)
        if entry:
            ledger.keep(key, entry, now)
        if not request.final:
            self.outbox += map(_last_plan, ledger.make_room(key, now))
        entry = entry or self._open(request)
        reply = PlanMessage(
            [], [], v=VERSION, agent=key.agent, id=key.id, final=request.final, hold=entry.hold
        )
        try:
            yield from self._feed(entry.stream, request, reply)
        except Exception as error:
            unchanged = isinstance(error, InputError) and error.code != "too_large"
            if not unchanged and key in ledger.open:  # it can never be completed
                ledger.finish(key) if request.final else ledger.abandon(key, now)
                self.outbox.append(_last_plan(key))
            raise
        if request.final:
            ledger.finish(key)
        else:
            ledger.keep(key, entry, now)
        if reply.final or reply.words or reply.gestures:
            self.outbox.append(reply)
        return reply

    def _open(self, request: Speak | Listen) -> Entry:
        if isinstance(request, Listen):
            return Entry(self._planner.open_listener(request))
        if request.final:
            require_content(request)
        return Entry(self._planner.open_stream(request), request.hold)

    def _feed(
        self, stream: Stream | Listener, request: Speak | Listen, reply: PlanMessage
    ) -> Iterator[None]:
        if isinstance(stream, Stream) and isinstance(request, Speak):
            yield from stream.steps(request, reply)
        elif isinstance(stream, Listener) and isinstance(request, Listen):
            yield from stream.steps(request, reply)
            reply.now = stream.now

    def _pong(self, request: Ping) -> messages.Pong:
        times = sorted(self.latencies) or [0.0]
        return messages.Pong(
            v=VERSION,
            agent=request.agent,
            id=request.id,
            run=self.run,
            versions=self._versions,
            styles=self._planner.styles.names,
            counts={**self.counts, "open_streams": len(self._ledger.open)},
            latency_ms={
                f"p{p}": round(1000 * times[len(times) * p // 100], 3) for p in (50, 90, 99)
            },
        )


def _last_plan(key: Key) -> PlanMessage:
    now = 0.0 if key.listening else None
    return PlanMessage([], [], v=VERSION, agent=key.agent, id=key.id, final=True, now=now)
