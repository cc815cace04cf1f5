"""The motion between gestures while the agent speaks: postures, beats and drift.

It follows the words one at a time, and never moves before the time that it is given.
"""

import math
from functools import lru_cache
from operator import mul
from random import Random

from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Accent
from agent_nod.planning.style import SpeakingStyle
from agent_nod_bridge.protocol.plan import Move, Size

UNITS = 1000.0  # to the degree. Whole units add up exactly, so the head ends at rest.
_ROOM_FOR_A_BEAT = c.BEAT_SECONDS[1] - c.GESTURE_OVERLAP


class AmbientMotion:
    """One utterance's. It appends to `moves`, which the caller takes and replaces."""

    def __init__(self, style: SpeakingStyle, scale: float, seed: int) -> None:
        self.moves: list[Move] = []
        self._draw = Random(seed).random
        self._sizes, self._beats, self._wander = _sizes_of(style, scale)
        self._hold = style.hold
        self._pitch = self._yaw = self._roll = 0.0  # once all the moves so far are over
        self._posture: Size = 0.0, 0.0, 0.0  # what beats and drift come back to
        self._slant = self._beats  # the beats' direction, which each posture has its own
        self._shifted = self._beaten = -math.inf  # when they last happened
        self._spoken_until = self._moving_until = 0.0
        self._after_edge, self._shift_is_due, self._asking = True, False, False

    def add(self, accent: Accent, earliest: float) -> None:
        """Move with a word."""
        start, end = accent.start, accent.end
        if start - self._moving_until > c.SHORTEST_DRIFT:
            self._wait(max(self._moving_until - c.DRIFT_OVERLAP, earliest), start)
        held = (start - self._shifted) / self._hold
        if self._after_edge or start - self._spoken_until > c.EDGE_PAUSE:
            self._shift_is_due = self._shift_is_due or self._asking or held > c.SHORTEST_HOLD
        if self._asking:
            self._asking = accent.asks
        peak, stressed = accent.peak, accent.stress > c.LEAST_STRESS
        if not accent.quiet and peak > earliest + _ROOM_FOR_A_BEAT:
            if accent.asks:
                if not self._asking:
                    self._ask(max(start, earliest))
            elif self._shift_is_due or (stressed and held > c.LONGEST_HOLD):
                self._shift(max(start - c.SHIFT_LEAD, earliest))
            elif accent.ends and held > c.SHORTEST_HOLD and self._draw() < c.CADENCE_SHARE:
                self._cadence(max(peak - c.SHIFT_LEAD, earliest))
            if end - start > c.LONGEST_STRESSED_WORD:
                self._beat_through(start, end, earliest)
            elif stressed and peak - self._beaten > c.CLOSEST_BEATS:
                self._beat(peak, accent.stress, earliest)
        self._spoken_until, self._after_edge = end, accent.closes
        free = self._moving_until - c.DRIFT_OVERLAP
        if free < (end + c.DRIFT_OVERLAP if accent.closes else end):
            self._drift(max(free, start, earliest), c.DRIFT_SECONDS)

    def finish(self, earliest: float) -> None:
        """Come back to rest. A question's tilt is first held for its answer."""
        start = max(self._spoken_until + (c.QUESTION_HELD if self._asking else 0.1), earliest)
        if self._pitch or self._yaw or self._roll:
            self._move(start, c.RETURN_SECONDS, 0, 0, 0)

    def _shift(self, start: float) -> None:
        """Take up a new posture on all axes at once, with the chin more often up than down."""
        draw = self._draw
        (pitch, yaw, roll), (up, across, over) = self._posture, self._sizes
        pitch = self._away() * up + c.POSTURE_CONTRAST * pitch
        roll = self._away() * over + c.POSTURE_CONTRAST * roll
        # Turns are short, and often go on the same way, or they would look like a slow no.
        yaw = c.TURN_KEPT * yaw + c.TURN_ADDED * self._away() * across
        self._take(start, (pitch - c.OPENING_LIFT * up, yaw, roll))
        up, across, over = self._beats
        across = math.copysign(across, draw() - 0.5)
        self._slant = [(0.7 + 0.3 * draw()) * up, across, 2 * (draw() - 0.5) * over]

    def _away(self) -> float:
        """A number with a standard deviation of 1 that is seldom near 0, so a change shows."""
        return 1.414 * math.cos(math.pi * self._draw())

    def _cadence(self, start: float) -> None:
        """The chin comes down on a statement's last word, and stays there through the pause."""
        pitch, yaw, roll = self._posture
        drop = (c.CADENCE_DROP + self._draw()) * self._sizes[0]
        self._take(start, (0.4 * pitch + drop, 0.8 * yaw, 0.8 * roll))
        self._shifted = -math.inf  # so that the next sentence lifts it

    def _ask(self, start: float) -> None:
        (pitch, _, roll), draw = self._sizes, self._draw
        side = math.copysign(1, self._posture[2] or draw() - 0.5)
        lift, tilt = c.QUESTION_LIFT + 0.5 * draw(), c.QUESTION_TILT + 0.6 * draw()
        self._take(start, (-lift * pitch, 0.6 * self._posture[1], side * tilt * roll))
        self._asking = True

    def _take(self, start: float, posture: Size) -> None:
        pitch, yaw, roll = self._posture = posture
        quickest, slowest = c.SHIFT_SECONDS
        seconds = quickest + (slowest - quickest) * self._draw()
        self._move(start, seconds, pitch, yaw, roll)
        self._shifted, self._shift_is_due = start, False

    def _beat_through(self, start: float, end: float, earliest: float) -> None:
        """Keep beating through an address or a long number, which has no one stress."""
        step = max(c.BEAT_SPACING, (end - start) / c.MOST_BEATS)
        peak = start + step / 2
        while peak < end:
            self._beat(peak, c.USUAL_STRESS, earliest)
            peak += step * (0.7 + 0.8 * self._draw())

    def _beat(self, peak: float, stress: float, earliest: float) -> None:
        """Quickly down to the stressed vowel, and slowly most of the way back."""
        draw, (pitch, yaw, roll) = self._draw, self._slant
        quickest, slowest = c.BEAT_SECONDS
        seconds = quickest + (slowest - quickest) * draw()
        start = peak - seconds if peak - seconds > earliest else earliest
        size = (0.3 + 0.7 * stress) * (0.45 + 0.75 * draw())
        # Beats that go further aside than down would add up to a shake.
        pitch, yaw, roll = size * pitch, size * yaw * (0.6 + 0.6 * draw()), size * roll
        self._move(start, seconds, self._pitch + pitch, self._yaw + yaw, self._roll + roll)
        self._drift(start + seconds - 0.03, c.RECOVERY * seconds * (0.7 + 0.6 * draw()))
        self._beaten = peak

    def _wait(self, start: float, end: float) -> None:
        """Drift through a long silence."""
        count = min(math.ceil((end - start) / c.DRIFT_SECONDS), c.MOST_DRIFTS)
        for index in range(count):
            step = (end - start) / count
            self._drift(start + index * step, max(step, c.SHORTEST_DRIFT) + c.DRIFT_OVERLAP)

    def _drift(self, start: float, seconds: float) -> None:
        """Go to somewhere near the posture, which itself relaxes."""
        draw, (up, across, over), (pitch, yaw, roll) = self._draw, self._wander, self._posture
        self._posture = c.RELAXED * pitch, c.RELAXED * yaw, c.RELAXED * roll
        pitch += up * (draw() - 0.5)
        yaw += across * (draw() - 0.5)
        roll += over * (draw() - 0.5)
        self._move(start, seconds, pitch, yaw, roll)

    def _move(self, start: float, seconds: float, pitch: float, yaw: float, roll: float) -> None:
        """Turn to these angles."""
        pitch, yaw, roll = pitch // 1.0, yaw // 1.0, roll // 1.0
        first, last = (1e3 * start // 1.0 + 1.0) / 1e3, 1e3 * (start + seconds) // 1.0 / 1e3
        down, across, over = pitch - self._pitch, yaw - self._yaw, roll - self._roll
        self.moves.append((first, last, down / UNITS, across / UNITS, over / UNITS))
        self._pitch, self._yaw, self._roll = pitch, yaw, roll
        if last > self._moving_until:
            self._moving_until = last


@lru_cache(64)
def _sizes_of(style: SpeakingStyle, scale: float) -> tuple[list[float], list[float], list[float]]:
    """Of postures, beats and drift."""
    postures = [UNITS * min(scale * size, c.LARGEST_POSTURE) for size in style.posture]
    if (yaw := style.posture.yaw) > c.LARGEST_POSTURE:
        postures[1] = UNITS * min(scale * yaw, c.WIDEST_YAW)
    beats = [UNITS * min(scale * size, c.LARGEST_BEAT) for size in style.beat]
    return postures, beats, list(map(mul, beats, c.WANDER))
