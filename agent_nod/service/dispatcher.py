"""Hands each request to its agent's session, and numbers the events that follow."""

import secrets
from collections import OrderedDict, deque
from importlib.metadata import version

import zmq

from agent_nod.planning.planner import NodPlanner
from agent_nod.planning.registry import StreamRegistry, remember
from agent_nod.planning.session import LocalSession, Work
from agent_nod_bridge import messages
from agent_nod_bridge.messages import VERSION, AgentEvent, Ping
from agent_nod_bridge.protocol.refusals import RefusalLog


class Dispatcher:
    """Knows nothing of sockets: the server sends the replies, and the events in `outbox`."""

    def __init__(self, planner: NodPlanner) -> None:
        self.run = secrets.token_hex(8)
        self.outbox: deque[AgentEvent] = deque()
        self.streams = StreamRegistry(self.outbox.append)
        self.counts = {"requests": 0, "events": 0}
        self.refusals = RefusalLog()
        self.latencies: deque[float] = deque(maxlen=4096)  # seconds, of the latest requests
        self._planner = planner
        self._sessions: OrderedDict[str, LocalSession] = OrderedDict()
        self._versions = {
            "agent_nod": version("agent-nod"),
            "protocol": str(VERSION),
            "zeromq": zmq.zmq_version(),
        }

    def handle(self, request: messages.Request) -> Work:
        if isinstance(request, Ping):
            return self._pong(request)
        return (yield from self._session(request.agent).steps(request))

    def number(self, event: AgentEvent) -> None:
        """Give an event its `seq`, as it is about to leave."""
        session = self._session(event.agent)
        event.seq = session.seq = session.seq + 1
        self.counts["events"] += 1

    def _session(self, agent: str) -> LocalSession:
        session = self._sessions.get(agent)
        session = session or LocalSession(self._planner, agent, self.outbox.append, self.streams)
        remember(self._sessions, agent, session)
        return session

    def _pong(self, request: Ping) -> messages.Pong:
        times = sorted(self.latencies) or [0.0]
        return messages.Pong(
            v=VERSION,
            agent=request.agent,
            id=request.id,
            run=self.run,
            versions=self._versions,
            styles=self._planner.styles.names,
            counts={
                **self.counts,
                "errors": self.refusals.counts.total(),
                "open_streams": len(self.streams.open),
                "agents": len(self._sessions),
            },
            refusals=self.refusals.counts,
            latency_ms={
                f"p{p}": round(1000 * times[len(times) * p // 100], 3) for p in (50, 90, 99)
            },
        )
