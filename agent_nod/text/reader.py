"""Text and timed words, in chunks cut anywhere, to passages that are ready to plan."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from agent_nod.text.alignment import Aligner, Written
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.markup.reader import MarkupReader
from agent_nod.text.phrases import PhraseCutter, PhraseMarker
from agent_nod.text.tokens import Phrase, TimedSpan, Token, span_of, stroke_of
from agent_nod_bridge import TimedWord
from agent_nod_bridge.timings.words import without_tags


class PhraseReader:
    """Reads one utterance. Text alone gets estimated times, timed words alone are their own text,
    and in a `timed` utterance with both, the text is phrased and waits for its words."""

    def __init__(self, lexicon: Lexicon, *, timed: bool) -> None:
        self._lexicon = lexicon
        self._aligner = Aligner() if timed else None
        self._markup: MarkupReader | None = None  # until there is text
        self._marker = PhraseMarker(lexicon, keep_silent=True)
        self._cutter = PhraseCutter(lexicon.language)
        self._before_text: list[TimedWord] = []
        self._sent_before_text = 0
        self._heard_any = False

    @property
    def timed(self) -> bool:
        return self._aligner is not None

    @property
    def written(self) -> deque[Written]:
        """The words that wait for their times."""
        assert self._aligner
        return self._aligner.written

    @property
    def words_awaited(self) -> int:
        """About how far the timing is behind the text."""
        return len(self._aligner.written) - len(self._aligner.timed) if self._aligner else 0

    def add_text(self, text: str, *, flush: bool = False) -> Iterable[TimedSpan]:
        self._markup = self._markup or self._start_text()
        phrases = self._cutter.feed(self._marker.feed(self._markup.feed(text, flush=flush)))
        if self._aligner is None:
            return map(_as_estimated, phrases)
        for phrase in phrases:
            self._aligner.write(phrase)
        return self._pair(self._aligner, closed=False)

    def add_words(self, words: Sequence[TimedWord]) -> Iterable[TimedSpan]:
        assert self._aligner
        self._heard_any = True
        if self._markup is None:
            self._before_text += words
            return self._without_text(self._as_tokens(words))
        self._aligner.timed += self._as_tokens(words)
        return self._pair(self._aligner, closed=False)

    def end_text(self) -> Iterable[TimedSpan]:
        """End the sentence that is being written."""
        return () if self._markup is None else self.add_text("", flush=True)

    def end_timing(self, *, final: bool) -> Iterator[TimedSpan]:
        """Settle the timed words so far, whatever might have followed them."""
        aligner = self._aligner
        assert aligner
        if self._markup is None:
            yield from self._without_text([None])
            return
        yield from self._pair(aligner, closed=True)
        unwritten = PhraseMarker(self._lexicon, keep_silent=True).feed([*aligner.timed, None])
        aligner.timed.clear()
        yield from map(_as_timed, self._cutter.feed(unwritten))
        if final and not self._heard_any:  # the promised timing never came
            yield from (_as_estimated(word.phrase) for word in aligner.written if not word.place)

    def _without_text(self, tokens: Iterable[Token | None]) -> Iterator[TimedSpan]:
        for phrase in self._cutter.feed(self._marker.feed(tokens)):
            self._sent_before_text += len(phrase.tokens)
            yield _as_timed(phrase)

    def _start_text(self) -> MarkupReader:
        """Timed words that ran ahead of the text are paired with it again from the start."""
        self._marker = PhraseMarker(self._lexicon)
        if self._aligner and self._before_text:
            self._aligner.timed += self._as_tokens(self._before_text)
            self._before_text, self._cutter = [], PhraseCutter(self._lexicon.language)
        return MarkupReader(self._lexicon)

    def _pair(self, aligner: Aligner, *, closed: bool) -> Iterator[TimedSpan]:
        passages = aligner.pair(closed=closed)
        self._sent_before_text -= len(list(islice(passages, self._sent_before_text)))
        yield from passages

    def _as_tokens(self, words: Iterable[TimedWord]) -> list[Token]:
        """A caller's words are kept one for one, but a tag among them has nothing to say."""
        look_up = self._lexicon.look_up
        return [
            Token(
                w.text,
                look_up(without_tags(w.text) if w.text.endswith(("]", ">")) else w.text),
                start=w.start,
                end=w.end,
            )
            for w in words
        ]


def _as_estimated(phrase: Phrase) -> TimedSpan:
    tokens = phrase.tokens
    return TimedSpan(phrase, range(len(tokens)), tokens, phrase.starts, phrase.strokes, phrase.ends)


def _as_timed(phrase: Phrase) -> TimedSpan:
    tokens = phrase.tokens
    starts, ends = zip(*map(span_of, tokens, [*tokens[1:], None]), strict=True)
    strokes = list(map(stroke_of, phrase.lexemes, starts, ends))
    return TimedSpan(phrase, range(len(tokens)), tokens, list(starts), strokes, list(ends))


def read_passages(lexicon: Lexicon, source: str | Sequence[TimedWord]) -> list[TimedSpan]:
    """Read a whole text, or whole timed words; each passage is a whole phrase."""
    reader = PhraseReader(lexicon, timed=not isinstance(source, str))
    if isinstance(source, str):
        return list(reader.add_text(source, flush=True))
    return [*reader.add_words(source), *reader.end_timing(final=True)]


def read_phrases(lexicon: Lexicon, source: str | Sequence[TimedWord]) -> list[Phrase]:
    return [passage.phrase for passage in read_passages(lexicon, source)]
