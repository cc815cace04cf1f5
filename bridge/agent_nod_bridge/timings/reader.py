"""Joins timed fragments into whole words, however the messages were cut."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.utterance import MAX_CHARACTERS, TimedWord
from agent_nod_bridge.timings.formats import parse_engine
from agent_nod_bridge.timings.fragments import PROGRESS, SPACE, Fragment, TagFilter, spread
from agent_nod_bridge.timings.messages import read_fragments
from agent_nod_bridge.timings.timeline import UNTIMED_SECONDS, Timeline
from agent_nod_bridge.timings.words import join_surrogates, split_words

LETTER_SECONDS = 0.06  # more than UNTIMED_SECONDS for each letter, before a gap counts as a pause

_CLAUSE_END = re.compile(r"[^\W\d][.!?,]$")
_LEANS_BACK = re.compile(r"[.,!?;:…%)\]}”’–—-]+|(?:['’](?:s|m|d|re|ve|ll)|n['’]t)\W*", re.I)
_LEANS_FORWARD = re.compile(r"[$£€#(\[{“‘]")


class TimingReader:
    """Reads one utterance's timing messages as they come. However they are cut, the words are
    the same: split pieces joined, untimed words given the gap they fall in, overlaps trimmed.

    The engine is recognised by its fields unless `engine` names it. A message that is refused
    changes nothing.
    """

    def __init__(self, engine: str | None = None) -> None:
        self._engine = None if engine is None else parse_engine(engine)
        self._timeline, self._tags = Timeline(), TagFilter()
        self._parts: list[Fragment] = []  # of the word that may still grow
        self._held: TimedWord | None = None  # the last timed word, which the next may trim
        self._untimed: list[str] = []  # the words after it
        self._sentences: list[Fragment] = []  # in case no word is timed
        self._offset: float | None = None
        self._last_start = self._last_end = self._spoken_until = 0.0
        self._characters = 0
        self._has_speech = self._has_words = self._has_times = False

    def feed(self, message: Any, *, final: bool = False) -> list[TimedWord]:
        """Return the words that are now certain; with `final`, all that are left."""
        return [word for words in self.steps(message, final=final) for word in words]

    def steps(
        self, message: Any, *, flush: bool = False, final: bool = False
    ) -> Iterator[list[TimedWord]]:
        """`feed`, a piece at a time, so that a server can do other work in between.

        The words come in the last step. `flush` lets go of all that have times; `final` also
        refuses speech that turns out to have none.
        """
        words: list[TimedWord] = []
        with self.transaction():
            for fragment in self._fragments(message, flush or final):
                if fragment is not PROGRESS:
                    self._add(fragment, words)
                yield []
            if flush or final:
                words += self._close_word()
                if self._has_times:
                    words += self._release(None)
                elif final and (self._untimed or self._has_speech):
                    raise InputError("`alignment` has no word times; ask the engine for them")
        yield words

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """Forget whatever was read inside the block, if it raises or is not to `keep`."""
        states = [(vars(part), vars(part).copy()) for part in (self, self._timeline, self._tags)]
        # These are only appended to or replaced, so their lengths will do for a copy.
        growing: list[list[Any]] = [self._parts, self._untimed, self._sentences, self._tags.held]
        lists = [(items, len(items)) for items in growing]
        undo = True
        try:
            yield
            undo = not keep
        finally:
            if undo:
                for state, saved in states:
                    state.update(saved)
                for items, length in lists:
                    del items[length:]

    def _fragments(self, message: Any, last: bool) -> Iterator[Fragment]:
        """Fragments of one word at most, on one clock, with no tags."""
        for fragment in read_fragments(message, self._engine):
            self._characters += len(fragment.text) or 1
            if self._characters > 4 * MAX_CHARACTERS:  # with room for blanks and wrappers
                raise InputError(f"`alignment` is over {MAX_CHARACTERS:,} characters", "too_large")
            if fragment.spare:
                self._has_speech = True
                if fragment.end is not None and not self._has_words:
                    self._sentences.append(fragment)
            if fragment.spare or fragment is PROGRESS:
                yield PROGRESS
                continue
            self._has_words = True
            if self._restarts(fragment):
                self._offset = (self._offset or 0.0) + self._last_end
                if fragment.restart == "token":
                    yield SPACE
            for word in spread(self._rebase(fragment)):
                yield from self._tags.feed(word) or [PROGRESS]
        if last:
            yield from self._tags.release()
            sentences, self._sentences = [] if self._has_words else self._sentences, []
            for sentence in sentences:
                yield from spread(sentence)

    def _restarts(self, fragment: Fragment) -> bool:
        if fragment.restart == "never" or fragment.start is None:
            return False
        if fragment.restart == "token":  # these never overlap
            return fragment.start < self._last_end - 0.1
        return fragment.start <= self._last_start < self._last_end

    def _rebase(self, fragment: Fragment) -> Fragment:
        start, end = fragment.start, fragment.end
        if start is None:
            return fragment
        if self._offset is None:
            self._offset = -start if fragment.wall_clock else 0.0
        self._last_start, self._last_end = start, end or start
        if not self._offset:
            return fragment
        end = None if end is None else end + self._offset
        return replace(fragment, start=max(start + self._offset, 0.0), end=end)

    def _add(self, fragment: Fragment, words: list[TimedWord]) -> None:
        text, parts = fragment.text.strip(), self._parts
        if parts and not text and parts[-1].end is None:  # a tag, before which the word was over
            self._parts = [*parts[:-1], replace(parts[-1], end=fragment.start)]
        joins = fragment.continues or _LEANS_BACK.fullmatch(text)
        if parts and text.isalnum() and parts[-1].text.endswith(tuple("。！？，、；")):
            joins = None  # no blank will come to end the clause
        if parts and not (text and (joins or _LEANS_FORWARD.fullmatch(parts[-1].text))):
            words += self._close_word()
        if not text:
            return
        self._parts.append(fragment)
        if not fragment.continues and _CLAUSE_END.search(_text_of(self._parts[-2:])):
            words += self._close_word()

    def _close_word(self) -> Iterator[TimedWord]:
        parts, self._parts = self._parts, []
        words = split_words(_text_of(parts))
        if len(words) == 1:
            yield from self._place(words[0], parts)
            return
        cuts, first = set(accumulate(map(len, words))), 0
        for index, length in enumerate(accumulate(len(part.text) for part in parts), 1):
            if length in cuts:
                yield from self._place(_text_of(parts[first:index]), parts[first:index])
                first = index

    def _place(self, text: str, parts: list[Fragment]) -> Iterator[TimedWord]:
        text = join_surrogates(text)
        if not any(map(str.isalnum, text)):
            return
        timed = [part for part in parts if part.start is not None and _is_spoken(part.text)]
        if not timed or timed[0].start is None:
            self._untimed.append(text)
            return
        self._has_times = True
        start, end = self._timeline.place(text, timed[0].start, timed[-1].end)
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


def read_timings(message: Any, engine: str | None = None) -> list[TimedWord]:
    """Read a whole utterance's timing: a message, a list of them, JSON, SRT or WebVTT."""
    return TimingReader(engine).feed(message, final=True)


def _text_of(parts: list[Fragment]) -> str:
    return "".join([part.text for part in parts])


def _is_spoken(text: str) -> bool:
    """The time of a comma is a pause, and no part of its word."""
    return text.isalnum() or any(map(str.isalnum, text)) or bool(_LEANS_FORWARD.fullmatch(text))


def _word(text: str, start: float, end: float | None) -> TimedWord:
    return TimedWord(text, round(start, 6), None if end is None else round(end, 6))
