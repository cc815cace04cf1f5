"""What every language tells the reader and the planner."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from agent_nod.languages.lexeme import Closes, Lexeme

# Whether a sentence's first words are a yes. With "maybe", the next words could take it back.
Opener = Literal["no", "maybe", "yes"]
# What the partner is saying. A question is anything that a nod would answer or grant.
Remark = Literal["statement", "unfinished", "question", "distress"]


class Stance(NamedTuple):
    """What a phrase of the agent's says. Each number is an index of its words."""

    yes: int | None = None
    refusal: int | None = None
    courtesy: int | None = None  # a greeting, thanks or a goodbye
    agreeing: frozenset[int] = frozenset()  # where a nod would mean "yes" or "okay"
    negative: frozenset[int] = frozenset()  # where a nod would contradict the words
    reserved: bool = False  # doubt, an apology or worse, whose mood lasts into the next phrase
    sombre: bool = False  # grief or bad news
    question: bool = False


class Language(Protocol):
    def normalise(self, core: str, lower: str) -> tuple[str, str]:
        """Return a word's norm and its first token."""

    def is_function_word(self, norm: str) -> bool:
        """Whether a list bars the word from nods."""

    def measure(self, word: str) -> tuple[float, float, float]:
        """Return a word's syllables, its seconds, and how far through it the stress falls."""

    def full_stop(self, core: str) -> Closes:
        """Whether a full stop after this word closes the sentence."""

    def ends_before(self, lexeme: Lexeme, following: str) -> bool:
        """Decide whether a lexeme that "maybe" closes its sentence does so before `following`."""

    def prominence(self, lexemes: Sequence[Lexeme]) -> list[float] | None:
        """Logits that each word is stressed, unless the trained model speaks this language."""

    def read_opener(self, lexemes: Sequence[Lexeme]) -> Opener: ...

    def read_stance(self, lexemes: Sequence[Lexeme], opener: Sequence[Lexeme] = ()) -> Stance:
        """`opener` is the yes that came before them in their sentence, and has had its nod."""

    def read_remark(self, lexemes: Sequence[Lexeme]) -> Remark: ...
