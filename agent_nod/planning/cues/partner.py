"""The cues in what the agent's partner says: the ends of their sentences, clauses and words."""

from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Cue, variation
from agent_nod.planning.cues.recogniser_clock import RecogniserClock
from agent_nod.text.lexicon import Lexicon
from agent_nod_bridge import TimedWord, Word


class PartnerCues:
    """Follows one turn of the partner's. `now` is how far it has got."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._clock = lexicon, RecogniserClock()
        self._cues: list[Cue] = []  # of the words since the last `take`
        self._last: Cue | None = None  # the last word's, until a pause has followed it
        self._count, self._heard_until = 0, 0.0
        self._given: float | None = None
        self.now = 0.0

    def set_now(self, now: float | None) -> None:
        self._given = None if now is None else self._clock.now(now, self.now)

    def hear(self, word: TimedWord) -> Word:
        word = self._clock.word(word, max(self.now, self._heard_until), self._given)
        lexeme = self._lexicon.look_up(word.text)
        end = word.start + lexeme.milliseconds / 1000 if word.end is None else word.end
        closes = lexeme.mark in (".", "?", "!") and (lexeme.closes == "yes" or lexeme.norm == "no")
        priority = c.SENTENCE_END_PRIORITY if closes else c.COMMA_PRIORITY * bool(lexeme.mark)
        strength = c.LISTENING_STRENGTH * variation(word.text, self._count)
        self._last = Cue(end + c.LISTENING_DELAY, "listen", priority, self._count, strength)
        self._cues.append(self._last)
        self._count, self._heard_until = self._count + 1, end
        return Word(word.text, word.start, end)

    def take(self, *, final: bool) -> list[Cue]:
        """Return the cues that are still fresh, the most deserving first."""
        self.now = max(self.now, self._heard_until) if self._given is None else self._given
        oldest = self.now - c.STALE_CUE + c.LISTENING_DELAY
        cues = [cue for cue in self._cues if cue.time > oldest or cue is self._last]
        if self._last and (final or self.now - self._heard_until >= c.PARTNER_PAUSE):
            self._last.priority = c.SENTENCE_END_PRIORITY
            cues.append(self._last)
            self._last = None
        self._cues = []
        return sorted(cues, key=lambda cue: (cue.priority, cue.time), reverse=True)
