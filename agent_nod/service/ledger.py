"""Which utterances are open or cancelled, within fixed bounds on memory."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from agent_nod.planning.listening import Listener
from agent_nod.planning.stream import Stream
from agent_nod_bridge import InputError

MAX_STREAMS = 10_000
MAX_STREAMS_PER_AGENT = 1_000
MAX_HELD = 4_000_000  # characters, over all open streams
MAX_HELD_PER_AGENT = 1_500_000
IDLE_SECONDS = 120.0
CANCELLED_SECONDS = 60.0
REMEMBERED = 20_000  # ids that were cancelled or finished, and agents' counters

K = TypeVar("K")
V = TypeVar("V")


class Key(NamedTuple):
    agent: str
    id: str | None
    listening: bool


@dataclass(slots=True)
class Entry:
    stream: Stream | Listener
    hold: bool = False
    touched: float = 0.0
    size: int = 0


@dataclass(slots=True)
class _Share:
    """What one agent has open."""

    keys: set[Key]
    held: int = 0


def remember(recent: OrderedDict[K, V], key: K, value: V) -> None:
    """Store a value, forgetting the oldest if there are too many."""
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)


class Ledger:
    def __init__(self) -> None:
        self.open: OrderedDict[Key, Entry] = OrderedDict()  # the longest idle first
        self._shares: dict[str, _Share] = {}
        self._held = 0
        self._cancelled: OrderedDict[Key, float] = OrderedDict()
        self._finished: OrderedDict[Key, None] = OrderedDict()

    def check_room(self, key: Key) -> None:
        """Refuse a chunk that would leave more open than the limits allow."""
        share = self._shares.get(key.agent) or _Share(set())
        if key not in self.open:
            if len(share.keys) >= MAX_STREAMS_PER_AGENT:
                raise InputError(f"this agent has {MAX_STREAMS_PER_AGENT:,} streams open", "busy")
            if len(self.open) >= MAX_STREAMS:
                raise InputError(f"the server has {MAX_STREAMS:,} streams open", "busy")
        # A short stream may go on when others have filled the server.
        short = key in self.open and self.open[key].size < MAX_HELD // MAX_STREAMS
        if not short and (share.held >= MAX_HELD_PER_AGENT or self._held >= MAX_HELD):
            raise InputError("open streams hold too much text; finish or cancel some", "busy")

    def keep(self, key: Key, entry: Entry, now: float) -> None:
        share = self._shares.setdefault(key.agent, _Share(set()))
        share.keys.add(key)
        growth = entry.stream.size - entry.size
        share.held += growth
        self._held += growth
        entry.size += growth
        entry.touched = now
        self.open[key] = entry
        self.open.move_to_end(key)

    def finish(self, key: Key) -> None:
        self._drop(key)
        if key.id is not None:
            self._cancelled.pop(key, None)
            remember(self._finished, key, None)

    def cancel(self, agent: str, id: str | None, now: float) -> None:
        """Close an agent's streams, so that chunks on their way are not taken for new ones."""
        share = self._shares.get(agent)
        if id is None:
            keys = list(share.keys) if share else []
        else:
            both = [Key(agent, id, listening) for listening in (False, True)]
            keys = [key for key in both if key in self.open]
            if not keys and not any(key in self._finished for key in both):
                keys = both  # the cancel overtook the first chunk
        for key in keys:
            self.abandon(key, now)

    def abandon(self, key: Key, now: float) -> None:
        self._drop(key)
        if key.id is not None:  # with no id, a late chunk cannot be told from the next utterance
            remember(self._cancelled, key, now + CANCELLED_SECONDS)

    def is_cancelled(self, key: Key, now: float) -> bool:
        return self._cancelled.get(key, now) > now

    def expire(self, now: float) -> Iterator[Key]:
        """Drop and yield the streams that have been idle for too long."""
        while self.open:
            key = next(iter(self.open))
            if now - self.open[key].touched < IDLE_SECONDS:
                return
            self._drop(key)
            yield key

    def _drop(self, key: Key) -> None:
        if entry := self.open.pop(key, None):
            share = self._shares[key.agent]
            share.keys.remove(key)
            share.held -= entry.size
            self._held -= entry.size
            if not share.keys:
                del self._shares[key.agent]
