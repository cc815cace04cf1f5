"""What the other end of the wire needs: messages, clients, a player and engine adapters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.protocol.errors import (
    AgentNodError,
    InputError,
    ServiceError,
    ServiceTimeoutError,
)
from agent_nod_bridge.protocol.plan import Angles, Gesture, Plan, Word
from agent_nod_bridge.protocol.utterance import TimedWord
from agent_nod_bridge.timings import TimingReader, read_timings

if TYPE_CHECKING:
    from agent_nod_bridge.animation.curve import Curve, Pose
    from agent_nod_bridge.animation.player import Player
    from agent_nod_bridge.clients.async_client import AsyncClient
    from agent_nod_bridge.clients.client import Client
    from agent_nod_bridge.clients.subscriber import Subscriber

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
    "AsyncClient": "clients.async_client",
    "Client": "clients.client",
    "Curve": "animation.curve",
    "Player": "animation.player",
    "Pose": "animation.curve",
    "Subscriber": "clients.subscriber",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
