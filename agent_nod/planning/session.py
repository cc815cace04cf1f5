"""One agent, planned for in this process. The service keeps one of these for each of its agents."""

import zlib
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from agent_nod.planning.registry import Entry, Key, StreamRegistry
from agent_nod.planning.selector import Memory
from agent_nod.planning.stream import require_content
from agent_nod_bridge import InputError, Session, messages
from agent_nod_bridge.animation.idle import IdleMotion
from agent_nod_bridge.messages import VERSION, Cancel, Listen, Ok, PlanMessage, Speak, State
from agent_nod_bridge.protocol.plan import Size
from agent_nod_bridge.protocol.utterance import MotionOptions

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
        self._memory = Memory(zlib.crc32(agent.encode(errors="replace")) << 32)
        # The options that a `state` gave, and those with the last utterance's on top.
        self._standing: dict[str, Any] = {}
        self._latest = self._standing
        self._idle = self._idle_size(self._latest)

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
        reply: PlanMessage | Ok = Ok(v=VERSION, agent=self.agent, id=request.id)
        if isinstance(request, Speak | Listen):
            key = Key(self.agent, request.id, isinstance(request, Listen))
            if self._streams.swallows(key, final=request.final):
                return key.last_plan()
            reply = yield from self._plan(key, request)
        elif isinstance(request, State):
            reply = self._change_state(request)
        elif isinstance(request, Cancel):
            self._streams.cancel(self.agent, request.id)
        if event := messages.event_for(request, reply):
            self._publish(event)
        return reply

    def _change_state(self, request: State) -> Ok:
        given = request.given()
        self._idle = self._idle_size(self._latest | given)
        self._standing, self._latest = self._standing | given, self._latest | given
        reply = Ok(v=VERSION, agent=self.agent, id=request.id, idle=self._idle)
        if request.fps:
            reply.angles = IdleMotion(self._memory.seed).loop(
                request.state, self._idle, request.fps
            )
        return reply

    def _idle_size(self, given: dict[str, Any]) -> Size:
        options = MotionOptions(**given)
        return self._planner.styles.get(options.style).idle_size(options)

    def _plan(self, key: Key, request: Speak | Listen) -> Generator[None, None, PlanMessage]:
        resumed = self._streams.resume(key, final=request.final)
        entry = resumed or self._open(request)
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
        if not resumed and (latest := self._standing | request.given()) != self._latest:
            self._latest, self._idle = latest, self._idle_size(latest)
        reply.idle = self._idle
        if key.listening:
            reply.now = stream.now
            if not (resumed or messages.event_for(request, reply)):
                self._publish(reply)  # empty as it is, it sets players listening
        elif entry.remembered and reply.speech:
            self._memory = stream.memory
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
        memory = self._memory if request.seed is None else None
        return Entry(self._planner.open_stream(request, memory), request.hold, bool(memory))

    def _publish(self, event: messages.AgentEvent) -> None:
        if self._on_event:
            self._on_event(event)
