"""Keeps a partner's turn on one timeline when their recogniser starts again from 0."""

from agent_nod_bridge import TimedWord

JITTER = 0.5  # seconds by which a time may go back and be merely sloppy


class RecogniserClock:
    """`now` and the words' times may restart together or apart, since words lag the audio."""

    def __init__(self) -> None:
        self._now_offset = self._word_offset = self._last_start = 0.0

    def now(self, given: float, latest: float) -> float:
        """`latest` is the time that the turn had reached."""
        if _restarts(given, latest - self._now_offset):
            self._now_offset = latest
        return max(given + self._now_offset, latest)

    def word(self, word: TimedWord, latest: float, now: float | None) -> TimedWord:
        said = word.end or word.start
        if now is not None and self._word_offset < self._now_offset <= now + JITTER - said:
            self._word_offset = self._now_offset  # it fits in the time since `now` restarted
        elif _restarts(word.start, self._last_start):
            self._word_offset = latest if now is None else min(latest, now - said)
        self._last_start = word.start
        end = None if word.end is None else word.end + self._word_offset
        return TimedWord(word.text, word.start + self._word_offset, end)


def _restarts(time: float, last: float) -> bool:
    return time < last - JITTER
