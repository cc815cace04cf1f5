"""One agent's events to its head's pose at any moment."""

import math
from dataclasses import dataclass, field

from agent_nod_bridge.animation.curve import Curve, Pose
from agent_nod_bridge.messages import (
    CancelEvent,
    Event,
    PauseEvent,
    PlanMessage,
    PlayEvent,
    Welcome,
)

EASE_SECONDS = 0.3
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
    spoken_until: float | None = None  # the end of its last word
    early_until: float = -math.inf  # till then, its last `play` may be meant for the id's next use
    corrected: float = -math.inf  # when the clock was last set
    drift: float = 0.0  # by how much it was ahead then

    def add(self, plan: PlanMessage, now: float) -> None:
        if plan.words:
            first = min([plan.words[0].start, *(gesture.start for gesture in plan.gestures[:1])])
            ran_out = self.spoken_until is not None and now - self.corrected > TRUSTED_SECONDS
            if ran_out and self.time(now) > max(self.spoken_until or 0.0, first):
                self.zero = now - first  # the voice has had to wait for these words too
            self.spoken_until = plan.words[-1].end
        self.curve.extend(plan)
        self.final = plan.final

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
        return self.zero is not None and self.time(now) < self.curve.end


class Player:
    """`feed` it events as they arrive and ask for the `pose`, both on one clock, in seconds.

    Whatever an event changes, the head glides from where it was: it never jumps.
    """

    def __init__(self) -> None:
        self._run: str | None = None
        self._kept: dict[str | None, Playback] = {}
        self._speech: Playback | None = None
        self._listening: Playback | None = None
        self._glide = -math.inf, Pose(), Pose()  # when, from where, and what was then planned

    def feed(self, event: Event, now: float) -> None:
        shown, planned = self.pose(now), self._planned(now)
        match event:
            case PlanMessage(now=None):
                self._speak(event, now)
            case PlanMessage(now=heard) if heard is not None:
                self._listen(event, heard, now)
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
            self._glide = now, shown, wanted

    def pose(self, now: float) -> Pose:
        since, shown, wanted = self._glide
        left = 0.5 + 0.5 * math.cos(math.pi * min(max((now - since) / EASE_SECONDS, 0), 1))
        # The head stays between where it was and where it should be, so a glide adds no motion.
        return Pose._make(
            sorted([was, angle, angle + left * (was - then)])[1]
            for angle, was, then in zip(self._planned(now), shown, wanted, strict=True)
        )

    def _planned(self, now: float) -> Pose:
        playback = self._listening or self._speech
        return playback.curve.at(playback.time(now)) if playback else Pose()

    def _speak(self, plan: PlanMessage, now: float) -> None:
        playback = last = self._kept.get(plan.id)
        if playback is None or playback.final:
            playback = self._keep(plan.id)
            if last and plan.hold and now < last.early_until:
                playback.zero = last.zero
        opening = playback.spoken_until is None and bool(plan.words)
        if opening and not plan.hold:
            first = plan.words[0].start
            playback.zero = now - (first - EASE_SECONDS if first > LONGEST_LEAD_IN else 0.0)
        playback.add(plan, now)
        if playback.zero is not None and (opening or (plan.words and playback is self._speech)):
            self._speech, self._listening = playback, None

    def _play(self, id: str | None, at: float, now: float) -> None:
        paused = self._speech if self._speech and self._speech.zero is None else None
        playback = self._kept.get(id) or (id is None and paused) or self._keep(id)
        if not playback.curve.end or playback.time(now) >= playback.curve.end:
            playback.early_until = now + EARLY_SECONDS
        playback.seek(at, now)
        if playback.curve.end:
            self._speech, self._listening = playback, None

    def _pause(self, id: str | None) -> None:
        for playback in (self._speech, self._kept.get(id)):
            if playback and id in (None, playback.id):
                playback.zero = None

    def _listen(self, plan: PlanMessage, heard: float, now: float) -> None:
        if self._speech and self._speech.moving(now):
            return
        playback = self._listening
        if playback is None or playback.id != plan.id or playback.final:
            playback = self._listening = Playback(plan.id)
        playback.seek(heard, now)
        playback.add(plan, now)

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
