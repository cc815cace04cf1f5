"""What can be asked for one agent, whether it is planned in this process or on the service."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from agent_nod_bridge.messages import Error, Ok, PlanMessage, Reply
from agent_nod_bridge.protocol.errors import ServiceError
from agent_nod_bridge.protocol.plan import StateName

R = TypeVar("R", bound=Reply)


class Session(ABC):
    """A `Client`, or `NodPlanner().session()`. A refusal raises ServiceError."""

    agent: str

    @abstractmethod
    def request(self, fields: dict[str, Any]) -> Reply:
        """Send any request and return its reply, even if that is an error."""

    def speak(self, /, text: str | None = None, **fields: Any) -> PlanMessage:
        """Plan an utterance, or a chunk of one, and publish it. Takes the fields of `speak`."""
        return self._ask(PlanMessage, {"type": "speak", "text": text, **fields})

    plan = speak  # so that a session can stand in for a NodPlanner

    def listen(self, /, words: Sequence[Any] = (), **fields: Any) -> PlanMessage:
        """Nod to the partner's timed words. Takes the fields of `listen`."""
        return self._ask(PlanMessage, {"type": "listen", "words": words, **fields})

    def state(self, /, state: StateName, **fields: Any) -> Ok:
        """Say what the agent does between utterances. Takes the fields of `state`."""
        return self._ask(Ok, {"type": "state", "state": state, **fields})

    def play(self, /, id: str | None = None, at: float = 0.0, **fields: Any) -> Ok:
        """Say that `at` seconds of an utterance's audio have been played."""
        return self._ask(Ok, {"type": "play", "id": id, "at": at, **fields})

    def pause(self, /, id: str | None = None, **fields: Any) -> Ok:
        """Say that an utterance's audio has stopped for now; `play` resumes it."""
        return self._ask(Ok, {"type": "pause", "id": id, **fields})

    def cancel(self, /, id: str | None = None, **fields: Any) -> Ok:
        """Stop one utterance or, with no `id`, all of the agent's."""
        return self._ask(Ok, {"type": "cancel", "id": id, **fields})

    def _ask(self, expected: type[R], fields: dict[str, Any]) -> R:
        reply = self.request(fields)
        if isinstance(reply, Error):
            raise ServiceError(reply.message, reply.code)
        assert isinstance(reply, expected)
        return reply
