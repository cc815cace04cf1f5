"""One agent's events to its head's pose at any moment."""

import math
from dataclasses import dataclass, field

import numpy as np

from agent_nod_bridge.animation.curve import Curve, Pose
from agent_nod_bridge.animation.idle import IdleMotion
from agent_nod_bridge.messages import (
    CancelEvent,
    Event,
    PauseEvent,
    PlanMessage,
    PlayEvent,
    StateEvent,
    Welcome,
)
from agent_nod_bridge.protocol.plan import Size, StateName

EASE_SECONDS = 0.3
STATE_SECONDS = 0.9  # to change state
TURNING_SPEED = 13.0  # degrees a second
HELD_SECONDS = 0.4  # after the last word, before the head starts to idle
MAX_KEPT = 256  # utterances; the oldest is forgotten
DRIFT_SECONDS = 0.25  # a smaller correction changes the clock's speed instead of its reading
TRUSTED_SECONDS = 0.5  # for this long, a `play` outweighs a lack of words
EARLY_SECONDS = 5.0  # by which a `play` may precede its utterance
LONGEST_LEAD_IN = 20.0  # seconds; a later first word continues a stream that the server has lost


@dataclass
class Playback:
    """An utterance as far as it has arrived, and its clock."""

    id: str | None
    curve: Curve = field(default_factory=Curve)
    final: bool = True
    zero: float | None = None  # the clock's reading at the utterance's time 0; None unless playing
    last_word: float | None = None  # when it ends
    early_until: float = -math.inf  # till then, its last `play` may be meant for the id's next use
    corrected: float = -math.inf  # when the clock was last set
    drift: float = 0.0  # by how much it was ahead then

    def add(self, plan: PlanMessage, now: float) -> None:
        if speech := plan.speech:
            first = min([speech[0], *(gesture.start for gesture in plan.gestures[:1])])
            ran_out = self.last_word is not None and now - self.corrected > TRUSTED_SECONDS
            if ran_out and self.time(now) > max(self.last_word or 0.0, first):
                self.zero = now - first  # the voice has had to wait for these words too
            self.last_word = speech[1]
        self.curve.extend(plan)
        self.final = plan.final

    def finish(self, now: float) -> None:
        """End a partner's turn, which lasts until now even if its words stopped long ago."""
        self.final, self.curve.spoken_until = True, max(self.curve.spoken_until, self.time(now))

    def seek(self, at: float, now: float) -> None:
        drift = self.time(now) - at
        self.drift = drift if abs(drift) < DRIFT_SECONDS else 0.0
        self.zero, self.corrected = now - at, now

    def time(self, now: float) -> float:
        if self.zero is None:
            return -math.inf
        left = max(abs(self.drift) - (now - self.corrected) / 2, 0.0)
        return now - self.zero + math.copysign(left, self.drift)

    def moving(self, now: float) -> bool:
        return self.zero is not None and self.time(now) < self.curve.spoken_until


