"""One turn of the partner's, fed in chunks."""

from collections.abc import Iterator, Sequence
from typing import Any

from agent_nod.planning.chunks import STEP_WORDS, characters_in, check_length
from agent_nod.planning.cues.partner import PartnerCues
from agent_nod.planning.scheduler import GestureScheduler
from agent_nod_bridge import Plan
from agent_nod_bridge.messages import VERSION, Listen
from agent_nod_bridge.protocol.utterance import validate


class Listener:
    """No gesture starts before the latest `now`."""

    size = 0  # it holds no text

    def __init__(self, cues: PartnerCues, scheduler: GestureScheduler) -> None:
        self._cues, self._scheduler = cues, scheduler
        self._characters = 0

    @property
    def now(self) -> float:
        return self._cues.now

    def feed(
        self, words: Sequence[Any] = (), *, now: float | None = None, final: bool = False
    ) -> Plan:
        """Add the recogniser's final words, perhaps none; `now` defaults to the last one's end."""
        plan = Plan([], [])
        chunk = validate({"v": VERSION, "words": words, "now": now, "final": final}, Listen)
        for _ in self.steps(chunk, plan):
            pass
        return plan

    def steps(self, chunk: Listen, plan: Plan) -> Iterator[None]:
        self._characters = check_length("words", self._characters + characters_in(chunk.words))
        self._cues.set_now(chunk.now)
        for count, word in enumerate(map(self._cues.hear, chunk.words), 1):
            plan.words.append(word)
            self._scheduler.selector.advance(word.start, word.end)
            if count % STEP_WORDS == 0:
                yield
        if cues := self._cues.take(final=chunk.final):
            self._scheduler.settle(self.now)
            end = max(cue.time for cue in cues)
            plan.gestures += map(self._scheduler.place, self._scheduler.choose(cues, end, end))
