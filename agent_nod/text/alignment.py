"""Finds each of a speech engine's timed words in the written text."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agent_nod.languages.syllables import UNSPACED
from agent_nod.text.tokens import Phrase, TimedSpan, Token, span_of, stroke_of

# After a mismatch ("$5" said as "five dollars"), how many (written, timed) words to skip to be
# in step again, nearest first. Engines expand far more than they drop.
_SKIPS = sorted(((w, t) for w in range(7) for t in range(15)), key=lambda s: (sum(s), s[0]))


class Written(NamedTuple):
    phrase: Phrase
    place: int
    letters: str


class Aligner:
    """Pairs two streams of words. The pairing does not depend on which of them is ahead."""

    def __init__(self) -> None:
        self.written: deque[Written] = deque()
        self.timed: deque[Token] = deque()
        self._last: Written | None = None

    def write(self, phrase: Phrase) -> None:
        self.written += (Written(phrase, i, x.letters) for i, x in enumerate(phrase.lexemes))

    def pair(self, *, closed: bool) -> Iterator[TimedSpan]:
        """Yield each timed word that can be placed, as a passage of its own.

        Unless `closed`, stop where a word that is still to come could change the result. Timed
        words that outlast the text stay in `timed`.
        """
        while self.timed:
            if not (self.written or closed) and self.timed[0].lexeme.norm:
                return  # even a sign such as "&" may yet be written
            if self._last and not self.timed[0].lexeme.letters and not self._same(0, 0):
                yield self._speak(self._last, last_of_phrase=True)  # punctuation that was timed
                continue
            letters = self.timed[0].lexeme.letters
            if not (letters.isascii() or self._same(0, 0)) and UNSPACED.search(letters):
                ahead = self._letters_ahead(len(letters))
                if ahead.startswith(letters):
                    yield self._speak(self._take_letters(len(letters)), last_of_phrase=True)
                    continue
                if not closed and letters.startswith(ahead):
                    return
            skip = self._find_step(closed) if self.written else None
            if skip is None:
                return
            if skip != (0, 0):
                yield from self._rewritten(*skip)
                continue
            here = self.written[0]
            last_of_phrase = here.place == len(here.phrase.tokens) - 1
            if self.timed[0].end is None and len(self.timed) < 2 and not (closed or last_of_phrase):
                return  # the next word's start will tell where this one ends
            self.timed[0].lexeme = here.phrase.lexemes[here.place]
            yield self._speak(self.written.popleft(), last_of_phrase=last_of_phrase)

    def _same(self, written: int, timed: int) -> bool:
        if written >= len(self.written) or timed >= len(self.timed):
            return False
        return self.written[written].letters == self.timed[timed].lexeme.letters

    def _letters_ahead(self, count: int) -> str:
        """Where there are no spaces, each engine cuts words its own way, so only letters pair."""
        return "".join([word.letters for word in islice(self.written, count)])

    def _take_letters(self, count: int) -> Written:
        """Return the last word that they reach in their first phrase."""
        reached = self.written[0]
        while count > 0:
            word = self.written.popleft()
            reached = word if word.phrase is reached.phrase else reached
            count -= len(word.letters)
        if count:
            self.written.appendleft(word._replace(letters=word.letters[count:]))
        return reached

    def _find_step(self, closed: bool) -> tuple[int, int] | None:
        for written, timed in _SKIPS:
            if self._same(written, timed):
                return written, timed
            if not closed and (written >= len(self.written) or timed >= len(self.timed)):
                return None
        if len(self.written) == 1:
            return 1, min(len(self.timed), _SKIPS[-1][1])
        return 1, 1

    def _rewritten(self, written_count: int, timed_count: int) -> Iterator[TimedSpan]:
        """Spread timed words over the written ones that they replace, or the one that follows."""
        replaced = [self.written.popleft() for _ in range(written_count)] or [self.written[0]]
        for number in range(timed_count):
            yield self._speak(
                replaced[number * len(replaced) // timed_count], early=not written_count
            )

    def _speak(
        self, at: Written, *, last_of_phrase: bool = False, early: bool = False
    ) -> TimedSpan:
        token, self._last = self.timed.popleft(), at
        start, end = span_of(token, self.timed[0] if self.timed and not last_of_phrase else None)
        stroke = stroke_of(token.lexeme, start, end)
        return TimedSpan(at.phrase, [at.place - early], [token], [start], [stroke], [end])
