"""Cuts marked tokens into phrases, and estimates their timing."""

from collections.abc import Iterable, Iterator

from agent_nod.text.tokens import Phrase, Token, span_of

CUT_AT_COMMA = 24  # words into a run-on
CUT_ANYWHERE = 36
SENTENCE_SILENCE = 1.0  # seconds that end a sentence without punctuation
PAUSE_MILLISECONDS = {"": 0, ",": 200, "-": 250, ".": 0, "?": 200, "!": 200}
SENTENCE_PAUSE_MILLISECONDS = 420


class PhraseCutter:
    def __init__(self) -> None:
        self._tokens: list[Token] = []  # of the unfinished phrase
        self._opens_sentence = True
        self._milliseconds = 0  # when the next word would start

    def feed(self, tokens: Iterable[Token]) -> Iterator[Phrase]:
        for token in tokens:
            if self._tokens and (token.pause or token.start) and self._silence_before(token):
                yield self._cut(ends_sentence=True)
            self._tokens.append(token)
            if token.ends or token.opener:
                yield self._cut(ends_sentence=token.ends)
            elif len(self._tokens) >= (CUT_AT_COMMA if token.lexeme.mark else CUT_ANYWHERE):
                yield self._cut(ends_sentence=False)

    def _silence_before(self, token: Token) -> bool:
        if token.start is None:
            return token.pause >= SENTENCE_SILENCE
        return token.start - span_of(self._tokens[-1], token)[1] >= SENTENCE_SILENCE

    def _cut(self, *, ends_sentence: bool) -> Phrase:
        phrase = Phrase(self._tokens, [], [], [], self._opens_sentence)
        self._tokens, self._opens_sentence = [], ends_sentence
        time = self._milliseconds
        for token in phrase.tokens:
            lexeme = token.lexeme
            if token.pause:
                time += round(1000 * token.pause)
            phrase.lexemes.append(lexeme)
            phrase.starts.append(time / 1000)
            time += lexeme.milliseconds
            phrase.ends.append(time / 1000)
            time += SENTENCE_PAUSE_MILLISECONDS if token.ends else PAUSE_MILLISECONDS[lexeme.mark]
        self._milliseconds = time
        return phrase
