"""Admits one utterance's chunks: checks their size, and cuts them into steps of bounded work."""

from collections.abc import Iterator, Sequence
from copy import copy

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.reader import PhraseReader
from agent_nod.text.tokens import Passage
from agent_nod_bridge import InputError, TimedWord, TimingReader
from agent_nod_bridge.timings import Timeline
from agent_nod_bridge.utterance import MAX_CHARACTERS, Utterance

STEP_CHARACTERS = 256
STEP_WORDS = 32
HELD_WORDS = 2  # that a TimingReader may hold back, in case they grow or overlap the next


class Intake:
    def __init__(self, lexicon: Lexicon, first: Utterance, *, timed: bool) -> None:
        timed = timed or first.words is not None or first.alignment is not None
        self._reader = PhraseReader(lexicon, timed=timed)
        self._timings: TimingReader | None = None
        self._timeline = Timeline()
        self._written = self._spoken = self._word_count = 0

    @property
    def size(self) -> int:
        """About how much it may be holding, in characters."""
        return self._written + self._spoken + 8 * self._word_count

    def read(self, chunk: Utterance) -> Iterator[Passage | None]:
        """Yield the passages that `chunk` settles, and None where other work may cut in.

        A chunk that is refused is refused before any of it is read.
        """
        text, words = chunk.text, list(chunk.words or ())
        if text:
            check_length("text", self._written + len(text))
        if words or chunk.alignment is not None:
            if not self._reader.timed:
                raise InputError("`words` came after untimed text; set `timed` on the first chunk")
            if words and chunk.alignment is not None:
                raise InputError("give `words` or `alignment`, not both")
        if chunk.alignment is not None:
            self._timings = self._timings or TimingReader()
            for found in self._timings.steps(chunk.alignment):
                words += found
                yield None
        if words:
            yield from self._place(words)

        if text is not None:
            self._written += len(text)
            yield from self._reader.add_text(text[:STEP_CHARACTERS])
            for start in range(STEP_CHARACTERS, len(text), STEP_CHARACTERS):
                yield None
                yield from self._reader.add_text(text[start : start + STEP_CHARACTERS])
        yield from self._add_words(words)
        if chunk.final or chunk.flush:
            yield from self._reader.end_text()
            # A flush often follows the text while its timing is still on the way, perhaps mid-word.
            if self._reader.timed and (chunk.final or self._reader.words_awaited <= HELD_WORDS):
                last = self._timings.feed(None, final=True) if self._timings else []
                yield from self._place(last)
                yield from self._add_words(last)
                yield from self._reader.end_timing(final=chunk.final)

    def _add_words(self, words: list[TimedWord]) -> Iterator[Passage | None]:
        for start in range(0, len(words), STEP_WORDS):
            yield from self._reader.add_words(words[start : start + STEP_WORDS])
            yield None

    def _place(self, words: list[TimedWord]) -> Iterator[None]:
        """Put `words` on the utterance's timeline, in place."""
        spoken = check_length("words", self._spoken + characters_in(words))
        timeline = copy(self._timeline)
        for index, word in enumerate(words):
            words[index] = TimedWord(word.text, *timeline.place(word.text, word.start, word.end))
            if index % 256 == 255:
                yield None
        self._timeline, self._spoken = timeline, spoken
        self._word_count += len(words)


def characters_in(words: Sequence[TimedWord]) -> int:
    if len(words) > MAX_CHARACTERS:
        return len(words)
    return sum([len(word.text) or 1 for word in words])


def check_length(field: str, characters: int) -> int:
    if characters > MAX_CHARACTERS:
        raise InputError(f"`{field}` is over {MAX_CHARACTERS:,} characters", "too_large")
    return characters
