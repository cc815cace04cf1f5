"""The shape of the head's motion. Every angle that leaves this project is computed here."""

import math
import random
from bisect import bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from agent_nod_bridge.plan import Angles, Gesture, Plan, Sway

SHRINK = 0.7  # each peak of a gesture, as a share of the one before
SWAY_FADE = 0.6  # seconds
SWAY_LIMIT = 4.0  # degrees
SWAY_DETUNE = 0.12  # so that no two utterances sway alike


class Pose(NamedTuple):
    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0


def ease(progress: float) -> float:
    """Rise from 0 to 1 as `progress` does, starting and ending at rest."""
    return 0.5 - 0.5 * math.cos(math.pi * min(max(progress, 0.0), 1.0))


def gesture_angle(gesture: Gesture, time: float) -> float:
    """A nod dips and comes back to rest each cycle; a shake swings through rest to either side."""
    if not gesture.start < time < gesture.end:
        return 0.0
    if time <= gesture.stroke:
        return gesture.amplitude * ease((time - gesture.start) / (gesture.stroke - gesture.start))
    if gesture.kind == "nod":
        turns = [peak for cycle in range(gesture.repeats) for peak in (SHRINK**cycle, 0.0)]
    else:
        turns = [*((-SHRINK) ** swing for swing in range(2 * gesture.repeats)), 0.0]
    progress = (time - gesture.stroke) / (gesture.end - gesture.stroke) * (len(turns) - 1)
    leg = min(int(progress), len(turns) - 2)
    return gesture.amplitude * (turns[leg] + (turns[leg + 1] - turns[leg]) * ease(progress - leg))


class Curve:
    """The head's pose at any time in an utterance, which may still be growing."""

    def __init__(self, plan: Plan | None = None) -> None:
        self.gestures: list[Gesture] = []
        self._finish = 0.0  # of the last word or gesture
        self._waves: list[list[tuple[float, float, float]]] = []
        if plan:
            self.extend(plan)

    def extend(self, plan: Plan) -> None:
        self.gestures += plan.gestures
        ends = [word.end for word in plan.words] + [gesture.end for gesture in plan.gestures]
        self._finish = max([self._finish, *ends])
        if plan.sway and not self._waves:
            self._waves = _draw_waves(plan.sway)

    @property
    def end(self) -> float:
        """When the speech is over and the head is back at rest."""
        return self._finish + (SWAY_FADE if self._waves else 0.0)

    def at(self, time: float) -> Pose:
        pitch = yaw = 0.0
        if self._waves and 0 < time < self.end:
            fade = ease(time / SWAY_FADE) * ease((self.end - time) / SWAY_FADE)
            pitch, yaw = (fade * _sway_angle(waves, time) for waves in self._waves)
        if begun := bisect_right(self.gestures, time, key=attrgetter("start")):
            gesture = self.gestures[begun - 1]
            if gesture.kind == "nod":
                pitch += gesture_angle(gesture, time)
            else:
                yaw += gesture_angle(gesture, time)
        return Pose(pitch, yaw)

    def frame_count(self, fps: float) -> int:
        """How many frames it takes, from time 0, to end at rest."""
        return math.ceil(self.end * fps) + 1 if self.end else 0

    def sample(self, fps: float, frames: range | None = None) -> Angles:
        """Sample `frames`, by default all of them, to a thousandth of a degree."""
        if frames is None:
            frames = range(self.frame_count(fps))
        poses = [self.at(frame / fps) for frame in frames]
        pitch, yaw, roll = (_rounded(pose[axis] for pose in poses) for axis in range(3))
        return Angles(frames.start / fps, fps, pitch, yaw, roll)


def _rounded(angles: Iterable[float]) -> list[float]:
    return [round(angle, 3) + 0.0 if angle else 0.0 for angle in angles]  # + 0.0 turns -0.0 to 0.0


def _draw_waves(sway: Sway) -> list[list[tuple[float, float, float]]]:
    """Return, per axis, each wave's (radians a second, phase, degrees)."""
    draw = random.Random(sway.seed).uniform
    return [
        [
            (math.tau * hertz * draw(1 - SWAY_DETUNE, 1 + SWAY_DETUNE), draw(0, math.tau), degrees)
            for hertz, degrees in axis
        ]
        for axis in (sway.pitch, sway.yaw)
    ]


def _sway_angle(waves: list[tuple[float, float, float]], time: float) -> float:
    angle = sum([degrees * math.sin(speed * time + phase) for speed, phase, degrees in waves])
    return SWAY_LIMIT * math.tanh(angle / SWAY_LIMIT)
