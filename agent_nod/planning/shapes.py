"""How large, quick and often repeated each function's gestures are."""

from statistics import fmean
from typing import NamedTuple

from agent_nod.planning import constants as c
from agent_nod.planning.constants import Range
from agent_nod.planning.style import NodStyle
from agent_nod.scoring.model import Durations
from agent_nod_bridge.protocol.plan import Function


class Shape(NamedTuple):
    amplitude: Range  # degrees
    cycle: Range  # seconds
    repeats: Range

    def at(self, strength: float) -> list[float]:
        share = min(max(strength, 0.0), 1.0)
        return [low + (high - low) * share for low, high in self]


Shapes = dict[Function, Shape]

SHAKE = Shape(c.SHAKE_DEGREES, c.SHAKE_CYCLE, c.SHAKE_REPEATS)


def corpus_shapes(durations: Durations) -> Shapes:
    """Nods that last as long as those in the training corpus."""
    repeats = _scaled(durations.agree, 1 / fmean(c.NOD_CYCLE))
    return {
        "agree": Shape(c.AGREE_DEGREES, c.NOD_CYCLE, repeats),
        "emphasis": Shape(c.EMPHASIS_DEGREES, durations.emphasis, (1, 1)),
        "listen": Shape(c.LISTEN_DEGREES, c.NOD_CYCLE, (1, 1)),
        "negate": SHAKE,
    }


def styled_shapes(nods: NodStyle) -> Shapes:
    """Nods that vary about a person's means, with agreement larger and more often repeated."""
    size, cycle = (
        _scaled(c.STYLED_SIZE, nods.amplitude),
        _scaled(c.STYLED_CYCLE, 1 / nods.frequency),
    )
    usual = Shape(size, cycle, (nods.repeats, nods.repeats))
    more = nods.repeats + c.STYLED_AGREE_REPEATS * (nods.repeats > 1)
    agree = Shape(_scaled(size, c.STYLED_AGREE_SIZE), cycle, (more, more))
    listen = Shape(_scaled(size, c.STYLED_LISTEN_SIZE), cycle, (1, 1))
    return {"agree": agree, "emphasis": usual, "listen": listen, "negate": SHAKE}


def _scaled(limits: Range, factor: float) -> Range:
    return limits[0] * factor, limits[1] * factor
