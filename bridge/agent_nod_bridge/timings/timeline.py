"""One clock for words whose own clock may jitter or start again."""

from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.utterance import MAX_SECONDS

UNTIMED_SECONDS = 0.3  # allowed for a word that the engine gave no time or no end
JITTER_SECONDS = 0.5  # a word may start this much before the previous one and be merely sloppy
# Recognisers stretch a word over a silence, but not past their 30 s window; and hardly any word
# is as short as 30 ms. So a longer one was timed in milliseconds.
LONGEST_WORD_SECONDS = 30.0
SLOWEST_LETTER_SECONDS = 0.3  # more for each letter, since a "word" may be a whole sentence


class Timeline:
    """Keeps times running forward when an engine starts again from 0 at each sentence."""

    def __init__(self) -> None:
        self._offset = self._start = self._end = 0.0
        self._first: float | None = None  # the engine's first start since its clock began
        self._after_sentence = False
        self._in_seconds = False  # some word has gone by at the pace of speech
        self._long_gaps = 0

    def place(self, text: str, start: float, end: float | None) -> tuple[float, float | None]:
        """Return a word's span on this clock. A word that is refused changes nothing."""
        offset, first = self._offset, self._first
        back = self._start - offset - start
        if first is None:
            first = start
        elif back > -0.05 and self._restarts(start, back, first):
            offset, first = self._end, start
        elif back > JITTER_SECONDS:
            raise InputError(f"`words`: a `start` goes back {back:.2f} s; give them in order")
        if start + offset > MAX_SECONDS:
            raise InputError(f"`words`: a `start` is past {MAX_SECONDS:,} s", "too_large")
        if end is not None and end > start:
            if end - start < LONGEST_WORD_SECONDS:
                self._in_seconds = True
            else:
                self._check_length(text, start, end)
        elif not self._in_seconds and self._first is not None:
            self._check_gap(text, -back)
        self._offset, self._first = offset, first
        self._start = max(start + offset, self._start)
        end = None if end is None else max(end + offset, self._start)
        self._end = self._start + UNTIMED_SECONDS if end is None else end
        self._after_sentence = text.endswith((".", "!", "?"))
        return self._start, end

    def _restarts(self, start: float, back: float, first: float) -> bool:
        """A small step back is jitter, unless it goes all the way to where the clock began."""
        near_zero = start <= (start + back) / 2 + 0.05
        if back > JITTER_SECONDS:
            return near_zero
        if self._after_sentence:
            overlap = self._end - self._offset - start
            return overlap > 0.1 and start <= min(first + 0.3, JITTER_SECONDS)
        return near_zero and back > 0.2 and start <= max(first + 0.05, 0.15)

    def _check_length(self, text: str, start: float, end: float) -> None:
        too_long = end - start > LONGEST_WORD_SECONDS + SLOWEST_LETTER_SECONDS * len(text)
        if too_long and (not self._in_seconds or start % 1 == end % 1 == 0):
            raise _milliseconds(f"{text[:40]!r} lasts {end - start:,.0f} s")

    def _check_gap(self, text: str, gap: float) -> None:
        """With no ends, only the gaps show the unit. One long pause after a sentence is fine."""
        if gap > LONGEST_WORD_SECONDS:
            if self._long_gaps or not self._after_sentence:
                raise _milliseconds(f"{text[:40]!r} starts {gap:,.0f} s after the word before")
            self._long_gaps += 1
        elif gap > 0:
            self._in_seconds = True


def _milliseconds(evidence: str) -> InputError:
    return InputError(
        f"`words`: {evidence}, so the times look like milliseconds; "
        "give seconds, or an `alignment` with the `engine` 'milliseconds'"
    )
