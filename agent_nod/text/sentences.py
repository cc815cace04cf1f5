"""Finds where sentences end, as soon as that is certain."""

from collections.abc import Iterable

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.tokens import Token


class SentenceSplitter:
    """Passes on each token once its punctuation is settled, and None after a sentence."""

    def __init__(self, lexicon: Lexicon, *, keep_silent: bool) -> None:
        self._lexicon = lexicon
        self._keep_silent = keep_silent  # a caller's timed words are kept one for one
        self._held: Token | None = None

    def feed(self, tokens: Iterable[Token | None]) -> list[Token | None]:
        settled: list[Token | None] = []
        held = self._held
        for token in tokens:
            if token is None:
                settled += held, None
                held = None
                continue
            lexeme = token.lexeme
            if not (lexeme.norm or self._keep_silent):
                if not (held and lexeme.mark and not held.lexeme.mark):
                    continue
                # "well , yes ."
                lexeme = self._lexicon.look_up(held.text + token.text.replace("-", "—"))
                token, held.lexeme = held, lexeme
            elif held is not None:
                settled.append(held)
                if held.lexeme.closes == "maybe" and self._ends_before(held, token):
                    settled.append(None)
            held = token
            if lexeme.mark and lexeme.closes != "maybe":
                settled += (token, None) if lexeme.closes == "yes" else (token,)
                held = None
        self._held = held
        return settled

    def _ends_before(self, last: Token, following: Token) -> bool:
        ends = self._lexicon.language.ends_before(last.lexeme, following.text)
        if not ends and last.lexeme.mark == ".":
            bare = "number" if last.lexeme.norm == "no" else last.text.rstrip(".")
            last.lexeme = self._lexicon.look_up(bare)
        return ends
