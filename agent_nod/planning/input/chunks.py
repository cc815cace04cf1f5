"""Admits one utterance's chunks: checks their size, and cuts them into steps of bounded work."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import nullcontext
from copy import copy

from msgspec.structs import replace

from agent_nod.planning.cues.voice import HeardWord, Syllable
from agent_nod.planning.input.voice import VoiceInput
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.reader import PhraseReader
from agent_nod.text.tokens import TimedSpan
from agent_nod_bridge import InputError, TimedWord, TimingReader
from agent_nod_bridge.protocol.utterance import MAX_CHARACTERS, Options, Utterance
from agent_nod_bridge.timings import Timeline
from agent_nod_bridge.timings.words import join_surrogates

STEP_CHARACTERS = 256
STEP_WORDS = 32
BYTES_A_CHARACTER = 100  # about the memory that one takes, once it is read
HELD_WORDS = 2  # that a TimingReader may hold back, in case they grow or overlap the next


class ChunkReader:
    def __init__(self, lexicon: Lexicon, options: Options) -> None:
        self._lexicon, self._timed, self._options = lexicon, options.timed, options
        self._reader: PhraseReader | None = None  # until a chunk is admitted
        self._timings = None if options.engine is None else TimingReader(options.engine)
        self._timeline = Timeline()
        self._voice: VoiceInput | None = None
        self._timed_until = 0.0  # the end of the last word that has its times
        self._heard_until = 0.0  # and of the last that had them from the audio
        self._has_text = False
        self._has_times = options.engine is not None  # from an engine
        self._half = ""  # of a surrogate pair, which the next chunk may complete
        self._written = self._spoken = self._word_count = 0

    @property
    def size(self) -> int:
        """About how much it may be holding, in characters."""
        audio = len(self._voice.kept) // BYTES_A_CHARACTER if self._voice else 0
        return self._written + self._spoken + 8 * self._word_count + audio

    def read(self, chunk: Utterance) -> Iterator[TimedSpan | Syllable | None]:
        """Yield what `chunk` settles, and None where other work may cut in.

        A chunk that is refused changes nothing.
        """
        for said in self._read(chunk):
            if isinstance(said, TimedSpan):
                self._timed_until = said.ends[-1]
                if isinstance(said, HeardWord):
                    self._heard_until = self._timed_until
            yield said

    def _read(self, chunk: Utterance) -> Iterator[TimedSpan | Syllable | None]:
        text, half = chunk.text, self._half
        if text:
            if half or not text.isascii():
                half = text[-1] if "\ud800" <= text[-1] <= "\udbff" else ""
                text = join_surrogates(self._half + text)
            check_length("text", self._written + len(text))
        timed, timing = self._timed, chunk.words is not None or chunk.alignment is not None
        if self._reader is None:
            timed = timed or timing or chunk.audio is not None
        if not timed and (chunk.words or chunk.alignment is not None or chunk.audio):
            field = "audio" if chunk.audio else "words"
            raise InputError(f"`{field}` came after untimed text; set `timed` on the first chunk")
        voice = self._voice
        if timed and (voice or chunk.audio or chunk.sample_rate):
            voice = voice or VoiceInput(self._options)
            voice.check(chunk)
            voice.check_text(chunk)
        words = (yield from self._admit_timing(chunk)) if timed else []

        # Nothing is refused from here on.
        reader = self._reader = self._reader or PhraseReader(self._lexicon, timed=timed)
        self._timed, self._half, self._voice = timed, half, voice
        self._has_times = self._has_times or bool(chunk.words) or chunk.alignment is not None
        ending = chunk.final or chunk.flush
        if text is not None:
            self._written, self._has_text = self._written + len(text), True
            steps = [text[at : at + STEP_CHARACTERS] for at in range(0, len(text), STEP_CHARACTERS)]
            *earlier, last = steps or [""]
            for step in earlier:
                yield from reader.add_text(step)
                yield None
            yield from reader.add_text(last, flush=ending)
        if words:
            yield from self._add_words(reader, words)
        if ending and text is None:
            yield from reader.end_text()
        if voice:
            voice.add(chunk)
        heard = voice if voice and voice.seconds else None
        # A flush often follows the text while its timing is still on the way, perhaps mid-word.
        if timed and (chunk.final or (chunk.flush and reader.words_awaited <= HELD_WORDS)):
            if self._timings:
                yield from self._add_words(reader, (yield from self._held_words(self._timings)))
            yield from reader.end_timing(final=chunk.final and not heard)
        if heard:
            heard.drop_before(self._timed_until)
            yield from heard.read(
                reader.written,
                has_text=self._has_text,
                has_times=self._has_times,
                final=chunk.final,
            )

    def _add_words(
        self, reader: PhraseReader, words: list[TimedWord]
    ) -> Iterator[TimedSpan | None]:
        if until := self._heard_until:  # the engine's times came late, and we timed these already
            fresh = [w for w in words if (w.start + (w.end or w.start + 0.1)) / 2 >= until]
            words = [replace(word, start=max(word.start, until)) for word in fresh]
        for start in range(0, len(words), STEP_WORDS):
            yield from reader.add_words(words[start : start + STEP_WORDS])
            yield None

    def _admit_timing(self, chunk: Utterance) -> Generator[None, None, list[TimedWord]]:
        """Return the chunk's words on the utterance's timeline, or refuse it whole."""
        if chunk.words and chunk.alignment is not None:
            raise InputError("give `words` or `alignment`, not both")
        words = list(chunk.words or ())
        if not (words or chunk.alignment is not None or chunk.final or chunk.flush):
            return words
        timings = self._timings or (None if chunk.alignment is None else TimingReader())
        with timings.transaction() if timings else nullcontext():
            if timings:
                words += yield from _collect(timings.steps(chunk.alignment))
            spoken = check_length("words", self._spoken + characters_in(words))
            timeline = copy(self._timeline)
            yield from _place(words, timeline)
            if timings and (chunk.final or chunk.flush):
                yield from self._try_ending(timings, chunk, copy(timeline), spoken)
        self._timings, self._timeline, self._spoken = timings, timeline, spoken
        self._word_count += len(words)
        return words

    def _try_ending(
        self, timings: TimingReader, chunk: Utterance, timeline: Timeline, spoken: int
    ) -> Iterator[None]:
        """Refuse now if the words that `timings` holds back would be refused later."""
        # A stream whose timing never came can still be ended, and has its text estimated.
        ends_other_words = chunk.alignment is None and (self._written or chunk.text or spoken)
        final = chunk.final and not ends_other_words
        with timings.transaction(keep=False):
            held = yield from _collect(timings.steps(None, flush=True, final=final))
        check_length("words", spoken + characters_in(held))
        yield from _place(held, timeline)

    def _held_words(self, timings: TimingReader) -> Generator[None, None, list[TimedWord]]:
        words = yield from _collect(timings.steps(None, flush=True))
        yield from _place(words, self._timeline)
        self._spoken += characters_in(words)
        self._word_count += len(words)
        return words


def _collect(steps: Iterator[list[TimedWord]]) -> Generator[None, None, list[TimedWord]]:
    words: list[TimedWord] = []
    for found in steps:
        words += found
        yield None
    return words


def _place(words: list[TimedWord], timeline: Timeline) -> Iterator[None]:
    """Put `words` on `timeline`, in place."""
    for index, word in enumerate(words):
        text = join_surrogates(word.text)
        words[index] = TimedWord(text, *timeline.place(text, word.start, word.end))
        if index % 256 == 255:
            yield None


def characters_in(words: Sequence[TimedWord]) -> int:
    if len(words) > MAX_CHARACTERS:
        return len(words)
    return sum([len(word.text) or 1 for word in words])


def check_length(field: str, characters: int) -> int:
    if characters > MAX_CHARACTERS:
        raise InputError(f"`{field}` is over {MAX_CHARACTERS:,} characters", "too_large")
    return characters
