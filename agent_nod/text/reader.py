"""Text and timed words, in chunks cut anywhere, to timed phrases."""

import math
from collections.abc import Iterable, Iterator, Sequence

from agent_nod.text.alignment import Aligner
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.markup import MarkupReader
from agent_nod.text.sentences import SentenceMarker
from agent_nod.text.tokens import Phrase, Token
from agent_nod_bridge import TimedWord

CUT_AT_COMMA = 24  # words into a run-on
CUT_ANYWHERE = 36
SENTENCE_SILENCE = 1.0  # seconds between timed words that end a sentence without punctuation
PAUSE_MILLISECONDS = {"": 0, ",": 200, "-": 250, ".": 0, "?": 200, "!": 200}
SENTENCE_PAUSE_MILLISECONDS = 420


class PhraseReader:
    """Reads one utterance. If it is `timed`, its text waits for timed words; if not, the
    text's timing is estimated."""

    def __init__(self, lexicon: Lexicon, *, timed: bool) -> None:
        self._lexicon = lexicon
        self.timed = timed
        self._markup: MarkupReader | None = None  # until there is text
        self._marker = SentenceMarker(lexicon, keep_silent=True)
        self._aligner = Aligner(lexicon)
        self._before_text: list[TimedWord] = []
        self._heard_any = False
        self._to_skip = 0
        self._milliseconds = 0  # where the next estimated word starts
        self._tokens: list[Token] = []  # of the unfinished phrase
        self._opens_sentence = True
        self._previous_end = -math.inf
        self._word_count = 0

    def add_text(self, text: str, *, flush: bool = False) -> Iterator[Phrase]:
        if self._markup is None:
            self._markup = self._start_text()
        tokens = self._marker.feed(self._markup.feed(text, flush=flush))
        if not self.timed:
            return self._collect(self._estimate(tokens))
        self._aligner.written += tokens
        return self._collect(self._aligner.pair(closed=False))

    def add_words(self, words: Sequence[TimedWord]) -> Iterator[Phrase]:
        self._heard_any = True
        if self._markup is None:
            self._before_text += words
            return self._collect(self._marker.feed(self._as_tokens(words)))
        self._aligner.timed += self._as_tokens(words)
        return self._collect(self._aligner.pair(closed=False))

    def end_sentence(self, *, final: bool) -> Iterator[Phrase]:
        if self._markup is None:
            yield from self._collect(self._marker.feed([None]))
            return
        yield from self.add_text("", flush=True)
        if self.timed:
            yield from self._collect(self._aligner.pair(closed=True))
            if final and not self._heard_any:  # the promised timing never came
                yield from self._collect(self._estimate(self._aligner.written))
        if final or not self._aligner.written:
            yield from self._collect([None])

    def _start_text(self) -> MarkupReader:
        """Timed words that ran ahead of the text are paired with it again from the start."""
        self._marker = SentenceMarker(self._lexicon)
        if self._before_text:
            self._aligner.timed += self._as_tokens(self._before_text)
            self._before_text, self._tokens, self._to_skip = [], [], self._word_count
        return MarkupReader(self._lexicon)

    def _as_tokens(self, words: Iterable[TimedWord]) -> list[Token]:
        return [Token(w.text, self._lexicon.look_up(w.text), w.start, w.end) for w in words]

    def _estimate(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            lexeme = token.lexeme
            start = self._milliseconds + (round(1000 * token.pause) if token.pause else 0)
            end = start + lexeme.milliseconds
            token.start, token.end = start / 1000, end / 1000
            pause = SENTENCE_PAUSE_MILLISECONDS if token.ends else PAUSE_MILLISECONDS[lexeme.mark]
            self._milliseconds = end + pause
            yield token

    def _collect(self, tokens: Iterable[Token | None]) -> Iterator[Phrase]:
        for token in tokens:
            if self._to_skip:
                self._to_skip -= token is not None
                continue
            if self._tokens and (token is None or self._silence_before(token)):
                yield self._cut(ends_sentence=True)
            if token is None:
                continue
            self._tokens.append(token)
            count = len(self._tokens)
            if token.ends or token.opener:
                yield self._cut(ends_sentence=token.ends)
            elif count >= CUT_AT_COMMA and (token.lexeme.mark or count >= CUT_ANYWHERE):
                yield self._cut(ends_sentence=False)

    def _silence_before(self, token: Token) -> bool:
        """Also give the previous word an end, if the engine gave none."""
        last = self._tokens[-1]
        if last.end is None:
            likely = last.lexeme.milliseconds / 1000
            pause_follows = token.start - last.start > 2 * likely
            last.end = round(last.start + likely, 6) if pause_follows else token.start
        return token.start - last.end >= SENTENCE_SILENCE

    def _cut(self, *, ends_sentence: bool) -> Phrase:
        tokens, self._tokens = self._tokens, []
        phrase = Phrase(
            tokens,
            [token.lexeme for token in tokens],
            [token.start for token in tokens],
            [
                round(t.start + t.lexeme.milliseconds / 1000, 6) if t.end is None else t.end
                for t in tokens
            ],
            self._opens_sentence,
            tokens[0].start - self._previous_end,
            self._word_count,
        )
        self._opens_sentence, self._previous_end = ends_sentence, phrase.ends[-1]
        self._word_count += len(tokens)
        return phrase


def read_phrases(
    lexicon: Lexicon, text: str | None = None, words: Sequence[TimedWord] = ()
) -> list[Phrase]:
    """Read a whole utterance."""
    reader = PhraseReader(lexicon, timed=bool(words))
    phrases = [] if text is None else list(reader.add_text(text))
    if words:
        phrases += reader.add_words(words)
    return [*phrases, *reader.end_sentence(final=True)]
