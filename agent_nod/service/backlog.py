"""Requests that could not be finished at once, queued by agent."""

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass

from agent_nod.planning.session import Work
from agent_nod_bridge import InputError
from agent_nod_bridge.messages import VERSION, Error

JOB_BYTES = 1024  # what a waiting request costs besides its own bytes
PLAN_GROWTH = 8  # its plan, half built, is larger than it is
MAX_BYTES = 48 * 2**20
MAX_BYTES_PER_AGENT = 16 * 2**20
ALWAYS_ADMITTED = 4096  # bytes; an agent's one short request never hears `busy`


@dataclass(slots=True)
class Job:
    route: list[bytes]
    agent: str
    id: str | None
    work: Work
    size: int
    arrived: float

    def refusal(self, code: str, message: str) -> Error:
        return Error(v=VERSION, agent=self.agent, id=self.id, code=code, message=message)


class Backlog:
    def __init__(self) -> None:
        self.queues: OrderedDict[str, deque[Job]] = OrderedDict()
        self._bytes: Counter[str] = Counter()
        self._total = 0

    def check_room(self, job: Job) -> None:
        if job.size <= ALWAYS_ADMITTED and job.agent not in self.queues:
            return
        if self._total >= MAX_BYTES or self._bytes[job.agent] >= MAX_BYTES_PER_AGENT:
            raise InputError("too many requests are waiting; wait for their replies", "busy")

    def add(self, job: Job) -> None:
        self.queues.setdefault(job.agent, deque()).append(job)
        self._bytes[job.agent] += _cost(job)
        self._total += _cost(job)

    def next_queue(self) -> deque[Job]:
        """Return the jobs of the agent whose turn it is."""
        agent = next(iter(self.queues))
        self.queues.move_to_end(agent)
        return self.queues[agent]

    def remove_first(self, agent: str) -> None:
        cost = _cost(self.queues[agent].popleft())
        self._bytes[agent] -= cost
        self._total -= cost
        if not self.queues[agent]:
            del self.queues[agent], self._bytes[agent]


def _cost(job: Job) -> int:
    return JOB_BYTES + min(PLAN_GROWTH * job.size, job.size + 4 * 2**20)
