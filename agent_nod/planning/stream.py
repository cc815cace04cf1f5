"""One utterance, fed in chunks. The library, the CLI, the server and the evaluation all run it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from agent_nod.planning.compiled_style import CompiledStyle
from agent_nod.planning.input.chunks import ChunkReader
from agent_nod.planning.selector import Memory
from agent_nod.planning.speaker import Speaker
from agent_nod.scoring.scorer import Scorer
from agent_nod.text.acts import parse_act
from agent_nod.text.analysis import TextModels
from agent_nod_bridge import Curve, InputError, Plan
from agent_nod_bridge.protocol.utterance import Options, Utterance, validate

MAX_FRAMES = 500_000  # of `angles`: over two hours at 60 a second
STEP_FRAMES = 1024


class Stream:
    """However the utterance is cut, the plans of its chunks add up to the plan of the whole."""

    def __init__(
        self,
        text: TextModels,
        scorer: Scorer,
        style: CompiledStyle,
        options: Options,
        memory: Memory,
    ) -> None:
        analyse = partial(text.analyse, act=None if options.act is None else parse_act(options.act))
        self._reader = ChunkReader(text.lexicon_for(options.language), options)
        self._speaker = Speaker(analyse, scorer, style, options, memory)
        self._fps = options.fps
        self._curve = Curve() if options.fps else None
        self._frames_sent = 0
        self._finished = False

    @property
    def size(self) -> int:
        return self._reader.size

    @property
    def memory(self) -> Memory:
        return self._speaker.scheduler.selector.memory

    def feed(
        self,
        text: str | None = None,
        *,
        words: Sequence[Any] | None = None,
        alignment: Any = None,
        audio: Any = None,
        sample_rate: int | None = None,
        flush: bool = False,
        final: bool = False,
    ) -> Plan:
        """Add a chunk, and return the words and gestures settled since the last."""
        fields = {"text": text, "words": words, "alignment": alignment, "audio": audio}
        fields |= {"sample_rate": sample_rate, "flush": flush, "final": final}
        return self.take(validate(fields, Utterance))

    def take(self, chunk: Utterance) -> Plan:
        plan = Plan([], [])
        for _ in self.steps(chunk, plan):
            pass
        return plan

    def steps(self, chunk: Utterance, plan: Plan) -> Iterator[None]:
        """Add what `chunk` settles to `plan`, pausing after each short piece of work."""
        if self._finished:
            raise InputError("this utterance has ended; start a new stream")
        for said in self._reader.read(chunk):
            if said:
                self._speaker.add(said, plan)
            yield
        self._finished = chunk.final
        self._speaker.end_chunk(plan, final=chunk.final)
        if self._curve and self._fps:
            yield from self._sample(self._curve, self._fps, plan)

    def _sample(self, curve: Curve, fps: float, plan: Plan) -> Iterator[None]:
        """Sample as far as no later motion can reach back."""
        curve.extend(plan)
        first = self._frames_sent
        stop = curve.frame_count(fps)
        if stop > MAX_FRAMES:
            self._finished = True  # its words are planned, so it cannot be tried again
            raise InputError(f"at this `fps`, `angles` is over {MAX_FRAMES:,} frames", "too_large")
        if not self._finished:
            stop = math.floor(self._speaker.scheduler.settled_until * fps)
        plan.angles = curve.sample(fps, range(first, min(first + STEP_FRAMES, stop)))
        for start in range(first + STEP_FRAMES, stop, STEP_FRAMES):
            yield
            plan.angles.extend(curve.sample(fps, range(start, min(start + STEP_FRAMES, stop))))
        self._frames_sent = stop
        curve.forget_past()


def require_content(utterance: Utterance) -> None:
    if (utterance.text, utterance.words, utterance.audio) == (
        None,
    ) * 3 and utterance.alignment is None:
        raise InputError("an utterance needs `text`, `words`, `alignment` or `audio`")