class Player:
    """`feed` it events as they arrive and ask for the `pose`, both on one clock, in seconds.

    Whatever an event changes, the head glides from where it was: it never jumps. Until its first
    event it idles, by `ambient` times the usual amount. A `seed` makes its idling repeatable.
    """

    def __init__(self, *, ambient: float = 1.0, seed: int | None = None) -> None:
        self._run: str | None = None
        self._kept: dict[str | None, Playback] = {}
        self._speech: Playback | None = None
        self._listening: Playback | None = None
        self._idle = IdleMotion(seed)
        self._size: Size = ambient, ambient, ambient
        self._state: StateName = "idle"  # once any speech or listening is over
        # When, for how long, from where, and what was then planned.
        self._glide = -math.inf, EASE_SECONDS, Pose(), Pose()

    def feed(self, event: Event, now: float) -> None:
        shown, planned, speaking = self.pose(now), self._planned(now), self._speaks(now)
        match event:
            case PlanMessage(now=heard):
                self._size = event.idle
                self._speak(event, now) if heard is None else self._listen(event, heard, now)
            case StateEvent():
                self._state, self._size = event.state, event.idle
                if self._listening and not self._listening.final and event.state != "listening":
                    self._listening.finish(now)
            case PlayEvent():
                self._play(event.id, event.at, now)
            case PauseEvent():
                self._pause(event.id)
            case CancelEvent():
                self._cancel(event.id)
            case Welcome(run=run):
                if self._run not in (None, run):  # a restarted server has forgotten them too
                    self._cancel(None)
                self._run = run
        if math.dist(planned, wanted := self._planned(now)) > 0.01:
            # From a far posture, such as thinking's, the head comes to its speech more slowly.
            far = min(max(math.dist(shown, wanted) / TURNING_SPEED, EASE_SECONDS), STATE_SECONDS)
            seconds = EASE_SECONDS if speaking else far if self._speaks(now) else STATE_SECONDS
            self._glide = now, seconds, shown, wanted

    def pose(self, now: float) -> Pose:
        since, seconds, shown, wanted = self._glide
        left = 1 - _ease((now - since) / seconds)
        # The head stays between where it was and where it should be, so a glide adds no motion.
        return Pose._make(
            sorted([was, angle, angle + left * (was - then)])[1]
            for angle, was, then in zip(self._planned(now), shown, wanted, strict=True)
        )

    def _planned(self, now: float) -> Pose:
        playback, times = self._listening or self._speech, np.array([now])
        angles, over = np.zeros((3, 1)), 1.0
        if playback and playback.zero is not None:
            time, listening = playback.time(now), playback is self._listening
            waited = time - playback.curve.spoken_until - HELD_SECONDS
            over = 0.0 if listening and not playback.final else _ease(waited / STATE_SECONDS)
            if over < 1:
                angles = playback.curve.render(np.array([max(time, 0.0)]))
                if listening:
                    angles += self._idle.render("listening", self._size, times)
        if over:
            angles += over * (self._idle.render(self._state, self._size, times) - angles)
        return Pose(*(angles[:, 0] + 0.0).tolist())

    def _speaks(self, now: float) -> bool:
        return bool(self._speech and self._speech.moving(now))

    def _speak(self, plan: PlanMessage, now: float) -> None:
        playback = last = self._kept.get(plan.id)
        if playback is None or playback.final:
            playback = self._keep(plan.id)
            if last and plan.hold and now < last.early_until:
                playback.zero = last.zero
        opening = playback.last_word is None and bool(plan.speech)
        if opening and plan.speech and not plan.hold:
            first = plan.speech[0]
            playback.zero = now - (first - EASE_SECONDS if first > LONGEST_LEAD_IN else 0.0)
        playback.add(plan, now)
        if playback.zero is not None and (opening or (plan.speech and playback is self._speech)):
            self._speech, self._listening, self._state = playback, None, "idle"

    def _play(self, id: str | None, at: float, now: float) -> None:
        paused = self._speech if self._speech and self._speech.zero is None else None
        playback = self._kept.get(id) or (id is None and paused) or self._keep(id)
        if not playback.curve.end or playback.time(now) >= playback.curve.spoken_until:
            playback.early_until = now + EARLY_SECONDS
        was_speaking = playback is self._speech and playback.moving(now)
        playback.seek(at, now)
        if playback.curve.end:
            self._speech, self._listening = playback, None
        if playback.moving(now) and not was_speaking:
            self._state = "idle"

    def _pause(self, id: str | None) -> None:
        for playback in (self._speech, self._kept.get(id)):
            if playback and id in (None, playback.id):
                playback.zero = None

    def _listen(self, plan: PlanMessage, heard: float, now: float) -> None:
        if self._speaks(now):
            return
        playback = self._listening
        if playback is None or playback.id != plan.id or playback.final:
            playback = self._listening = Playback(plan.id)
        playback.seek(heard, now)
        playback.add(plan, now)
        self._state = "idle"
        if plan.final:
            playback.finish(now)

    def _cancel(self, id: str | None) -> None:
        if self._speech and id in (None, self._speech.id):
            self._speech = None
        if self._listening and id in (None, self._listening.id):
            self._listening = None
        self._kept = {key: kept for key, kept in self._kept.items() if id not in (None, key)}

    def _keep(self, id: str | None) -> Playback:
        self._kept.pop(id, None)
        if len(self._kept) >= MAX_KEPT:
            del self._kept[next(iter(self._kept))]
        playback = self._kept[id] = Playback(id)
        return playback


def _ease(progress: float) -> float:
    return 0.5 - 0.5 * math.cos(math.pi * min(max(progress, 0), 1))
