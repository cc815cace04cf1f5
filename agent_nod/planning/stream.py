"""One utterance, fed in chunks. The library, the CLI, the server and the evaluation all run it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from agent_nod.planning import constants as c
from agent_nod.planning.ambient import AmbientMotion
from agent_nod.planning.chunks import ChunkReader
from agent_nod.planning.compiled_style import CompiledStyle, ambient_scale
from agent_nod.planning.cues.cue import Cue
from agent_nod.planning.cues.text import PhraseCues
from agent_nod.planning.scheduler import GestureScheduler
from agent_nod.planning.selector import Memory
from agent_nod.scoring.scorer import Scorer
from agent_nod.text.acts import parse_act
from agent_nod.text.analysis import TextModels
from agent_nod.text.tokens import TimedSpan
from agent_nod_bridge import Angles, Curve, InputError, Plan, Word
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
        self._text, self._scorer, self._style, self._options = text, scorer, style, options
        self._act = None if options.act is None else parse_act(options.act)
        self._reader = ChunkReader(text.lexicon, timed=options.timed, engine=options.engine)
        self._scheduler = GestureScheduler(
            style.rate(scorer.per_minute), style.shapes, options, memory
        )
        self._seed = memory.seed
        self._cues: PhraseCues | None = None  # of the phrase that is being spoken
        self._chosen: list[Cue] = []  # those of them that wait for their words
        self._ambient: AmbientMotion | None = None
        self._curve = Curve() if options.fps else None
        self._word_count = self._frames_sent = 0
        self._finished = False

    @property
    def size(self) -> int:
        return self._reader.size

    @property
    def memory(self) -> Memory:
        return self._scheduler.selector.memory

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
        for span in self._reader.read(chunk):
            if span:
                self._add(span, plan)
            yield
        self._finished = chunk.final
        if self._ambient:
            if chunk.final:
                self._ambient.finish(self._scheduler.settled_until)
            plan.moves, self._ambient.moves = self._ambient.moves, []
        plan.idle = self._style.idle_size(self._options)
        if self._curve and self._options.fps:
            yield from self._sample(self._curve, self._options.fps, plan)

    def _add(self, span: TimedSpan, plan: Plan) -> None:
        cues, scheduler, options, phrase = self._cues, self._scheduler, self._options, span.phrase
        if opens_phrase := cues is None or cues.phrase is not phrase:
            cues = self._cues = PhraseCues(
                self._text.analyse(phrase, self._act), self._scorer, cues, self._seed
            )
            ranked = cues.ranked(options.rate)
            self._chosen = scheduler.choose(ranked, phrase.starts[0], phrase.ends[-1])[::-1]
        assert cues
        if not self._word_count and (scale := ambient_scale(options)):
            seed = self._seed << 32 | int(2**32 * cues.variation)
            self._ambient = AmbientMotion(self._style.speaking, scale, seed)
        scheduler.selector.advance(span.starts[0], span.ends[-1])
        chosen, ambient = self._chosen, self._ambient
        for place, accent in zip(span.places, cues.accents(span), strict=True):
            if ambient:
                # Both times are estimates, so this holds however the words are timed.
                quiet = (
                    bool(chosen) and chosen[-1].time < phrase.ends[max(place, 0)] + c.QUIET_BEFORE
                )
                ambient.add(accent, scheduler.settled_until, quiet=quiet)
            while chosen and chosen[-1].word <= place:
                cue = cues.timed(chosen.pop(), span, self._word_count)
                plan.gestures.append(scheduler.place(cue))
            scheduler.settle(accent.end - (c.SENTENCE_LEAD if accent.ends else c.LONGEST_LEAD))
        if options.explain:
            plan.words += cues.explained(span, opens_phrase=opens_phrase)
        else:
            plan.words += map(Word, [token.text for token in span.tokens], span.starts, span.ends)
        self._word_count += len(span.tokens)

    def _sample(self, curve: Curve, fps: float, plan: Plan) -> Iterator[None]:
        """Sample as far as no later motion can reach back."""
        curve.extend(plan)
        first = self._frames_sent
        stop = curve.frame_count(fps)
        if stop > MAX_FRAMES:
            self._finished = True  # its words are planned, so it cannot be tried again
            raise InputError(f"at this `fps`, `angles` is over {MAX_FRAMES:,} frames", "too_large")
        if not self._finished:
            stop = math.floor(self._scheduler.settled_until * fps)
        plan.angles = Angles(first / fps, fps, [], [], [])
        for start in range(first, stop, STEP_FRAMES):
            frames = range(start, min(start + STEP_FRAMES, stop))
            plan.angles.extend(curve.sample(fps, frames))
            yield
        self._frames_sent = stop


def require_content(utterance: Utterance) -> None:
    if utterance.text is None and utterance.words is None and utterance.alignment is None:
        raise InputError("an utterance needs `text`, `words` or `alignment`")
