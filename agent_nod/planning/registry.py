"""Which utterances are open, cancelled or expired, within fixed bounds on memory."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple, TypeVar

from agent_nod.planning.listener import Listener
from agent_nod.planning.stream import Stream
from agent_nod_bridge import InputError
from agent_nod_bridge.messages import VERSION, PlanMessage

MAX_STREAMS = 10_000
MAX_STREAMS_PER_AGENT = 1_000
MAX_HELD = 4_000_000  # characters, over all open streams
MAX_HELD_PER_AGENT = 1_500_000
IDLE_SECONDS = 120.0  # after which a stream is dropped if it has no id, or its room is needed
CANCELLED_SECONDS = 60.0
REMEMBERED = 20_000  # ids that have ended, and agents

K = TypeVar("K")
V = TypeVar("V")


class Key(NamedTuple):
    agent: str
    id: str | None
    listening: bool

    def last_plan(self) -> PlanMessage:
        now = 0.0 if self.listening else None
        return PlanMessage([], [], v=VERSION, agent=self.agent, id=self.id, final=True, now=now)


@dataclass(slots=True)
class Entry:
    stream: Stream | Listener
    hold: bool = False
    remembered: bool = False  # by its agent; one with a `seed` is not
    touched: float = 0.0
    size: int = 0


@dataclass(slots=True)
class _Share:
    """What one agent has open."""

    keys: dict[Key, None]  # the longest idle first
    held: int = 0


def remember(recent: OrderedDict[K, V], key: K, value: V) -> None:
    """Store a value, forgetting the oldest if there are too many."""
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)


class StreamRegistry:
    """`on_drop` gets an empty final plan for each stream that ends without its final chunk."""

    def __init__(self, on_drop: Callable[[PlanMessage], object]) -> None:
        self.open: OrderedDict[Key, Entry] = OrderedDict()  # the longest idle first
        self._on_drop = on_drop
        self._unnamed: OrderedDict[Key, Entry] = OrderedDict()  # those of them with no id
        self._shares: dict[str, _Share] = {}
        self._held = 0
        self._cancelled: OrderedDict[Key, float] = OrderedDict()  # until when
        self._finished: OrderedDict[Key, None] = OrderedDict()
        self._expired: OrderedDict[Key, None] = OrderedDict()

    def swallows(self, key: Key, *, final: bool) -> bool:
        """Whether a chunk belongs to a cancelled utterance."""
        cancelled = key in self._cancelled and self._cancelled[key] > monotonic()
        if cancelled and final:
            self.finish(key)
        return cancelled

    def resume(self, key: Key, *, final: bool) -> Entry | None:
        """Admit a chunk, dropping idle streams to make room. Return its stream, if that is open."""
        if key in self._expired:
            if final:
                self.finish(key)
            raise InputError("this stream was idle, and was dropped to make room", "expired")
        if entry := self.open.get(key):
            self.keep(key, entry)
        while not final and (lack := self._lack_of_room(key)):
            reason, oldest = lack
            if monotonic() - self.open[oldest].touched < IDLE_SECONDS:
                raise InputError(reason, "busy")
            self._expire(oldest)
        return entry

    def keep(self, key: Key, entry: Entry) -> None:
        share = self._shares.setdefault(key.agent, _Share({}))
        share.keys[key] = share.keys.pop(key, None)
        growth = entry.stream.size - entry.size
        share.held += growth
        self._held += growth
        entry.size += growth
        entry.touched = monotonic()
        remember(self.open, key, entry)
        if key.id is None:
            remember(self._unnamed, key, entry)

    def finish(self, key: Key) -> None:
        self._drop(key)
        if key.id is not None:
            self._cancelled.pop(key, None)
            remember(self._finished, key, None)

    def break_off(self, key: Key, *, final: bool) -> None:
        if key in self.open:
            self.finish(key) if final else self._abandon(key)
            self._on_drop(key.last_plan())

    def cancel(self, agent: str, id: str | None) -> None:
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
            self._abandon(key)

    def expire_unnamed(self) -> None:
        """Drop idle streams with no id, which their agents' next utterances would join."""
        while self._unnamed:
            key, entry = next(iter(self._unnamed.items()))
            if monotonic() - entry.touched < IDLE_SECONDS:
                return
            self._expire(key)

    def _lack_of_room(self, key: Key) -> tuple[str, Key] | None:
        """Return the limit that is in the way, and the longest idle stream that counts to it."""
        share, new = self._shares.get(key.agent) or _Share({}), key not in self.open
        # A short stream may go on when others have filled the server.
        long = new or self.open[key].size >= MAX_HELD // MAX_STREAMS
        if new and len(share.keys) >= MAX_STREAMS_PER_AGENT:
            return f"this agent has {MAX_STREAMS_PER_AGENT:,} streams open", next(iter(share.keys))
        if new and len(self.open) >= MAX_STREAMS:
            return f"the server has {MAX_STREAMS:,} streams open", next(iter(self.open))
        if long and (share.held >= MAX_HELD_PER_AGENT or self._held >= MAX_HELD):
            crowd = share.keys if share.held >= MAX_HELD_PER_AGENT else self.open
            return "open streams hold too much text; finish or cancel some", next(iter(crowd))
        return None

    def _abandon(self, key: Key) -> None:
        self._drop(key)
        if key.id is not None:  # with no id, a late chunk cannot be told from the next utterance
            remember(self._cancelled, key, monotonic() + CANCELLED_SECONDS)

    def _expire(self, key: Key) -> None:
        self._drop(key)
        if key.id is not None:
            remember(self._expired, key, None)
        self._on_drop(key.last_plan())

    def _drop(self, key: Key) -> None:
        self._expired.pop(key, None)
        if entry := self.open.pop(key, None):
            share = self._shares[key.agent]
            del share.keys[key]
            self._unnamed.pop(key, None)
            share.held -= entry.size
            self._held -= entry.size
            if not share.keys:
                del self._shares[key.agent]
