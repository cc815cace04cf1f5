"""Cues to gestures: which of them, how large, and when, each clear of the one before."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Cue
from agent_nod.planning.selector import Memory, NodSelector
from agent_nod.planning.shapes import Shapes
from agent_nod_bridge import Gesture
from agent_nod_bridge.protocol.utterance import Options


class GestureScheduler:
    """`choose` among a stretch of speech's cues, then `place` each once its time is certain."""

    def __init__(self, per_minute: float, shapes: Shapes, options: Options, memory: Memory) -> None:
        self.selector = NodSelector(per_minute * options.rate, memory)
        self._shapes, self._options = shapes, options
        self._repeats_owed: dict[str, float] = defaultdict(float)  # so that a mean of 1.3 holds
        self.settled_until = 0.0  # no later motion starts before this

    def choose(self, ranked: Iterable[Cue], start: float, end: float) -> list[Cue]:
        chosen = self.selector.choose(ranked, start, end) if self._options.rate else []
        for cue, following in pairwise(chosen):
            cue.room = min(cue.room, following.time - c.NEXT_LEAD - cue.time)
        return chosen

    def settle(self, until: float) -> None:
        if until > self.settled_until:
            self.settled_until = until

    def place(self, cue: Cue) -> Gesture:
        shaking = cue.function == "negate"
        amplitude, cycle, wanted = self._shapes[cue.function].at(cue.strength)
        cycle = min(cycle, max(2 * cue.room, c.SHORTEST_CYCLE * (1.5 if shaking else 1)))
        wanted += self._repeats_owed[cue.function]
        repeats = max(round(min(wanted, cue.room / cycle + 0.4)), 1)
        self._repeats_owed[cue.function] = min(wanted - repeats, 1.0)

        lead = cycle * (0.3 if shaking else 0.5)
        stroke = max(cue.time, self.settled_until + max(c.QUICKEST_LEAD, 0.7 * lead))
        start = max(round(stroke - lead, 3), int(1000 * self.settled_until + 1) / 1000)
        self.settled_until = round(stroke - lead + repeats * cycle, 3)
        largest = min(c.LARGEST_ANGLE, c.FASTEST_LEAD * (stroke - start))
        return Gesture(
            "shake" if shaking else "nod",
            cue.function,
            cue.word,
            start,
            round(stroke, 3),
            self.settled_until,
            round(min(min(amplitude, cue.largest) * self._options.gain, largest), 2),
            repeats,
            round(cue.confidence, 3),
        )
