"""Finds where sentences end, as soon as that is certain."""

from collections.abc import Iterable, Iterator

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.tokens import Token


class SentenceSplitter:
    """Passes on each token once its punctuation is settled, and None after a sentence."""

    def __init__(self, lexicon: Lexicon, *, keep_silent: bool) -> None:
        self._lexicon = lexicon
        self._keep_silent = keep_silent  # a caller's timed words are kept one for one
        self._held: Token | None = None

    def feed(self, tokens: Iterable[Token | None]) -> Iterator[Token | None]:
        for token in tokens:
            held = self._held
            if token and not (token.lexeme.norm or self._keep_silent):
                if not (held and token.lexeme.mark and not held.lexeme.mark):
                    continue
                # "well , yes ."
                held.lexeme = self._lexicon.look_up(held.text + token.text.replace("-", "—"))
                token = held
            elif held:
                ends = token and held.lexeme.closes == "maybe" and self._ends_before(held, token)
                yield from (held, None) if ends else (held,)
            self._held = None
            if token is None or token.lexeme.closes == "yes":
                yield from (token, None)
            elif token.lexeme.mark and token.lexeme.closes == "no":
                yield token
            else:
                self._held = token

    def _ends_before(self, last: Token, following: Token) -> bool:
        ends = self._lexicon.language.ends_before(last.lexeme, following.text)
        if not ends and last.lexeme.mark == ".":
            bare = "number" if last.lexeme.norm == "no" else last.text.rstrip(".")
            last.lexeme = self._lexicon.look_up(bare)
        return ends
