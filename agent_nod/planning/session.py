"""One agent, planned for in this process. The service keeps one of these for each of its agents."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from agent_nod.planning.registry import Entry, Key, StreamRegistry
from agent_nod.planning.stream import require_content
from agent_nod_bridge import InputError, Session, messages
from agent_nod_bridge.messages import VERSION, Cancel, Listen, PlanMessage, Speak

if TYPE_CHECKING:
    from agent_nod.planning.planner import NodPlanner

Work = Generator[None, None, messages.Reply]


class LocalSession(Session):
    """Has a `Client`'s methods, and needs no server. `on_event` gets what one would publish."""

    def __init__(
        self,
        planner: "NodPlanner",
        agent: str,
        on_event: Callable[[messages.AgentEvent], object] | None = None,
        streams: StreamRegistry | None = None,
    ) -> None:
        self.agent, self._planner, self._on_event = agent, planner, on_event
        self._streams = streams or StreamRegistry(self._publish)
        self.seq = 0  # of its latest event

    def request(self, fields: dict[str, Any]) -> messages.Reply:
        try:
            work = self.steps(messages.as_request(fields | {"agent": self.agent}))
            while True:
                next(work)
        except StopIteration as done:
            reply: messages.Reply = done.value
            return reply
        except InputError as error:
            id, code = fields.get("id"), error.code
            return messages.Error(v=VERSION, agent=self.agent, id=id, code=code, message=str(error))

    def steps(self, request: messages.AgentRequest) -> Work:
        """Return the reply, pausing between short pieces of work."""
        reply: messages.Reply = messages.Ok(v=VERSION, agent=self.agent, id=request.id)
        if isinstance(request, Speak | Listen):
            key = Key(self.agent, request.id, isinstance(request, Listen))
            if self._streams.swallows(key, final=request.final):
                return key.last_plan()
            reply = yield from self._plan(key, request)
        elif isinstance(request, Cancel):
            self._streams.cancel(self.agent, request.id)
        if event := messages.event_for(request, reply):
            self._publish(event)
        return reply

    def _plan(self, key: Key, request: Speak | Listen) -> Generator[None, None, PlanMessage]:
        entry = self._streams.resume(key, final=request.final) or self._open(request)
        stream: Any = entry.stream  # its key says which kind of chunk it takes
        reply = PlanMessage(
            [], [], v=VERSION, agent=key.agent, id=key.id, final=request.final, hold=entry.hold
        )
        try:
            yield from stream.steps(request, reply)
        except Exception as error:
            if not isinstance(error, InputError) or error.code == "too_large":
                self._streams.break_off(key, final=request.final)  # it can never be completed
            raise
        if key.listening:
            reply.now = stream.now
        if request.final:
            self._streams.finish(key)
        else:
            self._streams.keep(key, entry)
        return reply

    def _open(self, request: Speak | Listen) -> Entry:
        if isinstance(request, Listen):
            return Entry(self._planner.open_listener(request))
        if request.final:
            require_content(request)
        return Entry(self._planner.open_stream(request), request.hold)

    def _publish(self, event: messages.AgentEvent) -> None:
        if self._on_event:
            self._on_event(event)
