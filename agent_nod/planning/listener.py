"""One turn of the partner's, fed in chunks."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

from agent_nod.audio import Accent, Onset, SpeechDetector, Stretch
from agent_nod.planning import constants as c
from agent_nod.planning.compiled_style import ambient_scale
from agent_nod.planning.cues.partner import PartnerCues
from agent_nod.planning.cues.partner_voice import pause_cues
from agent_nod.planning.input.audio import AudioInput, FrameReader
from agent_nod.planning.input.chunks import STEP_WORDS, characters_in, check_length
from agent_nod.planning.scheduler import GestureScheduler
from agent_nod_bridge import Plan
from agent_nod_bridge.messages import VERSION, Listen
from agent_nod_bridge.protocol.utterance import Options, validate


class Listener:
    """No gesture starts before the latest `now`."""

    size = 0  # it holds no text

    def __init__(self, cues: PartnerCues, scheduler: GestureScheduler, options: Options) -> None:
        self._cues, self._scheduler = cues, scheduler
        self._audio, self._detector = AudioInput(options.sample_rate), SpeechDetector()
        self._frames: FrameReader | None = None
        self._characters = 0
        self._tilt = c.TILT_DEGREES * ambient_scale(options)
        self._tilted = False  # for the question or distress that is now being heard
        self._tilted_until = 0.0

    @property
    def now(self) -> float:
        return self._cues.now

    def feed(
        self,
        words: Sequence[Any] = (),
        *,
        audio: Any = None,
        sample_rate: int | None = None,
        now: float | None = None,
        final: bool = False,
    ) -> Plan:
        """Add the recogniser's final words, the partner's audio, or both. `now` defaults to the
        end of the audio, or else of the last word."""
        plan, fields = Plan([], []), {"words": words, "audio": audio, "sample_rate": sample_rate}
        chunk = validate({"v": VERSION, **fields, "now": now, "final": final}, Listen)
        for _ in self.steps(chunk, plan):
            pass
        return plan

    def steps(self, chunk: Listen, plan: Plan) -> Iterator[None]:
        audio, selector = self._audio, self._scheduler.selector
        audio.check(chunk)
        self._characters = check_length("words", self._characters + characters_in(chunk.words))
        audio.add(chunk)
        events = (yield from self._hear(final=chunk.final)) if audio.seconds else []
        self._cues.set_now(audio.seconds if chunk.now is None and chunk.audio else chunk.now)
        for count, word in enumerate(map(self._cues.hear, chunk.words), 1):
            plan.words.append(word)
            if not audio.seconds:
                selector.advance(word.start, word.end)
            if count % STEP_WORDS == 0:
                yield
        for event in events:
            if isinstance(event, Stretch):
                selector.advance(event.start, event.end)
        cues = self._cues.take(final=chunk.final, speaking=self._detector.speaking)
        attentive = self._cues.question or self._cues.distress
        if attentive and not self._tilted and self._tilt and self.now >= self._tilted_until:
            self._add_tilt(plan)
        self._tilted = attentive
        if not attentive and (cues := [*cues, *pause_cues(events, self.now)]):
            self._scheduler.settle(self.now)
            end = max(cue.time for cue in cues)
            plan.gestures += map(self._scheduler.place, self._scheduler.choose(cues, end, end))

    def _add_tilt(self, plan: Plan) -> None:
        """Show attention where a nod would say too much, to each side in turn."""
        start, reached, left, end = (round(self.now + each, 3) for each in c.TILT_TIMES)
        roll, self._tilt, self._tilted_until = round(self._tilt, 2), -self._tilt, end
        plan.moves += (start, reached, 0.0, 0.0, roll), (left, end, 0.0, 0.0, -roll)

    def _hear(self, *, final: bool) -> Generator[None, None, list[Onset | Accent | Stretch]]:
        self._frames, events = self._frames or FrameReader(self._audio), []
        for frames in self._frames.frames(final=final):
            events += self._detector.feed(frames)
            yield
        self._frames.drop_read()
        return events + (self._detector.finish() if final else [])
