"""Spoken characters to words, and lines, lists and headings to sentence breaks."""

from itertools import accumulate, chain, repeat

import regex

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.tokens import Direction, Token
from agent_nod_bridge.timings.words import MAYBE_FUSED, split_words

_BLOCK_MARKER = regex.compile(r"#{1,6}|[-*+•>|]|```\w*|\d{1,2}[.)]")


class Layout:
    """Collects a Token for each word, and None where the layout ends a sentence."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._look_up = lexicon.look_up
        self.emphasised = False  # the text that is being added
        self.pause = 0.0  # seconds before the next word
        self._direction: Direction = ""  # for the next word
        self._after_word: Direction = ""  # for the one after the unfinished word
        self.line_start = True
        self._word: list[str] = []
        self._emphases: list[bool] = []  # one for each piece of the word
        self._previous = ""  # the sentence's last word
        self._parted = self._block = self._wrapped = False
        self._number: str | None = None  # a list's "1.", unless nothing follows on its line
        self._read: list[Token | None] = []

    @property
    def last_character(self) -> str:
        """Of the unfinished word, if there is one."""
        return self._word[-1][-1] if self._word and not self._parted else ""

    @property
    def last_word(self) -> str:
        """Its last few characters. Empty at the start of a line or block."""
        if self._word:
            return "".join(self._word[-16:])[-16:]
        return "" if self.line_start else self._previous[-16:]

    def take(self) -> list[Token | None]:
        read, self._read = self._read, []
        return read

    def add(self, text: str) -> None:
        if not text:
            return
        if self._parted and text[0].isalnum():
            self.end_word()
        pieces, self._parted = text.split(), False
        if self._word and text[0].isspace():
            self.end_word()
        if not pieces:
            return
        unfinished = None if text[-1].isspace() else pieces.pop()
        words = iter(pieces)
        while self._bears_on_next() and (piece := next(words, None)):
            self._grow_word(piece)
            self.end_word()
        if plain := list(words):
            if MAYBE_FUSED.search(text):
                plain = list(chain.from_iterable(map(split_words, plain)))
            self._read += map(Token, plain, map(self._look_up, plain), repeat(self.emphasised))
            self._previous = plain[-1]
        if unfinished:
            self._grow_word(unfinished)

    def part_words(self) -> None:
        """A letter that comes next starts a new word, but punctuation stays with this one."""
        self._parted = True

    def direct(self, direction: Direction) -> None:
        """Direct the next word that begins. Nothing overrules "still"."""
        if self._word:
            self._after_word = "still" if self._after_word == "still" else direction
        elif self._direction != "still":
            self._direction = direction

    def end_word(self) -> None:
        if not self._word:
            return
        self._emit_word()
        if after := self._after_word:
            self._after_word = ""
            if after != "still" or self._look_up(self._previous).closes != "yes":
                self.direct(after)

    def _emit_word(self) -> None:
        pieces, emphases, text = self._word, self._emphases, "".join(self._word)
        self._word, self._emphases, self._number = [], [], None
        if self.line_start:
            marker = _BLOCK_MARKER.fullmatch(text)
            # A line that begins in lower case carries on the one before: the text was wrapped.
            if marker or (self._wrapped and not text[0].islower()):
                self._read.append(None)
            if marker:
                self._block, self._number = True, text if text[0].isdigit() else None
                return
            self.line_start = False
        if not MAYBE_FUSED.search(text):
            self._emit(text, True in emphases)
            return
        marked = [on for piece, on in zip(pieces, emphases, strict=True) for _ in piece]
        words = split_words(text)
        for word, end in zip(words, accumulate(map(len, words)), strict=True):
            self._emit(word, True in marked[end - len(word) : end])

    def end_sentence(self) -> None:
        self._end_line()
        self._read.append(None)
        self._previous = ""

    def new_line(self, *, soft: bool = False) -> None:
        """A `soft` one only lays out XML, and ends a sentence only around a list's items."""
        self._end_line()
        if self._block or (self.line_start and not soft):
            self._read.append(None)
        self.line_start, self._block, self._wrapped = True, False, not soft

    def _end_line(self) -> None:
        self.end_word()
        if self._number:
            self._read.append(Token(self._number, self._look_up(self._number)))
            self._number = None

    def _bears_on_next(self) -> bool:
        """Whether what came before changes how the next word is read."""
        return bool(self._word or self.line_start or self.pause or self._number or self._direction)

    def _grow_word(self, piece: str) -> None:
        self._word.append(piece)
        self._emphases.append(self.emphasised)

    def _emit(self, word: str, emphasised: bool) -> None:
        token = Token(word, self._look_up(word), emphasised)
        if token.lexeme.norm:
            token.pause, self.pause = self.pause, 0.0
            token.direction, self._direction = self._direction, ""
        elif self._direction == "still" and token.lexeme.closes == "yes":
            self._direction = ""  # its sentence is over
        self._previous = word
        self._read.append(token)
