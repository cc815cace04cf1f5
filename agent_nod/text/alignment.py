"""Gives a speech engine's timed words the punctuation, case and markup of the written text."""

from collections import deque
from collections.abc import Iterator

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.tokens import Token

# After a mismatch ("$5" said as "five dollars"), how many (written, timed) words to skip to be
# in step again, nearest first. Engines expand far more than they drop.
_SKIPS = sorted(((w, t) for w in range(7) for t in range(15)), key=lambda s: (sum(s), s[0]))


class Aligner:
    """Pairs two streams of words. The pairing does not depend on which of them is ahead."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.written: deque[Token] = deque()
        self.timed: deque[Token] = deque()

    def pair(self, *, closed: bool) -> Iterator[Token | None]:
        """Yield the timed words that can be settled, and None for a sentence end with no word.

        Unless `closed`, stop where a word that is still to come could change the pairing.
        """
        while self.timed:
            if not self.timed[0].lexeme.letters and not self._same(0, 0):
                yield self.timed.popleft()  # punctuation that the engine timed
            elif (skip := self._find_step(closed)) is None:
                return
            elif skip == (0, 0):
                written, timed = self.written.popleft(), self.timed.popleft()
                written.text, written.start, written.end = timed.text, timed.start, timed.end
                yield written
            else:
                yield from self._rewritten(*skip)

    def _same(self, written: int, timed: int) -> bool:
        if written >= len(self.written) or timed >= len(self.timed):
            return False
        letters = self.written[written].lexeme.letters
        return bool(letters) and letters == self.timed[timed].lexeme.letters

    def _find_step(self, closed: bool) -> tuple[int, int] | None:
        if closed and not self.written:
            return 0, 1
        for written, timed in _SKIPS:
            if self._same(written, timed):
                return written, timed
            if not closed and (written >= len(self.written) or timed >= len(self.timed)):
                return None
        if closed and len(self.written) == 1:
            return 1, len(self.timed)
        return 1, 1

    def _rewritten(self, written_count: int, timed_count: int) -> Iterator[Token | None]:
        written = [self.written.popleft() for _ in range(written_count)]
        timed = [self.timed.popleft() for _ in range(timed_count)]
        ends = any(token.ends for token in written)
        if not timed:
            yield from [None] * ends
            return
        for token in timed:
            token.emphasised = any(source.emphasised for source in written)
            token.ends = token.lexeme.closes == "yes"
        last = timed[-1]
        last.ends |= ends
        if written and not last.lexeme.mark:
            last.lexeme = self._lexicon.look_up(
                last.text + written[-1].lexeme.mark.replace("-", "—")
            )
        yield from timed
