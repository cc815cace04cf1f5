"""Gives each beat a size, a length and its place in time, clear of the one before."""

import math
import zlib
from typing import NamedTuple

from agent_nod.planning.style import Nods
from agent_nod.scoring.model import Durations
from agent_nod.text.tokens import Phrase
from agent_nod_bridge import Gesture
from agent_nod_bridge.plan import Function

# Degrees, from the faintest to the firmest.
AMPLITUDES: dict[Function, tuple[float, float]] = {
    "agree": (6.0, 8.3),
    "emphasis": (3.2, 6.2),
    "negate": (6.0, 8.3),
    "listen": (3.5, 6.0),
}
SHAKE_SECONDS = (0.55, 1.1)
NOD_CYCLE, SHAKE_CYCLE = 0.36, 0.5  # seconds, of a gesture that repeats
SHORTEST_CYCLE, SHORTEST_SHAKE = 0.26, 0.4
# What a neck can do.
LARGEST_ANGLE = 25.0
QUICKEST_LEAD = 0.1  # seconds from rest to the stroke
FASTEST_LEAD = 220.0  # mean degrees a second on the way there


class Shape(NamedTuple):
    amplitude: float
    cycle: float  # seconds
    repeats: int


def variation(word: str, position: int) -> float:
    """A number from 0 to 1 that looks random, but is the same for the same input."""
    return zlib.crc32(f"{position}{word}{position}".encode(errors="replace")) * 0.618034 % 1


def phrase_variation(phrase: Phrase) -> float:
    return variation(phrase.lexemes[-1].norm, round(1000 * phrase.ends[-1]))


class Shaper:
    """Shapes one utterance's gestures, in time order."""

    def __init__(self, durations: Durations, nods: Nods | None, gain: float) -> None:
        self._durations, self._nods, self._gain = durations, nods, gain
        self._repeats_owed = 0.0
        self.free_from = 0.0  # no later gesture starts before this

    def gesture(
        self,
        function: Function,
        word: int,
        stroke: float,
        *,
        strength: float,
        confidence: float,
        until: float = math.inf,
    ) -> Gesture:
        """`strength` runs from 0 to 1. The gesture is cut short so as to end by about `until`."""
        shaking = function == "negate"
        if self._nods and not shaking:
            amplitude, cycle, repeats = self._styled(self._nods, function, strength, until - stroke)
        else:
            amplitude, cycle, repeats = self._natural(function, strength, until - stroke)
        lead = cycle * (0.3 if shaking else 0.5)
        stroke = max(stroke, self.free_from + max(QUICKEST_LEAD, 0.7 * lead))
        start = max(stroke - lead, self.free_from)
        self.free_from = round(stroke - lead + repeats * cycle, 3)
        amplitude = min(amplitude * self._gain, LARGEST_ANGLE, FASTEST_LEAD * (stroke - start))
        return Gesture(
            "shake" if shaking else "nod",
            function,
            word,
            math.ceil(start * 1000 - 1e-6) / 1000,
            round(stroke, 3),
            self.free_from,
            round(amplitude, 2),
            repeats,
            round(confidence, 3),
        )

    def _natural(self, function: Function, strength: float, room: float) -> Shape:
        """As long as in the corpus, if there is that much `room` after the stroke."""
        lengths, cycle = self._durations.agree, NOD_CYCLE
        if function == "emphasis":
            lengths, cycle = self._durations.emphasis, math.inf
        elif function == "negate":
            lengths, cycle = SHAKE_SECONDS, SHAKE_CYCLE
        seconds = min(_between(lengths, strength), room + SHORTEST_CYCLE / 2)
        repeats = max(round(seconds / cycle), 1)
        shortest = SHORTEST_SHAKE if function == "negate" else SHORTEST_CYCLE
        return Shape(
            _between(AMPLITUDES[function], strength), max(seconds / repeats, shortest), repeats
        )

    def _styled(self, nods: Nods, function: Function, strength: float, room: float) -> Shape:
        """Vary about the person's means, with agreement larger and more often repeated."""
        agreeing = function == "agree"
        amplitude = nods.amplitude * (0.75 + 0.4 * strength) * (1.25 if agreeing else 1)
        cycle = (0.9 + 0.2 * strength) / nods.frequency
        wanted = nods.repeats + self._repeats_owed + 0.4 * agreeing * (nods.repeats > 1)
        repeats = max(round(min(wanted, room / cycle + 0.3)), 1)
        self._repeats_owed = min(self._repeats_owed + nods.repeats - repeats, 2.0)
        return Shape(amplitude, cycle, repeats)


def _between(limits: tuple[float, float], share: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * share
