"""Adds sampled angles to plan events, for players that cannot run the curve."""

import logging
import math

from agent_nod_bridge.animation.curve import Curve
from agent_nod_bridge.messages import CancelEvent, Event, PlanMessage, Welcome

log = logging.getLogger(__name__)

FPS = 60
MAX_OPEN = 10_000  # streams; the oldest is forgotten
MAX_FRAMES = 2 * 3600 * FPS  # in one event: about the longest text that the server takes


class Sampler:
    """A chunk's `angles` run until its last move is over, and replace earlier ones from their
    `start` on, since a later move may begin before the last word so far has ended."""

    def __init__(self, fps: float = FPS) -> None:
        self._fps = fps
        self._open: dict[tuple[str, str | None, bool], Curve] = {}

    def add_angles(self, event: Event, *, wanted: bool = True) -> None:
        """Fill in a plan's `angles` unless its request asked for them.

        Give it every event, even one whose angles are not `wanted`, since the next builds on it.
        """
        match event:
            case PlanMessage(angles=None) if wanted:
                self._sample(event)
            case PlanMessage(angles=None, final=False):
                self._curve_of(event).extend(event)
            case PlanMessage(final=True):
                self._open.pop(_key(event), None)
            case CancelEvent(agent=agent, id=id):
                for key in [key for key in self._open if key[0] == agent and id in (None, key[1])]:
                    del self._open[key]
            case Welcome():
                self._open.clear()

    def _curve_of(self, plan: PlanMessage) -> Curve:
        curve = self._open.pop(_key(plan), None) or Curve()
        if not plan.final:
            self._open[_key(plan)] = curve
        if len(self._open) > MAX_OPEN:
            del self._open[next(iter(self._open))]
        return curve

    def _sample(self, plan: PlanMessage) -> None:
        curve = self._curve_of(plan)
        starts = [*(gesture.start for gesture in plan.gestures), *(move[0] for move in plan.moves)]
        since = max(min([curve.end, *starts]), plan.now or 0.0)
        curve.extend(plan)
        frames = range(math.floor(since * self._fps), curve.frame_count(self._fps))
        if len(frames) > MAX_FRAMES:
            log.warning("sampled only the first %d frames of a plan", MAX_FRAMES)
        plan.angles = curve.sample(self._fps, frames[:MAX_FRAMES])


def _key(plan: PlanMessage) -> tuple[str, str | None, bool]:
    return plan.agent, plan.id, plan.now is None
