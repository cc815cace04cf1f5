"""One utterance, fed in chunks. The library, the CLI, the server and the evaluation all run it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from agent_nod.planning.conductor import Conductor
from agent_nod.planning.intake import Intake
from agent_nod.planning.manner import Manner
from agent_nod.planning.shaping import phrase_variation
from agent_nod.text.lexicon import Lexicon
from agent_nod_bridge import Angles, Curve, InputError, Plan
from agent_nod_bridge.plan import Sway
from agent_nod_bridge.utterance import Options, Utterance, validate

MAX_FRAMES = 500_000  # of `angles`: over two hours at 60 a second
STEP_FRAMES = 128


class Stream:
    """However the utterance is cut, the plans of its chunks add up to the plan of the whole."""

    def __init__(
        self, lexicon: Lexicon, conductor: Conductor, manner: Manner, options: Options
    ) -> None:
        self._lexicon, self._conductor, self._manner = lexicon, conductor, manner
        self._fps, self._timed, self._engine = options.fps, options.timed, options.engine
        self._sway_gain = options.gain if options.rate and manner.nods else 0.0
        self._intake: Intake | None = None
        self._sway: Sway | None = None
        self._curve = Curve() if options.fps else None
        self._frames_sent = 0
        self._finished = False

    @property
    def size(self) -> int:
        return self._intake.size if self._intake else 0

    def feed(
        self,
        text: str | None = None,
        *,
        words: Sequence[Any] | None = None,
        alignment: Any = None,
        flush: bool = False,
        final: bool = False,
    ) -> Plan:
        """Add a chunk, and return the words and gestures settled since the last."""
        fields = {"text": text, "words": words, "alignment": alignment}
        return self.take(validate(fields | {"flush": flush, "final": final}, Utterance))

    def take(self, chunk: Utterance) -> Plan:
        plan = Plan([], [])
        for _ in self.steps(chunk, plan):
            pass
        return plan

    def steps(self, chunk: Utterance, plan: Plan) -> Iterator[None]:
        """Add what `chunk` settles to `plan`, pausing after each short piece of work."""
        if self._finished:
            raise InputError("this utterance has had its final chunk; start a new stream")
        self._intake = self._intake or Intake(self._lexicon, timed=self._timed, engine=self._engine)
        for passage in self._intake.read(chunk):
            if passage:
                self._conductor.add(passage, plan)
                if self._sway_gain and not self._sway:
                    seed = int(2**31 * phrase_variation(passage.phrase))
                    self._sway = self._manner.sway(seed, self._sway_gain)
            yield
        self._finished = chunk.final
        plan.sway = self._sway if plan.words else None
        if self._curve and self._fps:
            yield from self._sample(self._curve, self._fps, plan)

    def _sample(self, curve: Curve, fps: float, plan: Plan) -> Iterator[None]:
        """Sample as far as no later gesture can reach back."""
        curve.extend(plan)
        first = self._frames_sent
        stop = curve.frame_count(fps)
        if stop > MAX_FRAMES:
            raise InputError(f"at this `fps`, `angles` is over {MAX_FRAMES:,} frames", "too_large")
        if not self._finished:
            stop = math.floor(self._conductor.settled_until * fps)
        plan.angles = Angles(first / fps, fps, [], [], [])
        for start in range(first, stop, STEP_FRAMES):
            frames = range(start, min(start + STEP_FRAMES, stop))
            plan.extend(Plan([], [], curve.sample(fps, frames)))
            yield
        self._frames_sent = stop
