"""Marks where sentences end, as soon as that is certain."""

from collections.abc import Iterable

from agent_nod.text import stance
from agent_nod.text.lexicon import Lexicon, ends_before
from agent_nod.text.tokens import Token

LONGEST_OPENER = 3  # words, as in "Oh, of course,"


class SentenceMarker:
    """Passes tokens on once their `ends` and `opener` are settled."""

    def __init__(self, lexicon: Lexicon, *, keep_silent: bool = False) -> None:
        self._lexicon = lexicon
        self._keep_silent = keep_silent  # a caller's timed words are kept one for one
        self._held: list[Token] = []
        self._opening = True  # the held tokens are their sentence's first
        self._opener: int | None = None  # its index, while we wait to see if a refusal follows

    def feed(self, tokens: Iterable[Token | None]) -> list[Token]:
        """None ends the sentence."""
        settled: list[Token] = []
        held = self._held
        for token in tokens:
            if token is None:
                self._end_sentence(settled)
                continue
            if token.lexeme.norm or self._keep_silent:
                if held and held[-1].lexeme.closes == "maybe":
                    self._resolve_full_stop(token, settled)
                held.append(token)
            elif held and token.lexeme.mark and not held[-1].lexeme.mark:  # "well , yes ."
                held[-1].lexeme = self._lexicon.look_up(
                    held[-1].text + token.text.replace("-", "—")
                )
            else:
                continue
            if held[-1].lexeme.closes == "yes":
                self._end_sentence(settled)
            elif self._opening:
                self._find_opener(settled)
            elif len(held) > 1:
                settled.append(held.pop(0))
        return settled

    def _resolve_full_stop(self, following: Token, settled: list[Token]) -> None:
        last = self._held[-1]
        if ends_before(last.lexeme, following.text):
            self._end_sentence(settled)
        elif last.lexeme.mark == ".":
            last.lexeme = self._lexicon.look_up(last.text.rstrip("."))
            if last.lexeme.norm == "no":
                last.lexeme = self._lexicon.look_up("number")

    def _find_opener(self, settled: list[Token]) -> None:
        held = self._held
        if self._opener is None and held[-1].lexeme.mark in (",", "-"):
            lexemes = [token.lexeme for token in held]
            if stance.read_stance(lexemes).yes is not None:
                self._opener = len(held) - 1
                # "Yeah, no" and "Sure, never" refuse, but a plain "Yes," has answered.
                if lexemes[-1].norm == "yes" and lexemes[-1].closes == "no":
                    self._release(settled, len(held))
                    return
        waiting_for = LONGEST_OPENER if self._opener is None else self._opener + stance.YES_REACH
        if len(held) > waiting_for:
            self._release(settled, len(held) - 1)

    def _end_sentence(self, settled: list[Token]) -> None:
        if self._held:
            self._held[-1].ends = True
            self._release(settled, len(self._held))
        self._opening = True

    def _release(self, settled: list[Token], count: int) -> None:
        held = self._held
        if self._opener is not None:
            refused = stance.read_stance([token.lexeme for token in held]).refusal is not None
            held[self._opener].opener = not refused
        settled += held[:count]
        del held[:count]
        self._opening, self._opener = False, None
