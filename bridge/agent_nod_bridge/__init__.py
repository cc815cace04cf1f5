"""What the other end of the wire needs: messages, clients, a player and engine adapters."""

from typing import TYPE_CHECKING, Any

from agent_nod_bridge.client import Client
from agent_nod_bridge.curve import Curve, Pose
from agent_nod_bridge.errors import AgentNodError, InputError, ServiceError, ServiceTimeoutError
from agent_nod_bridge.plan import Angles, Gesture, Plan, Word
from agent_nod_bridge.player import Player
from agent_nod_bridge.subscriber import Subscriber
from agent_nod_bridge.timings import TimingReader, read_timings
from agent_nod_bridge.utterance import TimedWord

if TYPE_CHECKING:
    from agent_nod_bridge.async_client import AsyncClient

__all__ = [
    "AgentNodError",
    "Angles",
    "AsyncClient",
    "Client",
    "Curve",
    "Gesture",
    "InputError",
    "Plan",
    "Player",
    "Pose",
    "ServiceError",
    "ServiceTimeoutError",
    "Subscriber",
    "TimedWord",
    "TimingReader",
    "Word",
    "read_timings",
]


def __getattr__(name: str) -> Any:
    # asyncio would double the time that this package takes to import.
    if name == "AsyncClient":
        from agent_nod_bridge.async_client import AsyncClient

        return AsyncClient
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
