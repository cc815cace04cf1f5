"""What the agent says, word by word, to its gestures and ambient motion."""

from collections.abc import Callable
from itertools import takewhile

from agent_nod.planning import constants as c
from agent_nod.planning.ambient import AmbientMotion
from agent_nod.planning.compiled_style import CompiledStyle, ambient_scale
from agent_nod.planning.cues.cue import LAST_RESORT, Accent, Cue, variation
from agent_nod.planning.cues.text import PhraseCues
from agent_nod.planning.cues.voice import HeardWord, Syllable
from agent_nod.planning.scheduler import GestureScheduler
from agent_nod.planning.selector import Memory
from agent_nod.scoring.scorer import Scorer
from agent_nod.text.analysis import Analysis
from agent_nod.text.tokens import Phrase, TimedSpan
from agent_nod_bridge import Plan, Word
from agent_nod_bridge.protocol.utterance import Options


class Speaker:
    """Plans one utterance. With text alone or an engine's times, a phrase's gestures are chosen
    when it begins. With audio they are chosen as each word is heard, so the voice has its say."""

    def __init__(
        self,
        analyse: Callable[[Phrase], Analysis],
        scorer: Scorer,
        style: CompiledStyle,
        options: Options,
        memory: Memory,
    ) -> None:
        self._analyse, self._scorer, self._style, self._options = analyse, scorer, style, options
        self.scheduler = GestureScheduler(
            style.rate(scorer.per_minute), style.shapes, options, memory
        )
        self._seed = memory.seed
        self._cues: PhraseCues | None = None  # of the phrase that is being spoken
        self._waiting: list[Cue] = []  # for their words, the last first
        self._ambient: AmbientMotion | None = None
        self._word_count = 0
        self._wordless_until = 0.0  # up to here, motion was planned from audio alone

    def add(self, said: TimedSpan | Syllable, plan: Plan) -> None:
        if isinstance(said, Syllable):
            return self._add_syllable(said, plan)
        cues, phrase = self._cues, said.phrase
        if opens_phrase := cues is None or cues.phrase is not phrase:
            cues = self._cues = PhraseCues(self._analyse(phrase), self._scorer, cues, self._seed)
            self._waiting = self._first_choice(cues, heard=isinstance(said, HeardWord))[::-1]
            self._start_ambient(cues.variation)
        assert cues
        if isinstance(said, HeardWord):
            self._add_heard(said, cues, plan)
        else:
            self._add_timed(said, cues, plan)
        if self._options.explain:
            plan.words += cues.explained(said, opens_phrase=opens_phrase)
        else:
            plan.words += map(Word, [token.text for token in said.tokens], said.starts, said.ends)
        self._word_count += len(said.tokens)
        return None

    def end_chunk(self, plan: Plan, *, final: bool) -> None:
        if ambient := self._ambient:
            if final:
                ambient.finish(self.scheduler.settled_until)
            plan.moves, ambient.moves = ambient.moves, []
        plan.idle = self._style.idle_size(self._options)

    def _first_choice(self, cues: PhraseCues, *, heard: bool) -> list[Cue]:
        ranked, phrase = cues.ranked(self._options.rate), cues.phrase
        if heard:  # what the words themselves call for; other nods are left to the voice
            return sorted(takewhile(_is_stated, ranked), key=lambda cue: cue.time)
        return self.scheduler.choose(ranked, phrase.starts[0], phrase.ends[-1])

    def _add_timed(self, span: TimedSpan, cues: PhraseCues, plan: Plan) -> None:
        waiting, ends = self._waiting, span.phrase.ends
        self.scheduler.selector.advance(span.starts[0], span.ends[-1])
        for place, accent in zip(span.places, cues.accents(span), strict=True):
            due = []
            if waiting:
                # Both times are estimates, so this holds however the words are timed.
                accent.quiet = waiting[-1].time < ends[place if place > 0 else 0] + c.QUIET_BEFORE
                while waiting and (waiting[-1].word or 0) <= place:
                    due.append(cues.timed(waiting.pop(), span, self._word_count))
            if accent.start >= self._wordless_until:
                self._move(accent, due, plan)

    def _add_heard(self, word: HeardWord, cues: PhraseCues, plan: Plan) -> None:
        (accent,), (place,), due = cues.accents(word), word.places, []
        while self._waiting and (self._waiting[-1].word or 0) <= place:
            due.append(self._waiting.pop())
        if accent.end <= accent.start or accent.start < self._wordless_until:
            return
        stress = accent.stress
        accent.stress = min(stress + c.STRESS_BY_VOICE * word.emphasis, c.MOST_STRESS)
        if not due and (cue := cues.unstated(place)):
            cue.priority = _priority(word.emphasis + c.TEXT_SAY * (stress - c.USUAL_STRESS))
            due = [cue]
        timed = [cues.timed(cue, word, self._word_count) for cue in due]
        for cue in timed:
            if cue.function == "emphasis":
                cue.strength += c.STRENGTH_BY_VOICE * (word.emphasis - 0.5)
        self._choose_and_move(accent, timed, plan)

    def _add_syllable(self, syllable: Syllable, plan: Plan) -> None:
        self._start_ambient(variation("", round(1000 * syllable.start)))
        cues = []
        if syllable.stress:
            strength = c.STRENGTH_BY_VOICE * syllable.emphasis
            strength += 0.4 * variation("", self._seed + round(1000 * syllable.peak)) - 0.2
            cues = [Cue(syllable.peak, "emphasis", _priority(syllable.emphasis), None, strength)]
        self._choose_and_move(syllable, cues, plan)
        self._wordless_until = max(syllable.end, self._wordless_until)
        plan.heard = plan.heard[0] if plan.heard else syllable.start, self._wordless_until

    def _choose_and_move(self, accent: Accent, cues: list[Cue], plan: Plan) -> None:
        self.scheduler.selector.advance(accent.start, accent.end)
        # A nod that had to wait for the last one would miss its syllable.
        free = self.scheduler.settled_until + c.QUICKEST_LEAD
        cues = [cue for cue in cues if cue.time >= free or cue.priority > c.MOST_VOICE_PRIORITY]
        cues.sort(key=lambda cue: -cue.priority)
        chosen = self.scheduler.choose(cues, accent.peak, accent.peak)
        accent.quiet = bool(chosen)
        self._move(accent, chosen, plan)

    def _move(self, accent: Accent, cues: list[Cue], plan: Plan) -> None:
        scheduler = self.scheduler
        if self._ambient is not None:
            self._ambient.add(accent, scheduler.settled_until)
        if cues:
            plan.gestures += map(scheduler.place, cues)
        scheduler.settle(accent.end - (c.SENTENCE_LEAD if accent.ends else c.LONGEST_LEAD))

    def _start_ambient(self, variety: float) -> None:
        if not self._ambient and (scale := ambient_scale(self._options)):
            seed = self._seed << 32 | int(2**32 * variety)
            self._ambient = AmbientMotion(self._style.speaking, scale, seed)


def _is_stated(cue: Cue) -> bool:
    """Whether the words call for a cue, as a yes, a no or bold type does."""
    return cue.priority > 1 or (cue.function != "emphasis" and cue.priority != LAST_RESORT)


def _priority(emphasis: float) -> float:
    return min(c.PRIORITY_BY_VOICE * emphasis, c.MOST_VOICE_PRIORITY)
