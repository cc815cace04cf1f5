"""The cues in what the agent's partner says. A nod here means "go on", and must mean no more.

So it waits for the end of a sentence, and never follows a question or distress.
"""

from collections import deque

from msgspec.structs import replace

from agent_nod.languages.language import Remark
from agent_nod.languages.lexeme import Lexeme
from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Cue, variation
from agent_nod.planning.cues.recogniser_clock import RecogniserClock
from agent_nod.text.lexicon import Lexicon
from agent_nod_bridge import TimedWord, Word
from agent_nod_bridge.timings.words import split_words

MOST_PIECES = 100  # of one "word"; only the last are read, which bounds the work of a step


class PartnerCues:
    """Follows one turn of the partner's. `now` is how far it has got."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._clock = lexicon, RecogniserClock()
        self._cues: list[Cue] = []  # of the words since the last `take`
        self._last: Cue | None = None  # the last word's, until a pause has followed it
        self._count, self._heard_until = 0, 0.0
        self._given: float | None = None
        self._sentence: deque[Lexeme] = deque(maxlen=2 * c.RUN_ON)  # the unfinished one
        self._length = 0  # of that sentence
        self._remark: Remark = "statement"  # what the latest words seem to be
        self._punctuated = self._distressed = False
        self._asked_until = 0  # the count of words at which the last question is left behind
        self.now = 0.0

    @property
    def question(self) -> bool:
        """Whether a nod now could be read as an answer."""
        return self._remark == "question" or self._count < self._asked_until

    @property
    def distress(self) -> bool:
        """Whether this turn has told of grief, danger, self-harm, a threat or self-abuse."""
        return self._remark == "distress" or self._distressed

    def set_now(self, now: float | None) -> None:
        self._given = None if now is None else self._clock.now(now, self.now)

    def hear(self, word: TimedWord) -> Word:
        word = self._clock.word(word, max(self.now, self._heard_until), self._given)
        lexeme = self._lexicon.look_up(word.text)
        end = word.start + lexeme.milliseconds / 1000 if word.end is None else word.end
        strength = c.LISTENING_STRENGTH * variation(word.text, self._count)
        self._last = Cue(
            end + c.LISTENING_DELAY, "listen", c.SENTENCE_END_PRIORITY, self._count, strength
        )
        self._count, self._heard_until = self._count + 1, end
        # A recogniser may give a whole phrase as one word.
        for piece in [each for spaced in word.text.split() for each in split_words(spaced)][
            -MOST_PIECES:
        ]:
            self._read(self._lexicon.look_up(piece), self._last)
        return Word(word.text, word.start, end)

    def take(self, *, final: bool, speaking: bool) -> list[Cue]:
        """Return the cues that are still fresh, the most deserving first.

        While their audio shows them `speaking`, a lack of words is only the recogniser's lag.
        """
        self.now = max(self.now, self._heard_until) if self._given is None else self._given
        oldest = self.now - c.STALE_CUE + c.LISTENING_DELAY
        cues, self._cues = [cue for cue in self._cues if cue.time > oldest], []
        last, sentence = self._last, self._sentence
        paused = not speaking and self.now - self._heard_until >= c.PARTNER_PAUSE
        if last and (final or paused):
            self._last = None
            if sentence:
                self._judge()
            # Where a recogniser punctuates, a pause is only an end if it says so.
            goes_on = sentence and (self._punctuated or len(sentence) < c.FEWEST_HEARD)
            if self._remark == "statement" and (final or not goes_on):
                cues = [last]
        elif last and len(sentence) >= c.FEWEST_HEARD:
            self._remark = self._lexicon.language.read_remark(list(sentence))
        elif last and not sentence:
            cues = [last]  # however late the recogniser is
        if self.question or self.distress:
            return []
        return sorted(cues, key=lambda cue: (cue.priority, cue.time), reverse=True)

    def _read(self, lexeme: Lexeme, cue: Cue) -> None:
        sentence = self._sentence
        if lexeme.norm:
            sentence.append(lexeme)
            self._length += 1
        elif sentence and lexeme.mark:  # punctuation that was timed
            sentence[-1] = replace(sentence[-1], mark=lexeme.mark)
        else:
            return
        self._punctuated |= bool(lexeme.mark)
        if lexeme.mark in (".", "?", "!") and (lexeme.closes == "yes" or lexeme.norm == "no"):
            self._judge()
            self._cues.append(cue)
            sentence.clear()
            self._length = 0
        elif self._length >= c.RUN_ON:
            if self._length % c.RUN_ON == 0:
                self._judge()  # before its first words are forgotten
            # At once, so that it is over before whatever comes next has been said.
            if lexeme.mark or not self._punctuated:
                priority = c.COMMA_PRIORITY * bool(lexeme.mark)
                self._cues.append(replace(cue, time=self._heard_until, priority=priority))

    def _judge(self) -> None:
        self._remark = self._lexicon.language.read_remark(list(self._sentence))
        self._distressed |= self._remark == "distress"
        if self._remark == "question":
            self._asked_until = self._count + c.QUESTION_LINGERS
