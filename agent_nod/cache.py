"""A bounded memory of what was computed for each word, or for each small tuple."""

from collections import OrderedDict
from collections.abc import Callable, Sized
from typing import TypeVar

MOST_KEYS = 20_000
LONGEST_KEY = 256

K = TypeVar("K", bound=Sized)
V = TypeVar("V")


class _Cache(OrderedDict[K, V]):
    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        value = self._compute(key)
        if len(key) <= LONGEST_KEY:
            self[key] = value
        if len(self) > MOST_KEYS:
            self.popitem(last=False)
        return value


def cached(compute: Callable[[K], V]) -> Callable[[K], V]:
    """Like `lru_cache`, but it forgets the oldest first, so a hit has no order to keep up."""
    return _Cache(compute).__getitem__
