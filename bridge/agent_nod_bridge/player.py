"""One agent's events to its head's pose at any moment."""

from dataclasses import dataclass, field

from agent_nod_bridge.curve import Curve, Pose, ease
from agent_nod_bridge.messages import CancelEvent, Event, PlanMessage, PlayEvent, Welcome
from agent_nod_bridge.plan import Plan

EASE_SECONDS = 0.3
MAX_WAITING = 256  # held utterances; the oldest is forgotten


@dataclass
class _Take:
    """An utterance as far as it has arrived."""

    id: str | None
    curve: Curve = field(default_factory=Curve)
    zero: float | None = None  # the clock's reading at the utterance's time 0
    final: bool = False
    replaced: bool = False

    def add(self, plan: PlanMessage, now: float) -> None:
        elapsed = 0.0 if self.zero is None else now - self.zero
        ahead = [gesture for gesture in plan.gestures if gesture.stroke > elapsed]
        self.curve.extend(Plan(plan.words, ahead, sway=plan.sway))
        self.final = plan.final

    def seek(self, at: float, now: float) -> None:
        if self.zero is None:
            self.curve.gestures = [each for each in self.curve.gestures if each.stroke > at]
        self.zero = now - at

    def moving(self, now: float) -> bool:
        return self.zero is not None and now - self.zero < self.curve.end

    def pose(self, now: float) -> Pose:
        return Pose() if self.zero is None else self.curve.at(now - self.zero)


class Player:
    """`feed` it events as they arrive and ask for the `pose`, both on one clock, in seconds.

    Whatever an event changes, the head glides from where it was: it never jumps.
    """

    def __init__(self) -> None:
        self._run: str | None = None
        self._speech: _Take | None = None
        self._listening: _Take | None = None
        self._waiting: dict[str | None, _Take] = {}
        self._lag, self._lag_since = Pose(), 0.0

    def feed(self, event: Event, now: float) -> None:
        before = self.pose(now)
        match event:
            case PlanMessage(now=None):
                self._speak(event, now)
            case PlanMessage(now=heard) if heard is not None:
                self._listen(event, heard, now)
            case PlayEvent():
                self._play(event, now)
            case CancelEvent():
                self._cancel(event.id)
            case Welcome(run=run):
                if self._run not in (None, run):  # a restarted server has forgotten them too
                    self._cancel(None)
                self._run = run
        if self.pose(now) != before:
            self._lag = Pose(*(a - b for a, b in zip(before, self._planned(now), strict=True)))
            self._lag_since = now

    def pose(self, now: float) -> Pose:
        left = 1 - ease((now - self._lag_since) / EASE_SECONDS)
        return Pose(*(a + left * lag for a, lag in zip(self._planned(now), self._lag, strict=True)))

    def resting(self, now: float) -> bool:
        """Whether the head will stay at rest until the next event."""
        takes = (self._speech, self._listening)
        return not any(take and take.moving(now) for take in takes) and self.pose(now) == Pose()

    def _planned(self, now: float) -> Pose:
        take = self._listening or self._speech
        return take.pose(now) if take else Pose()

    def _speak(self, plan: PlanMessage, now: float) -> None:
        if self._speech and self._speech.id == plan.id and not self._speech.final:
            self._speech.add(plan, now)
            self._listening = None if plan.words else self._listening
            return
        take = self._waiting.get(plan.id)
        if take is None or take.final:
            take = self._wait(plan.id)
        if take.replaced:
            take.final = plan.final
            return
        if plan.words and not plan.hold and take.zero is None:
            take.seek(0.0, now)
        take.add(plan, now)
        if take.zero is not None and plan.words:
            self._start(take)
        elif take.final and not take.curve.end:
            del self._waiting[plan.id]

    def _play(self, event: PlayEvent, now: float) -> None:
        take, speech = self._waiting.get(event.id), self._speech
        if take and take.replaced and take.final:
            take = None
        # Once an utterance is over, a `play` with its id is early for the next to use that id.
        if not take and speech and speech.id == event.id:
            rewound = event.at > 0 or not speech.final or speech.moving(now)
            take = speech if rewound else None
        take = take or self._wait(event.id)
        take.seek(event.at, now)
        if take.curve.end:
            self._start(take)

    def _listen(self, plan: PlanMessage, heard: float, now: float) -> None:
        if self._speech and self._speech.moving(now):
            return
        take = self._listening
        if take is None or take.id != plan.id or take.final:
            take = self._listening = _Take(plan.id)
        take.seek(heard, now)
        take.add(plan, now)

    def _cancel(self, id: str | None) -> None:
        if self._speech and id in (None, self._speech.id):
            self._speech = None
        if self._listening and id in (None, self._listening.id):
            self._listening = None
        self._waiting = {key: take for key, take in self._waiting.items() if id not in (None, key)}

    def _wait(self, id: str | None) -> _Take:
        if len(self._waiting) >= MAX_WAITING:
            del self._waiting[next(iter(self._waiting))]
        take = self._waiting[id] = _Take(id)
        return take

    def _start(self, take: _Take) -> None:
        self._waiting.pop(take.id, None)
        replaced = self._speech
        if replaced and replaced is not take and not replaced.final:
            # Its late chunks must not be taken for the start of a new utterance.
            self._wait(replaced.id).replaced = True
        self._speech, self._listening = take, None
