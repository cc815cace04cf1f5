"""The values that pass between the stages of reading."""

from msgspec import Struct

from agent_nod.text.lexicon import Lexeme

LONGEST_STRETCH = 2.0  # times a word's usual duration


class Token(Struct, gc=False):
    """A word in its place in an utterance. Each stage fills in what it learns."""

    text: str
    lexeme: Lexeme
    start: float = 0.0
    end: float | None = None
    emphasised: bool = False  # by SSML or Markdown
    pause: float = 0.0  # seconds that an SSML `break` puts before it
    ends: bool = False  # its sentence
    opener: bool = False  # the last word of an opening "Yes," which need not wait for the rest


class Phrase(Struct, gc=False):
    """What is planned in one go: a sentence, its opening "Yes," or a stretch of a run-on."""

    tokens: list[Token]
    lexemes: list[Lexeme]
    starts: list[float]
    ends: list[float]
    opens_sentence: bool
    since_previous: float  # seconds of silence before it; infinite at the utterance's start
    words_before: int

    def stroke(self, word: int) -> float:
        """When a word's stressed syllable is said."""
        start, lexeme = self.starts[word], self.lexemes[word]
        # Aligners often count the pause after a word as part of it.
        spoken = min(self.ends[word] - start, LONGEST_STRETCH * lexeme.milliseconds / 1000)
        return start + spoken * lexeme.stress
