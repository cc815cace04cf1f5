"""What the other end of the wire needs: messages, clients, a player and engine adapters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agent_nod_bridge.errors import AgentNodError, InputError, ServiceError, ServiceTimeoutError
from agent_nod_bridge.plan import Angles, Gesture, Plan, Word
from agent_nod_bridge.session import Session
from agent_nod_bridge.timings import TimingReader, read_timings
from agent_nod_bridge.utterance import TimedWord

if TYPE_CHECKING:
    from agent_nod_bridge.async_client import AsyncClient
    from agent_nod_bridge.client import Client
    from agent_nod_bridge.curve import Curve, Pose
    from agent_nod_bridge.player import Player
    from agent_nod_bridge.subscriber import Subscriber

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
    "Session",
    "Subscriber",
    "TimedWord",
    "TimingReader",
    "Word",
    "read_timings",
]

# ZeroMQ, asyncio and NumPy take longer to import than all the rest, so they wait to be used.
_LAZY = {
    "AsyncClient": "async_client",
    "Client": "client",
    "Curve": "curve",
    "Player": "player",
    "Pose": "curve",
    "Subscriber": "subscriber",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
