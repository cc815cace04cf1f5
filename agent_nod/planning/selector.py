"""Chooses which cues become gestures.

Speech earns nods at a steady rate, and each nod spends one. The higher a cue's priority, the less
budget it needs, so nods land on the best cues and still come at the rate asked for.
"""

import math
from bisect import bisect
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import ALWAYS, Cue

_time = attrgetter("time")


class Memory(NamedTuple):
    """What an agent carries from one utterance to the next."""

    seed: int = 0
    budget: float = 0.0
    still: float = 0.0  # seconds of speech since the last stroke


class NodSelector:
    """Follows one utterance, or one turn of the partner's. No choice depends on later cues."""

    def __init__(self, per_minute: float, memory: Memory) -> None:
        self._per_second = per_minute / 60
        self._interval = 1 / self._per_second if per_minute else math.inf
        self._seed, self._budget, self._still = memory
        self._spoken = self._estimated = self._earned = 0.0  # seconds: real, guessed and paid for
        self._spoken_until: float | None = None
        self._pace = 1.0  # real seconds to an estimated one
        self._last = self._last_refusal = -math.inf  # strokes

    @property
    def memory(self) -> Memory:
        error = self._spoken - self._earned
        budget = min(max(self._budget + error * self._per_second, c.MOST_DEBT), c.MOST_BUDGET)
        return Memory(self._seed + 1, budget, max(self._still + error, 0.0))

    def advance(self, start: float, end: float) -> None:
        """Count speech that really ran from `start` to `end`."""
        last, self._spoken_until = self._spoken_until, end
        pause = c.USUAL_PAUSE if last is None else min(start - last, c.LONGEST_PAUSE)
        self._spoken += pause + end - start

    def choose(self, ranked: Iterable[Cue], start: float, end: float) -> list[Cue]:
        """Return, in time order, the chosen cues of speech that is to run from `start` to `end`.

        `ranked` is read only as far as the budget reaches. Speech that `advance` has already
        counted has no length left: `start` is `end`.
        """
        seconds = c.USUAL_PAUSE + end - start if end > start else 0.0
        self._earn(seconds)
        chosen: list[Cue] = []
        passed, rest = [], iter(ranked)
        for cue in rest:
            affordable = self._per_second and self._budget + cue.priority >= 1
            if cue.priority == ALWAYS or (affordable and self._is_clear(cue, chosen)):
                self._take(cue, chosen)
            else:
                passed.append(cue)
                if not affordable and cue.function == "emphasis" and cue.priority <= 1:
                    break
        last = end - seconds - self._still / self._pace
        if (end - last) * self._pace > c.LONGEST_GAP * self._interval:
            self._fill_gaps([*passed, *rest], chosen, last, end)
        self._still = (end - (chosen[-1].time if chosen else last)) * self._pace
        self._last = chosen[-1].time if chosen else self._last
        self._budget = min(max(self._budget, c.MOST_DEBT), c.MOST_BUDGET)
        return chosen

    def _earn(self, seconds: float) -> None:
        """Pay for the coming speech at the pace so far, and make up for any error in the last."""
        error = self._spoken - self._earned
        if seconds:
            self._pace = (self._spoken + c.PACE_INERTIA) / (self._estimated + c.PACE_INERTIA)
        self._budget += (error + seconds * self._pace) * self._per_second
        self._still = max(self._still + error, 0.0)
        self._estimated += seconds
        self._earned = self._spoken + seconds * self._pace

    def _is_clear(self, cue: Cue, chosen: list[Cue]) -> bool:
        marked = cue.priority >= c.MARKED_PRIORITY
        if not marked and 0 < cue.time - self._last_refusal < c.AFTER_REFUSAL:
            return False
        gap = 0.0 if marked or cue.function == "agree" else c.SHORTEST_GAP * self._interval
        place = bisect(chosen, cue.time, key=_time)
        others = [self._last, *map(_time, chosen[max(place - 1, 0) : place + 1])]
        nearest = min([abs(cue.time - other) for other in others])
        return nearest * self._pace >= max(gap, c.CLOSEST_STROKES)

    def _take(self, cue: Cue, chosen: list[Cue]) -> None:
        chosen.insert(bisect(chosen, cue.time, key=_time), cue)
        if cue.function == "negate":
            self._last_refusal = cue.time
        else:
            self._budget -= c.YES_COST if cue.priority == ALWAYS else 1

    def _fill_gaps(self, ranked: list[Cue], chosen: list[Cue], last: float, end: float) -> None:
        """Borrow from the budget where the head would otherwise go too long with no gesture."""
        interval = self._interval / self._pace
        for following in [*map(_time, chosen), end]:
            while following - last > c.LONGEST_GAP * interval:
                earliest, latest = (last + gap * interval for gap in c.GAP_FILLED_WITHIN)
                before = following - c.CLOSEST_STROKES * (following < end)
                fitting = [cue for cue in ranked if earliest <= cue.time <= before]
                if not fitting:
                    break
                cue = min(fitting, key=lambda each: max(each.time, latest))
                self._take(cue, chosen)
                last = cue.time
            last = following
