"""Nods for an agent that is listening, from its partner's words so far."""

from collections.abc import Iterator, Sequence
from typing import Any

from agent_nod.planning.intake import STEP_WORDS, characters_in, check_length
from agent_nod.planning.manner import Manner
from agent_nod.planning.recogniser_clock import RecogniserClock
from agent_nod.planning.shaping import Shaper, variation
from agent_nod.planning.style import DEFAULT_NODS
from agent_nod.scoring.model import Durations
from agent_nod.text.lexicon import Lexicon
from agent_nod_bridge import Plan, TimedWord, Word
from agent_nod_bridge.messages import VERSION, Listen
from agent_nod_bridge.utterance import Options, validate

DELAY = 0.4  # seconds from the end of the partner's sentence to the stroke
PAUSE = 0.5  # seconds of silence that end a sentence which has no punctuation
STALE = 1.5  # seconds after which a missed cue is let go, if the partner has said more
# Seconds since the last nod before a cue counts, at the default rate.
AFTER_SENTENCE, AFTER_COMMA, AFTER_ANY_WORD = 1.5, 5.0, 8.0
GREATEST_STRENGTH = 0.5  # as a share of the strength of the agent's own agreement


class Listener:
    """Follows one turn of the partner's. No gesture starts before the latest `now`."""

    def __init__(
        self, lexicon: Lexicon, durations: Durations, manner: Manner, options: Options
    ) -> None:
        self._lexicon = lexicon
        self._shaper = Shaper(durations, manner.nods, options.gain)
        self._rate = (
            options.rate * (manner.nods or DEFAULT_NODS).per_minute / DEFAULT_NODS.per_minute
        )
        self._clock = RecogniserClock()
        self.now = 0.0
        self.size = 0  # it holds no text
        self._characters = self._count = 0
        self._last: Word | None = None
        self._nodded_at: float | None = None  # the end of the last word nodded to
        self._answered = -1  # that word's index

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
        cue: tuple[int, Word] | None = None
        now = None if chunk.now is None else self._clock.now(chunk.now, self.now)
        for word in chunk.words:
            latest = max(self.now, self._heard)
            plan.words.append(self._hear(self._clock.word(word, latest, now)))
            if self._due(self._patience(word.text)):
                cue = self._count - 1, plan.words[-1]
            if self._count % STEP_WORDS == 0:
                yield
        last = self._last
        self.now = max(self.now, self._heard) if now is None else now
        if last and (chunk.final or self.now - last.end >= PAUSE) and self._due(AFTER_SENTENCE):
            cue = self._count - 1, last
        if cue and (cue[1] is last or self.now - cue[1].end < STALE):
            self._nod(*cue, plan)

    @property
    def _heard(self) -> float:
        return self._last.end if self._last else 0.0

    def _hear(self, word: TimedWord) -> Word:
        end = word.end
        if end is None:
            end = word.start + self._lexicon.look_up(word.text).milliseconds / 1000
        if self._nodded_at is None:
            self._nodded_at = word.start - AFTER_SENTENCE
        self._count += 1
        self._last = Word(word.text, word.start, end)
        return self._last

    def _patience(self, text: str) -> float:
        lexeme = self._lexicon.look_up(text)
        if lexeme.mark in (".", "?", "!") and (lexeme.closes == "yes" or lexeme.norm == "no"):
            return AFTER_SENTENCE
        return AFTER_COMMA if lexeme.mark else AFTER_ANY_WORD

    def _due(self, patience: float) -> bool:
        if not self._last or self._nodded_at is None or self._answered == self._count - 1:
            return False
        # Below the default rate, even a sentence's end must wait out the usual gap between nods.
        wait = patience + AFTER_COMMA * max(1 - self._rate, 0)
        return (self._last.end - self._nodded_at) * self._rate >= wait

    def _nod(self, index: int, word: Word, plan: Plan) -> None:
        self._nodded_at, self._answered = word.end, index
        self._shaper.free_from = max(self._shaper.free_from, self.now)
        strength = GREATEST_STRENGTH * variation(word.text, index)
        gesture = self._shaper.gesture(
            "listen", index, word.end + DELAY, strength=strength, confidence=0.5
        )
        plan.gestures.append(gesture)
