"""Cuts tokens into phrases, and estimates their timing."""

from collections.abc import Iterable, Iterator

from agent_nod.languages.language import Language
from agent_nod.languages.lexeme import Lexeme
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.sentences import SentenceSplitter
from agent_nod.text.tokens import Phrase, Token, span_of

LONGEST_OPENER = 3  # words, as in "Oh, of course,"
YES_REACH = 8  # words after "Yeah," in which it may prove a mere preface: "Yeah, no."
CUT_AT_COMMA = 24  # words into a run-on
CUT_ANYWHERE = 36
SENTENCE_SILENCE = 1.0  # seconds that end a sentence without punctuation
PAUSE_MILLISECONDS = {"": 0, ",": 200, "-": 250, ".": 0, "?": 200, "!": 200}
SENTENCE_PAUSE_MILLISECONDS = 420


class PhraseMarker:
    """Passes tokens on once their `ends` and `opener` are settled. None ends a sentence."""

    def __init__(self, lexicon: Lexicon, *, keep_silent: bool = False) -> None:
        self._sentences = SentenceSplitter(lexicon, keep_silent=keep_silent)
        self._language = lexicon.language
        self._held: list[Token] = []
        self._opening = True  # the held tokens are their sentence's first
        self._opener: int | None = None  # its index, while we wait to see if a refusal follows

    def feed(self, tokens: Iterable[Token | None]) -> list[Token]:
        settled: list[Token] = []
        held = self._held
        for token in self._sentences.feed(tokens):
            if token is None:
                if held:
                    held[-1].ends = True
                    settled += self._release(len(held))
                self._opening = True
                continue
            held.append(token)
            if self._opening:
                settled += self._find_opener()
        if not self._opening:
            settled += held[:-1]
            del held[:-1]
        return settled

    def _find_opener(self) -> list[Token]:
        held, last = self._held, self._held[-1].lexeme
        if self._opener is None and last.mark in (",", "-"):
            opener = self._language.read_opener([token.lexeme for token in held])
            if opener == "yes" and last.closes == "no":
                held[-1].opener = True
                return self._release(len(held))
            if opener != "no":
                self._opener = len(held) - 1
        waiting_for = LONGEST_OPENER if self._opener is None else self._opener + YES_REACH
        return self._release(len(held) - 1) if len(held) > waiting_for else []

    def _release(self, count: int) -> list[Token]:
        held = self._held
        if self._opener is not None:
            stance = self._language.read_stance([token.lexeme for token in held])
            held[self._opener].opener = stance.yes is not None
        released, held[:] = held[:count], held[count:]
        self._opening, self._opener = False, None
        return released


class PhraseCutter:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._opener: list[Lexeme] = []
        self._still = False  # to the end of the sentence
        self._tokens: list[Token] = []  # of the unfinished phrase
        self._opens_sentence = True
        self._milliseconds = 0  # when the next word would start

    def feed(self, tokens: Iterable[Token]) -> Iterator[Phrase]:
        for token in tokens:
            if (token.pause or token.start) and self._tokens and self._silence_before(token):
                yield self._cut(ends_sentence=True)
            self._tokens.append(token)
            if self._still or token.direction == "still":
                self._still, token.direction = not token.ends, "still"
            if token.ends or token.opener:
                yield self._cut(ends_sentence=token.ends)
            elif len(self._tokens) >= (CUT_AT_COMMA if token.lexeme.mark else CUT_ANYWHERE):
                yield self._cut(ends_sentence=False)

    def _silence_before(self, token: Token) -> bool:
        if token.start is None:
            return token.pause >= SENTENCE_SILENCE
        return token.start - span_of(self._tokens[-1], token)[1] >= SENTENCE_SILENCE

    def _cut(self, *, ends_sentence: bool) -> Phrase:
        tokens, time = self._tokens, self._milliseconds
        lexemes, starts, strokes, ends = [], [], [], []
        for token in tokens:
            if token.pause:
                time += round(1000 * token.pause)
            lexemes.append(lexeme := token.lexeme)
            starts.append(start := time / 1000)
            strokes.append(start + lexeme.peak)
            time += lexeme.milliseconds
            ends.append(time / 1000)
            time += SENTENCE_PAUSE_MILLISECONDS if token.ends else PAUSE_MILLISECONDS[lexeme.mark]
        opens, opener = self._opens_sentence, self._opener
        self._opener = lexemes if tokens[-1].opener and not ends_sentence else []
        self._tokens, self._opens_sentence, self._milliseconds = [], ends_sentence, time
        return Phrase(tokens, lexemes, starts, strokes, ends, opens, self._language, opener)
