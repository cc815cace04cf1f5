"""Speech engines' timing messages to whole words on one timeline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent_nod_bridge.engines import NOTHING, Piece, read_pieces
from agent_nod_bridge.errors import InputError
from agent_nod_bridge.utterance import MAX_CHARACTERS, MAX_SECONDS, TimedWord

UNTIMED_SECONDS = 0.3  # allowed for a word that the engine gave no time or no end
LETTER_SECONDS = 0.06  # more for each letter, before a gap counts as a pause
JITTER_SECONDS = 0.5  # a word may start this much before the previous one and be merely sloppy

_CLAUSE_END = re.compile(r"[^\W\d][.!?,]$")
_LEANS_BACK = re.compile(r"[.,!?;:…%)\]}”’–—-]+|(?:['’](?:s|m|d|re|ve|ll)|n['’]t)\W*", re.I)
_LEANS_FORWARD = re.compile(r"[$£€#(\[{“‘]")


class Timeline:
    """Keeps times running forward when an engine starts again from 0 at each sentence."""

    def __init__(self) -> None:
        self._offset = self._start = self._end = 0.0
        self._after_sentence = False

    def place(self, text: str, start: float, end: float | None) -> tuple[float, float | None]:
        back = self._start - self._offset - start
        overlap = self._end - self._offset - start
        near_zero = start <= (self._start - self._offset) / 2 + 0.05
        if near_zero and (back > 0.2 or (self._after_sentence and back > -0.05 and overlap > 0.1)):
            self._offset = self._end
        elif back > JITTER_SECONDS:
            raise InputError(f"`words`: a `start` goes back {back:.2f} s; give them in order")
        self._start = max(start + self._offset, self._start)
        end = None if end is None else max(end + self._offset, self._start)
        self._end = self._start + UNTIMED_SECONDS if end is None else end
        self._after_sentence = text.endswith((".", "!", "?"))
        if self._start > MAX_SECONDS:
            raise InputError(f"`words`: a `start` is past {MAX_SECONDS:,} s", "too_large")
        return self._start, end


@dataclass
class _Draft:
    parts: list[str]
    start: float | None = None
    end: float | None = None


class TimingReader:
    """Reads one utterance's timing messages as they come. However they are cut, the words are
    the same: split pieces joined, untimed words given the gap they fall in, overlaps trimmed."""

    def __init__(self) -> None:
        self._timeline = Timeline()
        self._draft: _Draft | None = None  # the word that may still grow
        self._held: TimedWord | None = None  # the last timed word, which the next may trim
        self._untimed: list[str] = []  # the words after it
        self._offset: float | None = None
        self._chunk_start = self._chunk_end = self._spoken_until = 0.0
        self._characters = 0

    def feed(self, message: Any, *, final: bool = False) -> list[TimedWord]:
        """Return the words that are now certain; with `final`, all that are left."""
        return [word for words in self.steps(message, final=final) for word in words]

    def steps(self, message: Any, *, final: bool = False) -> Iterator[list[TimedWord]]:
        """`feed`, a piece at a time, so that a server can do other work in between."""
        pieces, characters = [], self._characters
        for piece in read_pieces(message):  # all of it first, so that a bad message changes nothing
            characters += len(piece.text) or 1
            if characters > 4 * MAX_CHARACTERS:  # with room for blanks and wrappers
                raise InputError(f"`alignment` is over {MAX_CHARACTERS:,} characters", "too_large")
            if piece is not NOTHING:
                pieces.append(piece)
            yield []
        self._characters = characters
        for piece in pieces:
            yield list(self._add(piece))
        if final:
            yield [*self._close_word(), *self._release(None)]

    def _add(self, piece: Piece) -> Iterator[TimedWord]:
        start, end = self._rebase(piece)
        text, draft = piece.text.strip(), self._draft
        joins = piece.continues or _LEANS_BACK.fullmatch(text)
        if not (text and draft and (joins or _LEANS_FORWARD.fullmatch(draft.parts[-1]))):
            yield from self._close_word()
        if not text:
            return
        draft = self._draft = self._draft or _Draft([])
        draft.parts.append(text)
        if any(map(str.isalnum, text)) or _LEANS_FORWARD.fullmatch(text):  # a comma is a pause
            draft.start = start if draft.start is None else draft.start
            draft.end = draft.end if end is None else end
        if not piece.continues and _CLAUSE_END.search("".join(draft.parts[-2:])):
            yield from self._close_word()

    def _rebase(self, piece: Piece) -> tuple[float | None, float | None]:
        if piece.start is None:
            return None, None
        if self._offset is None:
            self._offset = -piece.start if piece.wall_clock else 0.0
        elif piece.chunk_start and piece.start <= self._chunk_start < self._chunk_end:
            self._offset += self._chunk_end
        self._chunk_start, self._chunk_end = piece.start, piece.end or piece.start
        end = None if piece.end is None else piece.end + self._offset
        return max(piece.start + self._offset, 0.0), end

    def _close_word(self) -> Iterator[TimedWord]:
        draft, self._draft = self._draft, None
        text = "".join(draft.parts) if draft else ""
        if not draft or not any(map(str.isalnum, text)):
            return
        if draft.start is None:
            self._untimed.append(text)
            return
        start, end = self._timeline.place(text, draft.start, draft.end)
        start = max(start, self._spoken_until)
        yield from self._release(start)
        self._held = TimedWord(text, start, None if end is None else max(start, end))
        if _CLAUSE_END.search(text):  # the planner may be waiting for this one
            yield from self._release(None)

    def _release(self, next_start: float | None) -> Iterator[TimedWord]:
        """Let go of the held words, fitting them in before `next_start` if that is known."""
        held, untimed, self._held, self._untimed = self._held, self._untimed, None, []
        start = self._spoken_until
        if held:
            end = held.end
            if next_start is not None:
                share = (next_start - held.start) / (len(untimed) + 1)
                if end is None or (untimed and end >= next_start):
                    end = held.start + min(share, UNTIMED_SECONDS + LETTER_SECONDS * len(held.text))
                end = min(end, next_start)
            yield _word(held.text, held.start, end)
            start = held.start + (UNTIMED_SECONDS if untimed else 0) if end is None else end
        for index, text in enumerate(untimed):
            left = len(untimed) - index
            length = UNTIMED_SECONDS if next_start is None else (next_start - start) / left
            yield _word(text, start, start := start + max(length, 0.0))
        self._spoken_until = start


def read_timings(message: Any) -> list[TimedWord]:
    """Read a whole utterance's timing from any engine: a message, a list of them, or JSON."""
    return TimingReader().feed(message, final=True)


def _word(text: str, start: float, end: float | None) -> TimedWord:
    return TimedWord(text, round(start, 6), None if end is None else round(end, 6))
